//! Named actions and axes, and a local player's input on its way to them.

use std::{rc::Rc, str::FromStr};

use glam::Vec2;
use rustc_hash::FxHashMap;

use crate::{
    class::Unknown,
    input::{Button, Event, Key, PadControl},
};

/// A stick is at rest within this share of its travel.
const DEAD_ZONE: f32 = 0.15;

/// A trigger or a stick presses an action from here on.
const PRESSED: f32 = 0.5;

/// Something that can be bound. It parses from names such as `W`, `KeyW`, `Space`, `MouseLeft`, `MouseX` and `PadSouth`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Control {
    /// 1 while it is held.
    Key(Key),
    /// 1 while it is held.
    Button(Button),
    /// As the gamepad has it.
    Pad(PadControl),
    /// The mouse's counts a second to the right, while the cursor is captured.
    MouseX,
    /// And away from the user.
    MouseY,
    /// Notches a second.
    Wheel,
    /// 1 while the key is held that an American keyboard has this on, whatever the layout. `KeyW` is Z on AZERTY.
    KeyPosition(Key),
}

fn named_controls() -> impl Iterator<Item = (String, Control)> {
    use Key::*;
    use PadControl as P;
    let keys = [Escape, Enter, Tab, Backspace, Delete, Home, End, Up, Down, Left, Right, Shift, Control, Alt];
    let pad = [
        P::South,
        P::East,
        P::West,
        P::North,
        P::Up,
        P::Down,
        P::Left,
        P::Right,
        P::LeftBumper,
        P::RightBumper,
        P::LeftTrigger,
    ];
    let more_pad =
        [P::RightTrigger, P::LeftStick, P::RightStick, P::Select, P::Start, P::LeftX, P::LeftY, P::RightX, P::RightY];
    let others = [
        ("Space", self::Control::Key(Character(' '))),
        ("MouseX", self::Control::MouseX),
        ("MouseY", self::Control::MouseY),
        ("Wheel", self::Control::Wheel),
    ];
    (keys.into_iter().map(|key| (format!("{key:?}"), self::Control::Key(key))))
        .chain((1..=12).map(|number| (format!("F{number}"), self::Control::Key(Function(number)))))
        .chain(
            [Button::Left, Button::Middle, Button::Right]
                .map(|button| (format!("Mouse{button:?}"), self::Control::Button(button))),
        )
        .chain(pad.into_iter().chain(more_pad).map(|control| (format!("Pad{control:?}"), self::Control::Pad(control))))
        .chain(others.map(|(name, control)| (name.into(), control)))
}

impl FromStr for Control {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Ok(character) = name.to_lowercase().parse() {
            return Ok(Self::Key(Key::Character(character)));
        }
        if let Some(Ok(character)) = name.trim().to_lowercase().strip_prefix("key").map(str::parse) {
            return Ok(Self::KeyPosition(Key::Character(character)));
        }
        let found = named_controls().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found
            .map(|(_, control)| control)
            .ok_or_else(|| format!("there is {}", Unknown::among("key", name, named_controls().map(|named| named.0))))
    }
}

type Named<T> = (Rc<str>, Vec<T>);

/// Which controls press each action, and add to each axis.
///
/// The defaults are the actions `Jump` and `Crouch`, and the axes `MoveForward`, `MoveRight`, `MoveUp`, `Turn` and
/// `LookUp`, on the positions of WASD, the arrows, the mouse and a gamepad. The last two are in radians a second.
#[derive(Clone, Debug, PartialEq)]
pub struct Bindings {
    actions: Vec<Named<Control>>,
    pub(super) axes: Vec<Named<(Control, f32)>>,
}

impl Bindings {
    /// Replaces an action's controls.
    pub fn bind_action(&mut self, name: &str, controls: impl Into<Vec<Control>>) {
        self.actions.retain(|(own, _)| **own != *name);
        self.actions.push((name.into(), controls.into()));
    }

