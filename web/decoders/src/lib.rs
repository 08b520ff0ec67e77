//! Draco, Basis Universal, WebP and the WGSL compiler, as a module of their own.

use proscenium::asset::{BuiltInDecoders, Decoders};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn decode(job: &[u32], file: &[u8]) -> Result<Vec<u8>, String> {
    BuiltInDecoders.decode(job, file)
}
