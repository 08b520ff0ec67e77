use std::{
    sync::{Arc, Weak, atomic::Ordering},
    task::Poll,
};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Built, Pipeline, PipelineDesc, Source, UserShaders,
    compile_threads::CompileThreads,
    pipeline::{Compiler, Entry, SharedModule},
};
use crate::{
    command::SceneError,
    render::device::{Connection, Fault},
};

/// A pipeline outlives its last user by this many frames, so that a setting that is toggled, or a surface that comes
/// and goes, does not compile it again.
const GRACE_FRAMES: u32 = 600;

pub struct Pipelines {
    /// Whether this frame may skip a draw whose pipeline is still being built.
    pub may_defer: bool,
    /// How many pipelines this frame has waited for.
    pub awaited: u64,
    /// How many times this frame has gone on without one that was being built.
    pub deferred: u64,
    pub user_shaders: UserShaders,
    /// Declared before the entries, so that they have stopped when those are dropped.
    compile_threads: Option<CompileThreads>,
    compiler: Compiler,
    /// Each with the number of frames for which it has had no user.
    entries: FxHashMap<PipelineDesc, (Pipeline, u32)>,
    modules: FxHashMap<Source, Weak<SharedModule>>,
    /// The pipelines that this frame found to have failed.
    failures: Vec<(Source, Fault)>,
}

impl Pipelines {
    pub fn new(Connection { device, caps, pipeline_cache, refused_shaders, .. }: &Connection) -> Self {
        let compiler = Compiler {
            device: device.clone(),
            cache: pipeline_cache.as_ref().map(|cache| cache.raw.clone()),
            #[cfg(target_family = "wasm")]
            verdicts: Arc::default(),
        };
        Self {
            may_defer: false,
            awaited: 0,
            deferred: 0,
            user_shaders: UserShaders::refusing(refused_shaders),
            compile_threads: caps.avoids_hitches.then(|| CompileThreads::start(&compiler)).flatten(),
            compiler,
            entries: FxHashMap::default(),
            modules: FxHashMap::default(),
            failures: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Returns a handle to the pipeline of this description. It does not build it.
    pub fn acquire(&mut self, desc: PipelineDesc) -> Pipeline {
        let (pipeline, _) = self.entries.entry(desc).or_insert_with_key(|desc| {
            let shared = self.modules.entry(desc.program.source.clone()).or_default();
            let module = shared.upgrade().unwrap_or_default();
            *shared = Arc::downgrade(&module);
            (Arc::new(Entry::new(desc.clone(), module)), 0)
        });
        pipeline.clone()
    }

    /// The pipeline of this description, if it has been built.
    pub fn find_built(&self, desc: &PipelineDesc) -> Option<Pipeline> {
        let (pipeline, _) = self.entries.get(desc)?;
        pipeline.outcome.get().is_some_and(Result::is_ok).then(|| pipeline.clone())
    }

    /// Has a compile thread build a pipeline. Returns whether there is such a thread.
    pub fn prewarm(&self, pipeline: &Pipeline) -> bool {
        let Some(thread) = &self.compile_threads else { return false };
        if !pipeline.is_queued.swap(true, Ordering::Relaxed) {
            thread.enqueue(pipeline);
        }
        true
    }

    /// Builds those that a frame is about to wait for, on all cores.
    pub fn build_together<'a>(&mut self, pipelines: impl Iterator<Item = &'a Pipeline>) {
        let missing: Vec<_> = pipelines.filter(|pipeline| pipeline.outcome.get().is_none()).collect();
        if missing.len() > 1 {
            self.awaited += missing.len() as u64;
            missing.par_iter().with_max_len(1).for_each(|pipeline| _ = pipeline.build(&self.compiler));
        }
    }

    /// Builds a pipeline now, if need be. `None` if it failed, which is reported once.
    pub fn wait<'a>(&mut self, pipeline: &'a Pipeline) -> Option<&'a Built> {
        self.awaited += u64::from(pipeline.outcome.get().is_none());
        let outcome = pipeline.build(&self.compiler).as_ref();
        if let Err(fault) = outcome
            && !pipeline.is_reported.swap(true, Ordering::Relaxed)
            && pipeline.desc.program.source.user.as_ref().is_none_or(|user| user.refuse())
        {
            self.user_shaders.refusals += u64::from(pipeline.desc.program.source.user.is_some());
            self.failures.push((pipeline.desc.program.source.clone(), fault.clone()));
        }
        outcome.ok()
    }

    /// As [`wait`](Self::wait), but in a frame that may defer, it leaves the building to a compile thread.
    pub fn poll<'a>(&mut self, pipeline: &'a Pipeline) -> Poll<Option<&'a Built>> {
        if pipeline.outcome.get().is_none() && self.may_defer && self.prewarm(pipeline) {
            self.deferred += 1;
            return Poll::Pending;
        }
        Poll::Ready(self.wait(pipeline))
    }

    /// On the pipelines of users' shaders that have been built since the last call.
    #[cfg(target_family = "wasm")]
    pub fn take_verdicts(&self) -> Vec<crate::render::device::Verdict> {
        std::mem::take(&mut self.compiler.verdicts.lock().expect("there is one thread"))
    }

    /// Frees unused pipelines, and reports those that the device refused. A lost or full device fails the whole frame.
    pub fn end_frame(&mut self, errors: &mut Vec<SceneError>) -> Result<(), Fault> {
        let count = self.entries.len();
        self.entries.retain(|desc, (pipeline, idle_frames)| {
            *idle_frames = if Arc::strong_count(pipeline) > 1 { 0 } else { *idle_frames + 1 };
            let is_orphan = desc.program.source.user.as_ref().is_some_and(|user| user.is_dropped());
            *idle_frames <= if is_orphan { 0 } else { GRACE_FRAMES }
        });
        if self.entries.len() < count {
            self.modules.retain(|_, module| module.strong_count() > 0);
        }
        self.user_shaders.free_dropped();
        self.failures.drain(..).try_for_each(|(source, fault)| {
            let Fault::Refused(why) = fault else { return Err(fault) };
            errors.push(match &source.user {
                Some(user) => SceneError::ShaderRefused { shader: user.name.clone(), why },
                None => SceneError::PipelineFailed { shader: source.label().into(), why },
            });
            Ok(())
        })
    }
}

/// Holds the pipeline that one place in a pass used last.
#[derive(Default)]
pub struct PipelineSlot(Option<Pipeline>);

impl PipelineSlot {
    /// Waits for the pipeline. `None` if it failed.
    pub fn get(&mut self, pipelines: &mut Pipelines, desc: PipelineDesc) -> Option<&Built> {
        self.0.take_if(|held| held.desc != desc);
        let pipeline = self.0.get_or_insert_with(|| pipelines.acquire(desc));
        pipelines.wait(pipeline)
    }
}
