use std::{fmt, sync::Arc};

use glam::Vec3;

use super::AssetError;

const MAX_3D_SIZE: usize = 129;
const MAX_1D_SIZE: usize = 65_536;

/// A look-up table that grades the finished picture's sRGB colours.
pub struct ColorLut {
    /// The entries along one axis.
    size: usize,
    /// The colours that the first and last entries stand for.
    domain: [Vec3; 2],
    /// `size` for a 1D table. Otherwise its cube, with red changing fastest.
    entries: Vec<Vec3>,
}

impl ColorLut {
    /// Reads the text of a `.cube` file with one 3D table of up to 129 entries a side, or one 1D table. Errors start with
    /// `name`, which is usually the file's.
    pub fn from_cube(name: &str, text: &str) -> Result<Arc<Self>, AssetError> {
        let text = text.trim_start_matches('\u{feff}');
        let (mut size, mut count, mut domain, mut entries) = (0, 0, [Vec3::ZERO, Vec3::ONE], Vec::new());
        for line in text.split(['\n', '\r']) {
            let mistake =
                |why: String| AssetError::in_text(name, text, line.as_ptr().addr() - text.as_ptr().addr(), why);
            let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            let number = |word: &str| {
                word.parse()
                    .ok()
                    .filter(|number: &f32| number.is_finite())
                    .ok_or_else(|| mistake(format!("{word:?} is not a number")))
            };
            let color = |r, g, b| Ok(Vec3::new(number(r)?, number(g)?, number(b)?));
            match words[..] {
                [] | ["TITLE", ..] | ["LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE"] => {}
                ["LUT_1D_SIZE" | "LUT_3D_SIZE", _] if size != 0 => {
                    return Err(mistake("a second table starts here, and only one is read".into()));
                }
                [key @ ("LUT_1D_SIZE" | "LUT_3D_SIZE"), side] => {
                    let (limit, axes) = if key == "LUT_1D_SIZE" { (MAX_1D_SIZE, 1) } else { (MAX_3D_SIZE, 3) };
                    let valid = side.parse().ok().filter(|size| (2..=limit).contains(size));
                    size =
                        valid.ok_or_else(|| mistake(format!("the size is {side}, and must be from 2 to {limit}")))?;
                    count = size.pow(axes);
                }
                ["DOMAIN_MIN", r, g, b] => domain[0] = color(r, g, b)?,
                ["DOMAIN_MAX", r, g, b] => domain[1] = color(r, g, b)?,
                ["LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE", min, max] => {
                    domain = [number(min)?, number(max)?].map(Vec3::splat)
                }
                [_, _, _] if size == 0 => {
                    return Err(mistake("LUT_3D_SIZE or LUT_1D_SIZE must come before the colours".into()));
                }
                [_, _, _] if entries.len() == count => {
                    return Err(mistake(format!("the table has more than its {count} colours")));
                }
                [r, g, b] => entries.push(color(r, g, b)?),
                _ => return Err(mistake("this is neither three numbers nor a keyword of the .cube format".into())),
            }
        }
        let at_end = |why| AssetError::in_text(name, text, text.trim_end().len(), why);
        if size == 0 {
            return Err(at_end("the file has no LUT_3D_SIZE or LUT_1D_SIZE".into()));
        }
        let lut =
            AssetError::check_length("the table", entries.len(), count).and_then(|()| Self::new(size, domain, entries));
        lut.map_err(|error| at_end(error.to_string()))
    }

    pub(crate) fn new(size: usize, domain: [Vec3; 2], entries: Vec<Vec3>) -> Result<Arc<Self>, AssetError> {
        if !(domain[0].cmplt(domain[1]).all() && (domain[1] - domain[0]).is_finite()) {
            return Err(AssetError::Unordered("the ends of the table's domain"));
        }
        let (limit, axes) = if entries.len() == size { (MAX_1D_SIZE, 1) } else { (MAX_3D_SIZE, 3) };
        AssetError::check_length("the table", entries.len(), size.clamp(2, limit).pow(axes))?;
        Ok(Arc::new(Self { size: size.clamp(2, limit), domain, entries }))
    }

    /// Its size, domain and entries.
    pub(crate) fn parts(&self) -> (usize, [Vec3; 2], &[Vec3]) {
        (self.size, self.domain, &self.entries)
    }
}

impl fmt::Debug for ColorLut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ColorLut({} entries)", self.entries.len())
    }
}
