//! A network inside the process.

use std::{
    collections::VecDeque,
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rustc_hash::FxHashMap;

pub(super) type Datagram = (SocketAddr, Vec<u8>);

/// A network inside the process, for tests and benchmarks. Its clones are the same network.
#[derive(Clone, Debug, Default)]
pub struct MemoryNetwork(Arc<Mutex<FxHashMap<SocketAddr, VecDeque<Datagram>>>>);

impl MemoryNetwork {
    pub(super) fn inboxes(&self) -> MutexGuard<'_, FxHashMap<SocketAddr, VecDeque<Datagram>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn bind(&self, address: SocketAddr) -> io::Result<SocketAddr> {
        let mut inboxes = self.inboxes();
        let ports = if address.port() == 0 { 49_152..=u16::MAX } else { address.port()..=address.port() };
        let mut addresses = ports.map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let free = addresses.find(|address| !inboxes.contains_key(address)).ok_or(io::ErrorKind::AddrInUse)?;
        inboxes.insert(free, VecDeque::new());
        Ok(free)
    }
}
