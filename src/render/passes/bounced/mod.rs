//! Bounced light in real time: a final gather over a cache of light probes.
//!
//! The picture is divided into *cells* of one pixel or more. In each *step*, every cell sends a diffuse and a glossy path,
//! and some probes send theirs. A path mostly ends at its first hit, which takes the rest of its light from a probe. Each
//! cell keeps a running mean, which is denoised, and which the forward pass uses in place of the environment's light.

mod cells;
mod probes;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec4};

use self::{cells::Cells, probes::Probes};
#[cfg(test)]
pub use self::{
    cells::{GATHER, PACK},
    probes::UPDATE,
};
use crate::{
    command::SceneId,
    render::{
        device::Caps,
        geometry::Origin,
        gpu::{Binding, Gpu},
        tracer::{Slice, Subject, Wavefront},
        view::{Access, Pass, PassContext, Resource, ViewSettings, Viewpoint},
    },
};

/// A path that finds no probe goes on, up to this many bounces.
const BOUNCES: u32 = 5;

/// While things change, a cell's mean holds this many steps, so it is within 2% of a new light after a second at 60 Hz.
const SHORTEST_HISTORY: f32 = 12.0;

/// After this many steps with no change, the light is left as it is.
const SETTLING_STEPS: u32 = 96;

/// A picture that is read takes this many steps to fill the probes, and then the rest for its means.
const STILL_WARM_UP: u32 = 12;
const STILL_STEPS: u32 = STILL_WARM_UP + 32;

/// Twin of `Bounced` in `shaders/rays/probes.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BouncedUniform {
    previous_clip_from_relative: Mat4,
    previous_depth: Vec4,
    diffuse_history: f32,
    probe_history: f32,
    mirror_history: f32,
    probe_spacing: f32,
    step: u32,
    probe_budget: u32,
    previous_exposure: f32,
    first_screen_path: u32,
}

/// The most steps that each running mean may hold.
#[derive(Clone, Copy)]
struct HistoryLengths {
    diffuse: f32,
    mirror: f32,
    probe: f32,
}

pub struct Bounced {
    /// What the cells' light is of.
    subject: Option<Subject>,
    /// What the probes' places depend on.
    grid: Option<(SceneId, Origin, f32)>,
    /// The last step's camera and exposure.
    previous: Option<(Viewpoint, f32)>,
    steps: u32,
    /// Steps since the light last changed, and since the light or the camera did.
    steady_steps: u32,
    still_steps: u32,
    uniform: wgpu::Buffer,
    cells: Option<Cells>,
    probes: Probes,
    wavefront: Wavefront,
}

/// Cells are as small as a frame's budget of paths allows.
fn cell_grid(picture: UVec2, caps: &Caps, is_read: bool) -> UVec2 {
    let most = match (caps.is_software, is_read) {
        (true, false) => 1 << 15,
        (true, true) => 1 << 16,
        (false, _) => 1 << 18,
    };
    let mut grids = (1..).map(|side| picture.map(|pixels| pixels.div_ceil(side)));
    grids.find(|grid| grid.element_product() <= most).expect("one cell is within any budget")
}

