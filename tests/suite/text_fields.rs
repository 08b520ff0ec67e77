//! The clipboard and input methods in an interface.

use proscenium::{
    command::Overlay,
    input::{Event, Key, TextRequests},
    ui::Interface,
};

#[derive(Default)]
struct Field {
    interface: Interface,
    text: String,
}

impl Field {
    fn frame(&mut self, events: impl IntoIterator<Item = Event>) -> TextRequests {
        events.into_iter().for_each(|event| self.interface.handle(&event));
        self.interface.run((200, 50).into(), 0.02, &mut Overlay::default(), |ui| {
            let response = ui.text_edit_singleline(&mut self.text);
            if !response.has_focus() {
                response.request_focus();
            }
        });
        self.interface.take_text_requests()
    }

    fn shortcut(&mut self, letter: char) -> TextRequests {
        let keys = [
            (Key::Control, true),
            (Key::Character(letter), true),
            (Key::Character(letter), false),
            (Key::Control, false),
        ];
        self.frame(keys.map(|(key, is_down)| Event::Key(key, is_down)))
    }
}

// WIN-10
#[test]
fn a_field_copies_cuts_and_asks_to_paste() {
    let mut field = Field::default();
    field.frame([]);
    field.frame("héllo".chars().map(Event::Text));
    field.shortcut('a');
    assert_eq!((field.shortcut('c').copied.as_deref(), &*field.text.clone()), (Some("héllo"), "héllo"));
    assert_eq!((field.shortcut('x').copied.as_deref(), field.text.len()), (Some("héllo"), 0));
    assert_eq!([field.shortcut('v').wants_paste, field.frame([]).wants_paste], [true, false]);
}

// WIN-10
#[test]
fn an_input_method_shows_what_is_composed_and_replaces_it_with_the_result() {
    let mut field = Field::default();
    field.frame([]);
    let start = field.frame([Event::Text('a')]).caret.unwrap();
    field.frame([None, Some('n'), Some('i')].map(Event::Preedit));
    assert_eq!(field.text, "ani");
    let end = field.frame([Event::Preedit(None), Event::Text('你')]).caret.unwrap();
    assert!(field.text == "a你" && end[0].x > start[0].x, "{}", field.text);
}
