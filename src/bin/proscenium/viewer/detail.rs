//! The levels of detail that are made while their models are already shown.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use proscenium::{
    asset::{Mesh, PartKind},
    command::Writer,
    import::LodMaker,
};

use crate::loaded::Player;

pub struct Detail {
    maker: LodMaker,
    /// By each mesh's address.
    counts: HashMap<usize, usize>,
}

impl Detail {
    pub fn start(players: &[Player]) -> Self {
        let parts = players.iter().flat_map(|player| &player.model().scenes).flat_map(|scene| &scene.parts);
        let meshes =
            parts.filter_map(|part| if let PartKind::Mesh(part) = &part.kind { Some(part.mesh.clone()) } else { None });
        Self { maker: LodMaker::start(meshes), counts: HashMap::new() }
    }

    /// Hands over what has been made. Returns whether anything had been.
    pub fn send(&mut self, writer: &mut Writer) -> Result<bool> {
        let before = self.counts.len();
        while let Some((mesh, lods)) = self.maker.take() {
            self.counts.insert(Arc::as_ptr(&mesh).addr(), lods.count());
            writer.update_lods(&mesh, lods)?;
        }
        Ok(self.counts.len() > before)
    }

    pub fn coarser_levels(&self, mesh: &Arc<Mesh>) -> usize {
        self.counts.get(&Arc::as_ptr(mesh).addr()).copied().unwrap_or(mesh.data().lods.len())
    }
}
