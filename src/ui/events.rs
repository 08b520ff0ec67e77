//! Our events as egui's.

use egui::{Modifiers, PointerButton, Pos2, Rect};
use glam::UVec2;

use crate::input::{Button, Event, Key};

pub(super) struct Input {
    events: Vec<egui::Event>,
    modifiers: Modifiers,
    pub cursor: Pos2,
    scale: f32,
    preedit: String,
    pub wants_paste: bool,
}

impl Default for Input {
    fn default() -> Self {
        Self {
            events: Vec::new(),
            modifiers: Modifiers::NONE,
            cursor: Pos2::ZERO,
            scale: 1.0,
            preedit: String::new(),
            wants_paste: false,
        }
    }
}

impl Input {
    pub fn take(&mut self, size: UVec2, time: f64) -> egui::RawInput {
        let size = size.as_vec2() / self.scale;
        // A slider must see its button down for a frame, however slow the frames are.
        let press =
            self.events.iter().position(|event| matches!(event, egui::Event::PointerButton { pressed: true, .. }));
        let is_release = |event: &egui::Event| matches!(event, egui::Event::PointerButton { pressed: false, .. });
        let release = press.and_then(|press| Some(press + self.events[press..].iter().position(is_release)?));
        let mut input = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, egui::vec2(size.x, size.y))),
            time: Some(time),
            events: self.events.drain(..release.unwrap_or(self.events.len())).collect(),
            ..Default::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(self.scale);
        input
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    pub fn handle(&mut self, event: &Event) {
        let modifiers = self.modifiers;
        let translated = match *event {
            Event::Scaled(scale) if scale > 0.0 && scale.is_finite() => return self.scale = scale,
            Event::CursorMoved(at) => {
                self.cursor = egui::pos2(at.x, at.y) / self.scale;
                egui::Event::PointerMoved(self.cursor)
            }
            Event::Button(button, pressed) => {
                let button = match button {
                    Button::Left => PointerButton::Primary,
                    Button::Middle => PointerButton::Middle,
                    Button::Right => PointerButton::Secondary,
                };
                egui::Event::PointerButton { pos: self.cursor, button, pressed, modifiers }
            }
            Event::Scrolled(notches) => egui::Event::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: egui::vec2(0.0, notches),
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers,
            },
            Event::Text(typed) => match self.events.last_mut() {
                Some(egui::Event::Text(text)) => return text.push(typed),
                _ => egui::Event::Text(typed.into()),
            },
            // Some systems clear it whenever the caret moves, which egui would take for deleting the selection.
            Event::Preedit(None) if self.preedit.is_empty() => return,
            Event::Preedit(next) => {
                next.map(|next| self.preedit.push(next)).unwrap_or_else(|| self.preedit.clear());
                egui::Event::Ime(egui::ImeEvent::Preedit { text: self.preedit.clone(), active_range_chars: None })
            }
            Event::Key(Key::Character('c'), true) if modifiers.command && !modifiers.alt => egui::Event::Copy,
            Event::Key(Key::Character('x'), true) if modifiers.command && !modifiers.alt => egui::Event::Cut,
            Event::Key(Key::Character('v'), true) if modifiers.command && !modifiers.alt => {
                return self.wants_paste = true;
            }
            Event::FocusLost => self.modified(|modifiers| *modifiers = Modifiers::NONE),
            Event::Key(Key::Shift, is_down) => self.modified(|modifiers| modifiers.shift = is_down),
            Event::Key(Key::Alt, is_down) => self.modified(|modifiers| modifiers.alt = is_down),
            Event::Key(Key::Control, is_down) => self.modified(|held| (held.ctrl, held.command) = (is_down, is_down)),
            Event::Key(key, pressed) => {
                let name = match key {
                    Key::Character(character) => character.into(),
                    Key::Function(number) => format!("F{number}"),
                    named => format!("{named:?}"),
                };
                let Some(key) = egui::Key::from_name(&name) else { return };
                egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers }
            }
            _ => return,
        };
        self.events.push(translated);
    }

    fn modified(&mut self, change: impl FnOnce(&mut Modifiers)) -> egui::Event {
        change(&mut self.modifiers);
        egui::Event::ModifiersChanged(self.modifiers)
    }
}
