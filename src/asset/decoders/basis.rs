//! KTX2 files of ETC1S or UASTC blocks.

use basisu::{DecodeFlags, TargetFormat, Transcoder};

use super::protocol::Blocks;

fn damaged(error: basisu::Error) -> String {
    format!("it is not Basis Universal that can be read ({error:?})")
}

pub(super) fn header(ktx2: &[u8]) -> Result<Vec<u8>, String> {
    let file = Transcoder::new(ktx2).map_err(damaged)?;
    let (width, height) = file.base_dimensions();
    Ok(bytemuck::cast_slice(&[width, height, file.level_count()]).into())
}

pub(super) fn level(ktx2: &[u8], level: u32, blocks: u32) -> Result<Vec<u8>, String> {
    let targets = [
        (Blocks::Bc7, TargetFormat::Bc7Rgba),
        (Blocks::Astc, TargetFormat::Astc4x4Rgba),
        (Blocks::Etc2, TargetFormat::Etc2Rgba),
    ];
    let target =
        targets.into_iter().find(|(own, _)| *own as u32 == blocks).map_or(TargetFormat::Rgba32, |(_, target)| target);
    Transcoder::new(ktx2).and_then(|file| file.transcode(level, target, DecodeFlags::NONE)).map_err(damaged)
}
