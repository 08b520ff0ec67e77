//! renet's channels inside encrypted sessions.
//!
//! ```text
//! client                                server
//! Request: token, ephemeral key  ──►    opens the token, keeps a pending session
//!                                ◄──    Response: ephemeral key; or Refusal
//! Data                           ──►    the session is confirmed
//! ```
//!
//! The handshake is Noise's `NNpsk0`, with the token's secret as the pre-shared key. Both sides add randomness, so each
//! session has keys of its own, however often its token has been used.

mod channels;
mod client;
mod listener;
mod netcode_notice;
mod peer;
mod session;
#[cfg(test)]
mod tests;
mod token;

pub(super) use channels::{CLIENT_BACKLOG, FLUSH_BYTES, RELIABLE, SERVER_BACKLOG, UNRELIABLE, is_sliced};
pub(super) use client::ClientTransport;
pub(super) use listener::Listener;
pub(super) use peer::Peer;
pub(super) use session::MOST_DATAGRAMS;
pub use token::issue_token;
