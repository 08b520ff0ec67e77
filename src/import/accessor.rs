//! Reading accessors. Every count is checked against the bytes that back it before anything is allocated.

use std::fmt::Display;

use bytemuck::Pod;

use super::{Fault, Result, document::Document, error::look_up, json};

#[derive(Clone, Copy)]
enum Kind {
    I8,
    U8,
    I16,
    U16,
    /// glTF lacks it, but some exporters write their indices so.
    I32,
    U32,
    F32,
}

impl Kind {
    fn of(code: u32, place: impl Display) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5124 => Self::I32,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Fault::at(place, format_args!("{code} is not a component type"))),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    /// A double holds each of them exactly.
    fn read(self, bytes: &[u8], is_normalized: bool) -> f64 {
        let (value, greatest) = match self {
            Self::I8 => (f64::from(bytes[0] as i8), 127.0),
            Self::U8 => (f64::from(bytes[0]), 255.0),
            Self::I16 => (f64::from(i16::from_le_bytes([bytes[0], bytes[1]])), 32_767.0),
            Self::U16 => (f64::from(u16::from_le_bytes([bytes[0], bytes[1]])), 65_535.0),
            Self::I32 => return i32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::U32 => return u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => return f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        };
        if is_normalized { (value / greatest).max(-1.0) } else { value }
    }
}

/// Elements in a buffer view.
struct Layout {
    view: usize,
    offset: usize,
    count: usize,
    kind: Kind,
    width: usize,
    is_normalized: bool,
}

impl Document<'_> {
    pub(super) fn view_bytes(&self, index: usize, from: impl Display) -> Result<&[u8]> {
        let view = look_up(&self.json.buffer_views, "bufferViews", index, from)?;
        let place = format_args!("bufferViews[{index}]");
        let buffer = look_up(&self.buffers, "buffers", view.buffer, place)?;
        let end = view.byte_offset.saturating_add(view.byte_length);
        let cause = format_args!("it ends at byte {end}, and buffers[{}] has {}", view.buffer, buffer.len());
        buffer.get(view.byte_offset..end).ok_or_else(|| Fault::at(place, cause))
    }

    /// Numbers in one element of an accessor.
    pub(super) fn width(&self, index: usize, from: &str) -> Result<usize> {
        match look_up(&self.json.accessors, "accessors", index, from)?.r#type.to_uppercase().as_str() {
            "SCALAR" => Ok(1),
            "VEC2" => Ok(2),
            "VEC3" => Ok(3),
            "VEC4" => Ok(4),
            "MAT4" => Ok(16),
            other => {
                Err(Fault::at(from, format_args!("accessors[{index}] has the type {other:?}, which does not fit here")))
            }
        }
    }

    /// Reads elements that are made of floats, such as `Vec3`.
    pub(super) fn read<T: Pod>(&self, index: usize, from: &str) -> Result<Vec<T>> {
        let floats = self.numbers(index, size_of::<T>() / 4, from, |number| number as f32)?;
        Ok(bytemuck::allocation::try_cast_vec(floats)
            .unwrap_or_else(|(_, floats)| bytemuck::pod_collect_to_vec(&floats)))
    }

    /// Reads all the numbers of an accessor whose elements must have this width.
    pub(super) fn numbers<T: Copy>(
        &self,
        index: usize,
        width: usize,
        from: &str,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let found = self.width(index, from)?;
        if found != width {
            return Err(Fault::at(
                from,
                format_args!("accessors[{index}] has {found} numbers in each element, where {width} are needed"),
            ));
        }
        let json::Accessor { buffer_view, byte_offset, count, normalized, ref sparse, component_type, .. } =
            self.json.accessors[index];
        let place = format!("accessors[{index}]");
        let kind = Kind::of(component_type, &place)?;
        let layout = |view, offset, count| Layout { view, offset, count, kind, width, is_normalized: normalized };
        let mut numbers = match buffer_view {
            Some(view) => self.unpack(layout(view, byte_offset, count), &place, &convert)?,
            // Zeros stand beside an accessor that does have data, so they cannot be many more than the file has bytes.
            None if count <= self.buffers.iter().map(|buffer| buffer.len()).sum::<usize>() + (1 << 16) => {
                vec![convert(0.0); count * width]
            }
            None => {
                return Err(Fault::at(
                    place,
                    format_args!("it claims {count} elements, far more than the file has data for"),
                ));
            }
        };
        if let Some(json::Sparse { count: changed, indices, values }) = sparse {
            let kind = Kind::of(indices.component_type, &place)?;
            let targets = Layout {
                kind,
                width: 1,
                is_normalized: false,
                ..layout(indices.buffer_view, indices.byte_offset, *changed)
            };
            let values = self.unpack(layout(values.buffer_view, values.byte_offset, *changed), &place, &convert)?;
            for (target, value) in
                self.unpack(targets, &place, |number| number as usize)?.into_iter().zip(values.chunks(width))
            {
                if target >= count {
                    return Err(Fault::at(
                        place,
                        format_args!("a sparse index is {target}, and there are only {count} elements"),
                    ));
                }
                numbers[target * width..][..width].copy_from_slice(value);
            }
        }
        Ok(numbers)
    }

    fn unpack<T>(&self, layout: Layout, place: &str, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let Layout { view, offset, count, kind, width, is_normalized } = layout;
        let bytes = self.view_bytes(view, place)?;
        let element = kind.bytes() * width;
        let stride = self.json.buffer_views[view].byte_stride.max(element);
        let end = count
            .checked_sub(1)
            .map_or(offset, |last| last.saturating_mul(stride).saturating_add(element).saturating_add(offset));
        let cause = format_args!("its {count} elements end at byte {end}, and bufferViews[{view}] has {}", bytes.len());
        let bytes = bytes.get(offset..end).ok_or_else(|| Fault::at(place, cause))?;
        let mut numbers = Vec::with_capacity(count * width);
        for one in bytes.chunks(stride) {
            numbers.extend(
                one[..element].chunks_exact(kind.bytes()).map(|number| convert(kind.read(number, is_normalized))),
            );
        }
        Ok(numbers)
    }
}
