//! The cells of the final gather: their surfaces, their paths, and the means of what those have found.

use glam::UVec2;
use smallvec::SmallVec;

use crate::render::{
    cull::{CullView, Phase},
    gpu::{
        Binding, DEPTH_FORMAT, Dispatch, FullscreenDraw, Gpu, HDR_FORMAT, TextureDesc, WORKGROUP, Workgroups,
        begin_pass, color_attachment, default_view, depth_attachment, fullscreen_program,
    },
    pipelines::{PipelineDesc, RenderState, Shader, shader},
    shading::{DATA_FORMAT, MeshPass},
    tracer::{Denoiser, KERNELS, PROBES, Paths, kernel},
    view::{LightingBindings, MeshPipelines, MeshRecorder, PassContext},
};

pub static GATHER: Shader = shader!("common/gathered", "passes/gather");
pub static PACK: Shader = shader!(
    "common/math",
    "common/packing",
    "common/fullscreen",
    "common/gathered",
    "rays/guides",
    "passes/pack_gathered"
);

/// One step reads what the last wrote, and writes the other of the two.
struct History {
    guides: wgpu::TextureView,
    means: wgpu::TextureView,
    accumulate: Dispatch,
    pack: FullscreenDraw,
}

/// One of the diffuse and the glossy.
struct Lobe {
    /// Its signal, and room for the denoiser.
    textures: [wgpu::TextureView; 2],
    denoiser: Denoiser,
}

pub struct Cells {
    pub size: UVec2,
    /// What the forward pass reads.
    pub light: wgpu::TextureView,
    /// What the forward pass leaves for the next frame's reflections.
    pub screen: wgpu::TextureView,
    pub has_screen: bool,
    surfaces: wgpu::TextureView,
    /// The latest first.
    histories: [History; 2],
    lobes: [Lobe; 2],
    start_paths: Dispatch,
    pipelines: MeshPipelines,
    lighting: LightingBindings,
}

impl Cells {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let create = |desc| default_view(&gpu.texture(desc));
        let (drawn, stored) =
            (|format| TextureDesc::drawn("cells", size, format), |format| TextureDesc::stored("cells", size, format));
        let history = |()| History {
            guides: create(stored(DATA_FORMAT)),
            means: create(TextureDesc { layers: 2, ..stored(wgpu::TextureFormat::Rgba32Float) }),
            accumulate: Dispatch::default(),
            pack: FullscreenDraw::default(),
        };
        let signal = TextureDesc { usage: drawn(HDR_FORMAT).usage | stored(HDR_FORMAT).usage, ..drawn(HDR_FORMAT) };
        let lobe = |levels| Lobe {
            textures: [signal, drawn(HDR_FORMAT)].map(create),
            denoiser: Denoiser::new(gpu, 3, levels),
        };
        Self {
            size,
            light: create(drawn(DATA_FORMAT)),
            screen: create(drawn(HDR_FORMAT)),
            has_screen: false,
            surfaces: create(drawn(DATA_FORMAT)),
            histories: [(); 2].map(history),
            lobes: [5, 3].map(lobe),
            start_paths: Dispatch::default(),
            pipelines: MeshPipelines::default(),
            lighting: LightingBindings::default(),
        }
    }

    pub fn path_count(&self) -> u32 {
        2 * self.size.element_product()
    }

    /// Those of `shaders/rays/screen.wgsl`.
    pub fn screen_bindings(&self) -> [(u32, Binding<'_>); 2] {
        [(45, Binding::Texture(&self.histories[0].guides)), (46, Binding::Texture(&self.screen))]
    }

    /// Rasterises the opaque surface at the middle of each cell.
    pub fn draw_surfaces(&mut self, context: &mut PassContext<'_>) {
        let mut uniform = context.view_uniform();
        uniform.size = self.size.as_vec2();
        context.set_camera(uniform);
        let lighting = self.lighting.bind(context);
        let PassContext { gpu, camera, frame, meshes, .. } = context;
        self.pipelines.prepare(MeshPass::Cells, meshes);
        self.pipelines.prewarm(gpu, meshes);
        let depth = frame.create_target(gpu, TextureDesc::drawn("cells", self.size, DEPTH_FORMAT));
        meshes.cull(gpu, &CullView { is_tallied: false, ..camera.cull }, Phase::All);
        let (color, depth) = (color_attachment(&self.surfaces, true), depth_attachment(&depth.view, true, false));
        let mut pass = begin_pass(&mut gpu.encoder, "cells", &[color], depth);
        MeshRecorder::new(&mut pass, &mut gpu.pipelines, &mut self.pipelines, meshes, lighting).draw_opaque();
    }

    /// Queues two paths for each cell. `step` is the binding of the step's uniform.
    pub fn start_paths(&mut self, context: &mut PassContext<'_>, paths: &Paths, step: (u32, Binding<'_>)) {
        let Some(rays) = context.ray_scene else { return };
        let own = [(5, Binding::Texture(&context.resources.split_sum)), step, (38, Binding::Texture(&self.surfaces))];
        let bindings: SmallVec<[_; 16]> = paths.for_tracing(context, rays).into_iter().chain(own).collect();
        let desc = kernel(context, &[&KERNELS, &PROBES, &GATHER], "start_cell_paths", &[("PUNCTUAL_LIGHTS", false)]);
        let workgroups = workgroups_for(self.path_count());
        self.start_paths.run_variant(context.gpu, desc, &bindings, workgroups);
    }

    /// Adds what those paths have found to the means.
    pub fn accumulate(&mut self, context: &mut PassContext<'_>, paths: &Paths, step: (u32, Binding<'_>)) {
        self.histories.swap(0, 1);
        let [new, old] = &mut self.histories;
        let [diffuse, glossy] = self.lobes.each_ref().map(|lobe| &lobe.textures[0]);
        let textures = [&self.surfaces, &old.guides, &old.means, &new.guides, &new.means, diffuse, glossy];
        let others = [(0, context.shared.view()), paths.states(), step];
        let bindings: SmallVec<[_; 16]> = (38..).zip(textures.map(Binding::Texture)).chain(others).collect();
        let desc = kernel(context, &[&KERNELS, &PROBES, &GATHER], "accumulate_cells", &[]);
        new.accumulate.run_variant(context.gpu, desc, &bindings, workgroups_for(self.size.element_product()));
    }

    /// Makes [`Self::light`] from the latest means.
    pub fn denoise(&mut self, gpu: &mut Gpu) {
        let History { guides, pack, .. } = &mut self.histories[0];
        let [diffuse, glossy] =
            self.lobes.each_mut().map(|lobe| lobe.denoiser.run(gpu, lobe.textures.each_ref(), guides));
        let desc = PipelineDesc::render(
            fullscreen_program(&PACK, "fullscreen_fragment"),
            RenderState::with_targets([DATA_FORMAT]),
        );
        pack.draw(
            gpu,
            desc,
            &[(0, Binding::Texture(diffuse)), (1, Binding::Texture(glossy)), (2, Binding::Texture(guides))],
            &self.light,
        );
    }
}

fn workgroups_for(invocations: u32) -> Workgroups<'static> {
    Workgroups::Grid(UVec2::new(invocations.div_ceil(WORKGROUP), 1))
}
