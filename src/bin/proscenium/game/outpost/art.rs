//! The model with its animation graphs, and the small things that a shot shows.

use std::{rc::Rc, sync::Arc};

use anyhow::{Context, Result};
use proscenium::{
    animation::{AnimationGraph, BlendSpace, Layer, Montage, When},
    asset::{ColorSpace, Decal, Material, Mesh, Model, Texture, Transform, shapes},
    glam::{Vec2, Vec3},
    import::{ImportOptions, load_gltf_bytes},
    world::StaticMesh,
};

use crate::game::sounds::Sounds;

pub struct Art {
    pub model: Arc<Model>,
    pub trooper_graph: Arc<AnimationGraph>,
    pub raider_graph: Arc<AnimationGraph>,
    pub recoil: Montage,
    pub reload: Montage,
    pub swipe: Montage,
    pub chest: usize,
    /// The left one, then the right.
    pub hands: [usize; 2],
    /// It points along +Z.
    pub rifle: StaticMesh,
    /// A glowing cube, to stretch.
    pub tracer: StaticMesh,
    pub flare: StaticMesh,
    pub scorch: Decal,
    pub sounds: Sounds,
}

impl Art {
    pub fn new(sounds: &Sounds) -> Result<Rc<Self>> {
        let file = include_bytes!("../../../../../assets/game/Trooper.glb");
        let model = Arc::new(load_gltf_bytes("Trooper.glb", file, &ImportOptions::default())?.model);
        let clip = |name| model.clip(name).with_context(|| format!("the trooper has no clip {name}"));
        let node = |name| model.skeleton.find(name).with_context(|| format!("the trooper has no node {name}"));
        let (chest, aim) = (node("Chest")?, clip("Aim")?);

        let gaits = [
            ("Idle", 0.0, 0.0),
            ("Walk", 0.0, 2.0),
            ("Run", 0.0, 5.0),
            ("Sprint", 0.0, 8.0),
            ("Back", 0.0, -5.0),
            ("Left", -5.0, 0.0),
            ("Right", 5.0, 0.0),
        ];
        let gaits = gaits.into_iter().map(|(name, right, forward)| Ok((Vec2::new(right, forward), clip(name)?)));
        let legs = Layer::new("Legs")
            .looping("Move", BlendSpace::plane(["right", "forward"], gaits.collect::<Result<Vec<_>>>()?)?)
            .looping("Fall", clip("Fall")?)
            .looping("Crouch", clip("Crouch")?)
            .transition_to("Fall", 0.15, &[When::Above("falling", 0.5)])
            .transition_to("Crouch", 0.15, &[When::Above("crouched", 0.5), When::Below("falling", 0.5)])
            .transition_to("Move", 0.15, &[When::Below("crouched", 0.5), When::Below("falling", 0.5)]);
        let arms = Layer::new("Arms").masked(chest, 1.0);
        let pitch = BlendSpace::line("pitch", [(-1.2, clip("AimDown")?), (0.0, aim), (1.2, clip("AimUp")?)])?;
        let over_legs = [
            arms.clone().looping("Aim", aim),
            Layer::new("Pitch").additive(aim).looping("Aim", pitch),
            Layer::new("Recoil").additive(aim),
        ];

        let glowing = |shape| -> Result<StaticMesh> {
            let mut mesh = StaticMesh::new(&Mesh::new(shape)?, Material::unlit(Vec3::new(6.0, 4.0, 1.2)));
            mesh.options_mut().casts_shadow = false;
            Ok(mesh)
        };
        let mut rifle = shapes::cuboid(Vec3::new(0.08, 0.13, 0.42));
        rifle.append(&shapes::cuboid(Vec3::new(0.04, 0.04, 0.3)).transformed(Transform::from_xyz(0.0, 0.03, 0.33)));
        Ok(Rc::new(Self {
            trooper_graph: AnimationGraph::new([&[legs.clone()][..], &over_legs].concat())?,
            raider_graph: AnimationGraph::new([legs, arms])?,
            recoil: Montage::new(clip("Recoil")?).in_slot("Recoil"),
            reload: Montage::new(clip("Reload")?).in_slot("Arms").with_event(0.9, "Loaded"),
            swipe: Montage::new(clip("Swipe")?).in_slot("Arms").with_event(0.42, "Strike"),
            chest,
            hands: [node("LeftHand")?, node("RightHand")?],
            rifle: StaticMesh::new(&Mesh::new(rifle)?, Material::new(Vec3::splat(0.06)).with_roughness(0.4)),
            tracer: glowing(shapes::cuboid(Vec3::ONE))?,
            flare: glowing(shapes::sphere(0.09, 6))?,
            scorch: Decal::textured(&scorch()?),
            sounds: sounds.clone(),
            model: model.clone(),
        }))
    }
}

/// A black spot with a ragged edge.
fn scorch() -> Result<Arc<Texture>> {
    const SIDE: u32 = 32;
    let texels = (0..SIDE * SIDE).flat_map(|index| {
        let point = Vec2::new((index % SIDE) as f32 + 0.5, (index / SIDE) as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0;
        let reach = 0.8 + 0.15 * (7.0 * point.to_angle()).sin();
        [12, 10, 9, ((1.0 - point.length() / reach) * 600.0) as u8]
    });
    Ok(Texture::new(SIDE, SIDE, texels.collect(), ColorSpace::Srgb)?)
}
