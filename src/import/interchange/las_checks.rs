//! What a LAS or LAZ file must pass before it is read. The crates take memory for what a file counts, and only then read it,
//! so a wrong count would end the process.

use std::{
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom},
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
};

use laz::{LazItemType, LazVlr, laszip::ChunkTable};

/// LASzip's own have 50,000.
const MOST_CHUNK_POINTS: u64 = 1 << 24;

/// The decompressor panics on some damaged files.
pub fn guarded<T>(read: impl FnOnce() -> las::Result<T>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| "it is damaged")?.map_err(|error| error.to_string())
}

pub fn check_compression(file: &mut File, header: &las::Header, length: u64) -> Result<(), String> {
    let laz = guarded(|| header.laz_vlr())?;
    // `items_size` overflows on a damaged list.
    let point_bytes: u64 = laz.items().iter().map(|item| u64::from(item.size())).sum();
    if point_bytes != u64::from(header.point_format().len()) {
        return Err("its compression is not that of its points' format".into());
    }
    let points_at = bytes_at(file, 96).map_or(0, u32::from_le_bytes).into();
    let table = guarded(|| {
        file.seek(SeekFrom::Start(points_at))?;
        Ok(ChunkTable::read_from(BufReader::new(&mut *file), &laz)?)
    })?;
    let mut start = points_at + ChunkTable::OFFSET_SIZE as u64;
    for chunk in table.as_ref() {
        if chunk.point_count > MOST_CHUNK_POINTS {
            return Err(format!(
                "it has a chunk of {} points, and the limit is {MOST_CHUNK_POINTS}",
                chunk.point_count
            ));
        }
        let end = start.saturating_add(chunk.byte_count);
        if end > length || layer_bytes(file, &laz, start..end) > chunk.byte_count {
            return Err(format!("its chunk at byte {start} counts more than it holds"));
        }
        start = end;
    }
    Ok(())
}

/// A chunk of LAS 1.4's points starts with a plain point, the number of points, and the size of each layer of fields.
fn layer_bytes(file: &mut File, laz: &LazVlr, chunk: Range<u64>) -> u64 {
    let layers = laz.items().iter().map(|item| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGBNIR14 => 2,
        LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
        LazItemType::Byte14(count) => count.into(),
        _ => 0,
    });
    let places = (chunk.start + laz.items_size() + 4..chunk.end).step_by(4).take(layers.sum());
    places.filter_map(|place| bytes_at(file, place)).map(|size| u64::from(u32::from_le_bytes(size))).sum()
}

pub fn bytes_at<const N: usize>(file: &mut File, offset: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
}

pub fn check_counts(file: &mut File, length: u64) -> Option<()> {
    let header: [u8; 227] = bytes_at(file, 0)?;
    let number =
        |at: usize, bytes: usize| header[at..at + bytes].iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let (points_at, is_compressed, record_bytes) = (number(96, 4), header[104] >= 0x80, number(105, 2));
    let mut count = number(107, 4);
    if header[25] >= 4 {
        count = count.max(u64::from_le_bytes(bytes_at(file, 247)?));
        let mut record_at = u64::from_le_bytes(bytes_at(file, 235)?);
        for _ in 0..u32::from_le_bytes(bytes_at(file, 243)?) {
            let bytes = u64::from_le_bytes(bytes_at(file, record_at.checked_add(20)?)?);
            record_at = record_at.checked_add(bytes)?.checked_add(60).filter(|&end| end <= length)?;
        }
    }
    if !is_compressed {
        return (points_at.checked_add(count.checked_mul(record_bytes)?)? <= length).then_some(());
    }
    // A file that was written as a stream has the place of its table of chunks at its end.
    let table_at = match u64::try_from(i64::from_le_bytes(bytes_at(file, points_at)?)) {
        Ok(table_at) if table_at > points_at => table_at,
        _ => u64::from_le_bytes(bytes_at(file, length - 8)?),
    };
    (u64::from(u32::from_le_bytes(bytes_at(file, table_at.checked_add(4)?)?)) <= length && record_bytes <= 1024)
        .then_some(())
}
