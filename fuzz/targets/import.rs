//! A glTF file. What loads is also played and drawn.
#![no_main]

use proscenium::import;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = proscenium_fuzz::gltf_of(bytes);
    if let Ok(import) = import::load_gltf_bytes("input", &file, &proscenium_fuzz::import_options()) {
        proscenium_fuzz::play_and_draw(&import.model);
    }
});
