use std::sync::Arc;

use super::{Appearance, Changes, Materials};
use crate::{
    asset::{Emitter, MAX_PARTICLES, Mesh},
    command::{CommandError, ProxyId, Writer},
};

/// A particle emitter. It starts when it gets its proxy, and runs on the world's time. However many particles it has, it
/// costs the game thread nothing while it stays as it is.
#[derive(Clone, Debug)]
pub struct Particles {
    pub(super) appearance: Appearance,
    emitter: Emitter,
    /// Asked for since it was last sent.
    burst: u32,
}

impl Particles {
    /// Each particle is a unit quad of this material.
    pub fn new(emitter: Emitter, material: impl Into<Materials>) -> Self {
        Self::of_mesh(emitter, &Emitter::unit_quad(), material)
    }

    /// Each particle is this mesh, with one material or one for each section.
    pub fn of_mesh(emitter: Emitter, mesh: &Arc<Mesh>, materials: impl Into<Materials>) -> Self {
        Self { appearance: Appearance::new(mesh, materials.into()), emitter, burst: 0 }
    }

    /// What it does.
    pub fn emitter(&self) -> &Emitter {
        &self.emitter
    }

    /// Changes that. Its particles live on.
    pub fn emitter_mut(&mut self) -> &mut Emitter {
        self.appearance.changes.add(Changes::EMITTER);
        &mut self.emitter
    }

    /// Makes this many particles at once, in this frame, unless it is hidden.
    pub fn burst(&mut self, count: u32) {
        self.burst = self.burst.saturating_add(count).min(MAX_PARTICLES);
    }

    pub(in crate::world) fn take_burst(&mut self) -> u32 {
        std::mem::take(&mut self.burst)
    }

    pub(in crate::world) fn send_burst(&mut self, writer: &mut Writer, proxy: ProxyId) -> Result<(), CommandError> {
        match self.take_burst() {
            0 => Ok(()),
            count => writer.burst(proxy, count),
        }
    }
}
