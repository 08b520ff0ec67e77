//! The file: a header, then a compressed and checksummed chunk for each packet, then one that marks the end.

use std::io::{self, Read, Write};

use super::CaptureError;

/// As PNG's, it shows damage by a transfer as text.
const MAGIC: [u8; 12] = *b"\x89PROSCEN\r\n\x1a\n";
/// The version that is written.
const VERSION: u32 = 2;
pub(super) const HEADER_BYTES: u64 = 16;

/// LZ4 packs no more bytes than this into one.
const BEST_RATIO: u64 = 255;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Commands, of which none shows a picture.
    Changes = 0,
    Frame = 1,
    End = 2,
}

pub(super) enum Next {
    Chunk(Chunk),
    CutShort,
    Damaged,
}

pub(super) struct Chunk {
    pub kind: Kind,
    length: usize,
    packed: Vec<u8>,
}

pub(super) fn write_header(file: &mut impl Write) -> io::Result<()> {
    file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())
}

/// Returns the version.
pub(super) fn read_header(file: &mut impl Read) -> Result<u32, CaptureError> {
    let header = read_up_to(file, HEADER_BYTES)?;
    let version = header.strip_prefix(&MAGIC).and_then(|rest| rest.try_into().ok()).map(u32::from_le_bytes);
    match version.ok_or(CaptureError::NotACapture)? {
        known @ 1..=VERSION => Ok(known),
        found => Err(CaptureError::Version { found, newest: VERSION }),
    }
}

/// It is flushed, so that a program that crashes leaves all its frames.
pub(super) fn write(file: &mut impl Write, kind: Kind, commands: &[u8]) -> io::Result<()> {
    let packed = lz4_flex::block::compress(commands);
    let head = [kind as u64, commands.len() as u64, packed.len() as u64].map(u64::to_le_bytes).concat();
    [&head[..], &packed, &checksum(&head, &packed)].into_iter().try_for_each(|part| file.write_all(part))?;
    file.flush()
}

pub(super) fn read(file: &mut impl Read, limit: u64) -> Result<Next, CaptureError> {
    let head = read_up_to(file, 24)?;
    let &[kind, length, packed_length] = head.as_chunks().0 else { return Ok(Next::CutShort) };
    let [kind, length, packed_length] = [kind, length, packed_length].map(u64::from_le_bytes);
    // LZ4 makes what it cannot pack a little longer.
    if packed_length > length.saturating_add(length / 128).saturating_add(64) || length / BEST_RATIO > packed_length {
        return Ok(Next::Damaged);
    }
    if length > limit {
        return Err(CaptureError::PastLimit { bytes: length, limit });
    }
    let (packed, sum) = (read_up_to(file, packed_length)?, read_up_to(file, 4)?);
    let kind = [Kind::Changes, Kind::Frame, Kind::End].into_iter().find(|&known| known as u64 == kind);
    Ok(match (kind, usize::try_from(length)) {
        (Some(_), _) if sum.len() < 4 => Next::CutShort,
        (Some(kind), Ok(bytes)) if sum == checksum(&head, &packed) => {
            Next::Chunk(Chunk { kind, length: bytes, packed })
        }
        _ => Next::Damaged,
    })
}

impl Chunk {
    pub fn commands(&self) -> Result<Vec<u8>, CaptureError> {
        let mut commands = Vec::new();
        commands.try_reserve_exact(self.length).map_err(io::Error::from)?;
        commands.resize(self.length, 0);
        let length = lz4_flex::block::decompress_into(&self.packed, &mut commands).map_err(CaptureError::damaged)?;
        commands.truncate(length);
        Ok(commands)
    }
}

fn checksum(head: &[u8], packed: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(head);
    hasher.update(packed);
    hasher.finalize().to_le_bytes()
}

/// It allocates only as far as there are bytes.
fn read_up_to(file: &mut impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(most).read_to_end(&mut bytes).map(|_| bytes)
}
