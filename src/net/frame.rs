//! The network's steps in a frame.

use super::{Client, NetEvent, Server, state::Net};
use crate::world::World;

impl Net {
    /// Takes in what has arrived. [`Self::poll`] then handles it.
    pub fn receive(world: &mut World, seconds: f32) {
        let net = world.resource_mut::<Self>();
        net.server.iter_mut().for_each(|server| server.receive(seconds, &net.tuning));
        net.client.iter_mut().for_each(|client| client.receive(seconds, &net.tuning));
    }

    /// Handles messages until one is for the caller.
    pub fn poll(world: &mut World) -> Option<NetEvent> {
        Server::poll(world).or_else(|| Client::poll(world))
    }

    pub fn smooth(world: &mut World, seconds: f32) {
        super::proxies::smooth(world, seconds);
    }

    pub fn send(world: &mut World, seconds: f32) {
        let _span = tracing::info_span!("net send").entered();
        super::sending::send_frame(world, seconds);
        world.resource_mut::<Self>().client.iter_mut().for_each(Client::flush);
    }
}
