use glam::{Affine3, Affine3A, DVec3, Vec3, Vec3A, Vec4};
use smallvec::SmallVec;

use super::{MaterialId, MeshId};
use crate::asset::unpack_affine;

/// Origins stay within this many metres of zero on each axis, so that two of them differ by a 32-bit number of metres.
const MAX_ORIGIN: f64 = 1e9;

pub(crate) fn is_valid_origin(origin: DVec3) -> bool {
    origin.abs().cmple(DVec3::splat(MAX_ORIGIN)).all()
}

/// What a proxy draws or does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProxyKind {
    /// A mesh, once.
    StaticMesh,
    /// A mesh that joints and morph weights deform.
    SkeletalMesh,
    /// A mesh, many times.
    InstancedMesh,
    /// A light.
    Light,
    /// A source of particles.
    Emitter,
    /// A picture that is projected onto surfaces.
    Decal,
    /// A point cloud.
    Points,
    /// A set of text labels.
    Labels,
}

impl ProxyKind {
    pub(crate) fn has_mesh(self) -> bool {
        !matches!(self, Self::Light | Self::Decal | Self::Points | Self::Labels)
    }

    /// Whether it has a tint, layers and a segmentation.
    pub(crate) fn is_drawn(self) -> bool {
        !matches!(self, Self::Light | Self::Decal)
    }
}

/// How one primitive is drawn. Primitives that differ only in the first six are still drawn together.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawOptions {
    /// Linear RGBA, multiplied into the base colour.
    pub tint: [f32; 4],
    /// It is skipped when its bounds are farther from the camera than this, in metres.
    pub draw_distance: f32,
    /// Whether it casts shadows.
    pub casts_shadow: bool,
    /// One bit for each layer that it is in. A view draws it if it shows any of them, so 0 hides it. The default is 1.
    pub layers: u8,
    /// The finest level of detail that may be chosen.
    pub min_lod: u8,
    /// A level of detail to draw at any size; the coarsest, if the mesh has fewer.
    pub forced_lod: Option<u8>,
    /// Whether it is blended whatever its materials, with its tint's alpha as the opacity. A ghost casts no shadow.
    pub is_ghost: bool,
    /// One bit for each group that it is in, by which a [cut](super::Cut::groups) chooses what it cuts. The default is 1, and
    /// with 0 it is never cut.
    pub cut_groups: u8,
}

impl DrawOptions {
    /// As `==`, with the tint compared at once.
    #[inline(always)]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let rest = |&Self {
                        tint: _,
                        draw_distance,
                        casts_shadow,
                        layers,
                        min_lod,
                        forced_lod,
                        is_ghost,
                        cut_groups,
                    }: &Self| {
            (draw_distance, casts_shadow, layers, min_lod, forced_lod, is_ghost, cut_groups)
        };
        Vec4::from(self.tint) == Vec4::from(other.tint) && rest(self) == rest(other)
    }
}

impl Default for DrawOptions {
    fn default() -> Self {
        Self {
            tint: [1.0; 4],
            draw_distance: f32::INFINITY,
            casts_shadow: true,
            layers: 1,
            min_lod: 0,
            forced_lod: None,
            is_ghost: false,
            cut_groups: 1,
        }
    }
}

/// What a [sensor](super::Sensor) reports of a proxy. Both numbers are yours to choose, and are 0 at first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Segmentation {
    /// Proxies with the same id are one object.
    pub id: u32,
    /// The kind of object.
    pub class_id: u32,
}

/// A mesh, its materials and how it is drawn: what a proxy is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    pub(crate) mesh: MeshId,
    pub(crate) materials: SmallVec<[MaterialId; 2]>,
    /// How it is drawn.
    pub options: DrawOptions,
}

impl Primitive {
    /// Takes one material for each of the mesh's sections, or one for all.
    pub fn new(mesh: MeshId, materials: &[MaterialId]) -> Self {
        Self { mesh, materials: SmallVec::from_slice(materials), options: DrawOptions::default() }
    }
}

/// One copy of an instanced mesh.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Instance {
    pub(crate) transform: Affine3,
    pub(crate) tint: [f32; 4],
}

impl Instance {
    /// A copy at this place in its proxy.
    #[inline]
    pub fn new(transform: impl Into<Affine3A>) -> Self {
        Self { transform: transform.into().into(), tint: [1.0; 4] }
    }

    /// A line between two points, for a [stroke](crate::asset::Material::stroke). If they are one, it is a dot.
    #[inline]
    pub fn segment(from: Vec3, to: Vec3) -> Self {
        Self::new(Affine3A::from_cols((to - from).into(), Vec3A::ZERO, Vec3A::ZERO, from.into()))
    }

    /// Multiplies this linear RGBA into the copy's base colour.
    #[must_use]
    #[inline]
    pub fn with_tint(self, tint: Vec4) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// Its place in its proxy.
    #[inline]
    pub fn transform(&self) -> Affine3A {
        unpack_affine(&self.transform)
    }

    /// Its tint.
    #[inline]
    pub fn tint(&self) -> Vec4 {
        self.tint.into()
    }
}

/// What deforms a skeletal mesh.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Pose<'a> {
    /// For each joint, the matrix from the mesh as modelled to the proxy's space. With none, the mesh is not skinned.
    pub joints: &'a [Affine3],
    /// The weights of the mesh's first morph targets. The rest are zero.
    pub morph_weights: &'a [f32],
}

impl<'a> Pose<'a> {
    /// Either may be empty.
    pub fn new(joints: &'a [Affine3], morph_weights: &'a [f32]) -> Self {
        Self { joints, morph_weights }
    }
}
