//! What each workload spawns, and what it changes each frame.

use std::{
    collections::VecDeque,
    f32::consts::{FRAC_PI_2, PI},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use proscenium::{
    animation::Playback,
    asset::{AlphaMode, Light, Material, Mesh, PartKind, ShaderInstance, Shadow, Transform, color, shapes},
    command::{Instance, View, Writer},
    glam::{Affine3A, Quat, Vec2, Vec3},
    import::load_shader,
    world::{Actor, Spawn, StaticMesh, ThisActor},
};

use super::{
    api::{Api, Placed, Step},
    cliffs, crowding,
    effects::{self, SHADERS},
    inspection::{self, SCAN_WIDTH},
    plan::{Camera, Plan, Workload},
    scenes,
    scenes::{Grid, MATERIALS, PITCH, cube_at, lift},
    stream::Stream,
};
use crate::{
    demo::{self, noise::random, robot, teahouse},
    loaded,
};

/// A workload that has been set up.
pub struct Running<A> {
    pub step: Step<A>,
    /// How many meshes each frame must draw with everything in view; `None` where the camera is among them.
    pub meshes: Option<usize>,
    /// How many things one frame's work counts as, and their name.
    pub work: (usize, &'static str),
    /// How long a plain copy of a frame's data takes, if that is what the workload is measured against.
    pub copy_time: Option<Duration>,
}

fn still<A>() -> Step<A> {
    Box::new(|_, _, _, _| Ok(()))
}

/// The camera goes around the world's Y axis, a degree a frame.
fn circling<A>() -> Step<A> {
    Box::new(|_, _, view, _| {
        view.world_from_view = Affine3A::from_rotation_y(1f32.to_radians()) * view.world_from_view;
        Ok(())
    })
}

/// The indices of `changing` things, spread evenly among `n`.
fn spread(plan: &Plan<'_>) -> impl Iterator<Item = usize> + Clone + use<> {
    (0..plan.n).step_by(plan.n / plan.changing).take(plan.changing)
}

pub fn set_up<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer, view: &mut View) -> Result<Running<A>> {
    let (n, grid, cube) = (plan.n, Grid::holding(plan.n, 3), scenes::unit_cube()?);
    let shader = plan.args.material.as_ref().map(|file| load_shader(file, &Default::default())).transpose()?;
    let mut materials: Vec<_> = (0..MATERIALS).map(|index| scenes::material(index, MATERIALS)).collect();
    materials.iter_mut().for_each(|material| Arc::make_mut(material).shader = shader.as_ref().map(ShaderInstance::new));
    for material in materials.iter_mut().filter(|_| plan.workload == Workload::Blended).map(Arc::make_mut) {
        (material.alpha_mode, material.base_color.w) = (AlphaMode::Blend, 0.5);
    }
    materials.iter().for_each(|material| api.add_look(writer, &cube, material));
    let (mut sun, mut sun_place) = scenes::sun();
    let (mut eye, mut copy_time, unaimed) = (grid.eye(), None, view.world_from_view);
    let mut meshes = match plan.workload {
        Workload::Casters
        | Workload::Unique
        | Workload::Hiding
        | Workload::Viewports
        | Workload::Scenes
        | Workload::Lines => None,
        Workload::Body | Workload::Overlay | Workload::Components | Workload::Trigger => Some(0),
        Workload::Timers | Workload::Prerequisites | Workload::Chain => Some(0),
        Workload::Lods => Some(1),
        _ => Some(n),
    };
    let moved = (plan.changing, "cubes moved/s");
    let (step, work) = match plan.workload {
        Workload::Add | Workload::Spawn => (still(), (n, "cubes added/s")),
        Workload::Startup | Workload::Idle => {
            api.spawn_batch(writer, (0..n).map(|i| grid.cube(i)))?;
            (still(), (n, "cube frames/s"))
        }
        Workload::Move | Workload::Blended => (bobbing(plan, api, writer, |i| grid.cube(i))?, moved),
        Workload::Shadows => {
            let mut shadow = Shadow::default();
            shadow.distance = eye.length() + grid.width();
            (sun.shadow, view.shadows) = (Some(shadow), true);
            (bobbing(plan, api, writer, |i| grid.cube(i))?, moved)
        }
        Workload::Variety => (variety(plan, api, writer, grid)?, (n, "object frames/s")),
        Workload::Materials => (recolor(plan, api, writer, grid)?, (plan.changing, "materials changed/s")),
        Workload::Stream => {
            let data = Stream::new(n, grid.width())?;
            (meshes, copy_time) = (Some(1), Some(data.time_copy()));
            (stream(data, api, writer)?, (1, "frames/s"))
        }
        Workload::Churn => (churn(plan, api, writer, grid)?, (plan.changing, "cubes replaced/s")),
        Workload::Instanced => (instanced(plan, api, writer, grid)?, (plan.changing, "instances moved/s")),
        Workload::Travel => (travel(plan, api, writer, grid)?, moved),
        Workload::Ticking => {
            let bobber = |i| {
                Spawn::actor(Bobber { home: grid.cell(i), frame: 0 })
                    .with_root(StaticMesh::new(&cube, &materials[i % MATERIALS]))
            };
            api.world()?.spawn_batch((0..n).map(|i| bobber(i).at(grid.cube(i).1)))?;
            (still(), moved)
        }
        Workload::Hierarchy => {
            (hierarchy(plan, api, grid, |i| StaticMesh::new(&cube, &materials[i % MATERIALS]))?, moved)
        }
        Workload::Skinned => {
            (eye, meshes) = (Grid::holding(n, 2).eye_over_ground(), Some(n * characters(plan, api, writer)?));
            (still(), (n, "character frames/s"))
        }
        Workload::Lights => {
            (eye, meshes) = (Grid::holding(n, 2).eye_over_ground(), Some(lights(n, api, writer)?));
            (still(), (n, "light frames/s"))
        }
        Workload::Particles => {
            effects::spawn_particles(api.world()?, n, grid)?;
            meshes = Some(1);
            (still(), (n, "particle frames/s"))
        }
        Workload::Decals => {
            let ground = Grid::holding(n, 2);
            floor(api, writer, ground.width())?;
            effects::spawn_decals(api.world()?, n)?;
            (eye, meshes) = (ground.eye_over_ground(), Some(1));
            (still(), (n, "decal frames/s"))
        }
        Workload::Shaders => (shaders(plan, api, writer, grid)?, (n, "cube frames/s")),
        Workload::Labels => {
            writer.add_labels(api.scene()?, inspection::labels(n, grid), Transform::IDENTITY)?;
            meshes = None;
            (still(), (n, "label frames/s"))
        }
        Workload::Points => {
            api.world()?.spawn(Spawn::component(inspection::scan(n)?))?;
            (eye, meshes, view.lod_scale) = (Vec3::new(0.0, 0.5, 0.8) * SCAN_WIDTH, None, 1.0);
            (circling(), (n, "point frames/s"))
        }
        Workload::Room => {
            ((sun, sun_place), meshes) = (demo::sun(), None);
            (room(plan, api, writer, view)?, (1, "frames/s"))
        }
        Workload::Casters => (cliffs::casters(n, api, writer, view)?, (n, "cubes moved/s")),
        Workload::Unique | Workload::Hiding => (cliffs::unique(n, plan.changing, api, view)?, (n, "object frames/s")),
        Workload::Body => (cliffs::body(n, api)?, (1, "bodies/s")),
        Workload::Viewports => {
            sun.shadow = Some(Shadow::default());
            (cliffs::viewports(n, api, writer, view)?, (n, "views/s"))
        }
        Workload::Scenes => (cliffs::scenes(n)?, (1, "scenes/s")),
        Workload::Lines => (cliffs::lines(n, writer, view), (n, "lines/s")),
        Workload::Overlay => (cliffs::overlay(n)?, (n, "pieces/s")),
        Workload::Lods => (cliffs::lods(n, api, writer, view)?, (n, "triangles/s")),
        Workload::Components => (crowding::components(n, api.world()?)?, (n, "components/s")),
        Workload::Trigger => (crowding::trigger(n, api.world()?)?, (n, "overlaps/s")),
        Workload::Timers => (crowding::timers(n, api.world()?)?, (n, "timers/s")),
        Workload::Prerequisites => (crowding::prerequisites(n, api.world()?)?, (n, "prerequisites/s")),
        Workload::Chain => (crowding::chain(n, api.world()?)?, (n, "links/s")),
        Workload::Restyle => (crowding::restyle(n, api, writer)?, (n, "meshes restyled/s")),
        Workload::Gaps => (crowding::gaps(n, api, writer)?, (n.div_ceil(2), "meshes replaced/s")),
        Workload::Crowd | Workload::Maze | Workload::Siege | Workload::Server => {
            unreachable!("they run an engine of their own")
        }
        Workload::City => {
            meshes = None;
            (city(plan, api, writer)?, (n, "object frames/s"))
        }
    };
    if plan.workload != Workload::Lights {
        api.spawn_light(writer, sun, sun_place)?;
    }
    view.lighting = plan.args.lighting;
    let is_away = plan.args.camera == Camera::Away;
    if view.world_from_view == unaimed || is_away {
        view.world_from_view = Transform::from_translation(eye).looking_along(if is_away { eye } else { -eye }).into();
    }
    Ok(Running { step, meshes: if is_away { meshes.and(Some(0)) } else { meshes }, work, copy_time })
}

/// Spawns everything, and returns the ids and homes of those that move.
fn spawn_movers<A: Api>(
    plan: &Plan<'_>,
    api: &mut A,
    writer: &mut Writer,
    placed: impl Fn(usize) -> Placed,
) -> Result<Vec<(A::Id, Vec3)>> {
    let ids = api.spawn_batch(writer, (0..plan.n).map(&placed))?;
    Ok(spread(plan).map(|i| (ids[i], placed(i).1.translation)).collect())
}

fn bobbing<A: Api>(
    plan: &Plan<'_>,
    api: &mut A,
    writer: &mut Writer,
    placed: impl Fn(usize) -> Placed,
) -> Result<Step<A>> {
    let movers = spawn_movers(plan, api, writer, placed)?;
    Ok(Box::new(move |api, writer, _, frame| {
        let lift = lift(frame);
        movers.iter().try_for_each(|&(id, home)| api.set_transform(writer, id, cube_at(home + lift)))
    }))
}

/// It has the picture settings that a game would have.
fn room<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer, view: &mut View) -> Result<Step<A>> {
    teahouse::spawn(api.world()?)?;
    *view = View::new(view.scene, view.size, Transform::IDENTITY);
    view.environment = Some(demo::sky()?);
    let grid = Grid::holding(plan.n, 3);
    let place = |i| teahouse::PLACE + Vec3::new(1.5, 1.0, 0.0) + grid.cell(i) / grid.width();
    let mut bob = bobbing(plan, api, writer, |i| (i % MATERIALS, cube_at(place(i))))?;
    Ok(Box::new(move |api, writer, view, frame| {
        view.world_from_view = teahouse::orbit().transform().into();
        bob(api, writer, view, frame)
    }))
}

