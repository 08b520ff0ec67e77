//! A server and its clients in one process, over a seeded link in memory.

use super::stage::*;

pub struct Party {
    pub server: Game,
    pub clients: Vec<Game>,
    pub project: Box<dyn Fn() -> Project>,
    /// Of the clients that join from now on.
    pub net: NetOptions,
}

/// A fifth of all packets lost, 200 ms of lag, and some doubled or overtaken.
pub fn bad_link() -> LinkConditions {
    let mut link = LinkConditions::default();
    (link.loss, link.lag, link.jitter, link.duplicates) = (0.2, 0.2, 0.03, 0.05);
    link
}

pub fn slow_link() -> LinkConditions {
    let mut link = LinkConditions::default();
    link.lag = 0.15;
    link
}

pub fn is_playing(client: &World) -> bool {
    client.net_mode() == NetMode::Client
        && client.has_begun_play()
        && client.local_controller(0).and_then(|own| own.pawn(client)).is_some()
}

impl Party {
    /// Dedicated, unless the URL listens.
    pub fn host(project: impl Fn() -> Project + 'static, url: &str) -> Self {
        Self::host_with(project, url, |_| {})
    }

    pub fn host_with(project: impl Fn() -> Project + 'static, url: &str, edit: impl FnOnce(&mut NetOptions)) -> Self {
        let mut own = launch(url);
        (own.is_dedicated, own.net.memory) = (!url.contains("listen"), Some(MemoryNetwork::default()));
        let net = own.net.clone();
        edit(&mut own.net);
        Self {
            server: Game::boot(project(), &own, None).unwrap(),
            clients: Vec::new(),
            project: Box::new(project),
            net,
        }
    }

    pub fn over(mut self, link: LinkConditions) -> Self {
        self.net.conditions = link;
        self
    }

    /// Starts a client, and does not wait for it.
    pub fn dial_with(&mut self, project: Project, options: &str) {
        let mut own = launch(&format!("127.0.0.1{options}"));
        self.net.conditions.seed += 1;
        (own.net, own.seed) = (self.net.clone(), Some(self.net.conditions.seed));
        self.clients.push(Game::boot(project, &own, None).unwrap());
    }

    pub fn dial(&mut self, options: &str) {
        self.dial_with((self.project)(), options);
    }

    /// Adds clients, named by their indices, and waits until each plays.
    pub fn with(mut self, count: usize) -> Self {
        for _ in 0..count {
            self.dial(&format!("?name={}", self.clients.len()));
            self.run_until(|party| party.clients.iter().all(|client| is_playing(client)));
        }
        self.run(60);
        self
    }

    pub fn run(&mut self, frames: usize) {
        for _ in 0..frames {
            self.server.run(1);
            self.clients.iter_mut().for_each(|client| client.run(1));
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..3000 {
            if is_done(self) {
                return;
            }
            // So that no clock runs on while a map loads on another thread.
            if self.machines().any(|machine| machine.is_travelling()) {
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
            self.run(1);
        }
        panic!("it never happened: {:?}", self.machines_mut().map(Game::said).collect::<Vec<_>>());
    }

    pub fn machines(&self) -> impl Iterator<Item = &Game> {
        [&self.server].into_iter().chain(&self.clients)
    }

    pub fn machines_mut(&mut self) -> impl Iterator<Item = &mut Game> {
        [&mut self.server].into_iter().chain(&mut self.clients)
    }

    pub fn forget_hooks(&mut self) {
        self.machines_mut().for_each(|machine| _ = machine.take_hook_log());
    }

    /// The server's controller for a client.
    pub fn controller(&self, client: usize) -> ControllerId {
        self.server
            .controllers()
            .into_iter()
            .find(|one| name_of(&self.server, one.player_state(&self.server)) == Some(client.to_string()))
            .unwrap()
    }

    /// Waits until the last client has been turned away, and returns the reason.
    #[track_caller]
    pub fn refusal(&mut self) -> String {
        self.run_until(|party| party.clients.last().unwrap().net_mode() != NetMode::Client);
        let mut client = self.clients.pop().unwrap();
        assert_eq!(client.map_name(), Some("Flat"));
        client.said()
    }

    pub fn travel(&mut self, url: &str) {
        self.server.server_travel(url, Travel::Relative);
        self.run(1);
        let map = url.split('?').next();
        self.run_until(|party| {
            party.machines().all(|one| one.map_name() == map && !one.is_travelling())
                && party.clients.iter().all(|one| is_playing(one))
        });
    }
}

pub fn name_of(world: &World, state: Option<PlayerStateId>) -> Option<String> {
    Some(state?.get(world)?.name.clone())
}

/// A client's pawn, on any machine.
pub fn pawn_of(world: &World, client: usize) -> PawnId {
    let mut pawns = world.actors().filter_map(|actor| PawnId::of(world, actor));
    pawns.find(|pawn| name_of(world, pawn.player_state(world)) == Some(client.to_string())).unwrap()
}
