//! A file's extension, a line feed, and the file: any model but glTF, an OBJ's materials, a shader or a colour table.
#![no_main]

use std::io::Cursor;

use proscenium::{
    asset::{Material, Mesh, ShaderInstance, Transform, shapes},
    embed::Scene,
    glam::Vec3,
    import,
};
use proscenium_fuzz::{import_options, play_and_draw, with_renderer, write};

const MODELS: [&str; 7] = ["stl", "obj", "ply", "dae", "urdf", "las", "laz"];
const OBJ: &[u8] = b"mtllib input.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wood\nf 1 2 3\n";

fn scan(minor_version: u8, format: u8, is_compressed: bool) -> Vec<u8> {
    let mut header = las::Builder::from((1, minor_version));
    header.point_format = las::point::Format { is_compressed, ..las::point::Format::new(format).unwrap() };
    let mut writer = las::Writer::new(Cursor::new(Vec::new()), header.into_header().unwrap()).unwrap();
    for index in 0..5 {
        let (color, gps_time) = (Some(las::Color::new(index * 900, 0, 9)), Some(0.0));
        writer.write_point(las::Point { x: index.into(), color, gps_time, ..Default::default() }).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

fn start() {
    // The importer catches the panics of some decoders, and libFuzzer's hook would abort on those too.
    drop(std::panic::take_hook());

    let plant = |extension: &str, file: &[u8]| {
        proscenium_fuzz::plant("files", &[extension.as_bytes(), b"\n", file].concat());
    };
    for (minor_version, format) in [(2, 3), (4, 7)] {
        plant("las", &scan(minor_version, format, false));
        plant("laz", &scan(minor_version, format, true));
    }
    for shader in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/shaders")).unwrap() {
        plant("wgsl", &std::fs::read(shader.unwrap().path()).unwrap());
    }
    plant("cube", format!("TITLE \"a\"\nDOMAIN_MAX 1 1 1\nLUT_3D_SIZE 2\n{}", "0 0.5 1\n".repeat(8)).as_bytes());
}

fn draw_with(shader: ShaderInstance) {
    with_renderer(|renderer| {
        let (mut scene, mut material) = (Scene::new(renderer.writer()), Material::default());
        material.shader = shader.shader().is_material().then(|| shader.clone());
        scene.add_mesh(&Mesh::new(shapes::cuboid(Vec3::ONE)).unwrap(), material, Transform::IDENTITY);
        _ = scene.update(renderer.writer(), 0.3);
        let mut view = scene.framed_view((16, 16));
        view.effects.extend(shader.shader().is_effect().then_some(shader));
        _ = renderer.writer().draw(&view);
        renderer.end_frame().unwrap();
        scene.destroy(renderer.writer()).unwrap();
    });
}

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| {
    let Some(end) = bytes.iter().position(|&byte| byte == b'\n') else { return };
    let (file, options) = (&bytes[end + 1..], import_options());
    let model = match std::str::from_utf8(&bytes[..end]) {
        Ok("cube") => return drop(import::load_color_lut(write("input.cube", file), &options)),
        Ok("wgsl") => {
            let Ok(shader) = import::load_shader(write("input.wgsl", file), &options) else { return };
            return draw_with(ShaderInstance::new(&shader));
        }
        Ok("mtl") => {
            write("input.mtl", file);
            write("input.obj", OBJ)
        }
        Ok(extension) if MODELS.contains(&extension) => write(&format!("input.{extension}"), file),
        _ => return,
    };
    if let Ok(import) = import::load_model(model, &options) {
        play_and_draw(&import.model);
    }
});
