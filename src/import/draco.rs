//! KHR_draco_mesh_compression: a compressed primitive gets plain accessors, in buffers of their own.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use rayon::prelude::*;

use super::{Fault, Result, document::Document, error::look_up, json};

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
    let limits = DecodeLimits::default()
        .with_max_points(most)
        .with_max_faces(most)
        .with_max_decoded_bytes(document.limits.decoded_bytes);
    let (mut bytes, mut mesh) =
        (DecoderBuffer::new(document.view_bytes(draco.buffer_view, &place)?).with_limits(limits), Mesh::new());
    MeshDecoder::new()
        .decode(&mut bytes, &mut mesh)
        .map_err(|error| Fault::at(&place, format_args!("its Draco data is damaged: {error}")))?;

    let indices: Vec<_> = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes()).collect();
    let accessor = json::Accessor {
        component_type: 5125,
        count: indices.len() / 4,
        r#type: "SCALAR".into(),
        ..Default::default()
    };
    let mut decoded = vec![(None, (accessor, indices))];
    for (name, &id) in &draco.attributes {
        let Some(&declared) = primitive.attributes.get(name) else { continue };
        let declared = look_up(&document.json.accessors, "accessors", declared, &place)?;
        let attribute = u32::try_from(id).ok().and_then(|id| mesh.attribute_by_unique_id(id));
        let plain = attribute.and_then(|attribute| unpack(attribute, mesh.num_points(), declared));
        decoded.push((
            Some(name.clone()),
            plain.ok_or_else(|| Fault::at(&place, format_args!("its Draco data has no usable {name}")))?,
        ));
    }
    Ok(decoded)
}

fn unpack(attribute: &PointAttribute, count: usize, declared: &json::Accessor) -> Option<Plain> {
    let component_type = match attribute.data_type() {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        DataType::Int32 | DataType::Uint32 => 5125,
        DataType::Float32 => 5126,
        _ => return None,
    };
    let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(usize::from(attribute.num_components()).checked_sub(1)?)?;
    let (stride, mut bytes) = (usize::try_from(attribute.byte_stride()).ok()?, Vec::new());
    for point in 0..count as u32 {
        let first = attribute.mapped_index(PointIndex(point)).0 as usize * stride;
        bytes.extend(attribute.buffer().data().get(first..first + stride)?);
    }
    let accessor = json::Accessor {
        component_type,
        count,
        normalized: declared.normalized,
        r#type: (*shape).into(),
        ..Default::default()
    };
    Some((accessor, bytes))
}
