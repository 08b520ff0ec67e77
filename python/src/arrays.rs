//! Between NumPy's arrays and Rust's slices.

use bytemuck::Pod;
use numpy::{Element, PyArray1, PyReadonlyArrayDyn};
use proscenium::{
    command::SetByName,
    glam::{DMat3, DQuat},
};
use pyo3::{prelude::*, types::PyBytes};

use crate::errors::value_error;

pub type Array<'py, T> = PyReadonlyArrayDyn<'py, T>;
pub type NewArray<'py, T> = Bound<'py, PyArray1<T>>;

/// Names, each with its numbers.
pub type Settings = Vec<(String, Vec<f64>)>;

/// A contiguous array's rows.
pub fn rows<'a, T: Element + Pod, Row: Pod>(array: &'a Array<'_, T>) -> PyResult<&'a [Row]> {
    let numbers = array.as_slice()?;
    if numbers.is_empty() { Ok(&[]) } else { bytemuck::try_cast_slice(numbers).map_err(value_error) }
}

/// A copy, which may be more strictly aligned than the array. It is empty for none.
pub fn copied<T: Element + Pod, Row: Pod>(array: Option<Array<'_, T>>) -> PyResult<Vec<Row>> {
    array.map_or(Ok(Vec::new()), |array| Ok(bytemuck::pod_collect_to_vec(array.as_slice()?)))
}

/// A flat array that takes over the rows' memory.
pub fn new_array<'py, Row: Pod, T: Element + Pod>(py: Python<'py>, rows: Vec<Row>) -> NewArray<'py, T> {
    let numbers = bytemuck::try_cast_vec(rows).unwrap_or_else(|(_, rows)| bytemuck::pod_collect_to_vec(&rows));
    PyArray1::from_vec(py, numbers)
}

pub fn apply(target: &mut impl SetByName, settings: &Settings) -> PyResult<()> {
    settings.iter().try_for_each(|(name, numbers)| {
        target.set_by_name(name, numbers).map_err(|why| value_error(format_args!("{name}: {why}")))
    })
}

/// The quaternions of matrices that are given by rows. `None` if one is not a rotation.
#[pyfunction]
pub fn quaternions<'py>(py: Python<'py>, matrices: Array<'py, f64>) -> PyResult<Option<NewArray<'py, f64>>> {
    let quaternion = |numbers: &[f64; 9]| {
        let matrix = DMat3::from_cols_array(numbers).transpose();
        // Matrices are often typed with two or three digits.
        let is_rotation =
            (matrix.transpose() * matrix).abs_diff_eq(DMat3::IDENTITY, 0.02) && matrix.determinant() > 0.0;
        is_rotation.then(|| DQuat::from_mat3(&matrix).normalize().to_array())
    };
    Ok(rows(&matrices)?.iter().map(quaternion).collect::<Option<Vec<_>>>().map(|all| new_array(py, all)))
}

#[pyfunction]
pub fn encode_png<'py>(
    py: Python<'py>,
    width: u32,
    height: u32,
    rgba: Array<'py, u8>,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header().map_err(value_error)?;
    writer.write_image_data(rgba.as_slice()?).and_then(|()| writer.finish()).map_err(value_error)?;
    Ok(PyBytes::new(py, &file))
}
