//! A scene as rays see it: a two-level bounding volume hierarchy, with its materials and lights.
//!
//! The CPU builds it when a view first traces rays, and then follows the scene's changes. `shaders/rays/scene.wgsl` reads it.

mod arena;
mod emitters;
mod instance_tree;
mod instances;
mod lights;
mod material_record;
mod materials;
mod mesh_tree;
mod meshes;
mod posing;
mod ray_scene;
mod tree;

pub(super) use ray_scene::{RayScene, SceneUniform};
