//! From a surface and a pass to the shader files, entry points and constants that draw it.

use std::sync::Arc;

use smallvec::smallvec;

use super::{Blending, Channel, Detail, Ghost, MeshPass, Shading, SurfaceKey};
use crate::{
    asset::{Topology, Uses},
    command::ToneMapping,
    render::pipelines::{Program, Shader, Source, UserShader, shader},
};

/// How a vertex shader gets its instance.
#[derive(Clone, Copy, PartialEq)]
pub enum InstanceFetch {
    /// From the page's buffers, by its slot.
    Indexed,
    /// The same, with the page's origins too.
    IndexedWithOrigins,
    /// From a vertex buffer that the CPU fills, with origins already subtracted.
    Streamed,
    /// The same, with its segmentation and where it was before.
    Sensed,
}

static MESH: Shader = shader!(
    "common/math",
    "common/origin",
    "common/view",
    "common/instance",
    "common/packing",
    "common/brdf",
    "common/falloff",
    "common/depth_normals",
    "mesh/deform",
    "mesh/vertex",
    "material/surface",
    "material/material",
    "material/layers",
    "material/thin_film",
    "material/lobes",
    "lighting/shadow",
    "lighting/occlusion",
    "lighting/indirect",
    "lighting/lights",
    "passes/debug",
    "passes/stroke",
    "passes/ids",
    "passes/mesh_fragment",
);

// An override cannot take a binding out of a shader, so where variants differ in those, each has a file of its own.
static INDEXED: Shader = shader!("mesh/instance_indexed", "mesh/no_origins");
static INDEXED_WITH_ORIGINS: Shader = shader!("mesh/instance_indexed", "mesh/origins");
static STREAMED: Shader = shader!("mesh/instance_streamed");

// A driver compiles even the code that an override switches off, which would slow every program's start.
static FOG: [Shader; 2] = [shader!("common/no_fog"), shader!("common/fog")];
static DECALS: [Shader; 2] = [shader!("material/no_decals"), shader!("common/atlas", "material/decals")];
static RECTS: [Shader; 2] = [shader!("lighting/no_rects"), shader!("lighting/rect")];
static BOUNCES: [Shader; 2] = [shader!("lighting/no_bounces"), shader!("common/gathered", "lighting/bounced")];

static NO_HOOKS: Shader = shader!("user/no_hooks");
static HOOKS: Shader = shader!("user/contract", "user/projection", "user/material_hooks", "user/no_pixel_behind");
static HOOKS_WITH_SCENE: Shader =
    shader!("user/contract", "user/projection", "user/material_hooks", "user/pixel_behind");

static GENERAL_UNTEXTURED: Shader = shader!("passes/general", "passes/general_untextured");
static GENERAL_TEXTURED: Shader = shader!("passes/general", "passes/general_textured");
static GENERAL_LAYERED: Shader = shader!("passes/general", "passes/general_layered");

static PARTICLES: Shader = shader!("mesh/particles");
static INSTANCE_DATA: Shader = shader!("mesh/instance_data");
static NO_PARTICLES: Shader = shader!("mesh/no_particles");

static SENSED: Shader = shader!("common/tone_curves", "sensors/channels", "sensors/sensed");
static SENSED_GENERAL: Shader = shader!("sensors/sensed_general");
static SENSED_WITH_COLOR: Shader = shader!("sensors/shaded", "sensors/no_coverage");
static SENSED_ALONE: Shader = shader!("sensors/unshaded", "sensors/no_coverage");
static COVERAGE: Shader = shader!("sensors/unshaded", "sensors/objects", "sensors/coverage");

static NO_OIT_DEPTHS: Shader = shader!("oit/no_depths");
static OIT_DEPTHS: Shader = shader!("oit/lists", "oit/depths");
static OIT_COLORS: Shader = shader!("oit/lists", "oit/colors");
static OIT_GENERAL_COLORS: Shader = shader!("oit/general_colors");
static CUTS: [Shader; 2] = [shader!("sections/no_cuts"), shader!("sections/cuts")];
static CAPS: [Shader; 2] =
    [shader!("sections/untextured_caps", "sections/caps"), shader!("sections/textured_caps", "sections/caps")];
