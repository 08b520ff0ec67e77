//! What a handle stands for, and the guard around every call.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    ffi::CString,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{arguments::Outcome, materials::Materials, types::ProsceniumPartHit};
use crate::{
    asset::{Clip, Font, Model, Sky},
    command::{CommandError, Handle, HandleTable, View},
    embed::{ObjectId, Orbit, PartId, Scene, Tools},
    render::Renderer,
};

/// What the handles of one device share.
struct Shared {
    renderer: Renderer,
    /// Each with the point of the world that it is measured from.
    models: HandleTable<(Model, DVec3)>,
    materials: Materials,
    /// By their handle.
    stages: BTreeMap<u64, Stage>,
}

/// What each handle has of its own.
pub(super) struct Stage {
    pub scene: Scene,
    pub view: View,
    /// Of each object that is a model.
    pub clips: FxHashMap<ObjectId, Vec<Arc<Clip>>>,
    /// The shaders of the view's effects.
    pub effects: Vec<Handle>,
    pub sky: Option<Sky>,
    pub has_window: bool,
    /// As the camera was last placed.
    pub orbit: Orbit,
    pub tools: Tools,
    pub gizmo_part: Option<PartId>,
    pub outlined: Vec<PartId>,
    pub font: Option<Font>,
    /// What C has been given pointers to.
    pub hits: Vec<ProsceniumPartHit>,
    pub name: CString,
}

/// What a call works on.
pub(super) struct Context<'a> {
    pub renderer: &'a mut Renderer,
    pub models: &'a mut HandleTable<(Model, DVec3)>,
    pub materials: &'a mut Materials,
    pub stage: &'a mut Stage,
}

impl Context<'_> {
    /// Readies the scene and the view to be drawn.
    pub fn update(&mut self, seconds: f32) -> Result<(), CommandError> {
        let Stage { scene, view, effects, tools, outlined, .. } = &mut self.stage;
        view.effects = effects.iter().filter_map(|&effect| self.materials.shaders.get(effect)).cloned().collect();
        let updated = scene.update(self.renderer.writer(), seconds);
        view.outline = (!outlined.is_empty()).then(|| scene.outline_parts(outlined.iter().copied()));
        view.overlay = None;
        tools.paint(view);
        updated
    }
}

type Contexts = BTreeMap<u64, Arc<Mutex<Shared>>>;

/// The last handle given out, and the live ones.
static CONTEXTS: Mutex<(u64, Contexts)> = Mutex::new((0, BTreeMap::new()));

thread_local! {
    pub(super) static LAST_ERROR: RefCell<CString> = RefCell::default();
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

const STALE: &str = "the renderer handle is null, or was destroyed";

fn find(handle: u64) -> Outcome<Arc<Mutex<Shared>>> {
    Ok(locked(&CONTEXTS).1.get(&handle).cloned().ok_or(STALE)?)
}

fn add_stage(shared: Arc<Mutex<Shared>>, size: (u32, u32), has_window: bool) -> u64 {
    let Shared { renderer, stages, .. } = &mut *locked(&shared);
    let scene = Scene::new(renderer.writer());
    let view = scene.view(size, &Orbit::default());
    let (last, contexts) = &mut *locked(&CONTEXTS);
    *last += 1;
    let stage = Stage {
        scene,
        view,
        clips: Default::default(),
        effects: Vec::new(),
        sky: None,
        has_window,
        orbit: Orbit::default(),
        tools: Tools::default(),
        gizmo_part: None,
        outlined: Vec::new(),
        font: None,
        hits: Vec::new(),
        name: CString::default(),
    };
    stages.insert(*last, stage);
    contexts.insert(*last, shared.clone());
    *last
}

pub(super) fn open(renderer: Renderer, size: (u32, u32), has_window: bool) -> u64 {
    let shared =
        Shared { renderer, models: HandleTable::default(), materials: Materials::default(), stages: BTreeMap::new() };
    add_stage(Arc::new(Mutex::new(shared)), size, has_window)
}

pub(super) fn open_beside(handle: u64, size: (u32, u32)) -> Outcome<u64> {
    Ok(add_stage(find(handle)?, size, false))
}

pub(super) fn close(handle: u64) -> Outcome {
    let shared = locked(&CONTEXTS).1.remove(&handle).ok_or(STALE)?;
    let Shared { renderer, stages, .. } = &mut *locked(&shared);
    Ok(stages.remove(&handle).ok_or(STALE)?.scene.destroy(renderer.writer())?)
}

/// Returns whether the work succeeded. If not, its error or panic is this thread's last error.
pub(super) fn guard(work: impl FnOnce() -> Outcome) -> bool {
    let message = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return true,
        Ok(Err(error)) => error.to_string(),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("a bug in Proscenium: {}", text.unwrap_or("no message"))
        }
    };
    LAST_ERROR.set(CString::new(message.replace('\0', " ")).unwrap_or_default());
    false
}

pub(super) fn with(handle: u64, work: impl FnOnce(&mut Context) -> Outcome) -> bool {
    guard(|| {
        let shared = find(handle)?;
        let Shared { renderer, models, materials, stages } = &mut *locked(&shared);
        let stage = stages.get_mut(&handle).ok_or(STALE)?;
        let outcome = work(&mut Context { renderer, models, materials, stage });
        // Any of the scenes may be the next to draw these assets.
        renderer.writer().update_assets(stage.scene.asset_updates.drain(..));
        outcome
    })
}
