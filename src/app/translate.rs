//! winit's events as ours.

use glam::{UVec2, Vec2};
use winit::{
    event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{self, NamedKey, PhysicalKey},
    platform::modifier_supplement::KeyEventExtModifierSupplement,
};

use crate::input::{Button, Event, Key};

/// What a touchpad scrolls for the feel of one notch.
const PIXELS_A_NOTCH: f64 = 50.0;

pub(super) fn translate(event: &WindowEvent, mut send: impl FnMut(Event)) {
    match *event {
        WindowEvent::Resized(size) => send(Event::Resized(UVec2::new(size.width, size.height))),
        WindowEvent::ScaleFactorChanged { scale_factor, .. } => send(Event::Scaled(scale_factor as f32)),
        WindowEvent::CloseRequested | WindowEvent::Destroyed => send(Event::CloseRequested),
        WindowEvent::RedrawRequested => send(Event::Exposed),
        WindowEvent::Focused(false) => send(Event::FocusLost),
        WindowEvent::CursorMoved { position, .. } => {
            send(Event::CursorMoved(Vec2::new(position.x as f32, position.y as f32)))
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
            send(Event::Scrolled(notches))
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
            send(Event::Scrolled((by.y / PIXELS_A_NOTCH) as f32))
        }
        WindowEvent::MouseInput { state, button, .. } => {
            let buttons = [
                (MouseButton::Left, Button::Left),
                (MouseButton::Middle, Button::Middle),
                (MouseButton::Right, Button::Right),
            ];
            buttons
                .into_iter()
                .filter(|(theirs, _)| *theirs == button)
                .for_each(|(_, ours)| send(Event::Button(ours, state.is_pressed())));
        }
        WindowEvent::KeyboardInput { ref event, .. } => {
            let edits = |key: &Key| matches!(key, Key::Backspace | Key::Delete | Key::Left | Key::Right);
            key_of(event)
                .filter(|key| !event.repeat || edits(key))
                .into_iter()
                .for_each(|key| send(Event::Key(key, event.state.is_pressed())));
            let typed = event.text_with_all_modifiers().filter(|_| event.state.is_pressed()).unwrap_or_default();
            typed.chars().filter(|one| !one.is_control()).for_each(|one| send(Event::Text(one)));
        }
        _ => {}
    }
}

fn key_of(event: &KeyEvent) -> Option<Key> {
    let named = match event.key_without_modifiers() {
        keyboard::Key::Named(named) => named,
        keyboard::Key::Character(text) => {
            let own = text.to_lowercase().chars().next()?;
            let by_place = match event.physical_key {
                PhysicalKey::Code(code) if !own.is_ascii() => {
                    format!("{code:?}").strip_prefix("Key").and_then(|letter| letter.to_lowercase().parse().ok())
                }
                _ => None,
            };
            return Some(Key::Character(by_place.unwrap_or(own)));
        }
        _ => return None,
    };
    Some(match named {
        NamedKey::Space => Key::Character(' '),
        NamedKey::Escape => Key::Escape,
        NamedKey::Enter => Key::Enter,
        NamedKey::Tab => Key::Tab,
        NamedKey::Backspace => Key::Backspace,
        NamedKey::Delete => Key::Delete,
        NamedKey::Home => Key::Home,
        NamedKey::End => Key::End,
        NamedKey::ArrowUp => Key::Up,
        NamedKey::ArrowDown => Key::Down,
        NamedKey::ArrowLeft => Key::Left,
        NamedKey::ArrowRight => Key::Right,
        NamedKey::Shift => Key::Shift,
        NamedKey::Control => Key::Control,
        NamedKey::Alt => Key::Alt,
        other => Key::Function(format!("{other:?}").strip_prefix('F')?.parse().ok()?),
    })
}
