//! Who a recording is for, and the free camera of one who watches it.

use std::path::Path;

use glam::{EulerRot, Vec3};

use super::{BaseController, BasePawn, ControllerId, Player, player_input};
use crate::{
    asset::Transform,
    net::{Net, ReplayError},
    world::{Tick, World},
};

impl World {
    /// Records what is replicated to a file, across maps, until [`stop_recording`](Self::stop_recording) or the engine's
    /// exit. A client cannot. Those who have left by now are dropped from the [replay users](Self::replay_users).
    pub fn start_recording(&mut self, file: impl AsRef<Path>) -> Result<(), ReplayError> {
        Net::start_recording(self, file.as_ref())?;
        let present: Vec<_> = self.player_states().into_iter().filter_map(|state| state.get(self)?.unique_id).collect();
        self.game().replay_users.retain(|user| present.contains(user));
        Ok(())
    }

    pub(crate) fn update_recording(&mut self) {
        let Some(map) = self.map_name().filter(|_| self.is_recording() && !self.is_travelling()) else { return };
        let (map, users) = (map.to_owned(), self.replay_users().to_vec());
        if self.resource_mut::<Net>().describe_recording(&map, &users) {
            self.end_recording();
        }
    }

    /// With a warning if it has failed.
    pub(crate) fn end_recording(&mut self) {
        if let Err(error) = self.stop_recording() {
            self.print_warning(format_args!("the recording has ended: {error}"));
        }
    }

    /// Gives the local player a controller and a spectator pawn of its own: at a place, or else above a player start.
    pub(crate) fn spawn_free_camera(&mut self, at: Option<Transform>) {
        let Some(&player) = self.local_players().first() else { return };
        let start = self.actors_of_class("PlayerStart").next().and_then(|start| self.world_transform(start).ok());
        let start = start.map(Transform::from).unwrap_or_default();
        let at = at.unwrap_or(Transform { translation: start.translation + Vec3::Y * 3.0, ..start });
        let (yaw, pitch, _) = at.rotation.to_euler(EulerRot::YXZ);
        let set_up = |own: &mut BaseController| (own.yaw, own.pitch, own.wants_player_state) = (yaw, pitch, false);
        let at = Transform::from_translation(at.translation);
        let spawned = self.spawn_of_kind("PlayerController", "PlayerController", |spawn| spawn.at(at).with(set_up));
        let Ok(controller) = spawned.map(ControllerId) else { return };
        controller.bind(self, Some(Player::Local(player)));
        controller.run_client_spectate(self, "SpectatorPawn");
        // They run on real time, and the world on the replay's.
        let pawn = controller.spectator_pawn(self).and_then(|pawn| self.part_id::<BasePawn>(pawn.0));
        [self.part_id::<BaseController>(controller.0), pawn]
            .into_iter()
            .flatten()
            .for_each(|own| _ = self.set_tick(own, Tick::DISABLED));
    }

    pub(crate) fn fly_free_camera(&mut self, seconds: f32) {
        let Some((controller, &player)) = self.local_controller(0).zip(self.local_players().first()) else { return };
        player_input::deliver_input(self, controller, player, seconds);
        controller.spectator_pawn(self).into_iter().for_each(|pawn| pawn.fly_freely(self, seconds));
    }
}
