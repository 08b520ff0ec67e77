//! The passes of a view, in the order of recording. A frame runs those that its output needs.

use crate::render::{
    device::Caps,
    gpu::SCATTER,
    passes::{
        auto_exposure, bloom, bounced, debug_lines, depth_normals, depth_of_field, edges, effects, forward, gtao, ids,
        light_clusters, outline, overlay, path_trace, points, sensors, shadows, taa, text, tone_map,
    },
    pipelines::PipelineDesc,
    resources::atlas_copy_pipeline,
    view::PassKind,
};

pub static PASSES: &[PassKind] = &[
    PassKind::of::<light_clusters::LightClusters>(),
    PassKind::of::<shadows::Shadows>(),
    PassKind::of::<depth_normals::DepthNormalPrepass>(),
    PassKind::of::<gtao::Gtao>(),
    PassKind::of::<bounced::Bounced>(),
    PassKind::of::<path_trace::PathTrace>(),
    PassKind::of::<points::Points>(),
    PassKind::of::<sensors::channels::Channels>(),
    PassKind::of::<forward::Forward>(),
    PassKind::of::<taa::Taa>(),
    PassKind::of::<auto_exposure::AutoExposure>(),
    PassKind::of::<depth_of_field::DepthOfField>(),
    PassKind::of::<effects::Effects>(),
    PassKind::of::<bloom::Bloom>(),
    PassKind::of::<tone_map::ToneMap>(),
    PassKind::of::<ids::Ids>(),
    PassKind::of::<ids::SelectionIds>(),
    PassKind::of::<ids::Surfaces<false>>(),
    PassKind::of::<ids::Surfaces<true>>(),
    PassKind::of::<edges::Edges>(),
    PassKind::of::<outline::Outline>(),
    PassKind::of::<text::Text>(),
    PassKind::of::<debug_lines::DebugLines>(),
    PassKind::of::<overlay::Overlay>(),
    PassKind::of::<sensors::coverage::Coverage>(),
    PassKind::of::<sensors::resample::Resample>(),
    PassKind::of::<sensors::boxes::Boxes>(),
];

/// The pipelines that a first light, shadow, decal, pane of glass or scattered upload would need.
pub fn pipelines_to_prewarm(caps: &Caps) -> impl Iterator<Item = PipelineDesc> {
    PASSES
        .iter()
        .flat_map(|pass| (pass.prewarm)(caps))
        .chain(caps.has_compute.then(|| SCATTER.into()))
        .chain([atlas_copy_pipeline()])
}
