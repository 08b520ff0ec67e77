//! Checking a shader's source, and setting its inputs.

use proscenium::{
    asset::{AssetError, ColorSpace, Shader, Texture},
    glam::{Vec2, Vec3},
};

use super::*;

// SHADER-3
#[test]
fn a_mistake_is_given_with_the_users_own_file_line_and_column() {
    let cases = [
        ("fn surface(s: ptr<function, Surface>) {\n    (*s).metalic = 1.0;\n}", "2:10", "metalic"),
        ("// é\nfn surface(s: ptr<function, Surface>) {\n  let é = 1.0 +;\n}", "3:16", "expected expression"),
        ("fn surface(s: ptr<function, Surface>) {\r\n  (*s).roughness = wobble;\r\n}", "2:20", "wobble"),
        ("fn surface(s: ptr<function, Surface>) {\n", "2:1", "closing brace"),
        ("\nfn surface(s: Surface) {}", "2:4", "fn surface(s: ptr<function, Surface>)"),
        ("fn effect(p: Pixel) -> vec3f { return p.normal; }", "1:4", "fn effect(p: Pixel) -> vec4f"),
        ("fn vertex(v: ptr<function, Vertex>) { (*v).uv = dpdx((*v).uv); }", "1:4", "derivatives"),
        ("fn vertex(v: ptr<function, Vertex>) { v.uv = pixel_at(v.uv).uv; }", "1:4", "pixel_at"),
        ("fn surface(s: ptr<function, Surface>) { s.base_color = vec3f(); }", "1:56", "another type"),
        ("fn effect(p: Pixel) -> vec4f { return p.normal; }", "1:39", "its declared type"),
        ("fn surface(s: ptr<function, Surface>) { s.metallic = time; }", "1:54", "a member of Vertex, Surface"),
        ("fn Surface(s: ptr<function, Surface>) {}", "1:4", "should it be named surface?"),
        ("struct Params { on: bool }", "1:1", "a member of Params must be"),
        ("fn helper() {}", "1:1", "none of the functions"),
        ("@group(0) @binding(0) var map: texture_2d<f32>;", "1:27", "leave out @group"),
        ("var map: texture_3d<f32>;", "1:5", "texture_2d<f32>"),
        ("struct Params { list: array<vec4f, 2> }", "1:8", "list"),
        ("@fragment fn main() {}", "1:14", "entry point"),
    ];
    for (source, place, why) in cases {
        let error = Shader::new("my water.wgsl", source).unwrap_err().to_string();
        assert!(error.starts_with(&format!("my water.wgsl:{place}: ")) && error.contains(why), "{source}\n{error}");
    }
}

// SHADER-3
#[test]
fn the_engines_names_are_out_of_reach() {
    for name in ["view.time", "material.roughness", "hook_params.x", "HALF_MAX", "max_element(vec3f())", "PI"] {
        let error = Shader::new("a.wgsl", &surface(&format!("(*s).roughness = {name};"))).unwrap_err();
        assert!(error.to_string().contains("no definition in scope"), "{name}: {error}");
    }
}

#[test]
fn a_shader_past_a_limit_is_refused_with_that_limit() {
    let textures: String = (0..6).map(|index| format!("var map_{index}: texture_2d<f32>;")).collect();
    let params: String = (0..65).map(|index| format!("p{index}: vec4f,")).collect();
    let cases = [
        (textures, "limit is 5"),
        (format!("struct Params {{ {params} }}"), "limit is 1024"),
        (" ".repeat(1 << 20), "limit is 262144"),
        (format!("const x = {}1{};", "(".repeat(20_000), ")".repeat(20_000)), "over 256"),
        (format!("const x = 1{};", "+1".repeat(60_000)), "over 256"),
        (format!("const x = {}1{};", "(".repeat(99), format!("){}", "+1".repeat(99)).repeat(99)), "over 256"),
        (format!("fn f() {{ if true {{}} {} }}", "else if true {} ".repeat(9_000)), "over 256"),
        (chain_of_calls(5_000), "1024 declarations"),
    ];
    for (source, limit) in cases {
        let error = Shader::new("a.wgsl", &(source + &surface(""))).unwrap_err().to_string();
        assert!(error.contains(limit), "{error}");
    }
}

