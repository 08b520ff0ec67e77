//! `proscenium-bindgen MODULE.wasm FOLDER NAME` writes `NAME.js` and `NAME_bg.wasm`.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: proscenium-bindgen MODULE.wasm FOLDER NAME");
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.omit_default_module_path(true);
    bindgen.remove_name_section(true).remove_producers_section(true).generate(folder)
}
