//! Looks on the command line.

use std::path::Path;

use super::{lens::ROTATING_CUBE, *};
use crate::gltf_file::{File, png, write};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn render(folder: &Path, flags: &str) -> std::process::Output {
    program(folder)
        .args("render model.glb -o out.png --size 96x96".split(' '))
        .args(flags.split_whitespace())
        .output()
        .unwrap()
}

fn rendered(folder: &Path, flags: &str) -> image::RgbaImage {
    succeeded(render(folder, flags));
    read_png(folder.join("out.png"))
}

fn folder_with_shaders() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let color = "params.color * (*s).time * textureSample(map, map_sampler, (*s).uv).rgb";
    let files = [
        ("model.glb", File::square().glb()),
        (
            "paint.wgsl",
            format!("struct Params {{ color: vec3f }}\r\nvar map: texture_2d<f32>;\r\n{}", painted(color)).into(),
        ),
        ("turn.wgsl", effect("p.color.brg").into()),
        (
            "dim.wgsl",
            format!("struct Params {{ green: f32 }} {}", effect("p.color.rgb * vec3f(1.0, params.green, 1.0)")).into(),
        ),
        ("broken.wgsl", b"\nfn surface(s: ptr<function, Surface>) { oops(); }".into()),
        ("look.cube", ROTATING_CUBE.into()),
        ("blue.png", png(BLUE)),
    ];
    files.into_iter().for_each(|(name, bytes)| _ = write(folder.path(), name, bytes));
    folder
}

#[test]
fn render_takes_shaders_their_inputs_and_the_built_in_effects() {
    let folder = folder_with_shaders();
    let red = "--material paint.wgsl --param color=0.5,0,0 --time 2";
    let cases = [
        (red.to_owned(), RED),
        ("--material paint.wgsl --param color=1,1,1 --time 1 --texture map=blue.png".into(), BLUE),
        (format!("{red} --effect turn.wgsl --effect dim.wgsl --param green=0.5"), [0, encoded(0.5), 0]),
        (format!("{red} --effect dim.wgsl --effect turn.wgsl --param green=0.5"), GREEN),
        (format!("{red} --alpha-mode add --background 0000ff"), [255, 0, 255]),
        (format!("{red} --lut look.cube"), GREEN),
        ("--auto-exposure --orbit 0,90,1".into(), grey(0.18)),
    ];
    for (flags, expected) in cases {
        let [r, g, b, _] = rendered(folder.path(), &format!("--tonemap none {flags}")).get_pixel(48, 48).0;
        assert_near([r, g, b], expected, 3);
    }
    let plain = rendered(folder.path(), "");
    for flags in ["--fog 0.5", "--sky 30,90", "--focus 1,0.2"] {
        assert!(share_differing(&plain, &rendered(folder.path(), flags), 12) > 0.01, "{flags}");
    }
}

#[test]
fn a_mistake_in_a_shader_or_its_flags_is_named() {
    let folder = folder_with_shaders();
    let cases = [
        ("--material broken.wgsl", "broken.wgsl:2:41: no definition in scope for identifier: `oops`"),
        ("--material turn.wgsl", "give it as --effect"),
        ("--effect absent.wgsl", "absent.wgsl"),
        ("--material paint.wgsl --param colour=1,0,0", "it has color: vec3f"),
        ("--material paint.wgsl --param color=1", "it has color: vec3f"),
        ("--param color=1", "give --material or --effect"),
        ("--lut turn.wgsl", "turn.wgsl:1:1"),
    ];
    for (flags, why) in cases {
        let output = render(folder.path(), flags);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && said.contains(why) && !folder.path().join("out.png").exists(),
            "{flags}: {said}"
        );
    }
}

#[test]
fn each_example_is_under_forty_lines_and_changes_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(format!("{ROOT}/assets/robot.glb"), folder.path().join("model.glb")).unwrap();
    let (plain, examples) = (rendered(folder.path(), ""), files_under(&Path::new(ROOT).join("examples/shaders")));
    assert_eq!(examples.len(), 5);
    for example in examples {
        let source = std::fs::read_to_string(&example).unwrap();
        let flag = if shader(&source).shader().is_effect() { "--effect" } else { "--material" };
        write(folder.path(), "example.wgsl", &source);
        let share = share_differing(&plain, &rendered(folder.path(), &format!("{flag} example.wgsl")), 12);
        assert!(source.lines().count() < 40 && share > 0.02, "{example:?}: {share}");
    }
}

#[test]
fn each_shader_in_the_manual_is_valid() {
    let manual = std::fs::read_to_string(format!("{ROOT}/docs/shaders.md")).unwrap();
    let sources: Vec<_> = manual.split("```wgsl").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(sources.len() >= 4);
    sources.into_iter().for_each(|source| _ = shader(source));
}
