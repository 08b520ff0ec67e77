//! LAS and LAZ scans. They are read in pieces, so a file's size hardly counts.

use std::{
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom},
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use glam::DVec3;

use super::{reader::Reader, whole};
use crate::{
    asset::{ColorMap, ColorScale, PointCloud, PointData, Points},
    import::{Fault, Import, ImportOptions, Result, limits, origin::FAR, progress::Progress},
};

const PIECE_POINTS: u64 = 1 << 21;
/// With a colour and both fields.
const POINT_BYTES: u64 = 19;

/// By its first bytes.
pub fn is_las(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(|mut file| bytes_at(&mut file, 0) == Some(*b"LASF"))
}

pub fn import(path: &Path, options: &ImportOptions, progress: &Progress) -> Result<Import> {
    let mut file = File::open(path).map_err(Fault::Io)?;
    let length = file.metadata().map_err(Fault::Io)?.len();
    limits::check("bytes", length, options.limits.file_bytes)?;
    check_counts(&mut file, length).ok_or_else(|| Fault::at("the header", "it counts more than the file holds"))?;
    file.rewind().map_err(Fault::Io)?;
    check_compression(&mut file).map_err(|why| Fault::at("the header", why))?;
    file.rewind().map_err(Fault::Io)?;
    let mut scan = guarded(|| las::Reader::new(BufReader::new(file))).map_err(|why| Fault::at("the header", why))?;

    let (mut reader, count) = (Reader::new(options), scan.header().number_of_points());
    reader.spend(count.saturating_mul(POINT_BYTES))?;
    progress.expect(count.div_ceil(PIECE_POINTS) as usize);
    let (mut cloud, mut layout, mut read) = (PointCloud::default(), None, 0);
    while read < count {
        let place = || format!("the points from {read} of {count}");
        let records =
            progress.step(|| guarded(|| scan.read_points(PIECE_POINTS))).map_err(|error| Fault::at(place(), error))?;
        if records.is_empty() {
            return Err(Fault::at(place(), "the file ends here"));
        }
        let data = layout.get_or_insert_with(|| Layout::of(&records)).points(&records);
        cloud.pieces.push(Points::new(&data).map_err(|error| Fault::at(place(), error))?);
        read += records.len() as u64;
    }
    let layout = layout.ok_or_else(|| Fault::Unsupported("read as LAS, it has no points".into()))?;
    if layout.color_shift.is_none() {
        cloud.style.field = cloud.range_of("z").map(|range| ("z".into(), ColorScale::new(ColorMap::Viridis, range)));
    }
    (reader.origin, reader.clouds) = (Some(layout.origin), Some(vec![cloud]));
    whole::of_pieces(reader, "LAS", Vec::new(), glam::Vec3::Z)
}

/// What the first piece shows of the whole file. Its header's bounds are often wrong.
struct Layout {
    origin: DVec3,
    /// Colours are meant to have 16 bits, but many files have 8. `None` if it has none, or all are black.
    color_shift: Option<u32>,
}

impl Layout {
    fn of(records: &las::PointData) -> Self {
        let (min, max) = positions(records).fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        // A height stays as it is, so that the field `z` is the file's own.
        let middle = min.midpoint(max).round();
        let origin = if middle.z.abs() < FAR { middle.with_z(0.0) } else { middle };
        let brightest =
            records.rgb().into_iter().flatten().map(|(r, g, b)| r.max(g).max(b)).max().filter(|&most| most > 0);
        let origin = if origin.is_finite() && origin.length() > FAR / 10.0 { origin } else { DVec3::ZERO };
        Self { origin, color_shift: brightest.map(|most| if most > 255 { 8 } else { 0 }) }
    }

    fn points(&self, records: &las::PointData) -> PointData {
        let colors = records.rgb().zip(self.color_shift).into_iter().flat_map(|(colors, shift)| {
            colors.map(move |(r, g, b)| [r, g, b].map(|channel| (channel >> shift).min(255) as u8))
        });
        PointData {
            positions: positions(records).map(|position| (position - self.origin).as_vec3()).collect(),
            colors: colors.collect(),
            fields: vec![
                ("intensity".into(), records.intensity().map(f32::from).collect()),
                ("classification".into(), records.classification().map(f32::from).collect()),
            ],
        }
    }
}

fn positions(records: &las::PointData) -> impl Iterator<Item = DVec3> {
    records.x().zip(records.y()).zip(records.z()).map(|((x, y), z)| DVec3::new(x, y, z))
}

/// The decompressor panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> las::Result<T>) -> std::result::Result<T, String> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| "it is damaged")?.map_err(|error| error.to_string())
}

fn check_compression(file: &mut File) -> std::result::Result<(), String> {
    /// LASzip's own have 50,000.
    const MOST_CHUNK_POINTS: u32 = 1 << 24;
    let header = guarded(|| las::Header::new(BufReader::new(file)))?;
    let Some(laz) = header.point_format().is_compressed.then(|| guarded(|| header.laz_vlr())).transpose()? else {
        return Ok(());
    };
    if laz.items_size() != u64::from(header.point_format().len()) {
        return Err("its compression is not that of its points' format".into());
    }
    if laz.chunk_size() > MOST_CHUNK_POINTS && !laz.uses_variable_size_chunks() {
        return Err(format!("it has chunks of {} points, and the limit is {MOST_CHUNK_POINTS}", laz.chunk_size()));
    }
    Ok(())
}

fn bytes_at<const N: usize>(file: &mut File, offset: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
}

/// The crates take memory for what a file counts before they read it, so a wrong count would end the process.
fn check_counts(file: &mut File, length: u64) -> Option<()> {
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
    let table_at = match u64::from_le_bytes(bytes_at(file, points_at)?) {
        u64::MAX => u64::from_le_bytes(bytes_at(file, length - 8)?),
        table_at => table_at,
    };
    (u64::from(u32::from_le_bytes(bytes_at(file, table_at.checked_add(4)?)?)) <= length && record_bytes <= 1024)
        .then_some(())
}
