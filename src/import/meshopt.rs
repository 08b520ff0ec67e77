//! EXT_ and KHR_meshopt_compression: compressed buffer views become plain ones, in buffers of their own.

use bytemuck::cast_slice_mut as cast;
use optimesh::{
    indexcodec::{decode_index_buffer, decode_index_sequence},
    vertexcodec::decode_vertex_buffer,
    vertexfilter,
};
use rayon::prelude::*;

use super::{Fault, Result, document::Document, error::look_up, json};

/// The format cannot make data more than this many times smaller.
const GREATEST_RATIO: usize = 1024;

/// What it unpacks to. One that claims more gets an error of its own.
pub(super) fn believable_bytes(view: &json::Meshopt) -> usize {
    view.count.saturating_mul(view.byte_stride).min(view.byte_length.saturating_mul(GREATEST_RATIO))
}

pub(super) fn expand(document: &mut Document<'_>) -> Result<()> {
    let views = document.json.buffer_views.par_iter().enumerate();
    let decode_view = |(index, view): (usize, &json::BufferView)| {
        let (compressed, place) = (view.extensions.get()?, format!("bufferViews[{index}]"));
        let decoded = look_up(&document.buffers, "buffers", compressed.buffer, &place).and_then(|buffer| {
            let bytes =
                buffer.get(compressed.byte_offset..compressed.byte_offset.saturating_add(compressed.byte_length));
            let decoded =
                bytes.ok_or("its compressed data ends past its buffer").and_then(|bytes| decode(bytes, compressed));
            decoded.map_err(|why| Fault::at(place, why))
        });
        Some((index, decoded))
    };
    for (index, decoded) in views.filter_map(decode_view).collect::<Vec<_>>() {
        let view = &mut document.json.buffer_views[index];
        (view.buffer, view.byte_offset) = (document.buffers.len(), 0);
        document.buffers.push(decoded?.into());
    }
    Ok(())
}

fn decode(bytes: &[u8], view: &json::Meshopt) -> Result<Vec<u8>, &'static str> {
    let &json::Meshopt { byte_stride, count, .. } = view;
    if count.saturating_mul(byte_stride) > bytes.len().saturating_mul(GREATEST_RATIO) {
        return Err("it claims far more elements than its compressed data can hold");
    }
    // The decoders trust the count and the stride. Words keep every component aligned.
    let mut words = vec![0u32; (count * byte_stride).div_ceil(4)];
    let decoded = &mut cast::<_, u8>(&mut words)[..count * byte_stride];
    let is_whole = match (view.mode.as_str(), byte_stride) {
        ("TRIANGLES", 2) if count % 3 == 0 => decode_index_buffer::<u16>(cast(decoded), bytes).is_ok(),
        ("TRIANGLES", 4) if count % 3 == 0 => decode_index_buffer::<u32>(cast(decoded), bytes).is_ok(),
        ("INDICES", 2) => decode_index_sequence::<u16>(cast(decoded), bytes).is_ok(),
        ("INDICES", 4) => decode_index_sequence::<u32>(cast(decoded), bytes).is_ok(),
        ("ATTRIBUTES", 4..=256) if byte_stride % 4 == 0 => {
            let is_whole = decode_vertex_buffer(decoded, count, byte_stride, bytes).is_ok();
            unfilter(decoded, view.filter.as_deref().unwrap_or("NONE"), byte_stride)?;
            is_whole
        }
        _ => return Err("its meshopt mode, stride and count do not go together"),
    };
    if is_whole { Ok(decoded.to_vec()) } else { Err("its meshopt data is damaged") }
}

fn unfilter(vertices: &mut [u8], filter: &str, stride: usize) -> Result<(), &'static str> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast(vertices)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast(vertices)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast(vertices)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(cast(vertices)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(vertices),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(cast(vertices)),
        _ => return Err("its meshopt filter and stride do not go together"),
    }
    Ok(())
}
