//! What a handle stands for, and the guard around every call.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    error::Error,
    ffi::{CStr, CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rustc_hash::FxHashMap;

use super::materials::Materials;
use crate::{
    asset::{Clip, Model, Sky},
    command::{CommandError, Handle, HandleTable, View},
    embed::{ObjectId, Orbit, Scene},
    render::Renderer,
};

pub(super) type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// What the handles of one device share.
struct Shared {
    renderer: Renderer,
    models: HandleTable<Model>,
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
}

/// What a call works on.
pub(super) struct Context<'a> {
    pub renderer: &'a mut Renderer,
    pub models: &'a mut HandleTable<Model>,
    pub materials: &'a mut Materials,
    pub stage: &'a mut Stage,
}

impl Context<'_> {
    /// Readies the scene and the view to be drawn.
    pub fn update(&mut self, seconds: f32) -> Result<(), CommandError> {
        let Stage { scene, view, effects, .. } = &mut self.stage;
        view.effects = effects.iter().filter_map(|&effect| self.materials.shaders.get(effect)).cloned().collect();
        scene.update(self.renderer.writer(), seconds)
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
    stages.insert(*last, Stage { scene, view, clips: Default::default(), effects: Vec::new(), sky: None, has_window });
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

pub(super) fn given<T>(argument: Option<T>, name: &str) -> Outcome<T> {
    argument.ok_or_else(|| format!("{name} is null").into())
}

/// # Safety
/// The pointer is null, or leads to text that ends in a zero and outlives `'a`.
pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    // SAFETY: the caller's promise.
    let text = given((!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }), name)?;
    text.to_str().map_err(|_| format!("{name} is not UTF-8").into())
}

/// # Safety
/// The pointer is null, or leads to `count` values that outlive `'a`.
pub(super) unsafe fn values<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    // SAFETY: the caller's promise.
    let values = (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) });
    given(values.or((count == 0).then_some(&[])), name)
}
