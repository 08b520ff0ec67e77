//! What the server keeps of the players who have left, in case they come back to the same match.

use std::{any::Any, collections::VecDeque, net::IpAddr};

use super::{BasePlayerState, ControllerId, ModeId, Player};
use crate::{net::Net, world::World};

/// Past this many, the one who left first is forgotten.
const MOST_DEPARTED: usize = 1024;

#[derive(Clone)]
struct Identity {
    unique_id: Option<u64>,
    address: Option<IpAddr>,
    name: String,
}

impl Identity {
    fn of(world: &World, player: ControllerId) -> Option<Self> {
        let BasePlayerState { unique_id, address, name, .. } = player.player_state(world)?.get(world)?;
        let is_remote = matches!(player.player(world), Some(Player::Remote(_)));
        is_remote.then(|| Self { unique_id: *unique_id, address: *address, name: name.clone() })
    }

    /// Without a key, a game that is started anew has another id, and is known by its address and name.
    fn matches(&self, other: &Self, has_key: bool) -> bool {
        (self.unique_id.is_some() && self.unique_id == other.unique_id)
            || (!has_key && (self.address, &self.name) == (other.address, &other.name))
    }
}

struct Departed {
    identity: Identity,
    mode: ModeId,
    /// In game time.
    expires_at: f64,
    score: i32,
    saved: Option<Box<dyn Any>>,
}

#[derive(Default)]
struct Departures(VecDeque<Departed>);

/// Without those that have expired, or are of another match.
fn departures(world: &mut World, mode: ModeId) -> &mut VecDeque<Departed> {
    let now = world.time();
    let all = &mut world.resource_mut::<Departures>().0;
    all.retain(|one| one.mode == mode && one.expires_at >= now);
    all
}

fn rejoin_seconds(world: &World, mode: ModeId) -> Option<f32> {
    mode.get(world).map(|own| own.rejoin_seconds).filter(|&seconds| seconds > 0.0)
}

pub(super) fn remember(world: &mut World, mode: ModeId, player: ControllerId) {
    let (Some(seconds), Some(identity), Some(state)) =
        (rejoin_seconds(world, mode), Identity::of(world, player), player.player_state(world))
    else {
        return;
    };
    let (score, saved) = (state.get(world).map_or(0, |own| own.score), state.save_for_rejoin(world));
    let departed = Departed { identity, mode, expires_at: world.time() + f64::from(seconds), score, saved };
    let all = departures(world, mode);
    all.push_back(departed);
    all.drain(..all.len().saturating_sub(MOST_DEPARTED));
}

/// A player whose game has crashed may be back before the old connection has timed out, and needs that one's seat.
pub(super) fn evict_stalled_self(
    world: &mut World,
    mode: ModeId,
    unique_id: Option<u64>,
    address: Option<IpAddr>,
    name: String,
) {
    let (identity, has_key) =
        (Identity { unique_id, address, name }, world.resource_mut::<Net>().options.key.is_some());
    for other in rejoin_seconds(world, mode).map(|_| world.controllers()).unwrap_or_default() {
        let stats = world.owning_connection(other).and_then(|connection| world.net_stats(Some(connection)));
        let is_same = || Identity::of(world, other).is_some_and(|other| other.matches(&identity, has_key));
        if stats.is_some_and(|stats| stats.is_stalled()) && is_same() {
            world.destroy(other.0);
        }
    }
}

pub(super) fn restore(world: &mut World, mode: ModeId, player: ControllerId) {
    let Some(identity) = rejoin_seconds(world, mode).and(Identity::of(world, player)) else { return };
    let has_key = world.resource_mut::<Net>().options.key.is_some();
    let all = departures(world, mode);
    let found =
        all.iter().rposition(|one| one.identity.matches(&identity, has_key)).and_then(|index| all.remove(index));
    if let Some((Departed { score, saved, .. }, state)) = found.zip(player.player_state(world)) {
        state.edit(world, |own| own.score = score);
        saved.into_iter().for_each(|saved| state.restore_after_rejoin(world, saved));
    }
}