impl Pass for Bounced {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings
            .shading
            .is_bounced
            .then_some(Access { reads: &[], writes: &[Resource::GatheredLight, Resource::OpaqueColor] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self {
            subject: None,
            grid: None,
            previous: None,
            steps: 0,
            steady_steps: 0,
            still_steps: 0,
            uniform: gpu.buffer("bounced", size_of::<BouncedUniform>() as u64, wgpu::BufferUsages::STORAGE),
            cells: None,
            probes: Probes::new(gpu),
            wavefront: Wavefront::new(gpu),
        }
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let Some(rays) = context.ray_scene else { return };
        context.gpu.mark("bounced light");
        let is_read = context.settings.is_read;
        let size = cell_grid(context.camera.cull.size, &context.gpu.caps, is_read);
        let (subject, grid) =
            (Subject::of(context, rays, BOUNCES), (context.view.scene, rays.anchor, context.view.probe_spacing));
        if self.grid.replace(grid) != Some(grid) {
            self.probes.forget(context.gpu);
            self.subject = None;
        }
        if self.subject.as_ref().is_none_or(|old| old.illumination != subject.illumination) {
            self.steady_steps = 0;
        }
        let is_resized = self.cells.take_if(|cells| cells.size != size).is_some();
        if is_resized || self.subject.as_ref() != Some(&subject) {
            self.still_steps = 0;
        }
        self.subject = Some(subject);

        let mut cells = self.cells.take().unwrap_or_else(|| Cells::new(context.gpu, size));
        // A picture that is read owes nothing to the frame before, and a path must not find the camera's fog.
        let reflects_screen = !is_read && context.view.fog.is_none();
        cells.has_screen &= reflects_screen;
        if self.still_steps < SETTLING_STEPS {
            let incomplete_draws = context.meshes.incomplete_draws.get();
            cells.draw_surfaces(context);
            let is_whole = context.meshes.incomplete_draws.get() == incomplete_draws;
            context.set_camera(context.view_uniform());
            if is_read {
                self.converge(context, &mut cells);
            } else {
                self.step(context, &mut cells, self.history_lengths());
                (self.steady_steps, self.still_steps) =
                    (self.steady_steps.saturating_add(1), self.still_steps + u32::from(is_whole));
            }
            cells.denoise(context.gpu);
        }
        context.meshes.incomplete_draws.update(|count| count + u64::from(self.still_steps < SETTLING_STEPS));
        context.frame.set_texture(Resource::GatheredLight, &cells.light);
        cells.has_screen = reflects_screen;
        if reflects_screen {
            context.frame.set_texture(Resource::OpaqueColor, &cells.screen);
        }
        self.cells = Some(cells);
    }
}

impl Bounced {
    /// They grow while nothing changes, by half of the steps, so that what came before the change still fades.
    fn history_lengths(&self) -> HistoryLengths {
        let diffuse = (self.steady_steps as f32 / 2.0).clamp(SHORTEST_HISTORY, SETTLING_STEPS as f32 / 2.0);
        HistoryLengths { diffuse, mirror: (self.still_steps as f32 / 2.0).clamp(2.0, diffuse), probe: diffuse / 4.0 }
    }

    /// Starts from nothing, so that a picture that is read does not depend on the frames before it.
    fn converge(&mut self, context: &mut PassContext<'_>, cells: &mut Cells) {
        self.probes.forget(context.gpu);
        self.steps = 0;
        for step in 0..STILL_STEPS {
            let kept = step.saturating_sub(STILL_WARM_UP) as f32;
            self.step(context, cells, HistoryLengths { diffuse: kept + 1.0, mirror: kept + 1.0, probe: kept + 2.0 });
        }
        (self.steady_steps, self.still_steps) = (SETTLING_STEPS, SETTLING_STEPS);
    }

    fn step(&mut self, context: &mut PassContext<'_>, cells: &mut Cells, lengths: HistoryLengths) {
        let (view, viewpoint) = (context.view, Viewpoint::of(context.view));
        let (previous, previous_exposure) =
            self.previous.replace((viewpoint, view.exposure)).unwrap_or((viewpoint, view.exposure));
        let uniform = BouncedUniform {
            previous_clip_from_relative: previous.clip_from_relative_to(&viewpoint, view.size),
            previous_depth: previous.depth_from_relative_to(&viewpoint),
            diffuse_history: lengths.diffuse,
            probe_history: lengths.probe,
            mirror_history: lengths.mirror,
            probe_spacing: view.probe_spacing,
            step: self.steps,
            probe_budget: self.probes.budget,
            previous_exposure,
            // The glossy paths are the last.
            first_screen_path: if cells.has_screen {
                self.probes.path_count() + cells.path_count() / 2
            } else {
                u32::MAX
            },
        };
        context.gpu.write(&self.uniform, 0, &[uniform]);
        let step = (35, Binding::Buffer(&self.uniform));
        // Each path is a pixel of its own to the random numbers, and each step its next sample.
        let sample = self.steps % (1 << 24);
        let slice = Slice {
            pixels: 0..self.probes.path_count() + cells.path_count(),
            samples: sample..sample + 1,
            bounces: BOUNCES,
        };
        self.wavefront.paths.begin(context, &slice);
        self.probes.start_paths(context, &self.wavefront.paths, step);
        cells.start_paths(context, &self.wavefront.paths, step);
        let [guides, light] = cells.screen_bindings();
        self.wavefront.trace(context, &slice, Some([step, self.probes.bound(), guides, light]));
        self.probes.update(context, &self.wavefront.paths, step);
        cells.accumulate(context, &self.wavefront.paths, step);
        context.feedback.stats.paths_traced += u64::from(slice.path_count());
        self.steps = self.steps.wrapping_add(1);
    }
}
