//! Mends numbers that are not finite, and keys that are out of order, so that the rest of a model can be drawn.

use bytemuck::Pod;
use glam::{Vec2, Vec3, Vec4};

use crate::asset::MeshData;

/// Replaces each element that has a float that is not finite. Returns whether there was one.
pub(super) fn replace_non_finite<T: Pod>(elements: &mut [T], with: T) -> bool {
    let is_finite = |elements: &[T]| {
        // A fold, unlike `all`, has no early exit, and so is vectorised.
        bytemuck::cast_slice::<_, f32>(elements).iter().fold(true, |is_finite, number| is_finite & number.is_finite())
    };
    if is_finite(elements) {
        return false;
    }
    elements.iter_mut().filter(|element| !is_finite(&[**element])).for_each(|element| *element = with);
    true
}

/// Mends one primitive, and says what it did. Its indices may be empty afterwards.
pub(super) fn primitive(data: &mut MeshData, warn: impl Fn(&str)) {
    if !data.positions.iter().all(|position| position.is_finite()) {
        let shapes = data.indices.chunks(data.sections[0].topology.corners());
        let whole = shapes.filter(|corners| corners.iter().all(|&corner| data.positions[corner as usize].is_finite()));
        data.indices = whole.flatten().copied().collect();
        data.sections[0].indices.end = data.indices.len() as u32;
        replace_non_finite(&mut data.positions, Vec3::ZERO);
        warn("some positions are not finite, and what uses them is left out");
    }
    let weights = data.influences.iter_mut().flatten().map(|influences| &mut influences.weights);
    let offsets = data
        .morph_targets
        .iter_mut()
        .flat_map(|target| [&mut target.positions, &mut target.normals, &mut target.tangents]);
    let mended = [
        ("normals", replace_non_finite(&mut data.normals, Vec3::ZERO)),
        ("tangents", replace_non_finite(&mut data.tangents, Vec4::ZERO)),
        ("colours", replace_non_finite(&mut data.colors, Vec4::ONE)),
        ("UVs", data.uvs.iter_mut().fold(false, |any, uvs| any | replace_non_finite(uvs, Vec2::ZERO))),
        ("joint weights", weights.fold(false, |any, weights| any | replace_non_finite(weights, 0.0))),
        ("morph offsets", offsets.fold(false, |any, offsets| any | replace_non_finite(offsets, Vec3::ZERO))),
    ];
    for (what, _) in mended.into_iter().filter(|&(_, is_mended)| is_mended) {
        warn(&format!("some {what} are not finite, and are ignored"));
    }
}

/// A channel's finite keys in the order of their times; `None` if that is how they are already, or if there are no keys.
pub(super) fn keys(times: &[f32], values: &[f32]) -> Option<(Vec<f32>, Vec<f32>)> {
    let width =
        values.len().checked_div(times.len()).filter(|&width| width > 0 && width * times.len() == values.len())?;
    if times.is_sorted() && times.iter().chain(values).all(|number| number.is_finite()) {
        return None;
    }
    let mut keys: Vec<_> = times.iter().copied().zip(values.chunks(width)).collect();
    keys.retain(|(time, value)| time.is_finite() && value.iter().all(|number| number.is_finite()));
    keys.sort_by(|a, b| a.0.total_cmp(&b.0));
    Some((keys.iter().map(|key| key.0).collect(), keys.iter().flat_map(|key| key.1).copied().collect()))
}
