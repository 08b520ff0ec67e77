//! The tree of nodes. Only the rows in sight are laid out, however many there are.

use anyhow::Result;
use proscenium::{
    asset::PartKind,
    egui::{self, RichText, Sense, Ui, vec2},
};

use crate::viewer::{
    state::{Place, State},
    theme,
};

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 10.0;

pub fn show(ui: &mut Ui, state: &mut State) -> Result<()> {
    // A row of `None` is its file's name.
    let of_trees = state.trees.iter().enumerate();
    let rows = of_trees
        .flat_map(|(player, tree)| [None].into_iter().chain(tree.listed().map(Some)).map(move |row| (player, row)));
    let rows: Vec<_> = rows.collect();
    let mut area = egui::ScrollArea::vertical().auto_shrink(false);
    if std::mem::take(&mut state.reveals_selection)
        && let Some(index) = rows
            .iter()
            .position(|&(player, row)| row.map(|row| (player, row)).is_some_and(|place| Some(place) == state.selection))
    {
        let last = rows.len() as f32 * ROW_HEIGHT - ui.available_height();
        area = area.vertical_scroll_offset(((index as f32 - 4.0) * ROW_HEIGHT).min(last).max(0.0));
    }
    ui.spacing_mut().item_spacing = vec2(2.0, 0.0);
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    let shown = area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
        rows[range].iter().try_for_each(|&(player, row)| {
            let line = ui.horizontal(|ui| match row {
                Some(row) => show_row(ui, state, (player, row)),
                None => {
                    let file = state.show.set.players[player].loaded.file.file_name().unwrap_or_default();
                    let name = RichText::new(theme::named(&file.to_string_lossy(), "File", player)).color(theme::FAINT);
                    ui.add(egui::Label::new(name).truncate());
                    Ok(())
                }
            });
            line.inner
        })
    });
    shown.inner
}

fn show_row(ui: &mut Ui, state: &mut State, place @ (player, index): Place) -> Result<()> {
    let (model, row) = (state.show.set.players[player].model(), &mut state.trees[player].rows[index]);
    let mut is_shown = !row.is_hidden;
    let is_toggled = ui.checkbox(&mut is_shown, ()).changed();
    row.is_hidden = !is_shown;
    ui.add_space((row.depth as f32 * INDENT).min(ui.available_width() * 0.35));
    let (arrow, folder) = ui.allocate_exact_size(vec2(14.0, ROW_HEIGHT), Sense::click());
    if row.end > index + 1 {
        row.is_folded ^= folder.clicked();
        let corners = [vec2(-2.0, -4.0), vec2(3.5, 0.0), vec2(-2.0, 4.0)];
        let corners = corners.map(|corner| arrow.center() + if row.is_folded { corner } else { -corner.rot90() });
        ui.painter().add(egui::Shape::convex_polygon(corners.into(), theme::FAINT, egui::Stroke::NONE));
    }
    let (kind, color) = match row.parts.first().map(|&part| &model.parts()[part].kind) {
        Some(PartKind::Mesh(_)) => ("Mesh", theme::TEXT),
        Some(PartKind::Points(_)) => ("Points", theme::TEXT),
        Some(PartKind::Light(_)) => ("Light", egui::Color32::from_rgb(245, 215, 120)),
        Some(PartKind::Camera(_)) => ("Camera", egui::Color32::from_rgb(130, 190, 255)),
        _ => ("Node", theme::FAINT),
    };
    let (name, is_selected) = (
        theme::named(&model.skeleton.nodes()[row.node].name, kind, row.node),
        state.selection == Some(place) || state.handling.also_selected.contains(&place),
    );
    let text = RichText::new(name).color(if is_selected { egui::Color32::WHITE } else { color });
    let button = egui::Button::selectable(is_selected, (text, egui::Atom::grow())).truncate();
    let response = ui.add(button.min_size(vec2(ui.available_width(), ROW_HEIGHT)));
    if response.clicked() {
        state.select(Some(place));
    }
    if response.double_clicked() {
        state.frame()?;
    }
    if is_toggled { state.apply_hiding(player, state.trees[player].branch(index)) } else { Ok(()) }
}
