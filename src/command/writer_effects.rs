//! The writer's commands for a scene's clock, particles, decals and instances' data.

use std::sync::Arc;

use glam::{Affine3A, Vec4};

use super::{
    CommandError, DecalAdd, Primitive, ProxyId, ProxyKind, SceneId, Writer,
    checks::{check_decal, check_emitter, check_instance_data, check_transform},
};
use crate::asset::{Decal, Emitter, MAX_PARTICLES, field_uv};

/// A clock stays within this many seconds of zero, which leaves it a precision of microseconds.
const MAX_TIME: f64 = 1e10;

impl Writer {
    /// Sets a scene's clock, in seconds: the time of its particles, and of its views' shaders. It starts at 0. If it goes
    /// back, each emitter runs again from its start, as it stands now.
    pub fn set_time(&mut self, scene: SceneId, seconds: f64) -> Result<(), CommandError> {
        let facts = self.scenes.get_mut(scene.0).ok_or(CommandError::StaleHandle("scene"))?;
        if !(-MAX_TIME..=MAX_TIME).contains(&seconds) {
            return Err(CommandError::BadNumber("time"));
        }
        // A view carries its own time, so only emitters need it sent.
        if std::mem::replace(&mut facts.time, seconds) != seconds && facts.has_had_emitters {
            self.packet.scene_times.push((scene, seconds));
        }
        Ok(())
    }

    /// Adds a particle emitter, which starts at the scene's [time](Self::set_time) as of the end of this frame. Each
    /// particle draws the primitive, which for a billboard is usually a unit [quad](crate::asset::shapes::quad).
    pub fn add_emitter(
        &mut self,
        scene: SceneId,
        primitive: &Primitive,
        emitter: &Emitter,
        transform: impl Into<Affine3A>,
    ) -> Result<ProxyId, CommandError> {
        check_emitter(emitter)?;
        let proxy = self.add_primitive(scene, ProxyKind::Emitter, primitive, transform.into())?;
        let facts = &mut self.scenes[scene.0.index];
        if !std::mem::replace(&mut facts.has_had_emitters, true) {
            self.packet.scene_times.push((scene, facts.time));
        }
        self.set_emitter(proxy, emitter).map(|()| proxy)
    }

    /// Changes an emitter in place. Its particles live on.
    pub fn set_emitter(&mut self, proxy: ProxyId, emitter: &Emitter) -> Result<(), CommandError> {
        self.check_kind(proxy, ProxyKind::Emitter)?;
        check_emitter(emitter)?;
        self.packet.emitters.push((proxy, Arc::new(emitter.clone())));
        Ok(())
    }

    /// Has an emitter make this many particles at once, in this frame.
    pub fn burst(&mut self, proxy: ProxyId, count: u32) -> Result<(), CommandError> {
        self.check_kind(proxy, ProxyKind::Emitter)?;
        if count > MAX_PARTICLES {
            return Err(CommandError::BadNumber("burst (at most 16777216 particles)"));
        }
        self.packet.bursts.push((proxy, count));
        Ok(())
    }

    /// Gives an emitter the past that a snapshot took of it.
    #[cfg(feature = "capture")]
    pub(crate) fn set_spawn_history(
        &mut self,
        proxy: ProxyId,
        history: Box<super::SpawnHistory>,
    ) -> Result<(), CommandError> {
        self.check_kind(proxy, ProxyKind::Emitter)?;
        history
            .is_valid()
            .then(|| self.packet.spawn_histories.push((proxy, history)))
            .ok_or(CommandError::BadNumber("emitter's past"))
    }

    /// Adds a decal. The transform places, turns and sizes its box.
    pub fn add_decal(
        &mut self,
        scene: SceneId,
        decal: &Decal,
        transform: impl Into<Affine3A>,
    ) -> Result<ProxyId, CommandError> {
        let transform = transform.into().into();
        check_decal(decal).and(check_transform(&transform))?;
        self.scenes.get(scene.0).ok_or(CommandError::StaleHandle("scene"))?;
        let proxy = self.mint(scene, ProxyKind::Decal);
        self.packet.decal_adds.push(DecalAdd { proxy, scene, decal: decal.clone(), transform });
        Ok(proxy)
    }

    /// Changes a decal in place.
    pub fn set_decal(&mut self, proxy: ProxyId, decal: &Decal) -> Result<(), CommandError> {
        self.check_kind(proxy, ProxyKind::Decal)?;
        check_decal(decal)?;
        self.packet.decals.push((proxy, decal.clone()));
        Ok(())
    }

    /// Sets what a user's shader reads as `instance_data`, for the instances from `first` on. A static or skeletal mesh
    /// has one instance. The data starts as zero, unless the instance was dropped and added again within one frame.
    pub fn set_instance_data(&mut self, proxy: ProxyId, first: usize, data: &[Vec4]) -> Result<(), CommandError> {
        let facts = self.facts(proxy)?;
        let count = match facts.kind {
            ProxyKind::StaticMesh | ProxyKind::SkeletalMesh => 1,
            ProxyKind::InstancedMesh => self.counts[proxy.0.slot()] as usize,
            kind => return Err(CommandError::WrongKind(kind)),
        };
        check_instance_data(first, data, count)?;
        self.packet.instance_data.extend(data.iter().zip(first as u32..).map(|(data, index)| ((proxy, index), *data)));
        Ok(())
    }

    /// Sets that data to a value for each instance, which a [scale's material](crate::asset::ColorScale::instance_material)
    /// shows.
    pub fn set_instance_field(&mut self, proxy: ProxyId, first: usize, values: &[f32]) -> Result<(), CommandError> {
        self.set_instance_data(proxy, first, &instance_field(values))
    }
}

pub(crate) fn instance_field(values: &[f32]) -> Vec<Vec4> {
    values.iter().map(|&value| field_uv(value).extend(0.0).extend(0.0)).collect()
}
