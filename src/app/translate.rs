//! winit's events as ours.

use glam::{UVec2, Vec2};
use winit::{
    event::{Ime, MouseButton, MouseScrollDelta, WindowEvent},
    platform::modifier_supplement::KeyEventExtModifierSupplement,
};

use super::keyboard::{Keyboard, Stroke, typed};
use crate::input::{Button, Event};

/// What a touchpad scrolls for the feel of one notch.
const PIXELS_A_NOTCH: f64 = 50.0;

pub(super) fn translate(event: &WindowEvent, keyboard: &mut Keyboard, mut send: impl FnMut(Event)) {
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
        WindowEvent::ModifiersChanged(modifiers) => keyboard.holds_super = modifiers.state().super_key(),
        // winit makes up a press for each key that is down when the focus comes. That key was meant for another window,
        // like the Escape that closed it or the Tab of Alt-Tab.
        WindowEvent::KeyboardInput { ref event, is_synthetic: true, .. } if event.state.is_pressed() => {}
        WindowEvent::KeyboardInput { ref event, .. } => {
            let stroke = Stroke {
                logical: event.key_without_modifiers(),
                physical: event.physical_key,
                text: event.text_with_all_modifiers().unwrap_or_default(),
                is_pressed: event.state.is_pressed(),
                is_repeat: event.repeat,
            };
            keyboard.translate(&stroke, send);
        }
        WindowEvent::Ime(Ime::Preedit(ref text, _)) => {
            [None].into_iter().chain(text.chars().map(Some)).for_each(|next| send(Event::Preedit(next)))
        }
        WindowEvent::Ime(Ime::Commit(ref text)) => typed(text).for_each(send),
        _ => {}
    }
}
