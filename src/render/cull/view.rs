use glam::{Affine3, Mat4, UVec2, Vec3, Vec3A, Vec4};

use crate::{
    asset::Sphere,
    render::{
        geometry::{Frustum, Origin},
        scene::{Batch, InstanceInfo, Page, is_shown_in},
        shading::SurfaceKey,
    },
};

/// The frustum and settings that one pass culls with. A cascade has a frustum of its own, but the camera's eye and levels of detail, so that
/// a thing and its shadow agree.
#[derive(Clone, Copy, PartialEq)]
pub struct CullView {
    /// What the frustum's eye is measured from. `None` is the world's zero.
    pub origin: Option<Origin>,
    pub frustum: Frustum,
    pub clip_from_relative: Mat4,
    pub size: UVec2,
    pub forward: Vec3A,
    /// A sphere's screen size is its radius times this, over its distance if the lens has perspective.
    pub lod_scale: f32,
    pub has_perspective: bool,
    pub layers: u8,
    pub partition: u32,
    /// How many pixels a stroke may reach past its bounds.
    pub margin: f32,
    /// Whether it sorts the order-independent surfaces with the other see-through ones.
    pub sorts_all: bool,
    pub is_shadow: bool,
    /// Whether it is a shadow's, and lists the see-through surfaces that stop some light.
    pub has_partial_casters: bool,
    /// Whether it is the pass whose instances the frame's statistics count.
    pub is_tallied: bool,
    /// Whether it samples only pixels' centres, and the CPU is to drop what covers none.
    pub drops_unseen: bool,
}

impl CullView {
    /// The bits that an instance's info must have.
    #[inline]
    pub fn required_bits(&self) -> u32 {
        if self.is_shadow { InstanceInfo::CASTS_SHADOW } else { 0 }
    }

    #[inline]
    pub fn sorts(&self, surface: SurfaceKey) -> bool {
        if self.sorts_all { surface.is_see_through() } else { surface.is_always_sorted() }
    }

    /// The frustum for coarse tests against bounds that are measured from the world's zero.
    pub fn world_frustum(&self) -> Frustum {
        self.frustum.in_world(&self.origin.unwrap_or_default())
    }

    /// An instance's origin, measured from the view's; `None` if neither has one.
    #[inline(always)]
    pub fn offset_of(&self, page: &Page, index: usize) -> Option<Vec3A> {
        (self.origin.is_some() || page.has_origins())
            .then(|| page.origin(index).minus(&self.origin.unwrap_or_default()))
    }

    /// An instance's bounds, measured from the view's origin.
    #[inline(always)]
    pub fn sphere_of(&self, page: &Page, index: usize) -> Sphere {
        let local = page.local_sphere(index);
        self.offset_of(page, index).map_or(local, |offset| Sphere(local.0 + offset.extend(0.0)))
    }

    /// An instance's transform, measured from the view's origin.
    #[inline(always)]
    pub fn transform_of(&self, page: &Page, index: usize) -> Affine3 {
        let transform = page.transforms[index];
        self.offset_of(page, index).map_or(transform, |offset| Affine3 {
            translation: transform.translation + Vec3::from(offset),
            ..transform
        })
    }

    /// Whether this pass draws an instance of a page.
    pub fn sees(&self, page: &Page, index: usize) -> bool {
        let sphere = self.sphere_of(page, index);
        self.frustum.intersects(sphere)
            && self.admits(&page.info(index), sphere)
            && self.shows_partition_of(page, index)
    }

    pub fn shows_partition_of(&self, page: &Page, index: usize) -> bool {
        is_shown_in(self.partition, page.partitions.of(index))
    }

    /// Whether an instance in the frustum is drawn.
    #[inline]
    pub fn admits(&self, info: &InstanceInfo, sphere: Sphere) -> bool {
        self.shows(info) && self.distance(sphere) - sphere.radius() <= info.draw_distance
    }

    /// The same, wherever it is.
    #[inline]
    pub fn shows(&self, info: &InstanceInfo) -> bool {
        info.has(self.required_bits()) && info.layers() & self.layers != 0
    }

    /// Twin of the end of `examine` in `shaders/compute/cull.wgsl`.
    #[inline]
    pub fn lod(&self, info: &InstanceInfo, batch: &Batch, sphere: Sphere) -> usize {
        let (finest, coarsest) = info.lod_range(batch.lod_count);
        if finest == coarsest {
            return finest;
        }
        let reach = if self.has_perspective { self.distance(sphere) } else { 1.0 };
        let size = Vec4::splat(sphere.radius() * self.lod_scale);
        let passed = batch.lod_sizes.map(|sizes| (sizes * reach).cmpgt(size).bitmask().count_ones());
        ((passed[0] + passed[1]) as usize).clamp(finest, coarsest)
    }

    #[inline]
    fn distance(&self, sphere: Sphere) -> f32 {
        sphere.center().distance(self.frustum.eye)
    }
}
