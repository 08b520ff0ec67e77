//! A local player's widgets.

use super::{ControllerId, HudId};
use crate::{
    class::Classes,
    world::{Actor, ActorId, Component, ThisActor, World},
};

/// A part of a HUD, drawn with egui each frame. A closure with the arguments of [`show`](Self::show) is one.
pub trait Widget: 'static {
    /// Draws it. `ui` covers the player's share of the screen.
    fn show(&mut self, ui: &mut egui::Ui, world: &mut World, hud: HudId);

    /// While a menu is there, the cursor is free, and keys go to the widgets in place of the game.
    fn is_menu(&self) -> bool {
        false
    }
}

impl<F: FnMut(&mut egui::Ui, &mut World, HudId) + 'static> Widget for F {
    fn show(&mut self, ui: &mut egui::Ui, world: &mut World, hud: HudId) {
        self(ui, world, hud);
    }
}

/// What a local player sees over the game. Every login and travel makes a new one, so build its widgets in `begin_play`.
pub struct BaseHud {
    /// A widget is out of its place while it is shown.
    widgets: Vec<(&'static str, Option<Box<dyn Widget>>)>,
    hooks: &'static HudHooks,
}

actor_role!(Hud, HudId, BaseHud, HudHooks, hud, as_hud, "`Hud`");
hooks! {
    /// A HUD's hooks.
    Hud: Actor, ThisActor, HudId, BaseHud, HudHooks;
    /// Shows its widgets, the oldest first.
    pub(crate) fn draw_hud(ui: &mut egui::Ui) = draw_hud;
}

impl Component for BaseHud {
    const HAS_HOOKS: bool = false;
}

/// A copy has no widgets.
impl Clone for BaseHud {
    fn clone(&self) -> Self {
        Self { widgets: Vec::new(), hooks: self.hooks }
    }
}

impl std::fmt::Debug for BaseHud {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.widgets.iter().map(|(name, _)| name)).finish()
    }
}

impl BaseHud {
    pub(super) fn register(classes: &mut Classes) {
        classes
            .variant("Hud", "Actor")
            .component(Self { widgets: Vec::new(), hooks: HudHooks::of::<()>() }, Default::default());
    }
}

impl HudId {
    /// The controller that it belongs to.
    pub fn controller(self, world: &World) -> Option<ControllerId> {
        world.owner(self.0).map(ControllerId)
    }

    /// Adds a widget, or replaces the one of this name.
    pub fn add_widget(self, world: &mut World, name: &'static str, widget: impl Widget) {
        self.remove_widget(world, name);
        self.edit(world, |own| own.widgets.push((name, Some(Box::new(widget)))));
    }

    /// Removes a widget, which may be the one that is being shown.
    pub fn remove_widget(self, world: &mut World, name: &str) {
        self.edit(world, |own| own.widgets.retain(|(own, _)| *own != name));
    }

    /// Whether it has a widget of this name.
    pub fn has_widget(self, world: &World, name: &str) -> bool {
        self.get(world).is_some_and(|own| own.widgets.iter().any(|(own, _)| *own == name))
    }

    pub(crate) fn has_menu(self, world: &World) -> bool {
        self.get(world)
            .is_some_and(|own| own.widgets.iter().flat_map(|(_, widget)| widget).any(|widget| widget.is_menu()))
    }
}

fn draw_hud(world: &mut World, hud: HudId, ui: &mut egui::Ui) {
    let names: Vec<_> = hud.get(world).iter().flat_map(|own| &own.widgets).map(|(name, _)| *name).collect();
    for name in names {
        let place = |own: &mut BaseHud| own.widgets.iter().position(|(own, _)| *own == name);
        let Some(mut widget) =
            hud.edit(world, |own| place(own).and_then(|place| own.widgets[place].1.take())).flatten()
        else {
            continue;
        };
        widget.show(&mut ui.new_child(egui::UiBuilder::new().max_rect(ui.max_rect()).id_salt(name)), world, hud);
        hud.edit(world, |own| place(own).map(|place| _ = own.widgets[place].1.get_or_insert(widget)));
    }
}

pub(super) fn client_set_hud(world: &mut World, controller: ControllerId, class: Option<&str>) {
    controller.hud(world).map(|old| world.destroy(old.0));
    let Some(class) = class.filter(|_| controller.is_local(world) && world.is_alive(controller)) else { return };
    match world.spawn_of_kind("Hud", class, |spawn| spawn.owned_by(controller).deferred()) {
        Ok(hud) => {
            controller.edit(world, |own| own.hud = HudId(hud));
            _ = world.finish_spawning(hud);
        }
        Err(error) => world.print_warning(format_args!("a player gets no HUD: {error}")),
    }
}
