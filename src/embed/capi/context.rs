//! What a handle stands for, and the guard around every call.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    error::Error,
    ffi::{CStr, CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::materials::Materials;
use crate::{
    asset::{Model, Sky},
    command::{HandleTable, View},
    embed::{ObjectId, Orbit, Scene},
    render::Renderer,
};

pub(super) type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub(super) struct Context {
    pub renderer: Renderer,
    pub scene: Scene,
    pub view: View,
    pub models: HandleTable<Model>,
    /// Of each object that is a model.
    pub clips: rustc_hash::FxHashMap<ObjectId, Vec<Arc<crate::asset::Clip>>>,
    pub materials: Materials,
    /// The shaders of the view's effects.
    pub effects: Vec<u64>,
    pub sky: Option<Sky>,
    pub has_window: bool,
}

type Contexts = BTreeMap<u64, Arc<Mutex<Context>>>;

/// The last handle given out, and the live ones.
static CONTEXTS: Mutex<(u64, Contexts)> = Mutex::new((0, BTreeMap::new()));

thread_local! {
    pub(super) static LAST_ERROR: RefCell<CString> = RefCell::default();
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

const STALE: &str = "the renderer handle is null, or was destroyed";

pub(super) fn open(mut renderer: Renderer, size: (u32, u32), has_window: bool) -> u64 {
    let scene = Scene::new(renderer.writer());
    let view = scene.view(size, &Orbit::default());
    let context = Context {
        renderer,
        scene,
        view,
        models: HandleTable::default(),
        clips: Default::default(),
        materials: Materials::default(),
        effects: Vec::new(),
        sky: None,
        has_window,
    };
    let (last, contexts) = &mut *locked(&CONTEXTS);
    *last += 1;
    contexts.insert(*last, Arc::new(Mutex::new(context)));
    *last
}

pub(super) fn close(handle: u64) -> Outcome {
    let context = locked(&CONTEXTS).1.remove(&handle);
    context.map(drop).ok_or_else(|| STALE.into())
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
        let context = locked(&CONTEXTS).1.get(&handle).cloned().ok_or(STALE)?;
        work(&mut locked(&context))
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
