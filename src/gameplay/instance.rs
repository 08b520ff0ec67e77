//! The game instance, the viewport client and local players.

use glam::Vec2;

use super::{
    ControllerId, Game, InstanceId, LocalPlayerId, Login, Objects, Player, Scope, ThisObject, Url, ViewportId,
    game::Seat,
};
use crate::{command::View, input::Event, net::NetMode, world::World};

/// The screen is split no further.
const MOST_LOCAL_PLAYERS: usize = 4;

object_role!(GameInstance, InstanceId, BaseGameInstance, InstanceHooks, game_instance);
hooks! {
    /// The game's one object that lasts from boot to exit.
    GameInstance: Sized, ThisObject, InstanceId, BaseGameInstance, InstanceHooks;
    /// It has been created. Its subsystems come next.
    pub(crate) fn init();
    /// The old world is gone, and this URL's map is about to be read.
    pub(crate) fn preload_content(url: &Url);
    /// May replace the class of mode that the URL, the map or the project has chosen.
    pub(crate) fn override_mode_class(url: &Url, chosen: &'static str) -> Option<&'static str>;
    /// The engine is exiting.
    pub(crate) fn shutdown();
}

object_role!(ViewportClient, ViewportId, BaseViewportClient, ViewportHooks, viewport_client);
hooks! {
    /// The game's end of the screen and of its input. A dedicated server has none.
    ViewportClient: Sized, ThisObject, ViewportId, BaseViewportClient, ViewportHooks;
    /// It has been created.
    pub(crate) fn init();
    /// The index of the local player that gets an event. The first has the keyboard and the mouse, and gamepads are
    /// dealt out from the second on.
    pub(crate) fn route_input(event: &Event) -> Option<usize> = route_input;
    /// The corners of a local player's share of the screen, from 0 to 1: top and bottom for two, quarters for more.
    pub(crate) fn layout_player(index: usize, count: usize) -> [Vec2; 2] = layout_player;
    /// The last word on a player's view.
    pub(crate) fn adjust_view(player: LocalPlayerId, view: &mut View);
}

object_role!(LocalPlayer, LocalPlayerId, BaseLocalPlayer, LocalPlayerHooks, local_player);
hooks! {
    /// A player at this machine, across maps.
    LocalPlayer: Sized, ThisObject, LocalPlayerId, BaseLocalPlayer, LocalPlayerHooks;
    /// It has been added. Its subsystems come next.
    pub(crate) fn player_added();
    /// May change the options that it logs in with, here or at a server.
    pub(crate) fn login_options(url: &mut Url);
    /// Its id with an online service, if it has one.
    pub(crate) fn unique_id() -> Option<u64>;
    /// It is being removed.
    pub(crate) fn player_removed();
}

fn route_input(world: &mut World, _: ViewportId, event: &Event) -> Option<usize> {
    match event {
        Event::Pad(pad, ..) => pad.wrapping_add(1).checked_rem(world.game().seats.len()),
        _ => Some(0),
    }
}

fn layout_player(_: &mut World, _: ViewportId, index: usize, count: usize) -> [Vec2; 2] {
    let (columns, rows) = (if count > 2 { 2 } else { 1 }, count.clamp(1, 2));
    let (size, cell) =
        (Vec2::new(columns as f32, rows as f32).recip(), Vec2::new((index % columns) as f32, (index / columns) as f32));
    [cell * size, (cell + 1.0) * size]
}

impl LocalPlayerId {
    /// Its controller in the current map.
    pub fn controller(self, world: &World) -> Option<ControllerId> {
        world.resource::<Game>()?.seats.iter().find(|seat| seat.player == self)?.controller.alive(world)
    }

    /// Its value, if it is of this type.
    pub fn get_mut<T: LocalPlayer>(self, world: &mut World) -> Option<&mut T> {
        Objects::get_mut(world, self.0)
    }

    pub(crate) fn login(self, world: &mut World) -> Login {
        let mut url = world.game().url.clone();
        if let Some(index) = world.local_players().iter().position(|&player| player == self).filter(|&index| index > 0)
        {
            url.set_option("name", &format!("Player {}", index + 1));
        }
        self.login_options(world, &mut url);
        Login { url, player: Player::Local(self), unique_id: self.unique_id(world), address: None }
    }
}

impl World {
    /// The game instance, if it is of this type.
    pub fn game_instance<T: GameInstance>(&mut self) -> Option<&mut T> {
        let key = self.game().instance.0;
        Objects::get_mut(self, key)
    }

    /// The players at this machine.
    pub fn local_players(&self) -> Vec<LocalPlayerId> {
        self.resource::<Game>().iter().flat_map(|game| &game.seats).map(|seat| seat.player).collect()
    }

    /// The controller of the local player with this index.
    pub fn local_controller(&self, index: usize) -> Option<ControllerId> {
        self.resource::<Game>()?.seats.get(index)?.controller.alive(self)
    }

    /// Adds a local player, who gets a share of the screen, and logs in at once if a map is in play.
    pub fn add_local_player(&mut self) -> Result<LocalPlayerId, String> {
        match (self.net_mode(), self.game().seats.len()) {
            (NetMode::DedicatedServer, _) => return Err("a dedicated server has no local players".into()),
            (NetMode::Client, _) => return Err("a client has only one local player".into()),
            (_, MOST_LOCAL_PLAYERS) => return Err(format!("there are {MOST_LOCAL_PLAYERS} local players already")),
            _ if self.is_travelling() => return Err("the game is between maps".into()),
            _ => {}
        }
        let class = self.game().local_player_class.clone();
        let player = LocalPlayerId::create(self, &class).map_err(|error| error.to_string())?;
        self.game().seats.push(Seat { player, controller: ControllerId::default(), input: Default::default() });
        player.player_added(self);
        self.open_scope(Scope::LocalPlayer(player));
        if let Some(mode) = self.mode().filter(|mode| mode.session(self).is_some()) {
            let login = player.login(self);
            mode.admit(self, &login).inspect_err(|_| self.remove_local_player(player))?;
        }
        Ok(player)
    }

    /// Logs a local player out, and removes it.
    pub fn remove_local_player(&mut self, player: LocalPlayerId) {
        player.controller(self).into_iter().for_each(|controller| _ = self.destroy(controller.0));
        let Some(index) = self.local_players().iter().position(|&own| own == player) else { return };
        self.game().seats.remove(index);
        self.close_scope(Scope::LocalPlayer(player));
        player.player_removed(self);
        Objects::retire(self, player.0);
    }
}
