//! From strings to glyphs: bidirectional order, font fallback, shaping, and outlines.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use glam::Vec2;
use rustc_hash::FxHashMap;
use skrifa::{
    FontRef, GlyphId, MetadataProvider,
    instance::{LocationRef, Size},
    outline::OutlinePen,
};
use unicode_normalization::UnicodeNormalization;
use unicode_script::{Script, UnicodeScript};

use super::{Glyph, Text};
use crate::asset::AssetError;

/// How far a straight piece may be from its curve, in ems: a quarter of a pixel in letters 2,500 pixels high.
const FLATNESS: f32 = 1e-4;

type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

struct Face {
    bytes: Bytes,
    shaper: harfrust::Font,
    /// `None` for one that draws nothing.
    glyphs: Mutex<FxHashMap<u32, Option<Arc<Glyph>>>>,
}

/// A TrueType or OpenType font, and those that it falls back on. Clones share their glyphs.
///
/// ```
/// use proscenium::{asset::{Font, TextLabel}, glam::Vec3};
///
/// let label = TextLabel::new(Font::default().shape("Ø 12,5 mm"), Vec3::Y);
/// assert_eq!(label.text.as_str(), "Ø 12,5 mm");
/// ```
#[derive(Clone)]
pub struct Font {
    faces: Vec<Arc<Face>>,
}

impl Default for Font {
    /// Ubuntu Light, which has Latin, Greek and Cyrillic.
    fn default() -> Self {
        Self::new(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is valid")
    }
}

impl Font {
    /// Takes the bytes of a font file. Of a collection, it uses the first font.
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, AssetError> {
        let bytes: Bytes = Arc::new(bytes);
        let has_outlines =
            FontRef::from_index((*bytes).as_ref(), 0).is_ok_and(|font| font.outline_glyphs().format().is_some());
        let shaper = harfrust::Font::new(bytes.clone(), 0).filter(|_| has_outlines).ok_or(AssetError::NotAFont)?;
        Ok(Self { faces: vec![Arc::new(Face { bytes, shaper, glyphs: Mutex::default() })] })
    }

    /// Takes the characters that it lacks from another font.
    #[must_use]
    pub fn with_fallback(mut self, other: &Self) -> Self {
        self.faces.extend(other.faces.iter().cloned());
        self
    }

    /// Lays a string out in lines, which only its own line breaks end. Nothing in it is markup. A character that no font has
    /// shows as the first font's sign for that.
    pub fn shape(&self, string: &str) -> Arc<Text> {
        let metrics = self.faces[0].font().metrics(Size::new(1.0), LocationRef::default());
        let (mut glyphs, mut size) = (Vec::new(), Vec2::ZERO);
        for line in string.lines() {
            // A tab has no glyph, and many fonts have accented letters but no loose accents.
            let (line, mut pen) =
                (line.replace('\t', "    ").nfc().collect::<String>(), Vec2::new(0.0, size.y + metrics.ascent));
            let bidi = unicode_bidi::ParagraphBidiInfo::new(&line, None);
            let (levels, runs) = if line.is_empty() { Default::default() } else { bidi.visual_runs(0..line.len()) };
            for run in runs {
                let is_rtl = levels[run.start].is_rtl();
                let (text, mut pieces) = (&line[run.clone()], self.pieces_of(&line[run]));
                if is_rtl {
                    pieces.reverse();
                }
                for (face, piece) in pieces {
                    self.faces[face].shape(&text[piece], is_rtl, &mut pen, &mut glyphs);
                }
            }
            size = Vec2::new(size.x.max(pen.x), size.y + metrics.ascent - metrics.descent);
        }
        Arc::new(Text { string: string.into(), glyphs, size })
    }

