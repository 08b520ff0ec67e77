//! A file dialog inside the window, which needs no desktop portal or toolkit.

use std::path::{Path, PathBuf};

use proscenium::egui::{self, RichText};

use super::theme;

const EXTENSIONS: [&str; 8] = ["glb", "gltf", "stl", "obj", "ply", "dae", "urdf", "hdr"];

pub enum Outcome {
    Open,
    Closed,
    Chosen(PathBuf),
}

pub struct Dialog {
    folder: PathBuf,
    /// Folders first, each with whether it is one. The error is why there is no list.
    entries: Result<Vec<(PathBuf, bool)>, String>,
    typed: String,
}

fn list(folder: &Path) -> std::io::Result<Vec<(PathBuf, bool)>> {
    let is_known = |file: &Path| {
        file.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
    };
    let shown = folder.read_dir()?.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut entries: Vec<_> = shown.map(|entry| (entry.path(), entry.path().is_dir())).collect();
    entries.retain(|(path, is_folder)| *is_folder || is_known(path));
    entries.sort_by_cached_key(|(path, is_folder)| (!is_folder, name_of(path).to_lowercase()));
    Ok(entries)
}

fn name_of(path: &Path) -> String {
    theme::named(&path.file_name().unwrap_or_default().to_string_lossy(), "file", 0)
}

impl Dialog {
    pub fn new(folder: &Path) -> Self {
        let folder = Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.into());
        Self { entries: list(&folder).map_err(|error| error.to_string()), folder, typed: String::new() }
    }

    pub fn show(&mut self, context: &egui::Context) -> Outcome {
        let (mut chosen, room) = (None, context.content_rect().size());
        let modal = theme::modal(context, "open").show(context, |ui| {
            ui.set_width((room.x - 60.0).clamp(100.0, 520.0));
            ui.heading("Open a model or an .hdr file");
            ui.horizontal(|ui| {
                if ui.add_enabled(self.folder.parent().is_some(), egui::Button::new("Up")).clicked() {
                    chosen = self.folder.parent().map(Into::into);
                }
                if ui.button("Home").clicked() {
                    chosen = std::env::home_dir();
                }
                ui.add(
                    egui::Label::new(RichText::new(self.folder.display().to_string()).color(theme::FAINT)).truncate(),
                );
            });
            egui::Frame::NONE.fill(theme::WELL).inner_margin(4).corner_radius(4).show(ui, |ui| {
                ui.set_height((room.y - 200.0).clamp(40.0, 320.0));
                chosen = self.show_entries(ui).or(chosen.take());
            });
            let id = egui::Id::unique("typed path");
            ui.memory_mut(|memory| memory.request_focus(id));
            let field = egui::TextEdit::singleline(&mut self.typed).id(id).desired_width(f32::INFINITY);
            ui.add(field.hint_text("Type to narrow the list, or a path, and press Enter"));
            if ui.input(|input| input.key_pressed(egui::Key::Enter)) {
                let typed = self.folder.join(self.typed.trim().trim_matches(['"', '\'']));
                let first = self.matches().first().filter(|_| !typed.exists()).map(|(path, _)| path.clone());
                chosen = Some(first.unwrap_or(typed));
            }
        });
        match chosen {
            Some(folder) if folder.is_dir() => *self = Self::new(&folder),
            Some(file) => return Outcome::Chosen(file),
            None if modal.should_close() => return Outcome::Closed,
            None => {}
        }
        Outcome::Open
    }

    fn matches(&self) -> Vec<&(PathBuf, bool)> {
        let typed = self.typed.trim().to_lowercase();
        self.entries.iter().flatten().filter(|(path, _)| name_of(path).to_lowercase().contains(&typed)).collect()
    }

    fn show_entries(&self, ui: &mut egui::Ui) -> Option<PathBuf> {
        self.entries.as_ref().err().into_iter().for_each(|error| theme::note(ui, error));
        let (entries, mut chosen, height) = (self.matches(), None, ui.spacing().interact_size.y);
        egui::ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false).show_rows(
            ui,
            height,
            entries.len(),
            |ui, rows| {
                for (path, is_folder) in &entries[rows] {
                    let name = name_of(path);
                    let text =
                        if *is_folder { RichText::new(name + "/") } else { RichText::new(name).color(theme::ACCENT) };
                    let button = egui::Button::selectable(false, (text, egui::Atom::grow())).truncate();
                    if ui.add(button.min_size([ui.available_width(), height].into())).clicked() {
                        chosen = Some(path.clone());
                    }
                }
            },
        );
        chosen
    }
}
