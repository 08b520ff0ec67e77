//! A window's handles, for threads that may not ask it for them.
#![allow(unsafe_code, reason = "raw handles have no lifetime")]

use std::{fmt::Debug, sync::Arc};

use wgpu::rwh::{self, HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};

#[derive(Debug)]
pub(crate) struct WindowHandles {
    display: RawDisplayHandle,
    window: RawWindowHandle,
    _owner: Option<Arc<dyn Debug + Send + Sync>>,
}

// SAFETY: the handles are only copied out, to make a surface. AppKit alone forbids that on another thread, and there
// `SurfaceSource` makes surfaces only on the window's own.
unsafe impl Send for WindowHandles {}
// SAFETY: as above.
unsafe impl Sync for WindowHandles {}

impl WindowHandles {
    pub fn of<W>(window: Arc<W>) -> Result<Self, rwh::HandleError>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        Ok(Self {
            display: window.display_handle()?.as_raw(),
            window: window.window_handle()?.as_raw(),
            _owner: Some(window),
        })
    }

    /// # Safety
    /// The handles are valid, and outlive the value.
    #[cfg(feature = "capi")]
    pub unsafe fn from_raw(display: RawDisplayHandle, window: RawWindowHandle) -> Self {
        Self { display, window, _owner: None }
    }
}

impl HasDisplayHandle for WindowHandles {
    fn display_handle(&self) -> Result<rwh::DisplayHandle<'_>, rwh::HandleError> {
        // SAFETY: a handle is valid while its owner lives, which is held here, or was promised to `from_raw`.
        Ok(unsafe { rwh::DisplayHandle::borrow_raw(self.display) })
    }
}

impl HasWindowHandle for WindowHandles {
    fn window_handle(&self) -> Result<rwh::WindowHandle<'_>, rwh::HandleError> {
        // SAFETY: as for the display's.
        Ok(unsafe { rwh::WindowHandle::borrow_raw(self.window) })
    }
}
