//! Turns a checked shader into text that can be compiled with the engine's own: no name of the user's is left in it.

use super::{
    check::Inputs,
    contract::{Declarations, HOOKS, PROVIDED},
    tokens::rename,
};

/// The starts of the names that linking writes. A local variable with such a name is renamed too, or it could shadow one.
const TAKEN_PREFIXES: [&str; 4] = ["user_", "hook_", "Hook", "shared_"];

pub(super) fn link(source: &str, declarations: &Declarations<'_>, inputs: &Inputs) -> String {
    // The engine declares the textures and samplers, with their bindings.
    let mut source = source.to_owned();
    for declaration in inputs.textures.iter().chain(&inputs.samplers).filter_map(|name| declarations.find(name)) {
        source.replace_range(declaration.span.clone(), &" ".repeat(declaration.span.len()));
    }
    let mut linked = rename(&source, |name| linked_name(name, declarations, inputs));
    for hook in HOOKS.iter().filter(|hook| !declarations.has("fn", hook.name)) {
        linked += &format!("\nfn hook_{}{}", hook.name, hook.stand_in);
    }
    if !declarations.has("struct", "Params") {
        linked += "\nstruct HookParams { unused: f32 }";
    }
    linked + "\n"
}

fn linked_name(name: &str, declarations: &Declarations<'_>, inputs: &Inputs) -> Option<String> {
    let texture = |name: &str| inputs.textures.iter().position(|texture| texture == name);
    let (is_declared, is_own_sampler) =
        (declarations.find(name).is_some(), inputs.samplers.iter().any(|own| own == name));
    let sampler = name.strip_suffix("_sampler").and_then(texture).filter(|_| is_own_sampler || !is_declared);
    Some(if let Some(index) = texture(name) {
        format!("shared_texture_{index}")
    } else if let Some(index) = sampler.or(is_own_sampler.then_some(0)) {
        format!("shared_sampler_{index}")
    } else if HOOKS.iter().any(|hook| hook.name == name) && declarations.has("fn", name) {
        format!("hook_{name}")
    } else if name == "Params" && declarations.has("struct", name) {
        "HookParams".into()
    } else if is_declared || TAKEN_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        format!("user_{name}")
    } else {
        PROVIDED.iter().find(|(public, _)| *public == name)?.1.into()
    })
}
