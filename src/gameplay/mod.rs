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
mod bindings;
mod camera;
mod character;
mod classes;
mod console;
mod controller;
mod events;
mod game;
mod game_state;
mod hud;
mod instance;
mod login;
mod matches;
mod mode;
mod move_routes;
mod objects;
mod pawn;
mod player_state;
mod possession;
mod seamless;
mod session;
mod settings;
mod special_move;
mod starts;
mod steering;
mod subsystem;
mod url;

pub use audio::{AudioFrame, SoundEmitter};
pub(crate) use bindings::InputState;
pub use bindings::{Bindings, Control};
pub use camera::SpringArm;
pub use character::{CharacterMesh, CharacterMovement, MovementMode};
pub(crate) use classes::register_framework;
pub(crate) use console::Console;
pub use controller::{BaseController, Controller, ControllerId, Player};
pub use events::{GameEvent, Subscription};
pub use game::Travel;
pub(crate) use game::{Game, TravelRequest};
pub use game_state::{BaseGameState, GameState, GameStateId};
pub use hud::{BaseHud, Hud, HudId, Widget};
pub use instance::{
    BaseGameInstance, BaseLocalPlayer, BaseViewportClient, GameInstance, LocalPlayer, LocalPlayerId, ViewportClient,
};
pub(crate) use instance::{InstanceId, ViewportId};
pub use login::Login;
pub use matches::MatchState;
pub use mode::{BaseMode, GameMode, ModeId};
pub(crate) use objects::ObjectKey;
pub(crate) use objects::Objects;
pub use objects::ThisObject;
pub use pawn::{BasePawn, Pawn, PawnId};
pub use player_state::{BasePlayerState, PlayerState, PlayerStateId};
pub(crate) use role::Absent;
pub use session::{BaseSession, GameSession, NetworkManager, SessionId};
pub use settings::WorldSettings;
pub use special_move::{MoveError, MoveOutcome, SpecialMove};
pub(crate) use subsystem::Scope;
pub use subsystem::{Subsystem, SubsystemOwner};
pub use url::{Url, UrlError};
