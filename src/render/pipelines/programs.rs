use super::{HDR_FORMAT, OPENNESS_FORMAT, RenderState};
use crate::command::ToneMapping;

macro_rules! sources {
    ($($name:ident: $($file:literal)+,)*) => {
        /// A shader module: files of `shaders/`, joined. Variants are WGSL's own `override` constants, so there is no
        /// preprocessor.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Source {
            $($name,)*
        }

        impl Source {
            pub const COUNT: usize = [$(Self::$name,)*].len();

            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$name => concat!($(include_str!(concat!("../../../shaders/", $file, ".wgsl"))),+),)*
                }
            }
        }
    };
}

sources! {
    Mesh: "common/math" "common/view" "common/instance" "mesh/instance_indexed" "mesh/deform" "mesh/vertex" "material/material" "material/layers" "common/brdf" "material/thin_film"
        "material/lobes" "lighting/shadow" "lighting/occlusion" "lighting/indirect" "lighting/lights" "passes/debug" "passes/mesh_fragment" "passes/stroke",
    StreamedMesh: "common/math" "common/view" "common/instance" "mesh/instance_streamed" "mesh/deform" "mesh/vertex" "material/material" "material/layers" "common/brdf"
        "material/thin_film" "material/lobes" "lighting/shadow" "lighting/occlusion" "lighting/indirect" "lighting/lights" "passes/debug" "passes/mesh_fragment" "passes/stroke" "passes/ids",
    Outline: "common/math" "common/fullscreen" "passes/outline",
    Overlay: "common/math" "passes/overlay",
    Sky: "common/math" "common/view" "passes/sky",
    ToneMap: "common/math" "common/fullscreen" "passes/tone_map",
    Prefilter: "common/math" "common/fullscreen" "common/brdf" "passes/prefilter",
    Resample: "common/math" "common/fullscreen" "passes/resample",
    AmbientOcclusion: "common/math" "common/view" "common/fullscreen" "passes/gtao",
    Scatter: "common/math" "compute/scatter",
    Cull: "common/math" "common/instance" "compute/cull",
    DepthPyramid: "compute/depth_pyramid",
    Clusters: "common/math" "compute/clusters",
}

/// One variant of a shader.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Program {
    pub source: Source,
    /// Of the vertex or compute stage.
    pub entry_point: &'static str,
    pub fragment: Option<&'static str>,
    pub constants: Vec<(&'static str, f64)>,
}

macro_rules! kernels {
    ($($name:ident: $source:ident $entry_point:literal,)*) => {
        /// A compute shader.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kernel {
            $($name,)*
        }

        impl Kernel {
            pub(super) const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn entry_point(self) -> &'static str {
                match self {
                    $(Self::$name => $entry_point,)*
                }
            }

            pub(super) fn program(self) -> Program {
                let source = match self {
                    $(Self::$name => Source::$source,)*
                };
                Program { source, entry_point: self.entry_point(), fragment: None, constants: Vec::new() }
            }
        }
    };
}

kernels! {
    Scatter: Scatter "scatter",
    Cull: Cull "cull_instances",
    CullLate: Cull "cull_late",
    FillDraws: Cull "fill_draws",
    ReduceDepth: DepthPyramid "reduce_depth",
    ReduceMultisampledDepth: DepthPyramid "reduce_multisampled_depth",
    ReduceLevel: DepthPyramid "reduce_level",
    CountLights: Clusters "count_lights",
    AllocateLightLists: Clusters "allocate_lists",
    FillLightLists: Clusters "fill_lists",
    SortLightLists: Clusters "sort_lists",
}

impl Kernel {
    /// Whether something new in a scene, and not a view's setting, can bring the first need of it.
    pub(super) fn serves_content(self, culls_on_gpu: bool) -> bool {
        match self {
            Self::CullLate | Self::ReduceDepth | Self::ReduceMultisampledDepth | Self::ReduceLevel => false,
            Self::Cull | Self::FillDraws => culls_on_gpu,
            _ => true,
        }
    }
}