static SENSED_CAPS: Shader = shader!("sections/sensed_caps");
static HITS: Shader = shader!("rays/scene", "rays/hit", "rays/bins", "rays/material_draw");

/// `user` is the surface's shader, if it has one.
pub fn mesh_program(
    surface: SurfaceKey,
    pass: MeshPass,
    fetch: InstanceFetch,
    user: Option<Arc<UserShader>>,
) -> Program {
    let (entry_point, fragment) = entry_points(surface, pass);
    let mut program = Program::new(source(surface, pass, fetch, user), entry_point, fragment);
    let shading = if let MeshPass::Forward(shading) = pass { shading } else { Shading::default() };
    let switches = [
        ("DEFORMED", surface.is_deformed),
        ("MORPHED", surface.is_morphed),
        ("UNLIT", surface.is_unlit),
        ("MASKED", surface.blending == Blending::Masked),
        ("BLENDED", surface.blending == Blending::Blended),
        ("IGNORES_ALPHA", surface.ghost == Ghost::OfOpaque),
        ("HAS_FACES", !pass.is_ids() || surface.topology == Topology::Triangles),
        ("EXACT_MASK", matches!(pass, MeshPass::Exact { .. })),
        ("MAPPED", surface.is_mapped),
        ("PREPASS", matches!(pass, MeshPass::DepthNormals | MeshPass::Cells)),
        ("CELLS", pass == MeshPass::Cells),
        ("DEPTH_FADE", surface.depth.fades),
        ("USER_LIGHTING", surface.uses(Uses::LIGHTING)),
        ("SHADOWS", shading.shadows),
        ("LOCAL_SHADOWS", shading.local_shadows),
        ("ENVIRONMENT", shading.environment),
        ("ONLY_SUN", shading.has_only_sun),
        // The prepass takes the binding of the occlusion.
        ("GTAO", shading.gtao && !surface.reads_scene_depth()),
    ];
    let layers = surface.layers.constants().map(|(name, on)| (name, on.into()));
    let numbers = [
        ("DEBUG", debug_number(pass)),
        ("SHARED_TEXTURES", surface.layers.shared_textures),
        ("BLEND_MODE", surface.blend_mode as u8),
    ];
    let constants = switches.map(|(name, on)| (name, on.into())).into_iter().chain(layers).chain(numbers);
    let of_general = [("IDS", pass.is_ids().into()), ("INSTANCE_UVS", surface.has_instance_uvs.into())];
    let of_general = of_general.into_iter().filter(|_| surface.is_general(pass));
    let of_cuts = [("CUT_GROUPS", surface.cut_groups), ("IS_CAP", surface.cap.is_some().into())];
    let of_cap = surface.cap.map(|step| ("CAPS_HOLES", step.is_on_holes.into()));
    let of_cuts = of_cuts.into_iter().filter(|_| surface.cut_groups != 0).chain(of_cap);
    let of_particles = surface.particles.map(|form| ("PARTICLE_FORM", form as u8));
    let of_oit = (pass == MeshPass::OitDepths).then_some(("DIVIDES", surface.depth.writes.into()));
    let is_lidar = matches!(pass, MeshPass::Channels { is_lidar: true, .. });
    let of_sensors = [
        ("FLOW", pass.channels().has(Channel::Flow).into()),
        ("LIDAR", is_lidar.into()),
        ("TONE_MAPS", shading.tone_mapping.is_some().into()),
        ("CURVE", shading.tone_mapping.map_or(0, curve_number)),
    ];
    let optional = of_general
        .chain(of_cuts)
        .chain(of_particles)
        .chain(of_oit)
        .chain(of_sensors.into_iter().filter(|_| pass.is_sensed()));
    program.constants.extend(constants.chain(optional).map(|(name, value)| (name, u32::from(value))));
    program
}

