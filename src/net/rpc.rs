//! Remote calls.

use std::rc::Rc;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    ConnectionId, Net, Replication, Role,
    message::{Call, Encoded, NetId, ToServer},
    schema::{Handler, Target},
    transport::{CLIENT_BACKLOG, FLUSH_BYTES, RELIABLE, SERVER_BACKLOG, UNRELIABLE},
};
use crate::world::{ActorId, World};

/// A remote call with an argument of type `T`; several make a tuple. It is reliable unless it says otherwise.
#[derive(Debug)]
pub struct Rpc<T> {
    name: &'static str,
    target: Target,
    channel: u8,
    is_valid: fn(&T) -> bool,
}

impl<T> Clone for Rpc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Rpc<T> {}

impl<T> Rpc<T> {
    /// From the owning client, it runs on the server. From another client, it is dropped.
    pub const fn server(name: &'static str) -> Self {
        Self { name, target: Target::Server, channel: RELIABLE, is_valid: |_| true }
    }

    /// From the server, it runs on the owning client, or if there is none, on the server.
    pub const fn client(name: &'static str) -> Self {
        Self { target: Target::Client, ..Self::server(name) }
    }

    /// From the server, it runs there and on each client that has the actor.
    pub const fn multicast(name: &'static str) -> Self {
        Self { target: Target::Multicast, ..Self::server(name) }
    }

    /// Lets it be lost, or overtaken. Its argument may then take 60,000 bytes at most.
    #[must_use]
    pub const fn unreliable(self) -> Self {
        Self { channel: UNRELIABLE, ..self }
    }

    /// A client whose argument fails this test is disconnected. Floats from a client may be NaN.
    #[must_use]
    pub const fn validated(self, is_valid: fn(&T) -> bool) -> Self {
        Self { is_valid, ..self }
    }

    /// Its name.
    pub const fn name(&self) -> &'static str {
        self.name
    }
}

/// Why a remote call was not made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RpcError {
    #[error("the actor is gone, or its class has no call {0} with this argument")]
    Unknown(&'static str),
    #[error("only the client that owns the actor can call {0}")]
    NotOwner(&'static str),
    #[error("the argument of {name} takes {bytes} bytes, and the limit is {limit}")]
    TooLarge { name: &'static str, bytes: usize, limit: usize },
    #[error("the argument of {name} cannot be encoded: {why}")]
    Encoding { name: &'static str, why: String },
}

type Run<T> = Rc<dyn Fn(&mut World, ActorId, T)>;

impl Handler {
    pub fn new<T: DeserializeOwned + 'static>(
        rpc: Rpc<T>,
        has_part: fn(&World, ActorId) -> bool,
        run: impl Fn(&mut World, ActorId, T) + 'static,
    ) -> Self {
        let run: Run<T> = Rc::new(run);
        let typed = Rc::new(run.clone());
        let encoded = move |world: &mut World, actor, arguments: &Encoded| {
            arguments.value(world).filter(rpc.is_valid).map(|arguments| run(world, actor, arguments)).is_some()
        };
        Self { name: rpc.name, target: rpc.target, has_part, typed, encoded: Rc::new(encoded) }
    }
}

impl World {
    /// Makes a remote call on an actor. Where the call's kind does not send it, it runs here, at once.
    pub fn call_rpc<T: Serialize + 'static>(
        &mut self,
        actor: impl Into<ActorId>,
        rpc: Rpc<T>,
        arguments: T,
    ) -> Result<(), RpcError> {
        let (actor, name) = (actor.into(), rpc.name);
        let own = self.part::<Replication>(actor).filter(|_| self.is_alive(actor)).ok_or(RpcError::Unknown(name))?;
        let mut handlers = (0..=u8::MAX).zip(&own.schema.rpcs).filter(|(_, handler)| {
            (handler.name, handler.target) == (name, rpc.target) && (handler.has_part)(self, actor)
        });
        let found =
            handlers.find_map(|(index, handler)| Some((index, handler.typed.downcast_ref::<Run<T>>()?.clone())));
        let ((index, run), id, is_proxy) = (found.ok_or(RpcError::Unknown(name))?, own.id, own.role != Role::Authority);
        let encode = |world: &World, limit: usize| {
            let limit = if rpc.channel == UNRELIABLE { limit.min(FLUSH_BYTES) } else { limit };
            let arguments =
                Encoded::new(world, &arguments).map_err(|error| RpcError::Encoding { name, why: error.to_string() })?;
            // Ten bytes is the most that an id takes.
            let bytes = arguments.bytes.len() + 10 * (arguments.actors.len() + 2);
            if bytes > limit {
                Err(RpcError::TooLarge { name, bytes, limit })
            } else {
                Ok(Call { actor: id, rpc: index, arguments })
            }
        };
        let tuning = self.resource::<Net>().map(|net| net.tuning).unwrap_or_default();
        let is_served = id != NetId::default()
            && self.resource::<Net>().is_some_and(|net| net.server.is_some() || net.recorder.is_some());
        match rpc.target {
            Target::Server if is_proxy && !own.is_owned => return Err(RpcError::NotOwner(name)),
            Target::Server if is_proxy => {
                let message = ToServer::Call(encode(self, (tuning.client_message_bytes as usize).min(CLIENT_BACKLOG))?);
                self.resource_mut::<Net>().client.iter_mut().for_each(|client| client.send(rpc.channel, &message));
                return Ok(());
            }
            Target::Client if !is_proxy && let Some(connection) = self.owning_connection(actor) => {
                let call = encode(self, (tuning.server_call_bytes as usize).min(SERVER_BACKLOG))?;
                super::sending::send_call(self, Some(connection), rpc.channel, call);
                return Ok(());
            }
            Target::Multicast if !is_proxy && is_served => {
                let call = encode(self, (tuning.server_call_bytes as usize).min(SERVER_BACKLOG))?;
                super::sending::send_call(self, None, rpc.channel, call);
            }
            _ => {}
        }
        run(self, actor, arguments);
        Ok(())
    }

    /// While the server runs a call from a client, that client.
    pub fn rpc_sender(&self) -> Option<ConnectionId> {
        self.resource::<Net>()?.sender
    }
}

/// Runs a call from a client, or with no sender, from the server. The error is a reason to disconnect.
pub(super) fn receive(world: &mut World, sender: Option<ConnectionId>, call: &Call) -> Result<(), String> {
    // An actor may be destroyed, or change hands, while a call is on its way.
    let Some(actor) =
        call.actor.actor(world).filter(|&actor| sender.is_none() || world.owning_connection(actor) == sender)
    else {
        return Ok(());
    };
    let Some(own) = world.part::<Replication>(actor) else { return Ok(()) };
    let handler = own
        .schema
        .rpcs
        .get(usize::from(call.rpc))
        .filter(|handler| (handler.target == Target::Server) == sender.is_some());
    let Handler { name, encoded, .. } = handler.cloned().ok_or("a call was not one that this side may make")?;
    world.resource_mut::<Net>().sender = sender;
    let is_valid = encoded(world, actor, &call.arguments);
    world.resource_mut::<Net>().sender = None;
    if is_valid { Ok(()) } else { Err(format!("the call {name} failed its validation")) }
}
