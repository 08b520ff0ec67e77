//! The robot, which is built into the program.

use anyhow::Result;
use proscenium::{
    asset::Model,
    import::{ImportOptions, load_gltf_bytes},
};

/// The one that `assets/generator/robot.rs` makes.
pub fn character() -> Result<Model> {
    Ok(load_gltf_bytes("robot.glb", include_bytes!("../../../../assets/robot.glb"), &ImportOptions::default())?.model)
}