fn source(surface: SurfaceKey, pass: MeshPass, fetch: InstanceFetch, user: Option<Arc<UserShader>>) -> Source {
    let fetch = match fetch {
        _ if pass.is_ids() => &STREAMED,
        InstanceFetch::Streamed | InstanceFetch::Sensed => &STREAMED,
        InstanceFetch::Indexed => &INDEXED,
        InstanceFetch::IndexedWithOrigins => &INDEXED_WITH_ORIGINS,
    };
    let hooks = match pass {
        _ if user.is_none() => &NO_HOOKS,
        MeshPass::Forward(_) if surface.uses(Uses::PIXEL_AT) => &HOOKS_WITH_SCENE,
        _ => &HOOKS,
    };
    let has_fog = matches!(pass, MeshPass::Forward(Shading { fog: true, .. }));
    let (fog, decals) = (&FOG[usize::from(has_fog)], &DECALS[usize::from(surface.takes_decals)]);
    // The prepass takes the binding of the gathered light.
    let is_bounced =
        matches!(pass, MeshPass::Forward(Shading { is_bounced: true, .. })) && !surface.reads_scene_depth();
    let rects = &RECTS[usize::from(matches!(pass, MeshPass::Forward(Shading { rect_lights: true, .. })))];
    let parts = smallvec![fetch, hooks, fog, decals, rects, &BOUNCES[usize::from(is_bounced)]];
    let mut source = Source { parts, user };
    if surface.is_general(pass) {
        source.parts.push(match surface.detail {
            Detail::Plain | Detail::Colored => &GENERAL_UNTEXTURED,
            Detail::Textured => &GENERAL_TEXTURED,
            Detail::Layered => &GENERAL_LAYERED,
        });
        source.parts.push(match surface.particles {
            Some(_) => &PARTICLES,
            None if surface.uses(Uses::INSTANCE_DATA) || surface.has_instance_uvs => &INSTANCE_DATA,
            None => &NO_PARTICLES,
        });
    }
    if pass.is_sensed() {
        let purpose = match pass {
            MeshPass::Forward(_) => &SENSED_WITH_COLOR,
            MeshPass::Coverage => &COVERAGE,
            _ => &SENSED_ALONE,
        };
        source.parts.extend([&SENSED, purpose].into_iter().chain(surface.is_general(pass).then_some(&SENSED_GENERAL)));
    }
    source.parts.push(if pass == MeshPass::OitDepths { &OIT_DEPTHS } else { &NO_OIT_DEPTHS });
    if pass.is_oit() {
        source.parts.extend([&OIT_COLORS].into_iter().chain(surface.is_general(pass).then_some(&OIT_GENERAL_COLORS)));
    }
    source.parts.push(&CUTS[usize::from(surface.cut_groups != 0)]);
    if surface.cap.is_some() {
        source.parts.push(&CAPS[usize::from(surface.detail >= Detail::Textured)]);
        source.parts.extend(pass.is_sensed().then_some(&SENSED_CAPS));
    }
    source.parts.extend((pass == MeshPass::Hits).then_some(&HITS));
    source.parts.push(&MESH);
    source
}