/// A shader that covers its target with one triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Screen {
    Sky {
        msaa: bool,
    },
    ToneMap {
        curve: ToneMapping,
        supersampling: u32,
        format: wgpu::TextureFormat,
        blooms: bool,
    },
    Prefilter,
    /// With `mixes`, the pass's blend constant is the source's share beside what is in the target.
    Resample {
        blurs: bool,
        mixes: bool,
    },
    Outline(wgpu::TextureFormat),
    /// The one that has triangles of its own.
    Overlay(wgpu::TextureFormat),
    FindOpen,
    SmoothOpen,
}

impl Screen {
    pub(super) fn program(self) -> Program {
        let (source, constants) = match self {
            Self::Sky { .. } => (Source::Sky, Vec::new()),
            Self::Prefilter => (Source::Prefilter, Vec::new()),
            Self::Outline(_) => (Source::Outline, Vec::new()),
            Self::Overlay(format) => (Source::Overlay, vec![("ENCODES", (!format.is_srgb()).into())]),
            Self::Resample { .. } => (Source::Resample, Vec::new()),
            Self::FindOpen | Self::SmoothOpen => (Source::AmbientOcclusion, Vec::new()),
            Self::ToneMap { curve, supersampling, format, blooms } => {
                let curve = match curve {
                    ToneMapping::None => 0.0,
                    ToneMapping::Neutral => 1.0,
                    ToneMapping::Aces => 2.0,
                    ToneMapping::Agx => 3.0,
                };
                let encodes = !format.is_srgb();
                (
                    Source::ToneMap,
                    vec![
                        ("CURVE", curve),
                        ("ENCODES", encodes.into()),
                        ("BLOOMS", blooms.into()),
                        ("SUPERSAMPLING", supersampling.into()),
                    ],
                )
            }
        };
        let fragment = match self {
            Self::Resample { blurs: false, .. } => "copy",
            Self::Resample { blurs: true, .. } => "blur",
            Self::FindOpen => "gtao",
            Self::SmoothOpen => "gtao_blur",
            _ => "fullscreen_fragment",
        };
        let entry_point = if matches!(self, Self::Overlay(_)) { "overlay_vertex" } else { "fullscreen_vertex" };
        Program { source, entry_point, fragment: Some(fragment), constants }
    }

    pub(super) fn state(self) -> RenderState<'static> {
        let into = |format: wgpu::TextureFormat| RenderState { target: Some(format.into()), ..RenderState::default() };
        match self {
            Self::Sky { msaa } => {
                RenderState { depth: Some((wgpu::CompareFunction::GreaterEqual, false)), msaa, ..into(HDR_FORMAT) }
            }
            Self::ToneMap { format, .. } | Self::Outline(format) => into(format),
            Self::Prefilter | Self::Resample { mixes: false, .. } => into(HDR_FORMAT),
            Self::Resample { mixes: true, .. } => {
                let mix = wgpu::BlendComponent {
                    src_factor: wgpu::BlendFactor::Constant,
                    dst_factor: wgpu::BlendFactor::OneMinusConstant,
                    operation: wgpu::BlendOperation::Add,
                };
                let blend = Some(wgpu::BlendState { color: mix, alpha: mix });
                RenderState {
                    target: Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() }),
                    ..RenderState::default()
                }
            }
            Self::Overlay(format) => {
                const VERTICES: &[Option<wgpu::VertexBufferLayout<'_>>] = &[Some(wgpu::VertexBufferLayout {
                    array_stride: size_of::<crate::command::OverlayVertex>() as u64,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
                })];
                let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                let target = Some(wgpu::ColorTargetState { blend, ..format.into() });
                RenderState { target, buffers: VERTICES, ..RenderState::default() }
            }
            Self::FindOpen | Self::SmoothOpen => into(OPENNESS_FORMAT),
        }
    }
}
