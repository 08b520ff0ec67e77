//! Ordinary work whose cost must follow what changes, and not the size of the scene.

use std::sync::Arc;

use anyhow::Result;
use proscenium::{
    asset::{ColorSpace, Light, Mesh, MeshData, Shadow, Texture, Topology, Transform, color},
    command::{Overlay, OverlayVertex, PixelFormat, View, Writer},
    embed::Scene,
    glam::{UVec2, Vec2, Vec3},
    import::LodMaker,
    world::{Collider, Shape, Spawn, StaticMesh},
};

use super::{
    api::{Api, Step},
    scenes::{self, Grid, MATERIALS, PITCH, cube_at, lift},
};

fn look_from(view: &mut View, eye: Vec3, target: Vec3) {
    view.world_from_view = Transform::from_translation(eye).looking_at(target).into();
}

/// Lamps with six shadow maps each stand among cubes that are still. The moving cubes are 5 km away.
pub fn casters<A: Api>(n: usize, api: &mut A, writer: &mut Writer, view: &mut View) -> Result<Step<A>> {
    const LAMPS: usize = 18;
    const CUBES: usize = 400;
    let (ground, lamps, far) = (Grid::holding(CUBES, 2), Grid::holding(LAMPS, 2), Grid::holding(n, 3));
    api.spawn_batch(writer, (0..CUBES).map(|i| (i % MATERIALS, cube_at(ground.ground_cell(i)))))?;
    for i in 0..LAMPS {
        let lamp = Light::point(Vec3::ONE, 2000.0).with_range(8.0).with_shadow(Shadow::default());
        api.spawn_light(writer, lamp, Transform::from_translation(lamps.ground_cell(i) * 4.0 + Vec3::Y * 2.0))?;
    }
    let home = move |i: usize| far.cell(i) + Vec3::X * 5000.0;
    let movers = api.spawn_batch(writer, (0..n).map(|i| (i % MATERIALS, cube_at(home(i)))))?;
    (view.shadows, view.local_shadows) = (true, true);
    look_from(view, ground.eye_over_ground(), Vec3::ZERO);
    Ok(Box::new(move |api, writer, _, frame| {
        movers.iter().enumerate().try_for_each(|(i, &id)| api.set_transform(writer, id, cube_at(home(i) + lift(frame))))
    }))
}

/// The camera looks down on 45 of them. `hiding` of the others are hidden in one frame, and shown in the next.
pub fn unique<A: Api>(n: usize, hiding: usize, api: &mut A, view: &mut View) -> Result<Step<A>> {
    let (grid, cube) = (Grid::holding(n, 2), scenes::unit_cube()?);
    let spawn = |i| Spawn::component(StaticMesh::new(&cube, &scenes::material(i, n))).at(cube_at(grid.ground_cell(i)));
    let actors = api.world()?.spawn_batch((0..n).map(spawn))?;
    let middle = grid.ground_cell(n / 2 / grid.side as usize * grid.side as usize + grid.side as usize / 2);
    look_from(view, middle + Vec3::new(0.0, 5.5 * PITCH, 0.01), middle);
    Ok(Box::new(move |api, _, _, frame| {
        let world = api.world()?;
        Ok(actors[..hiding].iter().try_for_each(|&actor| world.set_visible(actor, frame % 2 == 0))?)
    }))
}

/// In each frame the only rigid body is destroyed, and another is spawned above the solids.
pub fn body<A: Api>(n: usize, api: &mut A) -> Result<Step<A>> {
    let (grid, shape) = (Grid::holding(n, 2), Shape::cuboid(Vec3::ONE));
    let solid =
        |i| Spawn::component(Collider::solid(shape.clone())).at(Transform::from_translation(grid.ground_cell(i)));
    api.world()?.spawn_batch((0..n).map(solid))?;
    let mut last = None;
    Ok(Box::new(move |api, _, _, _| {
        let (world, body) = (api.world()?, Collider::simulated(shape.clone(), 1.0));
        last.take().map(|last| world.destroy(last));
        last = Some(world.spawn(Spawn::component(body).at(Transform::from_xyz(0.0, 5.0, 0.0)))?);
        Ok(())
    }))
}

/// Each looks at the same cubes from a side of its own.
pub fn viewports<A: Api>(n: usize, api: &mut A, writer: &mut Writer, view: &mut View) -> Result<Step<A>> {
    const CUBES: usize = 100;
    let grid = Grid::holding(CUBES, 3);
    api.spawn_batch(writer, (0..CUBES).map(|i| grid.cube(i)))?;
    let viewports: Vec<_> = (1..n).map(|_| writer.create_viewport(PixelFormat::default())).collect();
    view.shadows = true;
    look_from(view, grid.eye(), Vec3::ZERO);
    Ok(Box::new(move |_, writer, view, _| {
        let mut own = view.clone();
        viewports.iter().zip(1..).try_for_each(|(viewport, number)| {
            look_from(&mut own, grid.eye().rotate_y(number as f32), Vec3::ZERO);
            Ok(writer.draw_to(viewport, &own)?)
        })
    }))
}

