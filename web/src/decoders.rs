//! The way to the module in `decoders/`, which the script fetches when a file or a shader needs it.

use std::cell::OnceCell;

use js_sys::{Function, Uint8Array, Uint32Array};
use proscenium::asset::Decoders;
use wasm_bindgen::prelude::*;

thread_local! {
    /// A texture keeps its decoders, and must be `Send`, which a function of JavaScript is not.
    static DECODE: OnceCell<Function> = const { OnceCell::new() };
}

#[wasm_bindgen(js_name = setDecoders)]
pub fn set_decoders(decode: Function) {
    DECODE.with(|known| _ = known.set(decode));
}

#[derive(Debug)]
pub struct FetchedDecoders;

impl FetchedDecoders {
    pub fn have_come() -> bool {
        DECODE.with(|known| known.get().is_some())
    }
}

impl Decoders for FetchedDecoders {
    fn decode(&self, job: &[u32], file: &[u8]) -> Result<Vec<u8>, String> {
        let decode = DECODE.with(|known| known.get().cloned()).ok_or("decoders.wasm could not be downloaded")?;
        match decode.call2(&JsValue::NULL, &Uint32Array::from(job), &Uint8Array::from(file)) {
            Ok(answer) => Ok(answer.unchecked_into::<Uint8Array>().to_vec()),
            Err(error) => Err(error.as_string().unwrap_or_else(|| "its decoder has failed".into())),
        }
    }
}
