//! LAS and LAZ scans. They are read in pieces, so a file's size hardly counts.

use std::{
    fs::File,
    io::{BufReader, Seek},
    path::Path,
};

use glam::DVec3;

use super::{
    las_checks::{bytes_at, check_compression, check_counts, guarded},
    reader::Reader,
    whole,
};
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
    let header = guarded(|| las::Header::new(BufReader::new(&mut file))).map_err(|why| Fault::at("the header", why))?;
    if header.point_format().is_compressed {
        check_compression(&mut file, &header, length).map_err(|why| Fault::at("the compressed points", why))?;
    }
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
