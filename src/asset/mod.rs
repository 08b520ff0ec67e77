//! Meshes, textures, materials, skeletons, clips and models as plain data.
//!
//! Assets know no GPU and no thread. They are checked when they are made, never change afterwards, and are shared
//! by [`Arc`](std::sync::Arc): two users of one `Arc` share one copy on the GPU. That copy can be updated in place: see
//! [`Writer::update_material`](crate::command::Writer::update_material).

mod alpha_mode;
mod bounds;
mod built_in_decoders;
mod clip;
pub mod color;
mod color_lut;
mod content;
mod control;
mod decal;
pub(crate) mod decoders;
mod depth;
mod draw_size;
mod emitter;
mod environment;
mod error;
mod field;
mod layers;
mod light;
mod lods;
mod material;
mod mesh;
mod mesh_bounds;
mod mesh_data;
mod mipmaps;
mod model;
pub(crate) mod morton;
mod points;
mod projection;
mod robot;
#[cfg(feature = "gameplay")]
mod segment;
mod shader;
pub mod shapes;
mod skeleton;
mod sky;
mod solids;
mod sound;
mod text;
mod texture;
mod texture_slot;
mod transform;
mod vertices;

pub use alpha_mode::AlphaMode;
pub use bounds::Aabb;
pub(crate) use bounds::Sphere;
pub use built_in_decoders::BuiltInDecoders;
pub use clip::{Channel, Clip, Interpolation, Property};
pub use color_lut::ColorLut;
pub(crate) use content::Content;
#[cfg(feature = "import")]
pub(crate) use control::MaterialField;
pub(crate) use control::{Control, Target};
pub use decal::Decal;
pub use decoders::Decoders;
pub use depth::Depth;
pub use draw_size::DrawSize;
pub(crate) use emitter::MAX_PARTICLES;
pub use emitter::{Emitter, EmitterShape, ParticleForm};
pub use environment::Environment;
#[cfg(feature = "capture")]
pub(crate) use environment::SunDisc;
pub use error::AssetError;
pub(crate) use field::field_uv;
pub use field::{ColorMap, ColorScale};
pub use layers::{Anisotropy, Clearcoat, Iridescence, Sheen, Specular, Transmission};
pub use light::{Light, LightShape, Shadow};
pub use lods::Lods;
pub use material::Material;
pub(crate) use material::SLOTS;
pub(crate) use mesh::MAX_LODS;
pub use mesh::Mesh;
pub(crate) use mesh_bounds::MeshBounds;
pub use mesh_data::{Influences, Lod, MeshData, MorphTarget, Section, Topology};
pub use model::{MeshPart, Model, ModelScene, Part, PartKind};
pub(crate) use points::{LEVELS, PointLeaf};
pub use points::{PointCloud, PointData, PointStyle, Points};
#[cfg(feature = "capture")]
pub(crate) use points::{PointField, PointParts};
pub(crate) use projection::ImagePlane;
pub use projection::Projection;
pub use robot::{Mimic, Robot, RobotJoint};
#[cfg(feature = "gameplay")]
pub(crate) use segment::nearest_on_segment;
pub(crate) use shader::{MAX_PARAM_BYTES, MAX_SHADER_TEXTURES, Uses};
pub use shader::{ParamType, ParamValue, Shader, ShaderInstance};
pub use skeleton::{Node, Skeleton, Skin};
pub use sky::Sky;
pub use sound::Sound;
#[cfg(feature = "text")]
pub use text::Font;
pub(crate) use text::{GLYPH_TEXELS, Glyph};
pub use text::{Text, TextLabel};
pub(crate) use texture::Texels;
pub use texture::{ColorSpace, Texture};
pub use texture_slot::{Filter, Sampler, TextureSlot, Wrap};
pub use transform::Transform;
pub(crate) use transform::{pack_affine, unpack_affine};
pub use vertices::Vertices;
