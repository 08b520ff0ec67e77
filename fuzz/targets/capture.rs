//! A whole capture, or a version's number and commands, which get a right checksum. `docs/captures.md` has the format.
#![no_main]

use proscenium::{capture::Replay, glam::UVec2};

const FIXTURE: &[u8] = include_bytes!("../../tests/fixtures/version-1.capture");
const MOST_SEED_BYTES: usize = 16 << 10;

/// Checksums would stop nearly every mutation of a whole capture, so those that the tests recorded are unpacked.
fn plant() {
    proscenium_fuzz::plant("capture", FIXTURE);
    plant_commands(FIXTURE);
    for file in proscenium_fuzz::corpus("capture").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "capture") {
            plant_commands(&std::fs::read(&file).unwrap());
            std::fs::remove_file(file).unwrap();
        }
    }
}

fn plant_commands(capture: &[u8]) {
    let (mut seed, mut rest) = (vec![capture[12]], &capture[16..]);
    while let Some((head, body)) = rest.split_first_chunk::<24>() {
        let [_, length, packed] = std::array::from_fn(|field| u64::from_le_bytes(head.as_chunks().0[field]) as usize);
        seed.extend(lz4_flex::block::decompress(&body[..packed], length).unwrap());
        if seed.len() <= MOST_SEED_BYTES {
            proscenium_fuzz::plant("capture", &seed);
        }
        rest = &body[packed + 4..];
    }
}

fn frame(commands: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::block::compress(commands);
    let chunk = [[1, commands.len() as u64, packed.len() as u64].map(u64::to_le_bytes).concat(), packed].concat();
    [&chunk[..], &crc32fast::hash(&chunk).to_le_bytes()].concat()
}

libfuzzer_sys::fuzz_target!(init: plant(), |bytes: &[u8]| {
    let file = match bytes {
        [version @ (1 | 2), commands @ ..] => {
            [&FIXTURE[..12], &[*version, 0, 0, 0], &frame(commands), &frame(&[]).repeat(7)].concat()
        }
        _ => bytes.to_vec(),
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
