//! The schema of point clouds and text labels. Text is stored with its glyphs' outlines, so a replay needs no font.

use std::sync::Arc;

use glam::Vec2;

use super::codec::{Encoder, Shared, Stored};
use crate::{
    asset::*,
    capture::{error::Result, input::Input},
};

records! {
    PointLeaf { bounds, points, level_counts }
}

structs! {
    PointField { 1 name, 2 range, 3 scales, 4 values }
    PointParts { 1 count, 2 leaves, 3 positions, 4 numbers, 5 colors, 6 fields }
    PointStyle { 1 size, 2 field, 3 eye_dome, 4 cut_groups }
    Text { 1 string, 2 glyphs, 3 size }
    TextLabel { 1 text, 2 position, 3 size, 4 color, 5 halo, 6 anchor, 7 is_occluded, 8 is_thinned, 9 priority }
}

enums! {
    DrawSize { 0 Pixels(pixels), 1 Metres(metres) }
    ColorMap { 0 Viridis, 1 Plasma, 2 Inferno, 3 Magma, 4 Cividis, 5 Turbo, 6 BlueRed, 7 Gray, 8 Categories }
}

conversions! {
    ColorScale as (ColorMap, [f32; 2]): |scale| (scale.map(), scale.range), |(map, range)| ColorScale::new(map, range);
    Arc<str> as String: |name| name.to_string(), Arc::from;
}

impl Shared for Points {
    fn put_whole(&self, out: &mut Encoder) {
        self.parts.put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        Ok(Arc::new(Self::from_parts(input.get()?)?))
    }
}

impl Shared for Glyph {
    fn put_whole(&self, out: &mut Encoder) {
        self.segments.put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        Ok(Arc::new(Self::new(input.get::<Vec<[Vec2; 2]>>()?)))
    }
}

impl Shared for Text {
    fn put_whole(&self, out: &mut Encoder) {
        self.put(out);
    }

    fn get_whole(input: &mut Input) -> Result<Arc<Self>> {
        input.get().map(Arc::new)
    }
}
