//! Fonts, and the calls of a scene for text labels.

use proscenium::{
    asset::{self, DrawSize, TextLabel},
    glam::Vec4,
};
use pyo3::prelude::*;

use crate::{
    arrays::{Array, copied, rows},
    contents::Selection,
    errors::value_error,
    scene::Scene,
};

#[pyclass(frozen)]
pub struct Font(asset::Font);

#[pymethods]
impl Font {
    /// From the bytes of files, and after them the built-in font.
    #[new]
    fn new(files: Vec<Vec<u8>>) -> PyResult<Self> {
        let before = |rest: asset::Font, file| asset::Font::new(file).map(|font| font.with_fallback(&rest));
        files.into_iter().try_rfold(asset::Font::default(), before).map(Self).map_err(value_error)
    }
}

/// What all the labels of a set have.
#[derive(FromPyObject)]
struct Look {
    size: f32,
    in_metres: bool,
    occluded: bool,
    thinned: bool,
}

#[pymethods]
impl Scene {
    fn add_labels(&self, py: Python<'_>) -> PyResult<u32> {
        self.add_object(py, |scene| scene.add_labels([]))
    }

    /// The table has each label's position, colour and priority.
    fn set_labels(
        &self,
        py: Python<'_>,
        members: Selection,
        font: &Font,
        texts: Vec<String>,
        table: (Array<'_, f64>, Array<'_, f32>, Array<'_, i32>),
        look: Look,
    ) -> PyResult<()> {
        let (positions, colors, priorities) = table;
        let positions = self.with(py, |stage| Ok(stage.edit(members.0)?.0.localize(rows(&positions)?, true)))?;
        let rows = texts.iter().zip(positions).zip(copied::<_, Vec4>(Some(colors))?).zip(rows::<_, i32>(&priorities)?);
        let labels = rows.map(|(((text, position), color), &priority)| {
            let mut label = TextLabel::new(font.0.shape(text), position);
            label.size = if look.in_metres { DrawSize::Metres(look.size) } else { DrawSize::Pixels(look.size) };
            (label.color, label.priority, label.is_occluded, label.is_thinned) =
                (color, priority, look.occluded, look.thinned);
            label
        });
        let labels: std::sync::Arc<[_]> = labels.collect();
        self.edit_objects(py, members, |scene, object, _| scene.set_labels(object, labels.clone()))
    }
}
