//! A file of meshes, by itself or as a part of a robot.

use glam::Vec3;

use super::{
    Format, collada, obj, ply,
    reader::{Piece, Reader},
    stl,
};
use crate::import::{Fault, Result, files::Files};

/// With the way that is up. Only COLLADA says; for the others it is what Blender takes them to have.
pub fn read(reader: &mut Reader<'_>, format: Format, bytes: &[u8], files: &Files) -> Result<(Vec<Piece>, Vec3)> {
    match format {
        Format::Stl => Ok((stl::read(reader, bytes)?, Vec3::Z)),
        Format::Obj => Ok((obj::read(reader, bytes, files)?, Vec3::Y)),
        Format::Ply => Ok((ply::read(reader, bytes, files)?, Vec3::Z)),
        Format::Collada => collada::read(reader, bytes, files),
        Format::Urdf => Err(Fault::Unsupported("it is a robot, not a mesh".into())),
    }
}
