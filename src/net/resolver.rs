use std::{
    io,
    net::{IpAddr, ToSocketAddrs},
    panic::AssertUnwindSafe,
    sync::Arc,
};

type LookUp = dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync;

/// Turns a server's host name into addresses. It is never asked for an IP address, or for a map's name.
pub struct Resolver(AssertUnwindSafe<Arc<LookUp>>);

impl Resolver {
    /// A resolver of your own. It runs on the game thread.
    pub fn new(look_up: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static) -> Self {
        Self(AssertUnwindSafe(Arc::new(look_up)))
    }

    /// Prefers IPv4, which is what a server listens on by default.
    pub(crate) fn address_of(&self, host: &str) -> io::Result<IpAddr> {
        let addresses = host.parse().map_or_else(|_| (self.0.0)(host), |address| Ok(vec![address]))?;
        addresses.into_iter().min_by_key(IpAddr::is_ipv6).ok_or_else(|| io::Error::other("it has no address"))
    }
}

impl Default for Resolver {
    fn default() -> Self {
        Self::new(|host| Ok((host, 0).to_socket_addrs()?.map(|address| address.ip()).collect()))
    }
}

impl Clone for Resolver {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(self.0.0.clone()))
    }
}

impl std::fmt::Debug for Resolver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Resolver")
    }
}
