//! Draco meshes, as plain arrays.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};

use super::protocol::DracoArray;

/// An attribute that glTF has no type for is left out.
pub(super) fn decode(file: &[u8], most_points: u64, most_bytes: u64) -> Result<Vec<u8>, String> {
    let limits = DecodeLimits::default()
        .with_max_points(most_points)
        .with_max_faces(most_points)
        .with_max_decoded_bytes(most_bytes);
    let (mut bytes, mut mesh) = (DecoderBuffer::new(file).with_limits(limits), Mesh::new());
    MeshDecoder::new().decode(&mut bytes, &mut mesh).map_err(|error| format!("its Draco data is damaged: {error}"))?;

    let indices: Vec<_> = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes()).collect();
    let header = DracoArray { id: 0, component_type: 5125, components: 1, count: (indices.len() / 4) as u32, bytes: 0 };
    let attributes = (0..mesh.num_attributes()).filter_map(|index| unpack(mesh.attribute(index), mesh.num_points()));
    let mut answer = Vec::new();
    for (header, data) in [(header, indices)].into_iter().chain(attributes) {
        let bytes = data.len().try_into().map_err(|_| "its Draco data has an array of more than 4 GiB")?;
        if (answer.len() + data.len()) as u64 > most_bytes {
            return Err(format!("its Draco data unpacks to more than {most_bytes} bytes, which is the limit"));
        }
        answer.extend_from_slice(bytemuck::bytes_of(&DracoArray { bytes, ..header }));
        answer.extend(data);
    }
    Ok(answer)
}

fn unpack(attribute: &PointAttribute, count: usize) -> Option<(DracoArray, Vec<u8>)> {
    let component_type = match attribute.data_type() {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        DataType::Int32 | DataType::Uint32 => 5125,
        DataType::Float32 => 5126,
        _ => return None,
    };
    let components = Some(attribute.num_components().into()).filter(|components| (1..=4).contains(components))?;
    let (stride, mut bytes) = (usize::try_from(attribute.byte_stride()).ok()?, Vec::new());
    for point in 0..count as u32 {
        let first = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        bytes.extend(attribute.buffer().data().get(first..first.checked_add(stride)?)?);
    }
    Some((DracoArray { id: attribute.unique_id(), component_type, components, count: count as u32, bytes: 0 }, bytes))
}
