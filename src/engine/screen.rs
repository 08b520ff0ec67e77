//! The viewport client's work: input on its way to players and widgets, and their views and HUDs on the screen.

use std::{sync::Arc, time::Duration};

use glam::{UVec2, Vec2, Vec3};

use super::{EngineError, console_ui::ConsoleUi};
use crate::{
    asset::{Environment, Transform},
    command::{Background, Overlay, PixelFormat, View, Viewport},
    gameplay::{Console, CursorMode, Game, HudId},
    input::{Event, Key},
    net::NetMode,
    render::Renderer,
    ui::Interface,
    world::World,
};

/// A networked game ticks on after this long, however its window blocks, or its peers would give up on it. On Wayland a
/// hidden window can block for good.
const NET_PATIENCE: Duration = Duration::from_millis(50);

pub(super) struct Screen {
    pub renderer: Option<Renderer>,
    pub size: UVec2,
    pub captures_cursor: bool,
    /// Whether the last frame had [`CursorMode::Captured`] and no menu.
    was_captured_by_mode: bool,
    pub interface: Interface,
    /// Of the next key event, if that is not its own.
    key_position: Option<Key>,
    console: ConsoleUi,
    /// One for each local player, while there are several.
    viewports: Vec<Viewport>,
    studio: Option<Arc<Environment>>,
}

fn huds(world: &World) -> impl Iterator<Item = (usize, HudId)> {
    (0..world.local_players().len()).filter_map(|index| Some((index, world.local_controller(index)?.hud(world)?)))
}

impl Screen {
    pub fn new(renderer: Option<Renderer>) -> Self {
        let (interface, console) = Default::default();
        Self {
            renderer,
            size: UVec2::ZERO,
            captures_cursor: false,
            was_captured_by_mode: false,
            interface,
            key_position: None,
            console,
            viewports: Vec::new(),
            studio: None,
        }
    }

    fn is_in_menu(&self, world: &World) -> bool {
        self.console.is_open || huds(world).any(|(_, hud)| hud.has_menu(world))
    }

    fn update_cursor(&mut self, world: &mut World) {
        let (mode, is_in_menu) = (world.cursor_mode(), self.is_in_menu(world));
        if is_in_menu {
            self.release_all(world);
        }
        let is_captured_by_mode = mode == CursorMode::Captured && !is_in_menu;
        self.captures_cursor |=
            !std::mem::replace(&mut self.was_captured_by_mode, is_captured_by_mode) && is_captured_by_mode;
        self.captures_cursor &= mode != CursorMode::Free;
    }

    fn release_all(&mut self, world: &mut World) {
        let Game { seats, bindings, .. } = world.game();
        seats.iter_mut().for_each(|seat| seat.input.release_all(bindings));
        self.captures_cursor = false;
    }

    pub fn handle(&mut self, world: &mut World, event: &Event) {
        let (is_in_menu, is_drawn) = (self.is_in_menu(world), self.renderer.is_some());
        let (key_position, has_console) = (self.key_position.take(), !world.resource_mut::<Console>().is_locked);
        let is_for_widgets = match *event {
            Event::KeyPosition(position) => return self.key_position = Some(position),
            Event::Resized(size) => return self.size = size,
            Event::CloseRequested => return world.request_exit(),
            Event::Key(Key::Character('`') | Key::Function(1), is_down) if is_drawn && has_console => {
                return self.console.is_open ^= is_down;
            }
            Event::Text('`') if has_console => return,
            Event::Key(Key::Escape, true) if self.console.is_open => return self.console.is_open = false,
            Event::FocusLost | Event::Scaled(_) | Event::CursorMoved(_) => true,
            Event::Button(_, false) => is_in_menu,
            Event::Button(..) if !self.captures_cursor && self.interface.is_over_control() => true,
            Event::Button(..) | Event::Scrolled(_) if !self.captures_cursor => {
                is_in_menu || self.interface.context().egui_wants_pointer_input()
            }
            // So that a gamepad can close the menu that it opened.
            Event::Pad(_, crate::input::PadControl::Start, _) => false,
            _ => is_in_menu,
        };
        match event {
            Event::FocusLost => self.release_all(world),
            Event::Key(Key::Escape, true) => self.captures_cursor = false,
            Event::Button(_, true) if !is_for_widgets => self.captures_cursor = world.cursor_mode() != CursorMode::Free,
            _ => {}
        }
        // A release goes to both, since either may have had the press.
        if is_drawn && (is_for_widgets || matches!(event, Event::Button(_, false))) {
            self.interface.handle(event);
        }
        if is_for_widgets {
            return;
        }
        let index = world.game().viewport.route_input(world, event);
        let Game { seats, bindings, .. } = world.game();
        index
            .and_then(|index| seats.get_mut(index))
            .into_iter()
            .for_each(|seat| seat.input.handle(event, key_position, bindings));
    }

