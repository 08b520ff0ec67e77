//! The formats of CAD parts, scans and robots: STL, OBJ, PLY, COLLADA, URDF and LAS.

mod collada;
mod collada_materials;
mod collada_meshes;
mod faces;
mod format;
#[cfg(feature = "las")]
pub(super) mod las;
#[cfg(feature = "las")]
mod las_checks;
mod mtl;
mod obj;
mod packages;
mod ply;
mod ply_table;
mod reader;
mod shapes;
mod stl;
mod urdf;
mod urdf_joints;
mod whole;
mod xml;

pub(super) use format::{Format, has_scans_name};
pub(super) use whole::import;
