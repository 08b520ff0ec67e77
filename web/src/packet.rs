//! A frame's packet from the page. Twin of `js/packet.ts`, which has the layout.

use std::error::Error;

use proscenium::{
    command::SetByName,
    glam::{DVec3, UVec2},
};
use serde::Deserialize;

pub type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// Of an object or an asset. The page gives them out, and never the same one twice.
pub type Id = u32;

/// An array in the packet: its offset and its length, in bytes.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Span(usize, usize);

#[derive(Clone, Copy)]
pub struct Arrays<'a>(&'a [u8]);

impl<'a> Arrays<'a> {
    pub fn rows<T: bytemuck::Pod>(self, Span(offset, length): Span) -> impl ExactSizeIterator<Item = T> + 'a {
        self.0[offset..][..length].chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn copy<T: bytemuck::Pod>(self, Span(offset, length): Span) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.0[offset..][..length])
    }
}

/// Numbers by their names in `docs/effects.md`.
#[derive(Default, Deserialize)]
pub struct Settings(pub Vec<(String, Vec<f64>)>);

impl Settings {
    /// One that is refused does not hold back the others.
    pub fn apply(&self, to: &mut impl SetByName) -> Result<()> {
        let set = |(name, numbers): &(String, Vec<f64>)| {
            to.set_by_name(name, numbers).map_err(|why| format!("{name}: {why}"))
        };
        Ok(self.0.iter().map(set).fold(Ok(()), Result::and)?)
    }
}

#[derive(Deserialize)]
pub struct Packet {
    /// In the order of the calls.
    pub commands: Vec<Command>,
    /// They come after the commands, each as rows of `f64` that start with an object's id.
    pub columns: Vec<(Field, Span)>,
    /// How far the clock moves on.
    pub seconds: f32,
    /// What the canvas is to show, if it is to be drawn.
    pub camera: Option<Camera>,
    pub request: Option<Request>,
}

impl Packet {
    pub fn read(bytes: &[u8]) -> Result<(Self, Arrays<'_>)> {
        let (rest, length) = bytes.split_last_chunk().ok_or("the packet is empty")?;
        let (arrays, json) = rest.split_at(rest.len() - u32::from_le_bytes(*length) as usize);
        Ok((serde_json::from_slice(json)?, Arrays(arrays)))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Field {
    Position,
    Rotation,
    Scale,
    Color,
    Visible,
    ClassId,
}

/// One that makes an asset updates it if it exists.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Command {
    Mesh(Id, Shape),
    Texture(Id, Pixels),
    Shader(Id, ShaderValues),
    Material(Id, MaterialValues),
    Release(Id),
    /// Rows of four ids: the first object, how many there are, their mesh or model, and their material.
    Add(Span),
    /// Rows of the first object, and how many there are.
    Remove(Span),
    Light(Id, LightValues),
    /// With the ends of each segment, a colour for each or none, and the width.
    Strokes(Id, Span, Span, f32),
    /// An object, its mesh and its material.
    Restyle(Id, Id, Id),
    Variant(Id, Option<usize>),
    Play(Id, Option<Clip>),
    Configure(Settings),
    Environment(Lighting),
    Effects(Vec<Id>),
    /// The clock moves on before the commands that follow.
    Advance(f32),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    Box([f32; 3]),
    Plane([f32; 2]),
    /// Radii and heights, and a number of segments.
    Lathe(Span, u32),
    Arrays {
        positions: Span,
        triangles: Span,
        normals: Span,
        uvs: Span,
        colors: Span,
    },
}

#[derive(Deserialize)]
pub struct Pixels {
    pub size: [u32; 2],
    pub rgba: Span,
    pub srgb: bool,
    pub smooth: bool,
    pub repeat: bool,
}

#[derive(Deserialize)]
pub struct ShaderValues {
    pub name: String,
    pub source: String,
    pub params: Settings,
    pub textures: Vec<(String, Id)>,
}

#[derive(Deserialize)]
pub struct MaterialValues {
    pub settings: Settings,
    pub textures: Vec<(String, Id)>,
    pub shader: Option<Id>,
}

#[derive(Deserialize)]
pub struct LightValues {
    pub shape: LightShape,
    pub color: [f32; 3],
    pub intensity: f32,
    pub range: Option<f32>,
    pub shadows: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LightShape {
    Sun,
    Point,
    /// From the axis to the edge, in degrees.
    Spot(f32),
    Rect(f32, f32),
}

#[derive(Deserialize)]
pub struct Clip {
    pub index: usize,
    pub time: f32,
    pub speed: f32,
    pub r#loop: bool,
    pub fade: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Lighting {
    None,
    Studio,
    Loaded(Id),
}

#[derive(Deserialize)]
pub struct Camera {
    pub eye: [f64; 3],
    pub target: [f64; 3],
    pub up: [f32; 3],
    /// In degrees.
    pub fov: f32,
    pub near: f32,
    pub size: [u32; 2],
}

impl Camera {
    pub fn eye(&self) -> DVec3 {
        self.eye.into()
    }

    pub fn size(&self) -> UVec2 {
        self.size.into()
    }
}

/// A question, which ends its packet.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Flush,
    Bounds,
    /// A size, a field of view, and which way is up.
    Framing([u32; 2], f32, [f32; 3]),
    Render(Camera, Vec<String>),
    /// With a pixel, and whether what can be seen through counts.
    Pick(Camera, [u32; 2], bool),
}
