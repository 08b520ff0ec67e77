//! Scalar fields, and the colour maps that show them.
//!
//! A mesh's field is its second set of UVs, and a colour map is a texture that those place. So the map is applied for each
//! pixel, after interpolation, and a new range only changes a material.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{ColorSpace, Filter, Material, MeshData, Sampler, Texture, TextureSlot, Vertices, Wrap, color};

/// The colours of a [`ColorScale`], from its least value to its greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorMap {
    /// Purple, green, yellow.
    #[default]
    Viridis,
    /// Blue, magenta, yellow.
    Plasma,
    /// Black, red, yellow.
    Inferno,
    /// Black, purple, cream.
    Magma,
    /// Blue to yellow, for readers who cannot tell red from green.
    Cividis,
    /// A smooth rainbow.
    Turbo,
    /// Blue, white, red: for values on both sides of a middle.
    BlueRed,
    /// Black to white.
    Gray,
    /// Ten colours in turn, for whole numbers from 0 to 255. It ignores the range.
    Categories,
}

impl ColorMap {
    /// Each with its name.
    pub const ALL: &[(&str, Self)] = &[
        ("viridis", Self::Viridis),
        ("plasma", Self::Plasma),
        ("inferno", Self::Inferno),
        ("magma", Self::Magma),
        ("cividis", Self::Cividis),
        ("turbo", Self::Turbo),
        ("blue-red", Self::BlueRed),
        ("gray", Self::Gray),
        ("categories", Self::Categories),
    ];

    /// In sRGB.
    fn entry(self, index: usize) -> [u8; 3] {
        let of = |gradient: colorous::Gradient, index| gradient.eval_rational(index, ENTRIES).into_array();
        match self {
            Self::Viridis => of(colorous::VIRIDIS, index),
            Self::Plasma => of(colorous::PLASMA, index),
            Self::Inferno => of(colorous::INFERNO, index),
            Self::Magma => of(colorous::MAGMA, index),
            Self::Cividis => of(colorous::CIVIDIS, index),
            Self::Turbo => of(colorous::TURBO, index),
            Self::BlueRed => of(colorous::RED_BLUE, ENTRIES - 1 - index),
            Self::Gray => [index as u8; 3],
            Self::Categories => colorous::TABLEAU10[index % 10].into_array(),
        }
    }
}

const ENTRIES: usize = 256;
/// The colour of NaN, in sRGB.
const MISSING: [u8; 4] = [128, 128, 128, 255];

/// A colour map over a range of values. Values outside it get the colour of its ends, and NaN is grey.
///
/// ```
/// use proscenium::{asset::*, glam::Vec3};
///
/// let plate = shapes::cuboid(Vec3::ONE);
/// let stress: Vec<f32> = plate.positions.iter().map(|position| position.x * 200.0).collect();
/// let mesh = Mesh::new(plate.with_field(&stress))?;
/// let material = ColorScale::new(ColorMap::Viridis, [-100.0, 100.0]).vertex_material();
/// # Ok::<(), AssetError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ColorScale {
    /// The values of the map's first and last colour.
    pub range: [f32; 2],
    map: ColorMap,
    /// The map's entries, and under them a row for NaN.
    texture: Arc<Texture>,
}

impl ColorScale {
    /// To change the range often, keep the scale and set its field.
    pub fn new(map: ColorMap, range: [f32; 2]) -> Self {
        let entries = (0..ENTRIES).map(|index| map.entry(index)).map(|[r, g, b]| [r, g, b, 255]);
        let rgba = entries.chain([MISSING; ENTRIES]).flatten().collect();
        Self { range, map, texture: Texture::new(ENTRIES as u32, 2, rgba, ColorSpace::Srgb).expect("it has two rows") }
    }

    /// The least and the greatest finite value, or 0 and 1 if there is none.
    pub fn range_of(values: impl IntoIterator<Item = f32>) -> [f32; 2] {
        let ranges = values.into_iter().filter(|value| value.is_finite()).map(|value| [value; 2]);
        ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0])
    }

    /// Its colours.
    pub fn map(&self) -> ColorMap {
        self.map
    }

    /// The linear colour of a value.
    pub fn color_of(&self, value: f32) -> Vec3 {
        let (scale, offset) = self.entry_from_value();
        let index = (value * scale + offset).round().clamp(0.0, ENTRIES as f32 - 1.0) as usize;
        let [r, g, b, _] = if value.is_finite() { self.entries()[index] } else { MISSING };
        color::hex(u32::from_be_bytes([0, r, g, b]))
    }

    /// An [exact](Material::exact) material for a mesh [with a field](MeshData::with_field). For a new range, give another to
    /// [`update_material`](crate::command::Writer::update_material).
    pub fn vertex_material(&self) -> Material {
        let ((scale, offset), size) = (self.entry_from_value(), ENTRIES as f32);
        let filter = if self.map == ColorMap::Categories { Filter::Nearest } else { Filter::Linear };
        let slot = TextureSlot {
            sampler: Sampler { magnify: filter, minify: filter, mipmap: None, wrap: [Wrap::Clamp; 2] },
            uv_set: 1,
            scale: Vec2::new(scale / size, 0.5),
            offset: Vec2::new((offset + 0.5) / size, 0.25),
            ..self.texture.clone().into()
        };
        Material { base_color_texture: Some(slot), ..Material::exact(Vec3::ONE) }
    }

    /// The same for instances [with a field](crate::command::Writer::set_instance_field).
    pub fn instance_material(&self) -> Material {
        Material { has_instance_uvs: true, ..self.vertex_material() }
    }

    /// In sRGB.
    pub(crate) fn entries(&self) -> &[[u8; 4]] {
        &self.texture.rgba().expect("it is not compressed").as_chunks().0[..ENTRIES]
    }

    /// A factor and an offset. A range with no width shows the middle colour.
    pub(crate) fn entry_from_value(&self) -> (f32, f32) {
        let scale = (ENTRIES as f32 - 1.0) / (self.range[1] - self.range[0]);
        match self.map {
            ColorMap::Categories => (1.0, 0.0),
            _ if scale.is_finite() => (scale, -self.range[0] * scale),
            _ => (0.0, ENTRIES as f32 / 2.0),
        }
    }
}

/// A missing value is so far down the texture that all its triangles are grey.
pub(crate) fn field_uv(value: f32) -> Vec2 {
    if value.is_finite() { Vec2::new(value, 0.0) } else { Vec2::new(0.0, 1000.0) }
}

impl MeshData {
    /// With a value for each vertex, for a [`ColorScale`]. They take the place of the second set of UVs.
    #[must_use]
    pub fn with_field(mut self, values: &[f32]) -> Self {
        self.uvs[1] = values.iter().copied().map(field_uv).collect();
        self
    }
}

impl Vertices {
    /// New values for a mesh that was made [with a field](MeshData::with_field).
    pub fn of_field(values: &[f32]) -> Self {
        Self { uvs: [Vec::new(), values.iter().copied().map(field_uv).collect()], ..Self::default() }
    }
}
