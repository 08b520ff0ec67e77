//! EXT_ and KHR_meshopt_compression: compressed buffer views become plain ones, in buffers of their own.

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
    if count.saturating_mul(byte_stride) > bytes.len() * GREATEST_RATIO {
        return Err("it claims far more elements than its compressed data can hold");
    }
    // The decoder aborts on a count or stride that its format does not have.
    let decoded = match (view.mode.as_str(), byte_stride) {
        ("TRIANGLES", 2) if count % 3 == 0 => as_bytes(meshopt::decode_index_buffer::<u16>(bytes, count)),
        ("TRIANGLES", 4) if count % 3 == 0 => as_bytes(meshopt::decode_index_buffer::<u32>(bytes, count)),
        ("INDICES", 2) => as_bytes(meshopt::decode_index_sequence::<u16>(bytes, count)),
        ("INDICES", 4) => as_bytes(meshopt::decode_index_sequence::<u32>(bytes, count)),
        ("ATTRIBUTES", 4..=256) if byte_stride % 4 == 0 => {
            let words = VERTEX_DECODERS[byte_stride / 4 - 1](bytes, count);
            return filtered(words.ok_or(DAMAGED)?, view.filter.as_deref().unwrap_or("NONE"), byte_stride);
        }
        _ => return Err("its meshopt mode, stride and count do not go together"),
    };
    decoded.ok_or(DAMAGED)
}

const DAMAGED: &str = "its meshopt data is damaged";

fn as_bytes<T: bytemuck::Pod>(decoded: meshopt::Result<Vec<T>>) -> Option<Vec<u8>> {
    Some(bytemuck::cast_slice(&decoded.ok()?).to_vec())
}

fn filtered(mut words: Vec<u32>, filter: &str, stride: usize) -> Result<Vec<u8>, &'static str> {
    use bytemuck::cast_slice_mut as cast;
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast(&mut words)),
        _ => return Err("its meshopt filter and stride do not go together"),
    }
    Ok(bytemuck::cast_slice(&words).to_vec())
}

#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

type VertexDecoder = fn(&[u8], usize) -> Option<Vec<u32>>;

macro_rules! vertex_decoders {
    ($($words:literal)*) => {
        /// The crate takes the stride from a type, so there is one for each.
        const VERTEX_DECODERS: [VertexDecoder; 64] = [$(|bytes, count| {
            let vertices = meshopt::decode_vertex_buffer::<Vertex<$words>>(bytes, count).ok()?;
            Some(vertices.into_iter().flat_map(|vertex| vertex.0).collect())
        }),*];
    };
}

vertex_decoders! {
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
}
