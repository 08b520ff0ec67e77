//! The names that a user's shader shares with the engine's.

use super::tokens::Declaration;

/// The contract's types, under the engine's names for them.
pub(super) const TYPES: &str = include_str!("../../../shaders/user/contract.wgsl");

/// What a shader may use without declaring it: the user's name, then the engine's. A declaration of the user's shadows
/// it, so adding a name here breaks no shader.
pub(super) const PROVIDED: [(&str, &str); 7] = [
    ("Vertex", "HookVertex"),
    ("Surface", "HookSurface"),
    ("Light", "HookLight"),
    ("Pixel", "HookPixel"),
    ("pixel_at", "hook_pixel_at"),
    ("screen_from_world", "hook_screen_from_world"),
    ("params", "hook_params"),
];

/// A function that a user may write, and the engine calls as `hook_` and its name.
pub(super) struct Hook {
    pub name: &'static str,
    pub signature: &'static str,
    /// The rest of a function that stands in for it.
    pub stand_in: &'static str,
    /// An entry point that calls it, for checking.
    pub caller: &'static str,
}

pub(super) const HOOKS: [Hook; 4] = [
    Hook {
        name: "vertex",
        signature: "fn vertex(v: ptr<function, Vertex>)",
        stand_in: "(v: ptr<function, HookVertex>) {}",
        caller: "@vertex fn hook_check_vertex() -> @builtin(position) vec4<f32> {
            var hook_v: HookVertex; vertex(&hook_v); return hook_v.color; }",
    },
    Hook {
        name: "surface",
        signature: "fn surface(s: ptr<function, Surface>)",
        stand_in: "(s: ptr<function, HookSurface>) {}",
        caller: "@fragment fn hook_check_surface() { var hook_s: HookSurface; surface(&hook_s); }",
    },
    Hook {
        name: "lighting",
        signature: "fn lighting(s: Surface, light: Light) -> vec3f",
        stand_in: "(s: HookSurface, light: HookLight) -> vec3<f32> { return vec3(0.0); }",
        caller: "@fragment fn hook_check_lighting() { let hook_c: vec3<f32> = lighting(HookSurface(), HookLight()); }",
    },
    Hook {
        name: "effect",
        signature: "fn effect(p: Pixel) -> vec4f",
        stand_in: "(p: HookPixel) -> vec4<f32> { return p.color; }",
        caller: "@fragment fn hook_check_effect() { let hook_c: vec4<f32> = effect(HookPixel()); }",
    },
];

/// A shader's top-level declarations.
pub(super) struct Declarations<'a>(pub Vec<Declaration<'a>>);

impl<'a> Declarations<'a> {
    pub fn find(&self, name: &str) -> Option<&Declaration<'a>> {
        self.0.iter().find(|declaration| declaration.name.text == name)
    }

    /// Whether this name is declared with this keyword.
    pub fn has(&self, keyword: &str, name: &str) -> bool {
        self.find(name).is_some_and(|declaration| declaration.keyword == keyword)
    }
}
