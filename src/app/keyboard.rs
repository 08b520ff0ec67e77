//! winit's keys as ours: what is printed on a key, where it is, and what it types.

use winit::keyboard::{self, KeyCode, NamedKey, PhysicalKey};

use crate::input::{Event, Key};

/// What is needed of winit's `KeyEvent`, which only winit can make.
pub(super) struct Stroke<'a> {
    pub logical: keyboard::Key,
    pub physical: PhysicalKey,
    pub text: &'a str,
    pub is_pressed: bool,
    pub is_repeat: bool,
}

pub(super) struct Keyboard {
    pub holds_super: bool,
    /// Whether shortcuts take Command, which then counts as Control.
    is_apple: bool,
}

pub(super) fn typed(text: &str) -> impl Iterator<Item = Event> {
    // AppKit gives arrows and function keys the characters of a private range.
    text.chars().filter(|one| !one.is_control() && !('\u{f700}'..='\u{f747}').contains(one)).map(Event::Text)
}

impl Keyboard {
    pub fn of_this_system() -> Self {
        Self { holds_super: false, is_apple: cfg!(target_vendor = "apple") }
    }

    pub fn translate(&self, stroke: &Stroke<'_>, mut send: impl FnMut(Event)) {
        let position = character_at(stroke.physical).map(Key::Character);
        let key = match &stroke.logical {
            keyboard::Key::Named(NamedKey::Super) if self.is_apple => Some(Key::Control),
            keyboard::Key::Named(named) => named_key(*named),
            keyboard::Key::Character(text) => text.to_lowercase().chars().next().map(|own| match position {
                Some(Key::Character(letter @ 'a'..='z')) if !own.is_ascii() => Key::Character(letter),
                _ => Key::Character(own),
            }),
            _ => position,
        };
        let edits = |key: &Key| matches!(key, Key::Backspace | Key::Delete | Key::Left | Key::Right);
        if let Some(key) = key.filter(|key| !stroke.is_repeat || edits(key)) {
            position
                .filter(|&position| position != key)
                .into_iter()
                .for_each(|position| send(Event::KeyPosition(position)));
            send(Event::Key(key, stroke.is_pressed));
        }
        if stroke.is_pressed && !self.holds_super {
            typed(stroke.text).for_each(send);
        }
    }
}

/// What an American keyboard has there.
fn character_at(physical: PhysicalKey) -> Option<char> {
    let PhysicalKey::Code(code) = physical else { return None };
    Some(match code {
        KeyCode::Backquote => '`',
        KeyCode::Minus => '-',
        KeyCode::Equal => '=',
        KeyCode::BracketLeft => '[',
        KeyCode::BracketRight => ']',
        KeyCode::Backslash => '\\',
        KeyCode::Semicolon => ';',
        KeyCode::Quote => '\'',
        KeyCode::Comma => ',',
        KeyCode::Period => '.',
        KeyCode::Slash => '/',
        _ => {
            let name = format!("{code:?}");
            name.strip_prefix("Key").or(name.strip_prefix("Digit"))?.to_lowercase().parse().ok()?
        }
    })
}

fn named_key(named: NamedKey) -> Option<Key> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn press(keyboard: &Keyboard, logical: impl Into<keyboard::Key>, code: KeyCode, text: &str) -> Vec<Event> {
        let stroke =
            Stroke { logical: logical.into(), physical: code.into(), text, is_pressed: true, is_repeat: false };
        let mut events = Vec::new();
        keyboard.translate(&stroke, |event| events.push(event));
        events
    }

    fn letter(text: &str) -> keyboard::Key {
        keyboard::Key::Character(text.into())
    }

    fn down(character: char) -> Event {
        Event::Key(Key::Character(character), true)
    }

    #[test]
    fn a_key_tells_its_position_only_where_the_layout_has_moved_it() {
        let keyboard = Keyboard::of_this_system();
        assert_eq!(press(&keyboard, letter("w"), KeyCode::KeyW, "w"), [down('w'), Event::Text('w')]);
        assert_eq!(press(&keyboard, letter("ц"), KeyCode::KeyW, "ц"), [down('w'), Event::Text('ц')]);
        let azerty = [Event::KeyPosition(Key::Character('w')), down('z'), Event::Text('z')];
        assert_eq!(press(&keyboard, letter("z"), KeyCode::KeyW, "z"), azerty);
    }

    #[test]
    fn on_macos_arrows_function_keys_and_shortcuts_type_nothing() {
        let mut keyboard = Keyboard { holds_super: false, is_apple: true };
        assert_eq!(press(&keyboard, NamedKey::ArrowUp, KeyCode::ArrowUp, "\u{f700}"), [Event::Key(Key::Up, true)]);
        assert_eq!(press(&keyboard, NamedKey::F5, KeyCode::F5, "\u{f708}"), [Event::Key(Key::Function(5), true)]);
        assert_eq!(press(&keyboard, NamedKey::Super, KeyCode::SuperLeft, ""), [Event::Key(Key::Control, true)]);
        keyboard.holds_super = true;
        assert_eq!(press(&keyboard, letter("v"), KeyCode::KeyV, "v"), [down('v')]);
    }
}
