//! Gamepads, through gilrs.

use gilrs::{Axis, Button, EventType, Gilrs};

use crate::input::{Event, PadControl};

const BUTTONS: [(Button, PadControl); 16] = [
    (Button::South, PadControl::South),
    (Button::East, PadControl::East),
    (Button::West, PadControl::West),
    (Button::North, PadControl::North),
    (Button::DPadUp, PadControl::Up),
    (Button::DPadDown, PadControl::Down),
    (Button::DPadLeft, PadControl::Left),
    (Button::DPadRight, PadControl::Right),
    (Button::LeftTrigger, PadControl::LeftBumper),
    (Button::RightTrigger, PadControl::RightBumper),
    (Button::LeftTrigger2, PadControl::LeftTrigger),
    (Button::RightTrigger2, PadControl::RightTrigger),
    (Button::LeftThumb, PadControl::LeftStick),
    (Button::RightThumb, PadControl::RightStick),
    (Button::Select, PadControl::Select),
    (Button::Start, PadControl::Start),
];

const AXES: [(Axis, PadControl); 4] = [
    (Axis::LeftStickX, PadControl::LeftX),
    (Axis::LeftStickY, PadControl::LeftY),
    (Axis::RightStickX, PadControl::RightX),
    (Axis::RightStickY, PadControl::RightY),
];

pub(super) struct Gamepads(Gilrs);

impl Gamepads {
    /// `None` where the system has no way to them.
    pub fn open() -> Option<Self> {
        Gilrs::new().ok().map(Self)
    }

    pub fn poll(&mut self, mut send: impl FnMut(Event)) {
        while let Some(gilrs::Event { id, event, .. }) = self.0.next_event() {
            let mut set = |control, value| send(Event::Pad(id.into(), control, value));
            match event {
                EventType::ButtonChanged(button, value, _) => {
                    BUTTONS.iter().filter(|pair| pair.0 == button).for_each(|pair| set(pair.1, value))
                }
                EventType::AxisChanged(axis, value, _) => {
                    AXES.iter().filter(|pair| pair.0 == axis).for_each(|pair| set(pair.1, value))
                }
                // Otherwise a stick would stay as it was when the battery died.
                EventType::Disconnected => BUTTONS
                    .map(|pair| pair.1)
                    .into_iter()
                    .chain(AXES.map(|pair| pair.1))
                    .for_each(|control| set(control, 0.0)),
                _ => {}
            }
        }
    }
}
