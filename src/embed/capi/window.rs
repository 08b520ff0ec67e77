//! A window that C made.

use std::{ffi::c_void, num::NonZero, ptr::NonNull};

use wgpu::rwh::{self, RawDisplayHandle, RawWindowHandle};

use super::context::{Outcome, given};

/// `display` is a `Display*`, and `window` a `Window`.
pub const PROSCENIUM_XLIB: u32 = 1;
/// `display` is a `wl_display*`, and `window` a `wl_surface*`.
pub const PROSCENIUM_WAYLAND: u32 = 2;
/// `display` is the `HINSTANCE`, and `window` an `HWND`.
pub const PROSCENIUM_WIN32: u32 = 3;
/// `display` is not used, and `window` is an `NSView*`.
pub const PROSCENIUM_APPKIT: u32 = 4;

#[derive(Debug)]
pub(super) struct NativeWindow(RawDisplayHandle, RawWindowHandle);

// SAFETY: the handles are only read, and the header says what the window system must allow.
unsafe impl Send for NativeWindow {}
// SAFETY: as above.
unsafe impl Sync for NativeWindow {}

impl NativeWindow {
    /// # Safety
    /// The handles are of this kind, and outlive the value.
    pub unsafe fn new(kind: u32, display: *mut c_void, window: usize) -> Outcome<Self> {
        let (display, pointer) = (NonNull::new(display), given(NonNull::new(window as *mut c_void), "window")?);
        Ok(match kind {
            PROSCENIUM_XLIB => Self(
                rwh::XlibDisplayHandle::new(Some(given(display, "display")?), 0).into(),
                rwh::XlibWindowHandle::new(window as _).into(),
            ),
            PROSCENIUM_WAYLAND => Self(
                rwh::WaylandDisplayHandle::new(given(display, "display")?).into(),
                rwh::WaylandWindowHandle::new(pointer).into(),
            ),
            PROSCENIUM_WIN32 => {
                let mut handle = rwh::Win32WindowHandle::new(pointer.addr().cast_signed());
                handle.hinstance = display.map(NonNull::addr).map(NonZero::<usize>::cast_signed);
                Self(rwh::WindowsDisplayHandle::new().into(), handle.into())
            }
            PROSCENIUM_APPKIT => {
                Self(rwh::AppKitDisplayHandle::new().into(), rwh::AppKitWindowHandle::new(pointer).into())
            }
            _ => return Err(format!("{kind} is not a kind of window").into()),
        })
    }
}

impl rwh::HasDisplayHandle for NativeWindow {
    fn display_handle(&self) -> Result<rwh::DisplayHandle<'_>, rwh::HandleError> {
        // SAFETY: promised to `new`.
        Ok(unsafe { rwh::DisplayHandle::borrow_raw(self.0) })
    }
}

impl rwh::HasWindowHandle for NativeWindow {
    fn window_handle(&self) -> Result<rwh::WindowHandle<'_>, rwh::HandleError> {
        // SAFETY: promised to `new`.
        Ok(unsafe { rwh::WindowHandle::borrow_raw(self.1) })
    }
}