fn churn<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer, grid: Grid) -> Result<Step<A>> {
    let (n, each_frame, mut next_cell) = (plan.n, plan.changing, 0);
    let mut standing = VecDeque::from(api.spawn_batch(writer, (0..n).map(|i| grid.cube(i)))?);
    Ok(Box::new(move |api, writer, _, _| {
        standing.drain(..each_frame).try_for_each(|id| api.remove(writer, id))?;
        standing.extend(api.spawn_batch(writer, (next_cell..next_cell + each_frame).map(|i| grid.cube(i % n)))?);
        next_cell = (next_cell + each_frame) % n;
        Ok(())
    }))
}

/// The cubes' colours are tints of one white material.
fn instanced<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer, grid: Grid) -> Result<Step<A>> {
    api.add_look(writer, &scenes::unit_cube()?, &Arc::default());
    let tints: [_; MATERIALS] = std::array::from_fn(|index| scenes::material(index, MATERIALS).base_color);
    let instance =
        move |i: usize, lift: Vec3| Instance::new(cube_at(grid.cell(i) + lift)).with_tint(tints[i % MATERIALS]);
    let id = api.spawn_instanced(writer, MATERIALS, (0..plan.n).map(|i| instance(i, Vec3::ZERO)).collect())?;
    let movers = spread(plan);
    Ok(Box::new(move |api, writer, _, frame| {
        let lift = lift(frame);
        api.set_instances(writer, id, movers.clone().map(|i| (i, instance(i, lift))))
    }))
}