    pub fn draw(&mut self, world: &mut World, seconds: f32) -> Result<(), EngineError> {
        world.game().seats.iter_mut().for_each(|seat| seat.input.end_frame());
        self.console.is_open &= !world.resource_mut::<Console>().is_locked;
        self.update_cursor(world);
        let screenshots = std::mem::take(&mut world.game().screenshots);
        let Some(mut renderer) = self.renderer.take() else { return Ok(()) };
        let drawn = self.compose(world, &mut renderer, seconds).and_then(|view| {
            if let Some(view) = &view {
                renderer.writer().draw(view)?;
            }
            match view.filter(|_| !screenshots.is_empty()) {
                Some(view) => renderer
                    .read_pixels(&view)
                    .map(|image| screenshots.into_iter().for_each(|take| take(image.clone())))?,
                None if world.net_mode() != NetMode::Standalone => _ = renderer.end_frame_within(NET_PATIENCE)?,
                None => renderer.end_frame()?,
            }
            Ok(())
        });
        renderer.take_errors().into_iter().for_each(|error| world.warn_once(error.to_string()));
        self.renderer = Some(renderer);
        drawn
    }

    /// Sends the world's changes, and returns the view of the whole screen, if that has an area.
    fn compose(
        &mut self,
        world: &mut World,
        renderer: &mut Renderer,
        seconds: f32,
    ) -> Result<Option<View>, EngineError> {
        let (players, client, size) = (world.local_players(), world.game().viewport, self.size);
        let shares: Vec<_> =
            (0..players.len()).map(|index| client.layout_player(world, index, players.len())).collect();
        let corners = |share: [Vec2; 2]| {
            share.map(|corner| (corner.clamp(Vec2::ZERO, Vec2::ONE) * size.as_vec2()).round().as_uvec2())
        };
        let is_split = shares.iter().any(|&share| share != [Vec2::ZERO, Vec2::ONE]);
        self.viewports.resize_with(if is_split { players.len() } else { 0 }, || {
            renderer.writer().create_viewport(PixelFormat::Rgba8Unorm)
        });
        let mut overlay = Overlay::default();
        self.viewports
            .iter()
            .zip(&shares)
            .for_each(|(viewport, &share)| overlay.add_viewport(viewport, corners(share)));
        if size.min_element() > 0 {
            self.show_widgets(world, renderer, &shares, seconds, &mut overlay);
        }
        world.send_render_updates(renderer.writer());
        let Some(scene) = world.scene().ok().filter(|_| size.min_element() > 0) else { return Ok(None) };

        let mut whole = View::new(scene, size, Transform::IDENTITY);
        (whole.layers, whole.background) = (0, Background::Color(Vec3::splat(0.004)));
        for (index, (&player, &share)) in players.iter().zip(&shares).enumerate() {
            let [min, max] = corners(share);
            let Some(mut view) = player.controller(world).and_then(|own| own.view(world, max.saturating_sub(min)))
            else {
                continue;
            };
            world
                .world_settings()
                .into_iter()
                .for_each(|settings| settings.light(&mut view, self.studio.get_or_insert_with(Environment::studio)));
            if renderer.adapter().is_software {
                (view.msaa, view.shadow_detail, view.bloom, view.local_shadows) = (false, 0.5, 0.0, false);
            }
            client.adjust_view(world, player, &mut view);
            match self.viewports.get(index) {
                Some(viewport) => renderer.writer().draw_to(viewport, &view)?,
                None => whole = view,
            }
        }
        whole.overlay = Some(Arc::new(overlay));
        Ok(Some(whole))
    }

    fn show_widgets(
        &mut self,
        world: &mut World,
        renderer: &Renderer,
        shares: &[[Vec2; 2]],
        seconds: f32,
        overlay: &mut Overlay,
    ) {
        let _span = tracing::info_span!("widgets").entered();
        self.interface.run(self.size, seconds, overlay, |ui| {
            let screen = ui.max_rect();
            for (index, hud) in huds(world).collect::<Vec<_>>() {
                let Some([min, max]) = shares
                    .get(index)
                    .map(|share| share.map(|corner| screen.lerp_inside(egui::vec2(corner.x, corner.y))))
                else {
                    continue;
                };
                let area = egui::Rect::from_min_max(min, max);
                let mut own = ui.new_child(egui::UiBuilder::new().max_rect(area).id_salt(hud));
                own.set_clip_rect(area);
                // Otherwise a label would take the click that is meant for the game behind it.
                own.style_mut().interaction.selectable_labels &= hud.has_menu(world);
                hud.draw_hud(world, &mut own);
            }
            self.console.show(ui, world, renderer.stats(), seconds);
        });
    }

    /// Removes the world's proxies, and waits until the render thread has done that.
    pub fn finish(&mut self, world: &mut World) -> Result<(), EngineError> {
        let Some(renderer) = &mut self.renderer else { return Ok(()) };
        self.viewports.clear();
        world.send_render_updates(renderer.writer());
        world.scene().into_iter().try_for_each(|scene| renderer.writer().destroy_scene(scene))?;
        Ok(renderer.flush()?)
    }
}
