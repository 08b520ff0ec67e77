//! Which sensors and outputs can share a pass.

use glam::UVec2;

use super::tiles::origin_of;
use crate::{
    command::{Background, Sensor, View},
    render::{device::Caps, scene::Scene, shading::BlendMode, view::MAX_TILES},
};

/// More in one batch would save little, and cost the memory of larger targets.
const BATCH_PIXELS: u32 = 1 << 20;

/// Up to this many sensors have a pass each. A tile's place in its target changes how its pixels round, so only then is a
/// picture the same to the last bit whatever else is read with it.
const MOST_ALONE: usize = 8;

/// Cameras that share a pass have no light clusters, so each of their pixels visits every light.
const MAX_SHARED_LIGHTS: usize = 16;

/// The shortcuts that some cameras' colour can take.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shortcuts {
    /// They can be shaded in one pass: nothing is prepared for each camera, or reads other pixels than its own.
    pub shares_pass: bool,
    /// The forward pass can write the channels too: it has one sample a pixel, and its nearest surface is theirs.
    pub writes_channels: bool,
    /// It can tone-map too, since nothing is added to a pixel afterwards.
    pub skips_hdr: bool,
    pub has_only_sun: bool,
}

impl Shortcuts {
    pub fn of(view: &View, scene: &Scene, sensors: &[Sensor], caps: &Caps) -> Self {
        let (lights, surfaces) = (&scene.lights, scene.batches.surfaces());
        let has_more_than_meshes = view.edges.is_some() || view.grid.is_some() || !scene.unbatched.is_empty();
        let has_post_effects = view.supersampling > 1
            || view.bloom > 0.0
            || view.auto_exposure.is_some()
            || view.depth_of_field.is_some()
            || view.debug.is_some()
            || view.needs_rays()
            || view.overlay.is_some()
            || has_more_than_meshes
            || !view.effects.is_empty();
        let reads_screen = view.ambient_occlusion > 0.0
            || scene.decals.are_used()
            || surfaces.iter().any(|surface| {
                surface.reads_scene_color() || surface.reads_scene_depth() || surface.blend_mode == BlendMode::Multiply
            });

        let local_lights = lights.local_slots().take(MAX_SHARED_LIGHTS + 1).count();
        let has_only_sun =
            local_lights == 0 && sensors.iter().all(|sensor| lights.directional(sensor.partition).nth(1).is_none());
        // Lamps are measured from one origin at a time.
        let shares_origin = || sensors.iter().all(|sensor| origin_of(sensor) == origin_of(&sensors[0]));
        let shares_lists =
            !lights.has_partitions() && (local_lights == 0 || (local_lights <= MAX_SHARED_LIGHTS && shares_origin()));
        let has_shadows = view.shadows && lights.has_casters();

        let is_one_layer = !view.msaa
            && !has_more_than_meshes
            && view.cuts.is_empty()
            && !surfaces.iter().any(|surface| surface.is_see_through() || surface.is_exact);
        let has_plain_background = view.background != Background::Environment && view.fog.is_none();
        Self {
            shares_pass: (has_only_sun || shares_lists) && !(has_post_effects || reads_screen || has_shadows),
            writes_channels: is_one_layer
                && view.supersampling <= 1
                && view.debug.is_none()
                && view.tracing().is_none()
                && caps.has_independent_blend,
            skips_hdr: is_one_layer && has_plain_background && !has_post_effects && view.color_grading.is_none(),
            has_only_sun,
        }
    }
}

/// How many of `count` sensors go in each batch, if each has this many tiles of this size, and an output of this height.
pub fn batch_size(count: usize, tiles: u32, tile_size: UVec2, output_height: u32, caps: &Caps) -> usize {
    if count <= MOST_ALONE {
        return 1;
    }
    let height = (tile_size.y * tiles).max(output_height);
    let most = (MAX_TILES as u32 / tiles).min(caps.texture_size / height).min(BATCH_PIXELS / tile_size.x / height);
    count.div_ceil(count.div_ceil(most.max(1) as usize))
}
