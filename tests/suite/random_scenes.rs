//! Seeded scenes of every kind of proxy, changed at random and compared with the same scene built afresh.

use std::sync::Arc;

use fastrand::Rng;
use proscenium::{
    asset::{Environment, Light, Material, Mesh, Shadow, Transform, color, shapes},
    command::{Background, CommandError, Image, Instance, MaterialId, MeshId, Pose, Primitive, ProxyId, ToneMapping},
    glam::{Affine3, Quat, Vec3},
    render::{Culling, RendererOptions, Threading},
};

use crate::{animation::two_joint_strip, support::*};

#[derive(Clone)]
enum Kind {
    Static,
    Skeletal([Affine3; 2]),
    Instanced(Vec<Instance>),
    Light(Light),
}

#[derive(Clone)]
struct Thing {
    kind: Kind,
    mesh: usize,
    material: usize,
    transform: Transform,
}

fn place(random: &mut Rng) -> Transform {
    let reach = if random.u8(..) < 200 { 30.0 } else { 2000.0 };
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
    // Some of the scales mirror.
    Transform {
        translation: vector() * reach,
        rotation: Quat::from_scaled_axis(vector() * 6.0),
        scale: vector() * 1.5 + 0.3,
    }
}

fn joints(random: &mut Rng) -> [Affine3; 2] {
    [(); 2].map(|()| Affine3::from_translation(Vec3::new(random.f32(), random.f32(), random.f32()) * 3.0))
}

fn thing(random: &mut Rng) -> Thing {
    let kind = match random.u8(..) {
        0..4 => Kind::Skeletal(joints(random)),
        4..6 => Kind::Instanced((0..random.usize(..40)).map(|_| Instance::new(place(random))).collect()),
        6..8 => Kind::Light(Light::point(color::hsl(random.f32() * 360.0, 1.0, 0.5), 20.0).with_range(8.0)),
        _ => Kind::Static,
    };
    let mesh = if matches!(kind, Kind::Skeletal(_)) { 2 } else { random.usize(..2) };
    Thing { kind, mesh, material: random.usize(..MATERIALS), transform: place(random) }
}

const MATERIALS: usize = 6;

struct Stage {
    rig: Rig,
    assets: [Arc<Mesh>; 3],
    meshes: [MeshId; 3],
    materials: Vec<MaterialId>,
}

impl Stage {
    fn new(edit: impl FnOnce(&mut RendererOptions)) -> Self {
        let mut rig = Rig::with(edit);
        rig.look_from(Vec3::new(9.0, 7.0, 22.0), Vec3::ZERO);
        (rig.view.size, rig.view.ambient, rig.view.shadows, rig.view.shadow_detail) =
            ((160, 120).into(), Vec3::splat(0.2), true, 0.125);
        let sun = Light::directional(Vec3::ONE, 2.0).with_shadow(Shadow::default());
        rig.renderer
            .writer()
            .add_light(rig.scene, &sun, Transform::IDENTITY.looking_along(Vec3::new(-1.0, -2.0, -1.0)))
            .unwrap();
        let mut ball = shapes::sphere(0.6, 10);
        ball.append_lod(0.05, &shapes::sphere(0.6, 4));
        let assets = [cube(), Mesh::new(ball).unwrap(), two_joint_strip()];
        let meshes = assets.each_ref().map(|mesh| rig.writer().add_mesh(mesh));
        let materials = (0..MATERIALS).map(|i| {
            let material = Material::new(color::hsl(i as f32 * 60.0, 0.8, 0.5));
            rig.writer().add_material(if i == 0 { material.blended(0.5) } else { material })
        });
        Self { materials: materials.collect(), rig, assets, meshes }
    }

    fn add(&mut self, thing: &Thing) -> ProxyId {
        let (primitive, scene) =
            (Primitive::new(self.meshes[thing.mesh], &[self.materials[thing.material]]), self.rig.scene);
        let writer = self.rig.writer();
        match &thing.kind {
            Kind::Static => writer.add(scene, &primitive, thing.transform),
            Kind::Skeletal(joints) => writer.add_skeletal(scene, &primitive, thing.transform, Pose::new(joints, &[])),
            Kind::Instanced(instances) => writer.add_instanced(scene, &primitive, thing.transform, instances),
            Kind::Light(light) => writer.add_light(scene, light, thing.transform),
        }
        .unwrap()
    }

    fn change(&mut self, random: &mut Rng, things: &mut Vec<(ProxyId, Thing)>, growth: u8) {
        if things.is_empty() || random.u8(..) < growth {
            let thing = thing(random);
            return things.push((self.add(&thing), thing));
        }
        let index = random.usize(..things.len());
        let ((proxy, thing), writer) = (&mut things[index], self.rig.writer());
        match (random.u8(..10), &mut thing.kind) {
            (0..5, _) => {
                writer.remove(*proxy).unwrap();
                assert_eq!(writer.set_transform(*proxy, place(random)), Err(CommandError::StaleHandle("proxy")));
                things.swap_remove(index);
            }
            (5, _) => {
                // A swap of material, with the mesh's handle released while other proxies use it.
                writer.remove(*proxy).unwrap();
                writer.release_mesh(self.meshes[thing.mesh]).unwrap();
                (self.meshes[thing.mesh], thing.material) =
                    (writer.add_mesh(&self.assets[thing.mesh]), random.usize(..MATERIALS));
                *proxy = self.add(thing);
            }
            (6..8, Kind::Skeletal(pose)) => {
                *pose = joints(random);
                writer.set_pose(*proxy, Pose::new(pose, &[])).unwrap();
            }
            (6..8, Kind::Instanced(instances)) => {
                instances.truncate(random.usize(..=instances.len()));
                writer.truncate_instances(*proxy, instances.len()).unwrap();
                let first = instances.len();
                instances.extend((0..random.usize(..20)).map(|_| Instance::new(place(random))));
                writer.set_instances(*proxy, first, &instances[first..]).unwrap();
            }
            _ => {
                thing.transform = place(random);
                writer.set_transform(*proxy, thing.transform).unwrap();
                assert!(writer.set_transform(*proxy, at(f32::NAN, 0.0)).is_err());
            }
        }
    }
}