/// Of the vertex stage and of the fragment stage.
fn entry_points(surface: SurfaceKey, pass: MeshPass) -> (&'static str, Option<&'static str>) {
    if let Some(step) = surface.cap {
        return cap_entry_points(step.fills, pass);
    }
    match pass.is_sensed() {
        true if surface.is_general(pass) => return ("sensed_general_vertex", Some("sensed_general_fragment")),
        true if surface.is_stroke => return ("sensed_stroke_vertex", Some("sensed_stroke_fragment")),
        true => return ("sensed_vertex", Some("sensed_fragment")),
        false if pass == MeshPass::Hits => return ("hit_vertex", Some("hit_fragment")),
        false => {}
    }
    if surface.is_general(pass) {
        let fragment = match pass {
            MeshPass::Shadow if surface.casts_partial_shadow() => Some("general_partial_depth_fragment"),
            MeshPass::Shadow => (surface.cuts_out() || surface.cut_groups != 0).then_some("general_depth_fragment"),
            MeshPass::Ids { .. } => Some("general_id_fragment"),
            MeshPass::SolidDepth { .. } => Some("general_solid_fragment"),
            MeshPass::DepthNormals | MeshPass::Cells => Some("general_record"),
            _ if pass.is_oit() => Some("general_oit_fragment"),
            _ => Some("general_fragment"),
        };
        return ("general_vertex", fragment);
    }
    match (pass, surface.detail) {
        (MeshPass::Ids { .. }, _) if surface.is_stroke => ("stroke_vertex", Some("stroke_id_fragment")),
        (MeshPass::Ids { .. }, _) if surface.cuts_out() => ("masked_id_vertex", Some("masked_id_fragment")),
        (MeshPass::Ids { .. }, _) => ("plain_vertex", Some("id_fragment")),
        (MeshPass::Shadow, _) if surface.cuts_out() => ("colored_vertex", Some("masked_depth_fragment")),
        (MeshPass::Shadow, _) if surface.cut_groups != 0 => ("plain_vertex", Some("cut_depth_fragment")),
        (MeshPass::Shadow, _) => ("depth_vertex", None),
        (MeshPass::Prepass { .. }, _) => ("depth_vertex", Some("depth_fragment")),
        (MeshPass::SolidDepth { .. }, Detail::Plain) => ("plain_vertex", Some("plain_solid_fragment")),
        (MeshPass::SolidDepth { .. }, Detail::Colored) => ("colored_vertex", Some("colored_solid_fragment")),
        (MeshPass::SolidDepth { .. }, _) => ("colored_vertex", Some("textured_solid_fragment")),
        (MeshPass::DepthNormals | MeshPass::Cells, detail) => match detail {
            _ if surface.is_stroke => ("stroke_vertex", Some("stroke_record")),
            Detail::Plain => ("plain_vertex", Some("plain_record")),
            Detail::Colored => ("colored_vertex", Some("colored_record")),
            Detail::Textured if !surface.is_mapped => ("colored_vertex", Some("textured_record")),
            Detail::Textured | Detail::Layered => ("detailed_vertex", Some("mapped_record")),
        },
        _ if surface.is_stroke => ("stroke_vertex", Some("stroke_fragment")),
        _ if pass.is_oit() => ("plain_vertex", Some("plain_oit_fragment")),
        (_, Detail::Plain) => ("plain_vertex", Some("plain_fragment")),
        (_, Detail::Colored) => ("colored_vertex", Some("colored_fragment")),
        (_, Detail::Textured) if surface.is_mapped => ("detailed_vertex", Some("mapped_fragment")),
        (_, Detail::Textured) => ("colored_vertex", Some("textured_fragment")),
        (_, Detail::Layered) => ("detailed_vertex", Some("layered_fragment")),
    }
}

fn cap_entry_points(fills: bool, pass: MeshPass) -> (&'static str, Option<&'static str>) {
    let fragment = match pass {
        _ if pass.is_sensed() && fills => "sensed_cap_fragment",
        _ if pass.is_sensed() => "sensed_cap_count_fragment",
        _ if !fills => "cap_count_fragment",
        MeshPass::Ids { .. } => "cap_id_fragment",
        MeshPass::DepthNormals => "cap_record",
        _ => "cap_fragment",
    };
    (if pass.is_sensed() { "sensed_general_vertex" } else { "general_vertex" }, Some(fragment))
}

/// Twin of `CURVE` in `shaders/common/tone_curves.wgsl`.
pub fn curve_number(tone_mapping: ToneMapping) -> u8 {
    match tone_mapping {
        ToneMapping::None => 0,
        ToneMapping::Neutral => 1,
        ToneMapping::Aces => 2,
        ToneMapping::Agx => 3,
    }
}

/// Twin of `DEBUG` in `shaders/passes/debug.wgsl`.
fn debug_number(pass: MeshPass) -> u8 {
    match pass {
        MeshPass::Forward(Shading { debug: Some(debug), .. }) => debug as u8 + 1,
        MeshPass::Edges { .. } => 11,
        _ => 0,
    }
}