/// `step_0` returns its argument through this many functions.
fn chain_of_calls(count: usize) -> String {
    let calls: String =
        (1..count).map(|next| format!("fn step_{}(x: f32) -> f32 {{ return step_{next}(x); }}", next - 1)).collect();
    format!("{calls} fn step_{}(x: f32) -> f32 {{ return x; }}", count - 1)
}

#[test]
fn a_shader_near_its_limits_is_drawn() {
    let table = format!("const TABLE = array({});", "-1.0, ".repeat(2000));
    let sum =
        format!("let x = (*s).time; (*s).base_color.g = x{}; (*s).base_color.b = TABLE[9] + 1.0;", " + x".repeat(240));
    let mut rig = Rig::new();
    rig.show(&square(2.0), shaded(&(chain_of_calls(1000) + &table + &surface(&sum))), at(0.0, 0.0));
    assert_eq!(rig.middle(), RED);
}

// SHADER-4
#[test]
fn a_wrong_name_or_type_lists_the_right_ones_and_changes_nothing() {
    let mut glow = shader(&format!(
        "struct Params {{ height: f32, glow: vec3f, count: u32 }} var map: texture_2d<f32>; {}",
        surface("")
    ));
    glow.set("glow", Vec3::new(1.0, 2.0, 3.0)).and(glow.set_numbers("count", &[7.0])).unwrap();
    let refusals: [Result<(), AssetError>; 5] = [
        glow.set("hieght", 1.0),
        glow.set("glow", Vec2::ONE),
        glow.set("height", f32::NAN),
        glow.set_numbers("glow", &[1.0, 2.0]),
        glow.set_numbers("count", &[-1.0]),
    ];
    for refusal in refusals {
        let error = refusal.unwrap_err().to_string();
        assert!(error.contains("test.wgsl") && error.ends_with("height: f32, glow: vec3f, count: u32"), "{error}");
    }
    let texture = Texture::new(1, 1, vec![0; 4], ColorSpace::Srgb).unwrap();
    assert!(glow.set_texture("mpa", texture).unwrap_err().to_string().ends_with("it has map"));
    let values: Vec<_> = glow.params().map(|(_, _, numbers)| numbers).collect();
    assert_eq!(values, [vec![0.0], vec![1.0, 2.0, 3.0], vec![7.0]]);
}

// SHADER-3
#[test]
fn a_users_names_do_not_clash_with_the_engines() {
    let source = "\u{feff}
        /* a /* nested */ comment */
        struct Light { view: f32, material: f32 }
        struct Attributes { Surface: vec3f }
        const PI = 0.0;
        var<private> view: Light;
        var<private> hook_params: f32;
        alias Color = vec3f;
        fn max_element(material: Color) -> Attributes { return Attributes(material); }
        fn pixel_at(position: f32) -> f32 { return position; }
        fn surface(surface: ptr<function, Surface>) {
            view.view = 1.0;
            let base_color = max_element(Color(PI, pixel_at(view.view), hook_params));
            surface.base_color = vec4f(base_color.Surface, 1.0);
        }";
    let mut rig = Rig::new();
    rig.show(&square(2.0), shaded(source), at(0.0, 0.0));
    assert_eq!((rig.middle(), rig.renderer.take_errors()), (GREEN, vec![]));
}

#[test]
fn half_typed_shaders_give_errors_and_never_panic() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    let examples =
        [include_str!("../../../examples/shaders/toon.wgsl"), include_str!("../../../examples/shaders/edges.wgsl")];
    let scraps =
        ["", "{", "}", "(", ";", "é", "/*", "@", "<", "var ", "struct ", "fn ", "Params", "params", "\"", "\u{2028}"];
    for example in examples.repeat(150) {
        let start = random.usize(..example.len());
        let end = (start + random.usize(..30)).min(example.len());
        let source = [&example[..start], scraps[random.usize(..scraps.len())], &example[end..]].concat();
        if let Err(error) = Shader::new("a.wgsl", &source) {
            let AssetError::Syntax { line, .. } = error else { panic!("{error}") };
            assert!(line <= source.lines().count() + 1, "{error}");
            refused += 1;
        }
    }
    assert!(refused > 100);
}
