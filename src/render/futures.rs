//! The calls that wait, in forms that a browser allows too.

use super::{RenderError, Renderer, RendererOptions};
use crate::command::{Image, Request, View};

impl Renderer {
    /// A renderer without a window or a canvas.
    pub async fn new_async(options: &RendererOptions) -> Result<Self, RenderError> {
        #[cfg(target_family = "wasm")]
        return Self::without_canvas(options).await;
        #[cfg(not(target_family = "wasm"))]
        Self::new(options)
    }

    /// A renderer that presents to a canvas, in a page or in a worker: `wgpu::SurfaceTarget::Canvas` or
    /// `OffscreenCanvas`. The canvas takes the size of each view that is drawn. It exists only in a browser.
    #[cfg(any(target_family = "wasm", doc))]
    pub async fn for_canvas(
        canvas: wgpu::SurfaceTarget<'static>,
        options: &RendererOptions,
    ) -> Result<Self, RenderError> {
        Self::with_canvas(canvas, options).await
    }

    /// Sends this frame's packet, and waits until the game may start the next frame. In a browser that is when the
    /// device has finished the frame before, so that frames do not pile up in front of a slow one.
    pub async fn end_frame_async(&mut self) -> Result<(), RenderError> {
        #[cfg(target_family = "wasm")]
        return self.end_frame_in_step().await;
        #[cfg(not(target_family = "wasm"))]
        self.end_frame()
    }

    /// Ends the frame, and waits until the device has finished it and all before it.
    pub async fn flush_async(&mut self) -> Result<(), RenderError> {
        #[cfg(target_family = "wasm")]
        return self.finish_frames().await;
        #[cfg(not(target_family = "wasm"))]
        self.flush()
    }

    /// Ends the frame, and waits for a request's answer. It must be this renderer's, and not taken yet.
    pub async fn wait_for_async<T>(&mut self, request: Request<T>) -> Result<T, RenderError> {
        #[cfg(target_family = "wasm")]
        return self.answer(request).await;
        #[cfg(not(target_family = "wasm"))]
        self.wait_for(request)
    }

    /// Ends the frame, draws a view of it into memory, and waits for the picture.
    pub async fn read_pixels_async(&mut self, view: &View) -> Result<Image, RenderError> {
        let request = self.writer.read_pixels(view)?;
        self.wait_for_async(request).await
    }
}