    /// Splits text where its script or its face changes.
    fn pieces_of(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        let charmaps: Vec<_> = self.faces.iter().map(|face| face.font().charmap()).collect();
        let (mut pieces, mut script) = (Vec::<(usize, Range<usize>)>::new(), None);
        for (start, character) in text.char_indices() {
            let (has_it, end) = (|face: &usize| charmaps[*face].map(character).is_some(), start + character.len_utf8());
            let own = Some(character.script()).filter(|own| !matches!(own, Script::Common | Script::Inherited));
            // Marks, digits and spaces stay with what is before them.
            let last = pieces.last().map(|(face, _)| *face);
            let face = last.filter(|face| own.is_none() && has_it(face)).or_else(|| (0..charmaps.len()).find(has_it));
            let face = face.or(last).unwrap_or(0);
            match pieces.last_mut() {
                Some((last, piece)) if *last == face && own.zip(script).is_none_or(|(a, b)| a == b) => piece.end = end,
                _ => pieces.push((face, start..end)),
            }
            script = own.or(script);
        }
        pieces
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Font").field("faces", &self.faces.len()).finish()
    }
}

impl Face {
    fn font(&self) -> FontRef<'_> {
        FontRef::from_index((*self.bytes).as_ref(), 0).expect("it was read when the face was made")
    }

    /// Appends the glyphs of text in one script and direction, from left to right.
    fn shape(&self, text: &str, is_rtl: bool, pen: &mut Vec2, glyphs: &mut Vec<(Vec2, Arc<Glyph>)>) {
        let mut buffer = harfrust::Buffer::new();
        buffer.push_str(text);
        buffer.set_direction(if is_rtl { harfrust::Direction::RightToLeft } else { harfrust::Direction::LeftToRight });
        buffer.guess_segment_properties();
        if harfrust::shape(&harfrust::ShaperFont::new(&self.shaper), &mut buffer, harfrust::ShapeOptions::new())
            .is_err()
        {
            return;
        }
        let (font, mut known) = (self.font(), self.glyphs.lock().unwrap_or_else(PoisonError::into_inner));
        let units = font.metrics(Size::unscaled(), LocationRef::default()).units_per_em;
        let scale = Vec2::new(1.0, -1.0) / f32::from(units.max(1));
        for (info, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let glyph = known.entry(info.glyph_id).or_insert_with(|| {
                let mut pen = Flattener { scale, ..Flattener::default() };
                font.outline_glyphs().get(GlyphId::new(info.glyph_id))?.draw(Size::unscaled(), &mut pen).ok()?;
                (!pen.segments.is_empty()).then(|| Arc::new(Glyph::new(pen.segments)))
            });
            let offset = Vec2::new(place.x_offset as f32, place.y_offset as f32) * scale;
            glyphs.extend(glyph.clone().map(|glyph| (*pen + offset, glyph)));
            pen.x += place.x_advance as f32 * scale.x;
        }
    }
}

/// Turns an outline into straight pieces.
#[derive(Default)]
struct Flattener {
    scale: Vec2,
    start: Vec2,
    at: Vec2,
    segments: Vec<[Vec2; 2]>,
}

impl Flattener {
    fn go_to(&mut self, point: Vec2) {
        self.segments.extend((point != self.at).then_some([self.at, point]));
        self.at = point;
    }

    /// A cubic Bézier curve. Wang's formula gives the number of pieces.
    fn curve(&mut self, [b, c, d]: [Vec2; 3]) {
        let a = self.at;
        let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
        let pieces = (0.75 * bend / FLATNESS).sqrt().ceil().min(64.0) as u32;
        for t in (1..pieces).map(|piece| piece as f32 / pieces as f32) {
            let (first, middle, last) = (a.lerp(b, t), b.lerp(c, t), c.lerp(d, t));
            self.go_to(first.lerp(middle, t).lerp(middle.lerp(last, t), t));
        }
        self.go_to(d);
    }
}

impl OutlinePen for Flattener {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        self.start = Vec2::new(x, y) * self.scale;
        self.at = self.start;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.go_to(Vec2::new(x, y) * self.scale);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let (control, end) = (Vec2::new(control_x, control_y) * self.scale, Vec2::new(x, y) * self.scale);
        self.curve([self.at.lerp(control, 2.0 / 3.0), end.lerp(control, 2.0 / 3.0), end]);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.curve([(first_x, first_y), (second_x, second_y), (x, y)].map(|point| Vec2::from(point) * self.scale));
    }

    fn close(&mut self) {
        self.go_to(self.start);
    }
}
