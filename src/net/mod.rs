//! Connections, replicated properties and remote calls. `docs/networking.md` has the model and the limits.
//!
//! This layer knows which connection owns an actor, and nothing of controllers.
//!
//! ```
//! use proscenium::{class::Classes, net::Rpc, world::*};
//!
//! #[derive(Clone, Default)]
//! struct Lamp {
//!     brightness: u8,
//! }
//! impl Actor for Lamp {}
//!
//! const DIM: Rpc<u8> = Rpc::server("dim").validated(|&percent| percent <= 100);
//!
//! Classes::default()
//!     .actor::<Lamp>("Lamp", "Actor")
//!     .replicated("brightness", |lamp: &mut Lamp| &mut lamp.brightness)
//!     .on_rep("brightness", |this| println!("the server says {}", this.brightness))
//!     .rpc(DIM, |this, percent| this.brightness = percent);
//! // On the client that owns one: `world.call_rpc(lamp, DIM, 50)`.
//! ```

mod builder;
mod client;
mod client_messages;
mod clock;
mod connection;
mod encoding;
mod fair_queue;
mod frame;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod harness;
mod memory_network;
mod message;
mod options;
mod playback;
mod proxies;
mod proxy_table;
mod recorder;
mod registration;
mod replay_file;
mod replay_format;
mod replays;
mod replicas;
mod replication;
mod resolver;
mod rounded;
mod rpc;
mod schema;
mod sender;
mod sending;
mod server;
mod server_messages;
mod socket;
mod state;
mod status;
#[cfg(test)]
mod tests;
mod transport;
mod watcher;
mod workers;

pub(crate) use client::Client;
pub use connection::ConnectionId;
pub use memory_network::MemoryNetwork;
pub use options::{DEFAULT_PORT, LinkConditions, NetError, NetOptions, NetTuning};
pub use replay_file::ReplayInfo;
pub use replay_format::ReplayError;
pub use replays::ReplayStatus;
pub use replication::{Replication, Role};
pub use resolver::Resolver;
pub use rounded::{Rounded, RoundedVec3};
pub use rpc::{Rpc, RpcError};
pub use schema::Condition;
pub(crate) use server::Server;
pub(crate) use state::Net;
pub(crate) use status::NetEvent;
pub use status::{NetMode, NetStats};
pub use transport::issue_token;
