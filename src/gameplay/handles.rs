//! The handles of the framework's roles. Each role's own file gives its handle its methods.

use serde::{Deserialize, Serialize};

use super::ObjectKey;
use crate::{net::ConnectionId, world::ActorId};

/// A weak handle to an actor with a [`BaseMode`](super::BaseMode). Its hooks do nothing once it is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ModeId(pub(super) ActorId);

/// A weak handle to an actor with a [`BaseSession`](super::BaseSession). Its hooks do nothing once it is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionId(pub(super) ActorId);

/// A weak handle to an actor with a [`BaseGameState`](super::BaseGameState). Its hooks do nothing once it is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GameStateId(pub(super) ActorId);

/// A weak handle to an actor with a [`BasePlayerState`](super::BasePlayerState). Its hooks do nothing once it is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlayerStateId(pub(super) ActorId);

/// A weak handle to an actor with a [`BaseController`](super::BaseController). Its hooks do nothing once it is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ControllerId(pub(super) ActorId);

/// A weak handle to an actor with a [`BasePawn`](super::BasePawn). Its hooks do nothing once it is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PawnId(pub(super) ActorId);

/// A weak handle to an actor with a [`BaseHud`](super::BaseHud). Its hooks do nothing once it is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HudId(pub(super) ActorId);

/// A player at this machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LocalPlayerId(pub(crate) ObjectKey);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct InstanceId(pub(crate) ObjectKey);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ViewportId(pub(crate) ObjectKey);

/// Who is behind a player controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Player {
    /// Someone at this machine.
    Local(LocalPlayerId),
    /// A client of this server.
    Remote(ConnectionId),
}