    /// Replaces an axis's controls, each with the factor of its value.
    pub fn bind_axis(&mut self, name: &str, controls: impl Into<Vec<(Control, f32)>>) {
        self.axes.retain(|(own, _)| **own != *name);
        self.axes.push((name.into(), controls.into()));
    }
}

impl Default for Bindings {
    fn default() -> Self {
        use Control::Pad;
        use PadControl::*;
        let (mut own, key) =
            (Self { actions: Vec::new(), axes: Vec::new() }, |key| Control::KeyPosition(Key::Character(key)));
        let [left, right, up, down] = [Key::Left, Key::Right, Key::Up, Key::Down].map(Control::Key);
        own.bind_action("Jump", [key(' '), Pad(South)]);
        own.bind_action("Crouch", [key('c'), Pad(RightStick)]);
        own.bind_axis("Turn", [(Control::MouseX, 0.003), (right, 2.5), (left, -2.5), (Pad(RightX), 3.0)]);
        own.bind_axis("LookUp", [(Control::MouseY, 0.003), (up, 1.5), (down, -1.5), (Pad(RightY), 2.0)]);
        own.bind_axis("MoveForward", [(key('w'), 1.0), (key('s'), -1.0), (Pad(LeftY), 1.0)]);
        own.bind_axis("MoveRight", [(key('d'), 1.0), (key('a'), -1.0), (Pad(LeftX), 1.0)]);
        own.bind_axis(
            "MoveUp",
            [(key(' '), 1.0), (key('c'), -1.0), (Pad(RightTrigger), 1.0), (Pad(LeftTrigger), -1.0)],
        );
        own
    }
}

/// One local player's controls.
#[derive(Default)]
pub(crate) struct InputState {
    values: FxHashMap<Control, f32>,
    mouse: Vec2,
    wheel: f32,
    /// In order, so that a tap within one frame is not lost.
    pub(super) edges: Vec<(Rc<str>, bool)>,
}

impl InputState {
    /// `key_position` is that of a key event, if it is not the key's own.
    pub fn handle(&mut self, event: &Event, key_position: Option<Key>, bindings: &Bindings) {
        let (control, value) = match *event {
            Event::Key(key, is_down) => {
                self.set(Control::KeyPosition(key_position.unwrap_or(key)), is_down.into(), bindings);
                (Control::Key(key), is_down.into())
            }
            Event::Button(button, is_down) => (Control::Button(button), is_down.into()),
            Event::Pad(_, control, value) => (
                Control::Pad(control),
                ((value.abs() - DEAD_ZONE).max(0.0) / (1.0 - DEAD_ZONE)).min(1.0).copysign(value),
            ),
            Event::MouseMoved(counts) => return self.mouse += counts,
            Event::Scrolled(notches) => return self.wheel += notches,
            _ => return,
        };
        self.set(control, value, bindings);
    }

    pub fn release_all(&mut self, bindings: &Bindings) {
        self.values.clone().into_keys().for_each(|control| self.set(control, 0.0, bindings));
        self.values.clear();
    }

    /// What no controller has taken by now is not kept for a later one.
    pub fn end_frame(&mut self) {
        (self.mouse, self.wheel) = Default::default();
        self.edges.clear();
    }

    fn set(&mut self, control: Control, value: f32, bindings: &Bindings) {
        let old = self.values.insert(control, value).unwrap_or(0.0);
        let actions = bindings.actions.iter().filter(|(_, controls)| controls.contains(&control));
        for (name, controls) in actions.filter(|_| (old >= PRESSED) != (value >= PRESSED)) {
            if controls.iter().all(|&other| other == control || self.value(other, 1.0) < PRESSED) {
                self.edges.push((name.clone(), value >= PRESSED));
            }
        }
    }

    pub(super) fn value(&self, control: Control, seconds: f32) -> f32 {
        match control {
            Control::MouseX => self.mouse.x / seconds,
            Control::MouseY => -self.mouse.y / seconds,
            Control::Wheel => self.wheel / seconds,
            held => self.values.get(&held).copied().unwrap_or(0.0),
        }
    }
}
