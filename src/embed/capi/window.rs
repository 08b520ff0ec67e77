//! A window that C made.

use std::{ffi::c_void, num::NonZero, ptr::NonNull};

use wgpu::rwh;

use super::arguments::{Outcome, given};
use crate::render::WindowHandles;

/// `display` is a `Display*`, and `window` a `Window`.
pub const PROSCENIUM_XLIB: u32 = 1;
/// `display` is a `wl_display*`, and `window` a `wl_surface*`.
pub const PROSCENIUM_WAYLAND: u32 = 2;
/// `display` is the `HINSTANCE`, and `window` an `HWND`.
pub const PROSCENIUM_WIN32: u32 = 3;
/// `display` is not used, and `window` is an `NSView*`.
pub const PROSCENIUM_APPKIT: u32 = 4;

/// # Safety
/// The handles are of this kind, and outlive the value.
pub(super) unsafe fn native_window(kind: u32, display: *mut c_void, window: usize) -> Outcome<WindowHandles> {
    let (display, pointer) = (NonNull::new(display), given(NonNull::new(window as *mut c_void), "window")?);
    let (display, window) = match kind {
        PROSCENIUM_XLIB => (
            rwh::XlibDisplayHandle::new(Some(given(display, "display")?), 0).into(),
            rwh::XlibWindowHandle::new(window as _).into(),
        ),
        PROSCENIUM_WAYLAND => (
            rwh::WaylandDisplayHandle::new(given(display, "display")?).into(),
            rwh::WaylandWindowHandle::new(pointer).into(),
        ),
        PROSCENIUM_WIN32 => {
            let mut handle = rwh::Win32WindowHandle::new(pointer.addr().cast_signed());
            handle.hinstance = display.map(NonNull::addr).map(NonZero::<usize>::cast_signed);
            (rwh::WindowsDisplayHandle::new().into(), handle.into())
        }
        PROSCENIUM_APPKIT => (rwh::AppKitDisplayHandle::new().into(), rwh::AppKitWindowHandle::new(pointer).into()),
        _ => return Err(format!("{kind} is not a kind of window").into()),
    };
    // SAFETY: the caller's promise is the same.
    Ok(unsafe { WindowHandles::from_raw(display, window) })
}