/// Each frame is the first picture of a new scene, in the studio's light.
pub fn scenes<A: Api>(n: usize) -> Result<Step<A>> {
    let (grid, cube, material, mut last) = (Grid::holding(n, 3), scenes::unit_cube()?, scenes::material(0, 1), None);
    Ok(Box::new(move |_, writer, view, _| {
        last.take().map(|last: Scene| last.destroy(writer)).transpose()?;
        let scene = last.insert(Scene::new(writer));
        (0..n).for_each(|i| _ = scene.add_mesh(&cube, material.clone(), grid.cube(i).1));
        scene.update(writer, 0.0)?;
        *view = scene.framed_view(view.size);
        Ok(())
    }))
}

/// Each frame's lines replace the last one's, and no two have the same colour.
pub fn lines<A: Api>(n: usize, writer: &mut Writer, view: &mut View) -> Step<A> {
    let (grid, mut scene, mut lines) = (Grid::holding(n, 3), Scene::new(writer), Vec::new());
    let colors: Vec<_> = (0..n).map(|i| color::hsl(360.0 * i as f32 / n as f32, 1.0, 0.5)).collect();
    view.scene = scene.id();
    look_from(view, grid.eye(), Vec3::ZERO);
    Box::new(move |_, writer, _, frame| {
        lines.drain(..).try_for_each(|line| scene.remove(line))?;
        let ends = |i| [grid.cell(i), grid.cell(i) + Vec3::X + lift(frame)];
        lines.extend(colors.iter().enumerate().map(|(i, &color)| scene.add_line(&ends(i), color, 1.0)));
        Ok(scene.update(writer, 0.0)?)
    })
}

/// Small squares that take turns between two textures, listed anew in each frame.
pub fn overlay<A: Api>(n: usize) -> Result<Step<A>> {
    let texture = |rgba: [u8; 4]| Texture::new(1, 1, rgba.into(), ColorSpace::Srgb);
    let textures = [texture([255, 128, 0, 255])?, texture([0, 128, 255, 255])?];
    Ok(Box::new(move |_, _, view, _| {
        let mut overlay = Overlay::default();
        for i in 0..n as u32 {
            let corner = UVec2::new(i % view.size.x, i / view.size.x % view.size.y).as_vec2();
            let vertex = |uv: Vec2| OverlayVertex { position: corner + uv, uv, color: [255; 4] };
            let vertices = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(vertex);
            overlay.add_triangles(&textures[i as usize % 2], &vertices, &[0, 1, 2, 0, 2, 3], [UVec2::ZERO, view.size]);
        }
        view.overlay = Some(Arc::new(overlay));
        Ok(())
    }))
}

/// The one frame lasts until they have been made.
pub fn lods<A: Api>(n: usize, api: &mut A, writer: &mut Writer, view: &mut View) -> Result<Step<A>> {
    let side = Grid::holding(n.div_ceil(2), 2).side;
    let point = |i: u32| {
        let at = UVec2::new(i % (side + 1), i / (side + 1)).as_vec2() / side as f32 - 0.5;
        Vec3::new(at.x, 0.05 * (at.x * 20.0).sin() * (at.y * 15.0).cos(), at.y)
    };
    let corners = |cell: u32| [0, side + 1, 1, 1, side + 1, side + 2].map(|offset| cell + cell / side + offset);
    let terrain = MeshData::new(
        Topology::Triangles,
        (0..(side + 1).pow(2)).map(point).collect(),
        (0..side * side).flat_map(corners).collect(),
    );
    let mesh = Mesh::new(terrain)?;
    api.add_look(writer, &mesh, &scenes::material(0, 1));
    api.spawn(writer, (MATERIALS, Transform::IDENTITY))?;
    look_from(view, Vec3::ONE, Vec3::ZERO);
    view.lod_scale = 1.0;
    Ok(Box::new(move |_, writer, _, _| {
        let mut maker = LodMaker::start([mesh.clone()]);
        while !maker.is_done() {
            match maker.take() {
                Some((mesh, lods)) => writer.update_lods(&mesh, lods)?,
                None => std::thread::sleep(std::time::Duration::from_millis(1)),
            }
        }
        Ok(())
    }))
}
