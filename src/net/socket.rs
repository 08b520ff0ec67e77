//! Datagrams, over UDP or through memory, and over a link that can be made bad.

use std::{
    io,
    net::{SocketAddr, UdpSocket},
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::{LinkConditions, MemoryNetwork, NetError, NetOptions, memory_network::Datagram};

/// Longer than any that we send.
const MOST_DATAGRAM_BYTES: usize = 1400;

enum Wire {
    Udp(UdpSocket),
    Memory(MemoryNetwork),
}

/// Packets on their way, each with the time at which it arrives.
#[derive(Default)]
struct Delayed(Vec<(f64, Datagram)>);

impl Delayed {
    fn take_due(&mut self, now: f64) -> Option<Datagram> {
        let (place, _) =
            self.0.iter().enumerate().filter(|(_, one)| one.0 <= now).min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        Some(self.0.remove(place).1)
    }
}

/// Simulated loss and lag.
struct BadLink {
    conditions: LinkConditions,
    dice: fastrand::Rng,
    now: f64,
    /// What is going out, and what is coming in.
    delayed: [Delayed; 2],
}

const OUT: usize = 0;
const IN: usize = 1;

impl BadLink {
    fn delay(&mut self, direction: usize, datagram: Datagram) {
        let LinkConditions { loss, lag, jitter, duplicates, .. } = self.conditions;
        let copies = if self.dice.f32() < loss { 0 } else { 1 + usize::from(self.dice.f32() < duplicates) };
        for datagram in std::iter::repeat_n(datagram, copies) {
            self.delayed[direction].0.push((self.now + f64::from(lag / 2.0 + jitter * self.dice.f32()), datagram));
        }
    }

    fn take_due(&mut self, direction: usize) -> Option<Datagram> {
        self.delayed[direction].take_due(self.now)
    }
}

/// Several threads may send at once.
pub(super) struct Socket {
    wire: Wire,
    pub address: SocketAddr,
    bad_link: Option<Mutex<BadLink>>,
}

impl Socket {
    pub fn bind(address: SocketAddr, options: &NetOptions) -> Result<Self, NetError> {
        let bound = match &options.memory {
            Some(network) => network.bind(address).map(|address| (address, Wire::Memory(network.clone()))),
            None => UdpSocket::bind(address).and_then(|socket| {
                socket.set_nonblocking(true)?;
                // It is read once a frame, and Linux's default holds what 128 clients send in that time. The system may
                // grant less.
                _ = socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20);
                Ok((socket.local_addr()?, Wire::Udp(socket)))
            }),
        };
        let (address, wire) = bound.map_err(|error| NetError::Socket { address: address.to_string(), error })?;
        let (conditions, dice) = (options.conditions, fastrand::Rng::with_seed(options.conditions.seed));
        let is_perfect = LinkConditions { seed: 0, ..conditions } == LinkConditions::default();
        let bad_link = (!is_perfect).then(|| BadLink { conditions, dice, now: 0.0, delayed: Default::default() });
        Ok(Self { wire, address, bad_link: bad_link.map(Mutex::new) })
    }

    /// Whether what becomes of a datagram depends on those that were sent before it.
    pub fn is_simulated(&self) -> bool {
        self.bad_link.is_some()
    }

    pub fn advance(&self, seconds: f32) {
        if let Some(mut link) = self.bad_link() {
            link.now += f64::from(seconds);
            self.send_due(&mut link);
        }
    }

    pub fn send(&self, to: SocketAddr, bytes: &[u8]) {
        let Some(mut link) = self.bad_link() else { return self.send_at_once(to, bytes) };
        link.delay(OUT, (to, bytes.into()));
        self.send_due(&mut link);
    }

    /// Past the bad link: a last word, after which nothing would deliver it.
    pub fn send_at_once(&self, to: SocketAddr, bytes: &[u8]) {
        match &self.wire {
            // To the game, a datagram that cannot be sent is one that is lost.
            Wire::Udp(socket) => _ = socket.send_to(bytes, to),
            Wire::Memory(network) => network
                .inboxes()
                .get_mut(&to)
                .into_iter()
                .for_each(|inbox| inbox.push_back((self.address, bytes.into()))),
        }
    }

    pub fn receive(&self) -> Option<Datagram> {
        let Some(mut link) = self.bad_link() else { return self.receive_at_once() };
        loop {
            if let Some(due) = link.take_due(IN) {
                return Some(due);
            }
            link.delay(IN, self.receive_at_once()?);
        }
    }

    fn receive_at_once(&self) -> Option<Datagram> {
        let socket = match &self.wire {
            Wire::Memory(network) => return network.inboxes().get_mut(&self.address)?.pop_front(),
            Wire::Udp(socket) => socket,
        };
        let mut buffer = [0; MOST_DATAGRAM_BYTES];
        loop {
            match socket.recv_from(&mut buffer) {
                Ok((length, from)) => return Some((from, buffer[..length].into())),
                // Windows reports here that an earlier datagram found no listener.
                Err(error) if error.kind() == io::ErrorKind::ConnectionReset => {}
                Err(_) => return None,
            }
        }
    }

    fn bad_link(&self) -> Option<MutexGuard<'_, BadLink>> {
        Some(self.bad_link.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn send_due(&self, link: &mut BadLink) {
        while let Some((to, bytes)) = link.take_due(OUT) {
            self.send_at_once(to, &bytes);
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if let Wire::Memory(network) = &self.wire {
            network.inboxes().remove(&self.address);
        }
    }
}