// SCENE-4
#[test]
fn a_changed_scene_equals_one_built_afresh() {
    let paths = [(Culling::Cpu, false), (Culling::Gpu, false), (Culling::Gpu, true), (Culling::Off, false)];
    for (seed, (culling, baseline_device)) in (1..).zip(paths) {
        let mut stage = Stage::new(|options| (options.culling, options.baseline_device) = (culling, baseline_device));
        let mut fresh = Stage::new(|options| options.culling = Culling::Off);
        let (mut random, mut things) = (Rng::with_seed(seed), Vec::new());
        // It grows until cells split, shrinks until they merge, and grows again.
        for (growth, changes) in [(220, 900), (0, 1100), (200, 300)] {
            for _ in 0..10 {
                (0..changes).for_each(|_| stage.change(&mut random, &mut things, growth));
                stage.rig.renderer.end_frame().unwrap();
            }
            let rebuilt: Vec<_> = things.iter().map(|(_, thing)| fresh.add(thing)).collect();
            let (changed, afresh) = (stage.rig.picture(), fresh.rig.picture());
            assert!(count_of(&afresh, BLACK) < 19_000, "the scene is all but empty");
            // Lights are summed in the order of their slots, which can move the last bit.
            assert_eq!(
                share_differing(&changed.rgba, &afresh.rgba, 1),
                0.0,
                "{culling:?} with {} things",
                things.len()
            );
            let counts = [&stage, &fresh].map(|stage| *stage.rig.renderer.stats());
            let [ours, theirs] = counts.map(|stats| {
                (
                    stats.static_meshes,
                    stats.skeletal_meshes,
                    stats.instanced_meshes,
                    stats.lights,
                    stats.instance_slots,
                    stats.meshes,
                )
            });
            assert_eq!(ours, theirs);
            fresh.rig.writer().remove_batch(&rebuilt).unwrap();
        }
    }
}

fn full_stage(edit: impl FnOnce(&mut RendererOptions)) -> Stage {
    let (mut stage, mut random) = (Stage::new(edit), Rng::with_seed(7));
    let view = &mut stage.rig.view;
    let sky = Environment::from_fn(16, |direction| direction * 0.3 + 0.4).unwrap();
    (view.environment, view.background, view.msaa, view.tone_mapping) =
        (Some(sky), Background::Environment, true, ToneMapping::Neutral);
    (0..600).for_each(|_| _ = stage.add(&thing(&mut random)));
    stage
}

fn full_picture(edit: impl FnOnce(&mut RendererOptions)) -> Image {
    full_stage(edit).rig.picture()
}

// SCENE-1
#[test]
fn the_first_frame_equals_the_hundredth() {
    for culling in [Culling::Cpu, Culling::Gpu] {
        let mut rig = full_stage(|options| options.culling = culling).rig;
        let first = rig.picture();
        (2..100).for_each(|_| _ = rig.frame());
        assert_eq!(rig.picture(), first);
        assert_eq!(rig.renderer.stats().frame, 100);
    }
}

// PROXY-22
#[test]
fn threading_lag_culling_and_limits_change_no_pixel() {
    let reference = full_picture(|options| options.culling = Culling::Cpu);
    assert_eq!(
        full_picture(|options| (options.culling, options.threading) = (Culling::Cpu, Threading::Inline)),
        reference
    );
    assert_eq!(full_picture(|options| (options.culling, options.frame_lag) = (Culling::Cpu, false)), reference);
    assert_eq!(full_picture(|options| options.culling = Culling::Off), reference);
    assert_eq!(full_picture(|options| options.culling = Culling::Gpu), reference);
    assert_eq!(full_picture(|options| (options.culling, options.baseline_device) = (Culling::Gpu, true)), reference);
}

#[cfg(target_os = "linux")]
#[test]
fn vulkan_and_gl_give_the_same_picture() {
    use proscenium::render::Backend;
    // Without MSAA, whose sample pattern GL turns upside down.
    let picture = |backend, culling| {
        let mut rig = full_stage(|options| (options.backend, options.culling) = (backend, culling)).rig;
        rig.view.msaa = false;
        rig.picture()
    };
    let vulkan = picture(Backend::Vulkan, Culling::Cpu);
    for culling in [Culling::Cpu, Culling::Gpu] {
        let share = share_differing(&picture(Backend::Gl, culling).rgba, &vulkan.rgba, 3);
        assert!(share < 0.005, "{share} of the pixels differ with {culling:?} culling");
    }
}
