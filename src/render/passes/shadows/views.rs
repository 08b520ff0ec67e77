//! The projections of cascades and of local lights' shadow maps.

use glam::{DVec2, DVec3, Mat3A, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles};

use crate::{
    asset::Transform,
    render::{
        cull::CullView,
        scene::LocalCaster,
        view::{Camera, orthographic, perspective},
    },
};

/// Texels at a tile's edge that no receiver maps to, so that the filter and the bias stay inside it.
const BORDER: f32 = 6.0;

/// How far towards the light a cascade takes in casters, in its own radii. Reversed float depth is finest at the
/// receivers' end, so the length costs them nothing.
const CASTER_REACH: f32 = 256.0;

/// 0 spaces cascades evenly, 1 by equal ratios. Zhang et al. 2006, "Parallel-Split Shadow Maps".
const LOGARITHMIC_SHARE: f32 = 0.75;

/// A wider cone would waste most of one map on its rim, and gets six, as a point light does.
const MAX_CONE_ANGLE: f32 = 1.05;

pub(super) fn local_map_count(light: &LocalCaster) -> usize {
    if light.cone.is_some_and(|(_, angle)| angle <= MAX_CONE_ANGLE) { 1 } else { 6 }
}

/// A view from a point or spot light, and the size of its texels at a distance of 1. The camera's place has no part
/// in it, so that the map can be kept while the camera moves.
pub(super) fn local(
    camera: &Camera,
    light: &LocalCaster,
    face: usize,
    resolution: u32,
    lod_scale: f32,
) -> (CullView, f32) {
    let (direction, slope) = match light.cone.filter(|_| local_map_count(light) == 1) {
        Some((direction, angle)) => (direction, angle.max(0.01).tan()),
        None => ([Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z][face], 1.0),
    };
    let half = slope * resolution as f32 / (resolution as f32 - 2.0 * BORDER);
    let far = light.reach.radius().clamp(1e-6, 1e12);
    let turn = Mat4::from_quat(Transform::IDENTITY.looking_along(direction).rotation.inverse());
    let near = (far * 1e-3).min(0.01).max(light.shadow.near.min(far * 0.99));
    let view = camera.caster_view(light.place.1.into(), perspective(Vec2::splat(half), near, far) * turn);
    let (size, forward, lod_scale) = (UVec2::splat(resolution), Vec3A::from(direction), (lod_scale / half).min(1e20));
    let origin = Some(light.place.0).filter(|origin| !origin.is_zero());
    (CullView { origin, size, forward, lod_scale, has_perspective: true, ..view }, 2.0 * half / resolution as f32)
}

/// The depth a fraction of the way through the cascades.
pub(super) fn split_depth(camera: &Camera, near: f32, far: f32, fraction: f32) -> f32 {
    let even = near + (far - near) * fraction;
    if !camera.cull.has_perspective || fraction == 0.0 {
        return even;
    }
    // From a near plane of centimetres, equal ratios would spend cascades on the air in front of the lens.
    let from = near.max((far / 100.0).min((near * 40.0).max(1.0)));
    // Over kilometres, even a small even share would stretch the first cascade over hundreds of metres.
    let even_share = (1.0 - LOGARITHMIC_SHARE) * (from * 100.0 / far).min(1.0);
    even + (from * (far / from).powf(fraction) - even) * (1.0 - even_share)
}

/// A projection along the light around a slice of the view, and the size of its texels in metres.
///
/// It fits the slice's bounding sphere, whose size does not change as the camera turns, and moves by whole texels, so
/// the edges of shadows hold still. Valient 2008, "Stable Rendering of Cascaded Shadow Maps".
pub(super) fn cascade(camera: &Camera, back: Vec3, near: f32, far: f32, resolution: u32) -> (CullView, f32) {
    let corner_squared = (camera.half_extent + camera.center.abs()).length_squared();
    let (depth, radius) = if camera.cull.has_perspective {
        let depth = ((near + far) / 2.0 * (1.0 + corner_squared)).min(far);
        (depth, ((far - depth).powi(2) + far * far * corner_squared).sqrt())
    } else {
        ((near + far) / 2.0, ((far - near).powi(2) / 4.0 + corner_squared).sqrt())
    };
    let texel = 2.0 * radius / (resolution as f32 - 2.0 * BORDER);
    let light_from_relative = Mat3A::from_quat(Transform::IDENTITY.looking_along(-back).rotation).transpose();
    let center = Vec3::from(light_from_relative * (camera.cull.forward * depth));
    // The grid of texels is fixed in the world, where the eye may be too far out for single precision.
    let eye = (light_from_relative.as_dmat3() * (DVec3::from(camera.origin()) + camera.eye().as_dvec3())).xy();
    let snapped: DVec2 = ((eye + center.xy().as_dvec2()) / f64::from(texel)).round() * f64::from(texel) - eye;
    let half = texel * resolution as f32 / 2.0;
    let clip_from_center = orthographic(Vec2::splat(half), -half * CASTER_REACH, half);
    let center_from_light = Mat4::from_translation(-snapped.as_vec2().extend(center.z));
    (
        camera.caster_view(camera.eye(), clip_from_center * center_from_light * Mat4::from_mat3a(light_from_relative)),
        texel,
    )
}
