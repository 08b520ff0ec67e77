use super::Lod;

/// Levels of detail that were made after their mesh, for [`Writer::update_lods`](crate::command::Writer::update_lods).
#[derive(Debug, Default)]
pub struct Lods {
    /// The levels' ranges count these on from the mesh's own indices.
    pub(crate) indices: Vec<u32>,
    pub(crate) levels: Vec<Lod>,
}

impl Lods {
    /// How many levels there are besides the full mesh.
    pub fn count(&self) -> usize {
        self.levels.len()
    }
}
