//! A whole capture, or commands, which get a right checksum. `docs/captures.md` has the format.
#![no_main]

use proscenium::{capture::Replay, glam::UVec2};

const FIXTURE: &[u8] = include_bytes!("../../tests/fixtures/version-1.capture");

fn plant() {
    let (mut commands, mut rest) = (Vec::new(), &FIXTURE[16..]);
    while let Some((head, body)) = rest.split_first_chunk::<24>() {
        let [_, length, packed] = std::array::from_fn(|field| u64::from_le_bytes(head.as_chunks().0[field]) as usize);
        commands.extend(lz4_flex::block::decompress(&body[..packed], length).unwrap());
        proscenium_fuzz::plant("capture", &commands);
        rest = &body[packed + 4..];
    }
    proscenium_fuzz::plant("capture", FIXTURE);
}

fn frame(commands: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::block::compress(commands);
    let chunk = [[1, commands.len() as u64, packed.len() as u64].map(u64::to_le_bytes).concat(), packed].concat();
    [&chunk[..], &crc32fast::hash(&chunk).to_le_bytes()].concat()
}

libfuzzer_sys::fuzz_target!(init: plant(), |bytes: &[u8]| {
    let file = match bytes.starts_with(&FIXTURE[..8]) {
        true => bytes.to_vec(),
        // The two versions share their commands' numbers, so the same seeds serve both.
        false => {
            let version = 1 + bytes.len() as u32 % 2;
            [&FIXTURE[..12], &version.to_le_bytes(), &frame(bytes), &frame(&[]).repeat(7)].concat()
        }
    };
    let Ok(mut replay) = Replay::with_limit(std::io::Cursor::new(file), 16 << 20) else { return };
    proscenium_fuzz::with_renderer(|renderer| {
        while let Ok(Some(mut view)) = replay.next_frame(renderer.writer()) {
            view.size = view.size.min(UVec2::splat(64));
            _ = renderer.writer().draw(&view);
            renderer.end_frame().unwrap();
        }
        replay.rewind(renderer.writer()).unwrap();
    });
});
