//! Shaders, their variants, and the pipelines made from them. Each is built once and kept.

mod compiler;
mod layouts;
mod mesh;
mod programs;
mod surface;
#[cfg(test)]
mod tests;
mod workshop;

use std::sync::Arc;

use compiler::{Built, Compiler, Key, RenderState};
use layouts::Layouts;
pub(super) use programs::{Kernel, Screen};
use programs::{Program, Source};
use rustc_hash::FxHashMap;
pub(super) use surface::{Blending, Detail, Layers, MeshPass, Occlusion, Shading, SurfaceKey};
use workshop::CompileThread;

use super::{Culling, device::Caps};

pub(super) const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// Three numbers and a depth, for passes that record something else than a picture.
pub(super) const RECORD_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
/// A pixel's open share and its depth.
pub(super) const OPENNESS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Float;
/// An instance's id, and the bits of its depth.
pub(super) const ID_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;
/// Depth is reversed, with 1 at the near plane: a float's precision then evens out over distance.
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

enum Slot {
    Ordered,
    /// The workshop could not build it.
    Failed,
    Built(Built),
}

pub(super) struct Pipelines {
    pub layouts: Arc<Layouts>,
    /// Whether a surface may be left out until its pipeline is there.
    pub may_defer: bool,
    /// How many this frame has had to wait for.
    pub awaited: u64,
    compiler: Compiler,
    workshop: Option<CompileThread>,
    slots: FxHashMap<Key, Slot>,
    /// The kinds of pass that there have been, and how many of them before this frame.
    passes: (Vec<MeshPass>, usize),
    /// What a first light, shadow or pane of glass would need, until it has been ordered.
    foreseen: Vec<Key>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, caps: &Caps) -> Self {
        let compiler = Compiler::new(device, caps.streams_instances);
        let resamplers = [false, true].map(|blurs| Key::Screen(Screen::Resample { blurs, mixes: false }));
        let kernels =
            Kernel::ALL.iter().filter(|kernel| caps.has_compute && kernel.serves_content(caps.culling == Culling::Gpu));
        Self {
            layouts: compiler.layouts.clone(),
            may_defer: false,
            awaited: 0,
            workshop: caps.avoids_hitches.then(|| CompileThread::start(compiler.clone())).flatten(),
            compiler,
            slots: FxHashMap::default(),
            passes: Default::default(),
            foreseen: [Key::DepthEraser]
                .into_iter()
                .chain(resamplers)
                .chain(kernels.map(|&kernel| Key::Kernel(kernel)))
                .collect(),
        }
    }

    pub fn begin_frame(&mut self) {
        (self.awaited, self.passes.1) = (0, self.passes.0.len());
        let Some(workshop) = &self.workshop else { return };
        self.slots
            .extend(workshop.finished.try_iter().map(|(key, built)| (key, built.map_or(Slot::Failed, Slot::Built))));
        // Not sooner, or the first picture would share the machine with them.
        if !self.slots.is_empty() {
            std::mem::take(&mut self.foreseen).into_iter().for_each(|key| _ = self.order(key));
        }
    }

    /// `None` while it is being built. The first frame of a kind of pass waits, since it would otherwise be empty.
    pub fn mesh(&mut self, surface: SurfaceKey, pass: MeshPass) -> Option<&wgpu::RenderPipeline> {
        let key = Key::Mesh(surface.in_pass(pass), pass);
        if !matches!(self.slots.get(&key), Some(Slot::Built(_))) {
            let (passes, known) = &mut self.passes;
            let is_known = passes[..*known].contains(&pass) || (pass == MeshPass::Shadow && *known > 0);
            passes.extend((!passes.contains(&pass)).then_some(pass));
            if self.may_defer && is_known && self.order(key) {
                return None;
            }
        }
        let Built::Mesh(pipeline) = self.wait_for(key) else { unreachable!("a key has its kind of pipeline") };
        Some(pipeline)
    }

    /// The pipeline, and the layout of its one bind group.
    pub fn screen(&mut self, screen: Screen) -> (&wgpu::RenderPipeline, &wgpu::BindGroupLayout) {
        let Built::Screen(layout, pipeline) = self.wait_for(Key::Screen(screen)) else {
            unreachable!("a key has its kind of pipeline")
        };
        (pipeline, layout)
    }

    /// Clears a depth target within the viewport, which a pass's own clear cannot.
    pub fn depth_eraser(&mut self) -> &wgpu::RenderPipeline {
        let Built::Mesh(pipeline) = self.wait_for(Key::DepthEraser) else {
            unreachable!("a key has its kind of pipeline")
        };
        pipeline
    }

    /// The pipeline, and the layout of its one bind group.
    pub fn kernel(&mut self, kernel: Kernel) -> (&wgpu::ComputePipeline, &wgpu::BindGroupLayout) {
        let Built::Kernel(layout, pipeline) = self.wait_for(Key::Kernel(kernel)) else {
            unreachable!("a key has its kind of pipeline")
        };
        (pipeline, layout)
    }

    /// Returns whether the workshop is at it.
    fn order(&mut self, key: Key) -> bool {
        let Some(workshop) = &self.workshop else { return false };
        let slot = self.slots.entry(key).or_insert_with(|| {
            workshop.order(key);
            Slot::Ordered
        });
        matches!(slot, Slot::Ordered)
    }

    fn wait_for(&mut self, key: Key) -> &Built {
        let slot = self.slots.entry(key).or_insert(Slot::Failed);
        if !matches!(slot, Slot::Built(_)) {
            self.awaited += 1;
            let workshop =
                self.workshop.as_ref().filter(|workshop| matches!(slot, Slot::Ordered) && !workshop.cancel(key));
            let mut own = None;
            for (finished, built) in workshop.iter().flat_map(|workshop| &workshop.finished) {
                if finished == key {
                    own = built;
                    break;
                }
                self.slots.insert(finished, built.map_or(Slot::Failed, Slot::Built));
            }
            self.slots.insert(key, Slot::Built(own.unwrap_or_else(|| self.compiler.build(key))));
        }
        let Slot::Built(built) = &self.slots[&key] else { unreachable!("it was just built") };
        built
    }
}
