//! KHR_draco_mesh_compression: a compressed primitive gets plain accessors, in buffers of their own.

use rayon::prelude::*;

use super::{Fault, Result, decoding::kibibytes, document::Document, error::look_up, json};
use crate::asset::decoders::{DracoArray, job};

/// An accessor, and the bytes that it is to read.
type Plain = (json::Accessor, Vec<u8>);

pub(super) fn expand(document: &mut Document<'_>) -> Result<()> {
    let mut places = Vec::new();
    for (index, mesh) in document.json.meshes.iter().enumerate() {
        places.extend(
            mesh.primitives
                .iter()
                .zip(0..)
                .filter(|(one, _)| one.extensions.draco.is_some())
                .map(|(_, number)| (index, number)),
        );
    }
    document.progress.expect(places.len());
    let decoded: Vec<_> =
        places.par_iter().map(|&(mesh, number)| document.progress.step(|| decode(document, mesh, number))).collect();
    for ((mesh, number), decoded) in places.into_iter().zip(decoded) {
        for (name, (mut accessor, bytes)) in decoded? {
            let json = &mut document.json;
            accessor.buffer_view = Some(json.buffer_views.len());
            json.buffer_views.push(json::BufferView {
                buffer: document.buffers.len(),
                byte_length: bytes.len(),
                ..Default::default()
            });
            document.buffers.push(bytes.into());
            let primitive = &mut json.meshes[mesh].primitives[number];
            match name {
                Some(name) => _ = primitive.attributes.insert(name, json.accessors.len()),
                // Whatever the mode says, Draco gives a list of triangles.
                None => (primitive.indices, primitive.mode) = (Some(json.accessors.len()), None),
            }
            json.accessors.push(accessor);
        }
    }
    Ok(())
}

/// The indices, and then each attribute with its name.
fn decode(document: &Document<'_>, mesh: usize, number: usize) -> Result<Vec<(Option<String>, Plain)>> {
    let (primitive, place) =
        (&document.json.meshes[mesh].primitives[number], format!("meshes[{mesh}].primitives[{number}]"));
    let Some(draco) = &primitive.extensions.draco else { return Ok(Vec::new()) };
    // The accessors' counts have been checked against the limits. Encoders split and merge vertices, but not by this much.
    let declared =
        primitive.attributes.values().chain(&primitive.indices).filter_map(|&index| document.json.accessors.get(index));
    let most =
        (declared.map(|accessor| accessor.count as u64).max().unwrap_or(0).saturating_mul(8).saturating_add(1 << 16))
            .min(document.limits.decoded_bytes / 12);
    let job = [job::DRACO, most.try_into().unwrap_or(u32::MAX), kibibytes(document.limits.decoded_bytes)];
    let answer = document.decoders.get().decode(&job, document.view_bytes(draco.buffer_view, &place)?);
    let answer = answer.map_err(|why| Fault::at(&place, why))?;
    let mut arrays = arrays_in(&answer);

    let mut decoded = Vec::from_iter(arrays.next().and_then(|indices| Some((None, plain(indices, false)?))));
    for (name, &id) in &draco.attributes {
        let Some(&declared) = primitive.attributes.get(name) else { continue };
        let declared = look_up(&document.json.accessors, "accessors", declared, &place)?;
        let attribute = arrays.clone().find(|(array, _)| array.id as usize == id);
        let attribute = attribute.and_then(|attribute| plain(attribute, declared.normalized));
        let missing = || Fault::at(&place, format_args!("its Draco data has no usable {name}"));
        decoded.push((Some(name.clone()), attribute.ok_or_else(missing)?));
    }
    Ok(decoded)
}

fn arrays_in(mut answer: &[u8]) -> impl Iterator<Item = (DracoArray, &[u8])> + Clone {
    std::iter::from_fn(move || {
        let array: DracoArray = bytemuck::pod_read_unaligned(answer.split_off(..size_of::<DracoArray>())?);
        Some((array, answer.split_off(..array.bytes as usize)?))
    })
}

fn plain((array, bytes): (DracoArray, &[u8]), normalized: bool) -> Option<Plain> {
    let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get((array.components as usize).checked_sub(1)?)?;
    let accessor = json::Accessor {
        component_type: array.component_type,
        count: array.count as usize,
        normalized,
        r#type: (*shape).into(),
        ..Default::default()
    };
    Some((accessor, bytes.into()))
}