/// Each traveller crosses the grid in about a second, and comes in again at the far side.
fn travel<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer, grid: Grid) -> Result<Step<A>> {
    let half = (grid.width() - PITCH) / 2.0;
    let velocity =
        |i: u32| (Vec3::new(random(i, 1), random(i, 2), random(i, 3)) - 0.5).normalize_or(Vec3::X) * half / 30.0;
    let mut travellers: Vec<_> =
        spawn_movers(plan, api, writer, |i| grid.cube(i))?.into_iter().zip((0..).map(velocity)).collect();
    Ok(Box::new(move |api, writer, _, _| {
        travellers.iter_mut().try_for_each(|((id, at), velocity)| {
            *at += *velocity;
            *at = Vec3::select(at.abs().cmpgt(Vec3::splat(half)), *at - at.signum() * half * 2.0, *at);
            api.set_transform(writer, *id, cube_at(*at))
        })
    }))
}

fn variety<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer, grid: Grid) -> Result<Step<A>> {
    const MESHES: usize = 5000;
    let materials: Vec<_> = (0..1000).map(|index| scenes::material(index, 1000)).collect();
    for (index, material) in (0..MESHES as u32).zip(materials.iter().cycle()) {
        let size = Vec3::new(random(index, 1), random(index, 2), random(index, 3)) + 0.5;
        api.add_look(writer, &Mesh::new(shapes::cuboid(size))?, material);
    }
    bobbing(plan, api, writer, |i| (MATERIALS + i % MESHES, grid.cube(i).1))
}

