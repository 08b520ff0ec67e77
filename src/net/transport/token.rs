//! Connect tokens, in the format of netcode 1.02. A token has a part that only its server can read, and a secret that
//! is both inside that part and beside it.

use std::{
    net::SocketAddr,
    time::{Duration, SystemTime},
};

use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use renetcode::ConnectToken;
use serde::{Deserialize, Serialize};

use crate::net::NetError;

/// netcode's protocol id, and its version. A token is bound to both.
pub(super) const NETCODE_PROTOCOL: u64 = u64::from_be_bytes(*b"Proscen\0");
pub(super) const NETCODE_VERSION: &[u8; 13] = b"NETCODE 1.02\0";
/// The key of a server that has none. Anybody can make its tokens.
pub(super) const OPEN_KEY: [u8; 32] = [0; 32];

pub(super) fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Makes a connect token, as a game's login service would: it lets one player, under this unique id, join this server
/// for so many seconds. Send it over a secure channel.
///
/// The player can join any number of times until then. Each join ends the player's previous connection.
pub fn issue_token(key: &[u8; 32], unique_id: u64, server: SocketAddr, seconds: u32) -> Result<Vec<u8>, NetError> {
    const NO_TIMEOUT: i32 = -1;
    let (now, mut bytes) = (wall_clock(), Vec::new());
    ConnectToken::generate(now, NETCODE_PROTOCOL, seconds.into(), unique_id, NO_TIMEOUT, vec![server], None, key)
        .map_err(invalid)?
        .write(&mut bytes)
        .map_err(invalid)?;
    Ok(bytes)
}

fn invalid(why: impl ToString) -> NetError {
    NetError::Token(why.to_string())
}

/// A token as its client holds it.
pub(super) struct Credential {
    pub sealed: SealedToken,
    pub secret: [u8; 32],
}

impl Credential {
    /// Without a token, it makes one for an open server, under `open_id`.
    pub fn new(token: Option<&[u8]>, server: SocketAddr, open_id: u64) -> Result<Self, NetError> {
        let Some(mut bytes) = token else {
            return Self::new(Some(&issue_token(&OPEN_KEY, open_id, server, 0)?), server, open_id);
        };
        let token = ConnectToken::read(&mut bytes).map_err(invalid)?;
        if token.server_addresses[0] != Some(server) {
            return Err(invalid(format_args!("it is not for {server}")));
        }
        let sealed =
            SealedToken { expires_at: token.expire_timestamp, id: token.xnonce, ciphertext: token.private_data.into() };
        Ok(Self { sealed, secret: token.client_to_server_key })
    }
}

/// The random nonce that a token was sealed with.
pub(super) type TokenId = [u8; 24];

/// The part of a token that is sent to the server.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SealedToken {
    /// In seconds of Unix time.
    pub expires_at: u64,
    pub id: TokenId,
    ciphertext: Vec<u8>,
}

/// What a token tells its server.
pub(super) struct Claims {
    pub unique_id: u64,
    pub server: SocketAddr,
    pub secret: [u8; 32],
}

impl SealedToken {
    /// `None` if it was not made with this key, or has been changed since.
    pub fn open(&self, key: &[u8; 32]) -> Option<Claims> {
        let aad = [&NETCODE_VERSION[..], &NETCODE_PROTOCOL.to_le_bytes(), &self.expires_at.to_le_bytes()].concat();
        let sealed = Payload { msg: &self.ciphertext, aad: &aad };
        let plain = XChaCha20Poly1305::new(key.into()).decrypt(&self.id.into(), sealed).ok()?;

        // renetcode writes this layout, but keeps its reader private.
        let rest = &mut &plain[..];
        let unique_id = u64::from_le_bytes(next(rest)?);
        let _timeout: [u8; 4] = next(rest)?;
        let address_count = u32::from_le_bytes(next(rest)?);
        let addresses: Vec<_> = (0..address_count).map(|_| next_address(rest)).collect::<Option<_>>()?;
        Some(Claims { unique_id, server: *addresses.first()?, secret: next(rest)? })
    }
}

fn next<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn next_address(bytes: &mut &[u8]) -> Option<SocketAddr> {
    let ip = match next(bytes)? {
        [1] => next::<4>(bytes)?.into(),
        [2] => next::<16>(bytes)?.into(),
        _ => return None,
    };
    Some(SocketAddr::new(ip, u16::from_le_bytes(next(bytes)?)))
}
