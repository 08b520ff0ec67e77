//! What the framework keeps beside the actors, and how a game reaches it.

use super::{
    Bindings, ControllerId, GameStateId, InputState, InstanceId, LocalPlayerId, ModeId, PlayerStateId, Url, ViewportId,
    WorldSettings,
};
use crate::{
    command::Image,
    world::{ActorId, World},
};

/// Whether a URL inherits the options of the current one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Travel {
    /// It does.
    Relative,
    /// It does not.
    Absolute,
}

pub(crate) struct TravelRequest {
    pub url: String,
    pub travel: Travel,
    /// Whether clients come along.
    pub is_server_travel: bool,
}

pub(crate) struct Seat {
    pub player: LocalPlayerId,
    pub controller: ControllerId,
    pub input: InputState,
}

#[derive(Default)]
pub(crate) struct Game {
    pub instance: InstanceId,
    pub viewport: ViewportId,
    pub local_player_class: String,
    pub seats: Vec<Seat>,
    pub bindings: Bindings,
    pub replay_users: Vec<u64>,
    pub url: Url,
    pub map: Option<String>,
    pub request: Option<TravelRequest>,
    pub is_travelling: bool,
    pub is_exit_requested: bool,
    pub screenshots: Vec<Box<dyn FnOnce(Image)>>,
    pub dice: fastrand::Rng,
    pub mode: ModeId,
    pub game_state: GameStateId,
    pub settings: ActorId,
    pub controllers: Vec<ControllerId>,
    pub player_states: Vec<PlayerStateId>,
    pub last_player_id: u32,
    pub since_pings: f32,
}

impl World {
    pub(crate) fn game(&mut self) -> &mut Game {
        self.resource_mut()
    }

    /// The mode. Only a server or a game that plays alone has one.
    pub fn mode(&self) -> Option<ModeId> {
        self.resource::<Game>()?.mode.alive(self)
    }

    /// The game state, once it has been spawned or has replicated.
    pub fn game_state(&self) -> Option<GameStateId> {
        self.resource::<Game>()?.game_state.alive(self)
    }

    /// The current map's settings.
    pub fn world_settings(&self) -> Option<&WorldSettings> {
        self.part(self.resource::<Game>()?.settings)
    }

    /// Every controller on this machine, the oldest first.
    pub fn controllers(&self) -> Vec<ControllerId> {
        self.resource::<Game>().iter().flat_map(|game| &game.controllers).filter_map(|one| one.alive(self)).collect()
    }

    /// The current map's name. The empty map of a seamless travel has an empty one.
    pub fn map_name(&self) -> Option<&str> {
        self.resource::<Game>()?.map.as_deref()
    }

    /// The URL that led here.
    pub fn url(&self) -> Option<&Url> {
        Some(&self.resource::<Game>()?.url)
    }

    /// Whether a seamless travel is under way.
    pub fn is_travelling(&self) -> bool {
        self.resource::<Game>().is_some_and(|game| game.is_travelling)
    }

    /// Has this machine load a map or join a server in the next frame, as the console's `open` does.
    pub fn open_url(&mut self, url: &str, travel: Travel) {
        self.game().request = Some(TravelRequest { url: url.into(), travel, is_server_travel: false });
    }

    /// Has the server go to a map in the next frame, with its clients: seamlessly, if the mode asks for that.
    pub fn server_travel(&mut self, url: &str, travel: Travel) {
        self.game().request = Some(TravelRequest { url: url.into(), travel, is_server_travel: true });
    }

    /// Ends the engine's loop after this frame.
    pub fn request_exit(&mut self) {
        self.game().is_exit_requested = true;
    }

    /// Calls back with this frame's picture, if there is a renderer. It waits for the device.
    pub fn request_screenshot(&mut self, take: impl FnOnce(Image) + 'static) {
        self.game().screenshots.push(Box::new(take));
    }

    /// A number from 0 up to 1, from dice that the launch's seed sets.
    pub fn random(&mut self) -> f32 {
        self.game().dice.f32()
    }

    /// The unique ids of the players that a [recording](Self::start_recording) of the match is for. Its file lists them.
    pub fn replay_users(&self) -> &[u64] {
        self.resource::<Game>().map_or(&[], |game| &game.replay_users)
    }

    /// The keys and axes, for a game that lets its player change them.
    pub fn bindings_mut(&mut self) -> &mut Bindings {
        &mut self.game().bindings
    }
}
