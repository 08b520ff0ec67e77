use std::{ops::Range, sync::Arc};

use glam::{Affine3A, UVec2, Vec3};

use super::SceneId;
use crate::asset::{Environment, Projection};

/// How light of any strength becomes colour that a screen can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Khronos PBR Neutral: base colours stay true, and only highlights are compressed.
    #[default]
    Neutral,
    /// Stephen Hill's fit of ACES, at the exposure that three.js gives it: filmic contrast.
    Aces,
    /// AgX: bright colours fade to white without changing hue.
    Agx,
    /// Values above 1 are cut off.
    None,
}

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// This linear colour, untouched by exposure and tone mapping.
    Color(Vec3),
    /// The view's environment; black if it has none.
    Environment,
    /// Nothing. The picture has straight alpha.
    Transparent,
}

/// A camera on a scene, and how its picture is made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// What is drawn.
    pub scene: SceneId,
    /// Width and height in pixels. With no area, nothing is drawn.
    pub size: UVec2,
    /// Where the camera is. It looks along its -Z, and its scale is ignored.
    pub world_from_view: Affine3A,
    /// The lens.
    pub projection: Projection,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Applied after exposure.
    pub tone_mapping: ToneMapping,
    /// What shows where nothing is drawn.
    pub background: Background,
    /// Image-based light. It is filtered once, when first drawn, and kept until its last `Arc` is dropped.
    pub environment: Option<Arc<Environment>>,
    /// Even light from every direction, in cd/m², added to the environment's.
    pub ambient: Vec3,
    /// Whether edges get four samples a pixel.
    pub msaa: bool,
    /// Draws at this many times the width and height, as far as the device allows, and averages. For stills.
    pub supersampling: u32,
    /// Whether lights cast shadows.
    pub shadows: bool,
    /// The distances from the camera that shadows cover, in place of each light's own. A tight range is sharper.
    pub shadow_range: Option<Range<f32>>,
    /// Multiplies the resolution of each light's shadow maps.
    pub shadow_detail: f32,
    /// Multiplies screen sizes before a level of detail is chosen. Infinity always draws the finest.
    pub lod_scale: f32,
    /// Whether things hidden behind others are skipped. The picture is the same. It pays where most of the scene is
    /// hidden, costs a depth pyramid each frame, and only works with culling on the GPU.
    pub occlusion_culling: bool,
}

impl View {
    /// A view with the default lens, MSAA and shadows, on black, lit by the scene's lights alone.
    pub fn new(scene: SceneId, size: impl Into<UVec2>, world_from_view: impl Into<Affine3A>) -> Self {
        Self {
            scene,
            size: size.into(),
            world_from_view: world_from_view.into(),
            projection: Projection::default(),
            exposure: 1.0,
            tone_mapping: ToneMapping::default(),
            background: Background::Color(Vec3::ZERO),
            environment: None,
            ambient: Vec3::ZERO,
            msaa: true,
            supersampling: 1,
            shadows: true,
            shadow_range: None,
            shadow_detail: 1.0,
            lod_scale: 1.0,
            occlusion_culling: false,
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_forward = |range: &Range<f32>| range.start < range.end && (range.end - range.start).is_finite();
        self.world_from_view.is_finite()
            && self.projection.is_valid()
            && (self.ambient * self.exposure * self.shadow_detail).is_finite()
            && self.exposure >= 0.0
            && self.lod_scale > 0.0
            && self.shadow_range.as_ref().is_none_or(is_forward)
    }
}
