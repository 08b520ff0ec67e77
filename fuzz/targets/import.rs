//! A whole file, or JSON, a zero and a buffer, which are made a GLB. What loads is also played and drawn.
#![no_main]

use proscenium::{animation::Playback, asset::Transform, embed::Scene, import};

fn glb(json: &[u8], buffer: &[u8]) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let length = word(28 + json.len() + buffer.len());
    [&b"glTF"[..], &word(2), &length, &word(json.len()), b"JSON", json, &word(buffer.len()), b"BIN\0", buffer].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = match bytes.iter().position(|&byte| byte == 0) {
        Some(end) if bytes[0] == b'{' => glb(&bytes[..end], &bytes[end + 1..]),
        _ => bytes.to_vec(),
    };
    let mut options = import::ImportOptions::default();
    (options.limits.decoded_bytes, options.limits.image_bytes) = (16 << 20, 1 << 20);
    let Ok(import) = import::load_gltf_bytes("input", &file, &options) else { return };
    proscenium_fuzz::with_renderer(|renderer| {
        let mut scene = Scene::new(renderer.writer());
        let object = scene.add_model(&import.model, Transform::IDENTITY);
        for clip in import.model.clips.iter().take(2) {
            _ = scene.animator(object).map(|animator| animator.cross_fade(Playback::looping(clip), 0.5));
            _ = scene.update(renderer.writer(), 0.3);
        }
        _ = scene.update(renderer.writer(), 0.3);
        _ = renderer.writer().draw(&scene.framed_view((16, 16)));
        renderer.end_frame().unwrap();
        scene.destroy(renderer.writer()).unwrap();
    });
});
