//! What the keys and the bar's buttons ask for, and the list of them.

use proscenium::{egui, embed::Side, input::Key};

use super::theme;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Open,
    Frame,
    ToggleFlying,
    Pause,
    NextClip,
    NextDebugView,
    Screenshot,
    TogglePanels,
    ToggleKeys,
    Back,
    ToggleInspection,
    Measure,
    Isolate,
    NextGizmo,
    LookFrom(Side),
}

/// A letter that Dvorak or Colemak puts among the keys for moving needs a second key.
const KEYS: [(&[Key], &str, Action, &str); 14] = [
    (&[Key::Character('c')], "C", Action::ToggleFlying, "Orbits or flies"),
    (&[Key::Character('f'), Key::Home], "F, Home", Action::Frame, "Frames the selection, or everything"),
    (&[Key::Character(' ')], "Space", Action::Pause, "Pauses"),
    (&[Key::Character('n')], "N", Action::NextClip, "Fades to the next clip"),
    (&[Key::Character('v')], "V", Action::NextDebugView, "Shows the next debug view"),
    (&[Key::Character('i')], "I", Action::ToggleInspection, "Shows the panel for sections, fields and more"),
    (&[Key::Character('m')], "M", Action::Measure, "Measures between two clicks"),
    (&[Key::Character('l')], "L", Action::Isolate, "Isolates the selection"),
    (&[Key::Character('g')], "G", Action::NextGizmo, "Moves, turns or scales the selection"),
    (&[Key::Character('o'), Key::Function(3)], "O, F3", Action::Open, "Opens a file, as dropping one does"),
    (&[Key::Character('p'), Key::Function(12)], "P, F12", Action::Screenshot, "Saves a screenshot"),
    (&[Key::Tab], "Tab", Action::TogglePanels, "Hides the panels"),
    (&[Key::Character('h'), Key::Function(1)], "H, F1", Action::ToggleKeys, "Shows this list"),
    (&[Key::Escape], "Escape", Action::Back, "Closes, deselects, then quits"),
];

const MOVES: [(&str, &str); 7] = [
    ("Drag", "Orbits; in flight, looks around"),
    ("Right- or middle-drag", "Pans"),
    ("Scroll", "Zooms; in flight, sets the speed"),
    ("Click", "Selects"),
    ("Ctrl-drag", "Selects by rectangle"),
    ("1 to 7", "Front, back, left, right, top, bottom, isometric"),
    ("W A S D, Q E", "Move; Shift hurries"),
];

pub fn action_of(key: Key) -> Option<Action> {
    let side = ('1'..)
        .zip(Side::ALL)
        .find(|(digit, _)| key == Key::Character(*digit))
        .map(|(_, &(_, side))| Action::LookFrom(side));
    KEYS.iter().find(|(keys, ..)| keys.contains(&key)).map(|&(_, _, action, _)| action).or(side)
}

/// Returns whether it stays open.
pub fn show_list(context: &egui::Context) -> bool {
    let modal = theme::modal(context, "keys").show(context, |ui| {
        ui.heading("Keys");
        ui.add_space(6.0);
        egui::Grid::new("keys").spacing([24.0, 4.0]).show(ui, |ui| {
            for (name, effect) in MOVES.into_iter().chain(KEYS.map(|(_, name, _, effect)| (name, effect))) {
                ui.colored_label(theme::ACCENT, name);
                ui.label(effect);
                ui.end_row();
            }
        });
    });
    !modal.should_close()
}