fn recolor<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer, grid: Grid) -> Result<Step<A>> {
    let (count, changing, cube) = (plan.changing.max(1000), plan.changing, scenes::unit_cube()?);
    let materials: Vec<_> = (0..count).map(|index| scenes::material(index, count)).collect();
    materials.iter().for_each(|material| api.add_look(writer, &cube, material));
    api.spawn_batch(writer, (0..plan.n).map(|i| (MATERIALS + i % count, grid.cube(i).1)))?;
    Ok(Box::new(move |api, writer, _, frame| {
        // Each takes the colour of a neighbour on the wheel.
        (0..changing).try_for_each(|index| {
            api.update_material(
                writer,
                &materials[index],
                Material::clone(&materials[(index + frame as usize) % count]),
            )
        })
    }))
}

fn shaders<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer, grid: Grid) -> Result<Step<A>> {
    let (cube, changing, mut made) = (scenes::unit_cube()?, plan.changing.min(SHADERS), SHADERS);
    let materials =
        (0..SHADERS).map(|index| effects::striped(index, index).map(Arc::new)).collect::<Result<Vec<_>>>()?;
    materials.iter().for_each(|material| api.add_look(writer, &cube, material));
    api.spawn_batch(writer, (0..plan.n).map(|i| (MATERIALS + i % SHADERS, grid.cube(i).1)))?;
    Ok(Box::new(move |api, writer, _, frame| {
        for _ in (0..changing).filter(|_| frame.is_multiple_of(10)) {
            api.update_material(writer, &materials[made % SHADERS], effects::striped(made % SHADERS, made)?)?;
            made += 1;
        }
        Ok(())
    }))
}

fn stream<A: Api>(data: Stream, api: &mut A, writer: &mut Writer) -> Result<Step<A>> {
    let mut material = Material::default();
    material.base_color_texture = Some(data.texture.clone().into());
    api.add_look(writer, &data.mesh, &material.into());
    api.spawn(writer, (MATERIALS, Transform::IDENTITY))?;
    Ok(Box::new(move |api, writer, _, frame| {
        let (rgba, vertices) = data.frames[frame as usize % 2].clone();
        api.update_texture(writer, &data.texture, rgba)?;
        api.update_mesh(writer, &data.mesh, vertices)
    }))
}

struct Bobber {
    home: Vec3,
    frame: u32,
}

impl Actor for Bobber {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let bobber = &mut **this;
        bobber.frame += 1;
        let place = cube_at(bobber.home + lift(bobber.frame));
        this.set_transform(place);
    }
}

/// Each cube is an actor attached to the one before it, so that turning a root moves all eight.
fn hierarchy<A: Api>(plan: &Plan<'_>, api: &mut A, grid: Grid, mesh: impl Fn(usize) -> StaticMesh) -> Result<Step<A>> {
    const DEPTH: usize = 8;
    let link = Transform::from_xyz(0.4, 0.1, 0.0).with_rotation(Quat::from_rotation_y(PI / 4.0));
    let world = api.world()?;
    let actors = world.spawn_batch((0..plan.n).map(|i| Spawn::component(mesh(i)).at(link)))?;
    let mut roots = Vec::new();
    for (chain, cell) in actors.chunks(DEPTH).zip((0..).step_by(DEPTH)) {
        chain.windows(2).try_for_each(|pair| world.attach(pair[1], pair[0]))?;
        roots.push((chain[0], grid.cube(cell).1));
    }
    Ok(Box::new(move |api, _, _, frame| {
        let (world, turn) = (api.world()?, Quat::from_rotation_y(frame as f32 * 0.05));
        Ok(roots.iter().try_for_each(|&(root, home)| world.set_transform(root, home.with_rotation(turn)))?)
    }))
}

