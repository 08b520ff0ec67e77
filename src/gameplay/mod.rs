//! The gameplay framework: modes, controllers, pawns and the rest of Unreal's cast. `docs/gameplay.md` is its manual.
//!
//! Each *role* has three names. For the mode they are:
//!
//! - [`GameMode`], the trait whose hooks a game overrides;
//! - [`BaseMode`], the component with the role's fields, whose functions are the default hooks, for an override to call;
//! - [`ModeId`], a handle whose methods call the hooks of whatever class the actor has.
//!
//! ```
//! use proscenium::{class::Classes, gameplay::*, world::*};
//!
//! #[derive(Clone, Default)]
//! struct Arena {
//!     logins: u32,
//! }
//! impl Actor for Arena {}
//! impl GameMode for Arena {
//!     fn post_login(this: &mut ThisActor<'_, Self>, player: ControllerId) {
//!         BaseMode::post_login(this, player);
//!         this.logins += 1;
//!     }
//! }
//!
//! Classes::default().mode::<Arena>("Arena", "MatchMode").defaults(|mode: &mut BaseMode| mode.delayed_start = true);
//! ```

#[macro_use]
mod role;

mod audio;
mod avoidance;
mod bindings;
mod camera;
mod character;
mod classes;
mod console;
mod controller;
mod controller_class;
mod display;
mod events;
mod game;
mod game_event;
mod game_state;
mod handles;
mod hit_shape;
mod hud;
mod instance;
mod login;
mod matches;
mod mode;
mod move_routes;
mod network_manager;
mod objects;
mod pause;
mod pawn;
mod pawn_class;
mod player_input;
mod player_state;
mod possession;
mod rejoin;
mod replays;
mod route;
mod seamless;
mod senses;
mod session;
mod settings;
mod shots;
mod special_move;
mod starts;
mod steering;
mod stimulus;
mod subsystem;
mod url;

pub use audio::{AudioFrame, SoundChange, SoundEmitter, SoundId, SoundOptions};
pub(crate) use bindings::InputState;
pub use bindings::{Bindings, Control};
pub use camera::SpringArm;
pub use character::{CharacterMesh, CharacterMovement, MoveStep, MovementExtension, MovementMode};
pub(crate) use classes::register_framework;
pub(crate) use console::Console;
pub use controller::{BaseController, Controller};
pub use display::CursorMode;
pub use events::Subscription;
pub use game::Travel;
pub(crate) use game::{Game, TravelRequest};
pub use game_event::GameEvent;
pub use game_state::{BaseGameState, GameState};
pub use handles::{ControllerId, GameStateId, HudId, LocalPlayerId, ModeId, PawnId, Player, PlayerStateId, SessionId};
pub(crate) use handles::{InstanceId, ViewportId};
pub use hit_shape::HitShape;
pub use hud::{BaseHud, Hud, Widget};
pub use instance::{BaseGameInstance, BaseLocalPlayer, BaseViewportClient, GameInstance, LocalPlayer, ViewportClient};
pub use login::Login;
pub use matches::MatchState;
pub use mode::{BaseMode, GameMode};
pub use network_manager::NetworkManager;
pub use objects::ThisObject;
pub(crate) use objects::{ObjectKey, Objects};
pub use pawn::{BasePawn, Pawn};
pub use player_state::{BasePlayerState, PlayerState};
pub(crate) use role::Absent;
pub use senses::Senses;
pub use session::{BaseSession, GameSession};
pub use settings::WorldSettings;
pub use shots::Shot;
pub use special_move::{MoveError, MoveOutcome, SpecialMove};
pub use stimulus::Stimulus;
pub(crate) use subsystem::Scope;
pub use subsystem::{Subsystem, SubsystemOwner};
pub use url::{Url, UrlError};
