//! A control for each parameter of the command line's shaders.

use proscenium::egui::{DragValue, Ui};

use crate::{shaders::Shaders, viewer::theme};

pub fn show(ui: &mut Ui, shaders: &mut Shaders) {
    for file in &mut shaders.files {
        theme::heading(ui, &theme::named(&file.path.file_name().unwrap_or_default().to_string_lossy(), "Shader", 0));
        let params: Vec<_> =
            file.instance.params().map(|(name, kind, numbers)| (name.to_owned(), kind, numbers)).collect();
        if params.is_empty() {
            theme::note(ui, "It has no parameters.");
        }
        for (name, kind, mut numbers) in params {
            let mut has_changed = false;
            // A matrix takes a row for each column.
            for (row, numbers) in numbers.chunks_mut(4).enumerate() {
                theme::row(ui, if row == 0 { &name } else { "" }, |ui| {
                    numbers
                        .iter_mut()
                        .for_each(|number| has_changed |= ui.add(control(number, kind.is_integer())).changed());
                });
            }
            // A negative number for an unsigned parameter is left out.
            shaders.revision += u64::from(has_changed && file.instance.set_numbers(&name, &numbers).is_ok());
        }
    }
}

/// No range is known, so it moves by a share of its own value.
fn control(number: &mut f64, is_integer: bool) -> DragValue<'_> {
    let speed = (number.abs() * 0.01).max(if is_integer { 0.1 } else { 0.005 });
    DragValue::new(number).speed(speed).max_decimals(if is_integer { 0 } else { 3 })
}
