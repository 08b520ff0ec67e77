//! The named textures and buffers that a view's passes hand to each other.

use std::sync::Arc;

use glam::UVec2;

use super::ChannelTargets;
use crate::command::PointPage;
use crate::render::{
    gpu::{Binding, Gpu, Target, TextureDesc},
    shading::Channels,
};

/// Something that one pass writes and another reads. It exists only in a frame in which it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// The uniform that describes the light clusters.
    LightGrid,
    /// Each cluster's range of [`Self::LightLists`].
    LightRanges,
    LightLists,
    /// The decals in view, which the lists of the decals' clusters index.
    Decals,
    ShadowAtlas,
    ShadowUniform,
    /// Geometric normals, and view depth in alpha.
    DepthNormals,
    /// GTAO's visibility and view depth.
    AmbientOcclusion,
    /// The light that rays have gathered for each cell of the picture.
    GatheredLight,
    /// Where the forward pass is to copy its opaque surfaces, for the next frame's reflections.
    OpaqueColor,
    /// A path-traced picture, as [`Self::HdrColor`] is, but with no background. It is missing until each pixel has a sample.
    TracedColor,
    /// The bits of its depth, as the depth buffer holds it.
    TracedDepth,
    /// Exposed, premultiplied radiance.
    HdrColor,
    /// The share of each of its pixels that skips tone mapping.
    ExactMask,
    Bloom,
    /// The nearest point of any cloud at each pixel: see `shaders/points/draw.wgsl`.
    PointImage,
    /// The id, view depth and normal of the nearest opaque thing at each pixel. For edges it may have twice the size.
    OpaqueSurfaces,
    /// The same with the see-through things.
    NearestSurfaces,
    /// The ids of the instances that the view outlines.
    SelectionIds,
    /// An output: instance ids and view depth.
    Ids,
    /// An output: the finished sRGB picture.
    Picture,
    /// An output: what sensors measure besides colour.
    Channels,
    /// An output: a table of [`SeenObject`](super::SeenObject)s.
    SeenObjects,
}

enum Value {
    Texture(wgpu::TextureView),
    Buffer(wgpu::Buffer),
}

/// The resources of the view that is being drawn. A pass sees only those that it declared.
#[derive(Default)]
pub struct FrameResources {
    values: Vec<(Resource, Value)>,
    /// The pooled targets of this frame, and those of the last, which are held so that the pool keeps them.
    targets: Vec<Arc<Target>>,
    previous_targets: Vec<Arc<Target>>,
    reads: &'static [Resource],
    writes: &'static [Resource],
    /// The slot of each id in [`Resource::Ids`], from 1 on.
    pub id_slots: Vec<u32>,
    /// The pages that the ids in [`Resource::PointImage`] count, if the view's ids are read.
    pub point_pages: Vec<PointPage>,
    /// The value of [`Resource::Channels`].
    pub channels: ChannelTargets,
    /// How many rows [`Resource::SeenObjects`] has.
    pub seen_objects: u32,
}

impl FrameResources {
    pub(super) fn begin_frame(&mut self) {
        self.values.clear();
        self.point_pages.clear();
        (self.channels, self.seen_objects) = Default::default();
        std::mem::swap(&mut self.targets, &mut self.previous_targets);
    }

    pub(super) fn begin_pass(&mut self, reads: &'static [Resource], writes: &'static [Resource]) {
        (self.reads, self.writes) = (reads, writes);
    }

    /// Lets go of the targets that this frame did not use, and opens the outputs to the view's owner.
    pub(super) fn end_frame(&mut self) {
        self.previous_targets.clear();
        self.begin_pass(&[Resource::Picture, Resource::Ids, Resource::SeenObjects], &[]);
    }

    /// Pooled textures, which are the channels from now on.
    pub fn create_channels(&mut self, gpu: &mut Gpu, channels: Channels, size: UVec2) -> ChannelTargets {
        self.channels = ChannelTargets::new(channels, size, |desc| self.create_target(gpu, desc).view.clone());
        self.channels.clone()
    }

    /// A pooled texture for the rest of this view's frame. Its contents are undefined.
    pub fn create_target(&mut self, gpu: &mut Gpu, desc: TextureDesc) -> Arc<Target> {
        let target = gpu.target(desc, &self.targets);
        self.targets.push(target.clone());
        target
    }

    /// Offers a texture to the later passes, in place of any earlier one of that name.
    pub fn set_texture(&mut self, resource: Resource, texture: &wgpu::TextureView) {
        self.set(resource, Value::Texture(texture.clone()));
    }

    pub fn set_buffer(&mut self, resource: Resource, buffer: &wgpu::Buffer) {
        self.set(resource, Value::Buffer(buffer.clone()));
    }

    /// `None` if the pass that writes it is off, or if this pass did not declare it.
    pub fn binding(&self, resource: Resource) -> Option<Binding<'_>> {
        let is_declared = self.reads.contains(&resource) || self.writes.contains(&resource);
        Some(match self.find(resource).filter(|_| is_declared)? {
            Value::Texture(texture) => Binding::Texture(texture),
            Value::Buffer(buffer) => Binding::Buffer(buffer),
        })
    }

    /// A texture that this pass declared, and that is there whenever the pass is on.
    pub fn texture(&self, resource: Resource) -> wgpu::TextureView {
        let Some(Binding::Texture(texture)) = self.binding(resource) else {
            unreachable!("{resource:?} is undeclared, or no earlier pass wrote it")
        };
        texture.clone()
    }

    fn set(&mut self, resource: Resource, value: Value) {
        assert!(self.writes.contains(&resource), "the pass did not declare that it writes {resource:?}");
        self.values.push((resource, value));
    }

    fn find(&self, resource: Resource) -> Option<&Value> {
        self.values.iter().rfind(|(name, _)| *name == resource).map(|(_, value)| value)
    }
}