/// Returns how many meshes one character has.
fn characters<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer) -> Result<usize> {
    let (model, scale) = match &plan.args.model {
        Some(file) => (loaded::import(file, &Default::default(), false)?.model, 0.01),
        None => (robot::character()?, 1.0),
    };
    let clip = model.clip("Run").context("the model has no clip named Run")?;
    let grid = Grid::holding(plan.n, 2);
    for i in 0..plan.n {
        let place = Transform {
            translation: grid.ground_cell(i),
            rotation: Quat::from_rotation_y(FRAC_PI_2),
            scale: Vec3::splat(scale),
        };
        api.spawn_character(
            writer,
            &model,
            place,
            Playback::looping(clip).starting_at(clip.duration() * i as f32 / plan.n as f32),
        )?;
    }
    Ok(model.parts().iter().filter(|part| matches!(part.kind, PartKind::Mesh(_))).count())
}

fn floor<A: Api>(api: &mut A, writer: &mut Writer, width: f32) -> Result<()> {
    let grey = Arc::new(Material::new(Vec3::splat(color::linear_from_srgb(0.8))));
    api.add_look(writer, &Mesh::new(shapes::plane(Vec2::splat(width)))?, &grey);
    api.spawn(writer, (MATERIALS, Transform::IDENTITY)).map(drop)
}

/// Returns how many meshes they shine on.
fn lights<A: Api>(n: usize, api: &mut A, writer: &mut Writer) -> Result<usize> {
    const CUBES: usize = 1000;
    const LUMENS: f32 = 20_000.0;
    let (grid, rows) = (Grid::holding(n, 2), Grid::holding(CUBES, 2));
    for i in 0..n {
        let light = Light::point(color::hsl((i * 137 % 360) as f32, 1.0, 0.5), LUMENS / (4.0 * PI)).with_range(3.0);
        api.spawn_light(writer, light, Transform::from_translation(grid.ground_cell(i) + Vec3::Y))?;
    }
    floor(api, writer, grid.width())?;
    let place = |i| (rows.ground_cell(i) * grid.width() / rows.width()).with_y(0.25);
    api.spawn_batch(writer, (0..CUBES).map(|i| (i % MATERIALS, cube_at(place(i)))))?;
    Ok(CUBES + 1)
}

/// Each block of 30 m is one building, with 19 lamps on its walls, spawned in no spatial order.
fn city<A: Api>(plan: &Plan<'_>, api: &mut A, writer: &mut Writer) -> Result<Step<A>> {
    const EACH_BLOCK: usize = 20;
    const BLOCK: f32 = 30.0;
    let blocks = plan.n.div_ceil(EACH_BLOCK);
    let grid = Grid::holding(blocks, 2);
    let width = grid.side as f32 * BLOCK;
    floor(api, writer, width)?;
    api.add_look(writer, &Mesh::new(shapes::sphere(0.5, 8))?, &scenes::material(1, 8));
    let mut objects: Vec<_> = (0..plan.n).collect();
    objects.sort_by_key(|&i| random(i as u32, 0).to_bits());
    let placed = objects.into_iter().map(|i| {
        let (block, number) = (i / EACH_BLOCK, i % EACH_BLOCK);
        let size = Vec3::new(20.0, 15.0 + 45.0 * random(block as u32, 1), 20.0);
        let middle = (grid.ground_cell(block) * BLOCK / PITCH).with_y(size.y / 2.0);
        if number == 0 {
            return (block % MATERIALS, Transform::from_translation(middle).with_scale(size));
        }
        let on_wall = Vec3::new(random(i as u32, 2) - 0.5, random(i as u32, 3) - 0.5, 0.5) * size;
        (
            MATERIALS + 1,
            Transform::from_translation(middle + Quat::from_rotation_y(number as f32 * FRAC_PI_2) * on_wall),
        )
    });
    api.spawn_batch(writer, placed)?;
    let street = if grid.side.is_multiple_of(2) { 0.0 } else { BLOCK / 2.0 };
    Ok(Box::new(move |_, _, view, frame| {
        let eye = Vec3::new(street, 1.7, width / 4.0 - (frame as f32 * 0.25) % (width / 2.0));
        view.world_from_view = Transform::from_translation(eye)
            .looking_along(Vec3::new(0.3 * (frame as f32 * 0.02).sin(), 0.1, -1.0))
            .into();
        Ok(())
    }))
}
