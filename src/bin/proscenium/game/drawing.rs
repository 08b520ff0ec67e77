//! Small pieces of the HUD.

use proscenium::{
    asset::color,
    egui::{self, Align2, Color32, FontId, Pos2, Ui},
    gameplay::HudId,
    glam::Vec3,
    world::World,
};

use super::colors;

pub const PLATE: Color32 = Color32::from_black_alpha(170);
pub const GOLD: Color32 = Color32::from_rgb(255, 205, 70);

pub fn plate<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) {
    egui::Frame::NONE.fill(PLATE).corner_radius(6).inner_margin(8).outer_margin(8).show(ui, contents);
}

pub fn swatch(hue: u16) -> Color32 {
    let [r, g, b] = colors::color_of(hue).to_array().map(|part| (color::srgb_from_linear(part) * 255.0) as u8);
    Color32::from_rgb(r, g, b)
}

/// With a shadow, so that it reads on any background.
pub fn caption(ui: &Ui, at: Pos2, text: &str, size: f32, color: Color32) {
    let shadow = (at + egui::Vec2::splat(1.0 + size / 30.0), Color32::from_black_alpha(color.a() / 4 * 3));
    for (at, color) in [shadow, (at, color)] {
        ui.painter().text(at, Align2::CENTER_CENTER, text, FontId::proportional(size), color);
    }
}

/// Where a point of the world is on a player's screen, if it is before the camera.
pub fn on_screen(ui: &Ui, world: &World, hud: HudId, point: Vec3) -> Option<Pos2> {
    let (camera, screen) = (hud.controller(world)?.camera(world)?, ui.max_rect());
    let view = world.view(camera, (screen.width() as u32, screen.height() as u32)).ok()?;
    view.project(point).map(|pixel| screen.min + egui::vec2(pixel.x, pixel.y))
}
