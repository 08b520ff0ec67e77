//! A Rust program in a page: it plays a capture, and reads each frame back.

use std::io::Cursor;

use js_sys::{Array, Function, Uint8Array};
use proscenium::{
    capture::Replay,
    render::{Culling, Renderer, RendererOptions},
};
use wasm_bindgen::prelude::*;

/// Gives `take` each frame's RGBA, and what the renderer had to skip in it.
#[wasm_bindgen]
pub async fn replay(capture: Vec<u8>, culls_on_gpu: bool, take: Function, on_panic: Function) -> Result<(), JsError> {
    std::panic::set_hook(Box::new(move |panic| _ = on_panic.call1(&JsValue::NULL, &panic.to_string().into())));
    let mut options = RendererOptions::default();
    options.culling = if culls_on_gpu { Culling::Gpu } else { Culling::Cpu };
    let (mut renderer, mut replay) = (Renderer::new_async(&options).await?, Replay::new(Cursor::new(capture))?);
    while let Some(view) = replay.next_frame(renderer.writer())? {
        let image = renderer.read_pixels_async(&view).await?;
        let skipped: Array = renderer.take_errors().iter().map(|error| JsValue::from(error.to_string())).collect();
        _ = take.call2(&JsValue::NULL, &Uint8Array::from(&image.rgba[..]), &skipped);
    }
    Ok(())
}
