//! The panels' colours and fonts, and the few widgets that they share.

use std::sync::Arc;

use proscenium::{
    egui::{self, Color32, RichText, Ui},
    ui::Interface,
};

pub const ACCENT: Color32 = Color32::from_rgb(255, 176, 84);
pub const PANEL: Color32 = Color32::from_rgb(27, 28, 33);
pub const WELL: Color32 = Color32::from_rgb(17, 18, 21);
pub const TEXT: Color32 = Color32::from_rgb(214, 216, 222);
pub const FAINT: Color32 = Color32::from_rgb(140, 144, 156);

pub fn interface() -> Interface {
    let interface = Interface::default();
    let context = interface.context();
    context.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        // With no fades, the panels are at rest a frame after any input, even at a few frames a second.
        (style.animation_time, style.scroll_animation) = (0.0, egui::style::ScrollAnimation::none());
        (style.spacing.item_spacing, style.spacing.button_padding) = ([8.0, 5.0].into(), [7.0, 2.0].into());
        (style.spacing.combo_height, style.interaction.selectable_labels) = (400.0, false);
        style.spacing.menu_margin = 8.into();
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (Color32::from_rgb(138, 84, 28), Color32::WHITE);
        (visuals.slider_trailing_fill, visuals.text_cursor.blink) = (true, false);
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(48, 50, 58);
        (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) =
            (Color32::from_rgb(52, 54, 63), Color32::from_rgb(44, 46, 54));
    });
    interface
}

/// A box in the middle, over all else.
pub fn modal(context: &egui::Context, name: &str) -> egui::Modal {
    egui::Modal::new(egui::Id::unique(name)).frame(egui::Frame::popup(&context.global_style()).inner_margin(16))
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text.to_uppercase()).color(ACCENT).size(11.0).extra_letter_spacing(0.8));
}

pub fn note(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).color(FAINT)).wrap());
}

/// A name in a column of its own, then what is given.
pub fn row<T>(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.horizontal(|ui| {
        let (place, _) = ui.allocate_exact_size([88.0, ui.spacing().interact_size.y].into(), egui::Sense::hover());
        let mut own = ui.new_child(egui::UiBuilder::new().max_rect(place));
        own.add(egui::Label::new(RichText::new(name).color(FAINT)).truncate());
        ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(30.0);
        contents(ui)
    });
    row.inner
}

pub fn fact(ui: &mut Ui, name: &str, value: impl Into<String>) {
    row(ui, name, |ui| ui.add(egui::Label::new(value.into()).truncate()));
}

/// Returns whether it has changed.
pub fn slider(ui: &mut Ui, name: &str, slider: egui::Slider<'_>) -> bool {
    row(ui, name, |ui| ui.add(slider.clamping(egui::SliderClamping::Edits)).changed())
}

/// The same for a coordinate or a field's value, which may have many digits. It never widens its panel.
pub fn long_slider(ui: &mut Ui, name: &str, value: &mut f64, [min, max]: [f64; 2]) -> bool {
    let decimals = (3.0 - (max - min).abs().log10().floor()).clamp(0.0, 6.0) as usize;
    let slider = egui::Slider::new(value, min..=max).clamping(egui::SliderClamping::Edits).smart_aim(false);
    row(ui, name, |ui| {
        let (place, _) =
            ui.allocate_exact_size([ui.available_width(), ui.spacing().interact_size.y].into(), egui::Sense::hover());
        let mut own = ui.new_child(egui::UiBuilder::new().max_rect(place));
        own.spacing_mut().slider_width = (place.width() - 100.0).max(30.0);
        own.add(slider.custom_formatter(move |value, _| format!("{value:.decimals$}"))).changed()
    })
}

/// A drop-down list. Returns the choice, if another has been made.
pub fn choice<T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    now: &T,
    choices: impl IntoIterator<Item = (String, T)>,
) -> Option<T> {
    let choices: Vec<_> = choices.into_iter().collect();
    let shown = choices.iter().find(|(_, value)| value == now).map(|(text, _)| text.clone()).unwrap_or_default();
    let mut chosen = None;
    row(ui, name, |ui| {
        egui::ComboBox::from_id_salt(name).width(ui.available_width()).truncate().selected_text(shown).show_ui(
            ui,
            |ui| {
                for (text, value) in choices {
                    if ui.selectable_label(value == *now, text).clicked() && value != *now {
                        chosen = Some(value);
                    }
                }
            },
        )
    });
    chosen
}

/// A name from a file, on one line; for one that is empty, what it is and its index.
pub fn named(name: &str, what: &str, index: usize) -> String {
    let line: String = name.chars().take(200).map(|one| if one.is_control() { ' ' } else { one }).collect();
    if line.trim().is_empty() { format!("{what} {index}") } else { line }
}

pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn bytes(number: u64) -> String {
    indicatif::HumanBytes(number).to_string()
}
