//! The path-traced picture: a film that gains samples for as long as nothing changes.

mod develop;

use glam::UVec2;

#[cfg(test)]
pub use self::develop::DEVELOP;
use self::develop::Developer;
use crate::{
    command::{PathTracing, SceneError},
    render::{
        device::Caps,
        gpu::{Binding, Dispatch, Gpu, TextureDesc, WORKGROUP, default_view, size_of_view},
        pipelines::{Kernel, Shader, shader},
        tracer::{Slice, Subject, Wavefront},
        view::{Access, Pass, PassContext, Resource, ViewSettings},
    },
};

pub static SHADER: Shader = shader!(
    "common/math",
    "common/origin",
    "common/view",
    "common/packing",
    "rays/scene",
    "rays/random",
    "rays/paths",
    "rays/guides",
    "rays/film",
    "passes/path_trace"
);

/// Of `shaders/rays/film.wgsl`.
const FILM_LAYERS: u32 = 16;

/// All of a read's slices are recorded before any is submitted, and each is a few hundred passes.
const MOST_SLICES_A_READ: u32 = 1024;

/// How far a film has got: all its pixels have `samples`, and those before `pixel` have one more.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Progress {
    samples: u32,
    pixel: u32,
}

pub struct PathTrace {
    subject: Option<Subject>,
    film: Option<wgpu::TextureView>,
    progress: Progress,
    /// What the developer's picture was made with, if it is of this subject.
    developed: Option<PathTracing>,
    developer: Developer,
    wavefront: Wavefront,
    start_paths: Dispatch,
    add_to_film: Dispatch,
}

/// The most paths in a slice. Each frame of a window has one, which should leave the window responsive.
fn slice_paths(caps: &Caps, is_read: bool) -> u32 {
    match (caps.is_software, is_read) {
        (true, false) => 1 << 13,
        (true, true) => 1 << 17,
        (false, _) => 1 << 19,
    }
}

impl Pass for PathTrace {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        settings.tracing.map(|_| Access { reads: &[], writes: &[Resource::TracedColor, Resource::TracedDepth] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self {
            subject: None,
            film: None,
            progress: Progress::default(),
            developed: None,
            developer: Developer::new(gpu),
            wavefront: Wavefront::new(gpu),
            start_paths: Dispatch::default(),
            add_to_film: Dispatch::default(),
        }
    }

    fn record(&mut self, context: &mut PassContext<'_>) {
        let Some((tracing, rays)) = context.settings.tracing.zip(context.ray_scene) else { return };
        context.gpu.mark("path tracing");
        context.set_camera(context.view_uniform());
        let (goal, subject) =
            (Progress { samples: tracing.samples, pixel: 0 }, Subject::of(context, rays, tracing.bounces));
        let is_new = self.subject.as_ref() != Some(&subject);
        if is_new || self.progress > goal {
            (self.subject, self.progress, self.developed) = (Some(subject), Progress::default(), None);
        }

        if context.settings.is_read {
            let mut slices = 0;
            while self.progress < goal && (slices < MOST_SLICES_A_READ || self.progress.pixel > 0) {
                self.trace_slice(context, tracing);
                slices += 1;
            }
            let (traced, wanted) = (self.progress.samples, goal.samples);
            context.feedback.errors.extend((traced < wanted).then_some(SceneError::TooManySamples { traced, wanted }));
        } else if self.progress < goal && !is_new {
            self.trace_slice(context, tracing);
        }

        // Denoising is slow, so it waits until the samples have doubled.
        let now = PathTracing { samples: self.progress.samples, ..tracing };
        let is_due = |old: PathTracing| old != now && (now == tracing || now.samples >= old.samples * 2);
        if let Some(film) = self.film.as_ref().filter(|_| now.samples > 0 && self.progress.pixel == 0)
            && self.developed.is_none_or(is_due)
        {
            self.developer.develop(context, film, now);
            self.developed = Some(now);
        }
        if let Some([color, depth]) = self.developer.picture.as_ref().filter(|_| self.developed.is_some()) {
            context.frame.set_texture(Resource::TracedColor, color);
            context.frame.set_texture(Resource::TracedDepth, depth);
        }
        context.meshes.incomplete_draws.update(|count| count + u64::from(self.progress < goal));
    }
}

impl PathTrace {
    /// Takes several samples of the whole picture if that fits in a slice, and else one of its next part.
    fn next_slice(
        &mut self,
        pixels: u32,
        most: u32,
        PathTracing { samples: wanted, bounces, .. }: PathTracing,
    ) -> Slice {
        let Progress { samples, pixel } = self.progress;
        let count = if pixel == 0 { (most / pixels).clamp(1, wanted - samples) } else { 1 };
        let end = pixels.min(pixel + most);
        self.progress = if end == pixels {
            Progress { samples: samples + count, pixel: 0 }
        } else {
            Progress { samples, pixel: end }
        };
        Slice { pixels: pixel..end, samples: samples..samples + count, bounces }
    }

    fn trace_slice(&mut self, context: &mut PassContext<'_>, tracing: PathTracing) {
        let size = context.camera.cull.size;
        let slice =
            self.next_slice(size.element_product(), slice_paths(&context.gpu.caps, context.settings.is_read), tracing);
        self.film.take_if(|film| size_of_view(film) != size);
        let film = self.film.get_or_insert_with(|| new_film(context.gpu, size));

        let paths = &mut self.wavefront.paths;
        paths.begin(context, &slice);
        let bindings = [(0, context.shared.view()), paths.scene(), paths.slice(), paths.states(), paths.queues()];
        self.start_paths.run(
            context.gpu,
            Kernel(&SHADER, "start_paths"),
            &bindings,
            slice.path_count().div_ceil(WORKGROUP),
        );
        self.wavefront.trace(context, &slice, None);
        let paths = &self.wavefront.paths;
        let bindings = [(0, context.shared.view()), paths.slice(), paths.states(), (34, Binding::Texture(film))];
        let workgroups = (slice.pixels.len() as u32).div_ceil(WORKGROUP);
        self.add_to_film.run(context.gpu, Kernel(&SHADER, "add_to_film"), &bindings, workgroups);
        context.feedback.stats.paths_traced += u64::from(slice.path_count());
    }
}

/// Each number has a layer of its own, since only such a format can be both read and written on every device.
fn new_film(gpu: &Gpu, size: UVec2) -> wgpu::TextureView {
    let desc = TextureDesc::stored("film", size, wgpu::TextureFormat::R32Float);
    default_view(&gpu.texture(TextureDesc { layers: FILM_LAYERS, ..desc }))
}
