//! The entry points to special moves, and who hears of each. `docs/networking.md` has them as a table.

use super::{ControllerId, MoveError, MoveOutcome, PawnId, character, special_move::Route};
use crate::{class::ClassBuilder, net::Rpc, world::World};

type Outcome = Result<MoveOutcome, MoveError>;

/// The pawn, the move, whether it is forced, and the count of the owner's requests.
const CLIENT_TO_SERVER: Rpc<(PawnId, Option<u8>, bool, u8)> = Rpc::server("client_to_server_do_special_move");
const SERVER_TO_CLIENT: Rpc<(PawnId, Option<u8>)> = Rpc::client("server_to_client_do_special_move");

impl Route {
    pub fn tell(self, world: &mut World, pawn: PawnId, index: Option<u8>, is_forced: bool) {
        if matches!(self, Self::Others | Self::Everyone) {
            pawn.edit(world, |own| own.moves.published = (index, own.moves.published.1.wrapping_add(1)));
        }
        match (self, pawn.controller(world)) {
            (Self::Everyone, Some(controller)) if world.owning_connection(controller).is_some() => {
                _ = world.call_rpc(controller, SERVER_TO_CLIENT, (pawn, index));
            }
            (Self::Server, Some(controller)) => {
                // The steps before the move must reach the server before it.
                character::flush_moves(world, pawn);
                let count = pawn.edit(world, |own| {
                    own.moves.requests = own.moves.requests.wrapping_add(1);
                    own.moves.requests
                });
                _ = world.call_rpc(controller, CLIENT_TO_SERVER, (pawn, index, is_forced, count.unwrap_or(0)));
            }
            _ => {}
        }
    }
}

pub(super) fn add_rpcs(class: ClassBuilder<'_, ()>) {
    class
        .raw_rpc(CLIENT_TO_SERVER, |world, actor, (pawn, index, is_forced, count)| {
            world.log_hook(actor, CLIENT_TO_SERVER.name());
            if ControllerId(actor).pawn(world) == Some(pawn) {
                pawn.edit(world, |own| own.moves.requests = count);
                let is_forced = is_forced && index.is_some_and(|index| pawn.owner_may_force(world, index));
                if pawn.request_move(world, index, is_forced, Route::Others).is_err() {
                    let current = pawn.running_index(world);
                    _ = world.call_rpc(actor, SERVER_TO_CLIENT, (pawn, current));
                }
            }
        })
        .raw_rpc(SERVER_TO_CLIENT, |world, actor, (pawn, index)| {
            world.log_hook(actor, SERVER_TO_CLIENT.name());
            _ = pawn.request_move(world, index, true, Route::Nobody);
        });
}

impl PawnId {
    /// Starts a move on this machine. The server also tells all clients but the owner. A forced request asks no test.
    pub fn do_special_move(self, world: &mut World, name: &str, is_forced: bool) -> Outcome {
        self.request_named(world, "do_special_move", Some(name), is_forced, Route::Others, Some(Route::Nobody))
    }

    /// Ends the running move in the same way.
    pub fn end_special_move(self, world: &mut World) -> Outcome {
        self.request_named(world, "end_special_move", None, false, Route::Others, Some(Route::Nobody))
    }

    /// Ends it everywhere, from the machine that controls the pawn.
    pub fn local_end_special_move(self, world: &mut World) -> Outcome {
        const NAME: &str = "local_end_special_move";
        if !self.is_locally_controlled(world) {
            return Err(MoveError::Refused(NAME));
        }
        self.request_named(world, NAME, None, false, Route::Others, Some(Route::Server))
    }

    /// Ends it everywhere, from the server.
    pub fn server_end_special_move(self, world: &mut World) -> Outcome {
        self.request_named(world, "server_end_special_move", None, false, Route::Everyone, None)
    }

    /// With no route for a client, it is refused there.
    fn request_named(
        self,
        world: &mut World,
        entry: &'static str,
        name: Option<&str>,
        is_forced: bool,
        on_server: Route,
        on_client: Option<Route>,
    ) -> Outcome {
        let route = if world.has_authority(self) { on_server } else { on_client.ok_or(MoveError::Refused(entry))? };
        let index = name.map(|name| self.move_index(world, name)).transpose()?;
        world.log_hook(self.0, entry);
        world.guarded(|world| self.request_move(world, index, is_forced, route))
    }
}

impl ControllerId {
    /// Starts its pawn's move everywhere, from the server or from the owner. This and the next are the usual way.
    ///
    /// The server asks the tests again of what the owner requests, and sets the owner right if they fail. A forced request
    /// is forced there too, unless [the move forbids it](super::SpecialMove::can_owner_force).
    pub fn do_special_move(self, world: &mut World, name: &str, is_forced: bool) -> Outcome {
        let pawn = self.pawn(world).ok_or(MoveError::NoPawn)?;
        pawn.request_named(world, "do_special_move", Some(name), is_forced, Route::Everyone, Some(Route::Server))
    }

    /// Ends it everywhere.
    pub fn end_special_move(self, world: &mut World) -> Outcome {
        let pawn = self.pawn(world).ok_or(MoveError::NoPawn)?;
        pawn.request_named(world, "end_special_move", None, false, Route::Everyone, Some(Route::Server))
    }

    /// From the owner, has the server run a move, or with `None` end one, and tell the other clients. The owner must run
    /// it separately. The server may call it only while it handles a call from the owner.
    pub fn client_to_server_do_special_move(self, world: &mut World, name: Option<&str>) -> Outcome {
        let pawn = self.pawn(world).ok_or(MoveError::NoPawn)?;
        if !world.has_authority(self) {
            let index = name.map(|name| pawn.move_index(world, name)).transpose()?;
            Route::Server.tell(world, pawn, index, false);
            return Ok(MoveOutcome::Sent);
        }
        if world.rpc_sender().is_none_or(|sender| Some(sender) != world.owning_connection(self)) {
            return Err(MoveError::Refused(CLIENT_TO_SERVER.name()));
        }
        pawn.request_named(world, CLIENT_TO_SERVER.name(), name, false, Route::Others, None)
    }

    /// Forces a move, or with `None` an end, on the owner's machine alone.
    pub fn server_to_client_do_special_move(self, world: &mut World, name: Option<&str>) -> Outcome {
        let pawn = self.pawn(world).ok_or(MoveError::NoPawn)?;
        if world.owning_connection(self).is_none() {
            return pawn.request_named(world, SERVER_TO_CLIENT.name(), name, true, Route::Nobody, Some(Route::Nobody));
        }
        let index = name.map(|name| pawn.move_index(world, name)).transpose()?;
        world.call_rpc(self, SERVER_TO_CLIENT, (pawn, index)).map(|()| MoveOutcome::Sent).map_err(|_| MoveError::NoPawn)
    }

    /// Forces a move, or with `None` an end, everywhere, from the server.
    pub fn server_dictate_special_move(self, world: &mut World, name: Option<&str>) -> Outcome {
        let pawn = self.pawn(world).ok_or(MoveError::NoPawn)?;
        pawn.request_named(world, "server_dictate_special_move", name, true, Route::Everyone, None)
    }
}
