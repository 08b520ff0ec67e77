//! A PLY file's elements, as columns of numbers.
//!
//! Only the header is the crate's to parse. It refuses `nan`, which scanners write for a point with no return.

use ply_rs_bw::{
    parser::Parser,
    ply::{DefaultElement, Encoding, Header, PropertyType, ScalarType},
};

use super::reader::{Reader, text_of};
use crate::import::{Fault, Result};

/// Of the other numbers that a vertex has, the first so many are kept as fields.
const MOST_FIELDS: usize = 8;

/// The properties that a mesh can use.
const KNOWN: &[&str] = &[
    "x",
    "y",
    "z",
    "nx",
    "ny",
    "nz",
    "s",
    "t",
    "u",
    "v",
    "texture_u",
    "texture_v",
    "texture_s",
    "texture_t",
    "red",
    "green",
    "blue",
    "r",
    "g",
    "b",
    "diffuse_red",
    "diffuse_green",
    "diffuse_blue",
    "vertex_indices",
    "vertex_index",
    "texcoord",
    "texnumber",
    "vertex1",
    "vertex2",
];

pub struct Column {
    element: String,
    name: String,
    pub kind: ScalarType,
    pub values: Vec<f64>,
    /// Of a list: where each row's values end.
    ends: Vec<usize>,
}

impl Column {
    pub fn lists(&self) -> impl Iterator<Item = &[f64]> {
        std::iter::once(&0).chain(&self.ends).zip(&self.ends).map(|(&start, &end)| &self.values[start..end])
    }
}

pub struct Table {
    pub comments: Vec<String>,
    columns: Vec<Column>,
}

impl Table {
    /// The first of these properties that an element has.
    pub fn column(&self, element: &str, names: &[&str]) -> Option<&Column> {
        names
            .iter()
            .find_map(|name| self.columns.iter().find(|column| column.element == element && column.name == *name))
    }

    /// The vertices' other numbers. CloudCompare starts their names with `scalar_`.
    pub fn fields(&self, count: usize) -> Vec<(String, Vec<f32>)> {
        let others =
            self.columns.iter().filter(|column| !KNOWN.contains(&&*column.name) && column.values.len() == count);
        let name_of = |column: &Column| column.name.strip_prefix("scalar_").unwrap_or(&column.name).to_owned();
        others.map(|column| (name_of(column), column.values.iter().map(|&value| value as f32).collect())).collect()
    }

    pub fn read(reader: &mut Reader<'_>, bytes: &[u8]) -> Result<Self> {
        let (header, body) = split_header(bytes)?;
        let (mut numbers, mut columns) = (Numbers { rest: body, encoding: header.encoding }, Vec::new());
        for element in header.elements.values().filter(|element| !element.properties.is_empty()) {
            let place = |row: usize| format!("{} {row} of {}", element.name, element.count);
            let values = element.count.saturating_mul(element.properties.len());
            if values > numbers.rest.len() {
                let why =
                    format!("it counts {} of {:?}, and the file is too short for them", element.count, element.name);
                return Err(Fault::at("the header", why));
            }
            reader.spend(values as u64 * 16)?;
            let column_of = |name: &str, kind: &ScalarType| Column {
                element: element.name.clone(),
                name: name.into(),
                kind: kind.clone(),
                values: Vec::new(),
                ends: Vec::new(),
            };
            let properties = element.properties.values().map(|property| match &property.data_type {
                PropertyType::Scalar(kind) => (column_of(&property.name, kind), None, KNOWN.contains(&&*property.name)),
                PropertyType::List(length, kind) => {
                    (column_of(&property.name, kind), Some(length), KNOWN.contains(&&*property.name))
                }
            });
            let mut properties: Vec<_> = properties.collect();
            let others = properties.iter_mut().filter(|(column, length, is_known)| {
                column.element == "vertex" && length.is_none() && !is_known && column.name != "alpha"
            });
            others.take(MOST_FIELDS).for_each(|(.., is_kept)| *is_kept = true);
            for row in 0..element.count {
                for (column, length, is_kept) in &mut properties {
                    let mut next = |kind: &ScalarType| numbers.next(kind).map_err(|why| Fault::at(place(row), why));
                    for _ in 0..length.map_or(Ok(1.0), &mut next)? as usize {
                        let value = next(&column.kind)?;
                        column.values.extend(is_kept.then_some(value));
                    }
                    column.ends.extend(length.map(|_| column.values.len()));
                }
            }
            columns.extend(properties.into_iter().filter(|(.., is_kept)| *is_kept).map(|(column, ..)| column));
        }
        Ok(Self { comments: header.comments, columns })
    }
}

fn split_header(bytes: &[u8]) -> Result<(Header, &[u8])> {
    const END: &[u8] = b"end_header";
    if !bytes.starts_with(b"ply") {
        return Err(Fault::Unsupported("it is not a PLY file: it does not start with \"ply\"".into()));
    }
    let is_end = |window: &[u8]| matches!(window[0], b'\n' | b'\r') && &window[1..] == END;
    let end =
        bytes.windows(END.len() + 1).position(is_end).ok_or_else(|| Fault::at("the header", "it has no end_header"))?;
    let (head, rest) = bytes.split_at(end + 1 + END.len());
    // Binary data may itself start with a line feed, so the header's own line ending decides.
    let ending: &[u8] =
        if head.starts_with(b"ply\r\n") && rest.starts_with(b"\r\n") { b"\r\n" } else { &rest[..rest.len().min(1)] };
    let text = text_of(head);
    let lines: String =
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect();
    let header = Parser::<DefaultElement>::new().read_ply_header(&mut lines.as_bytes());
    let first_lines =
        |error: &dyn std::fmt::Display| error.to_string().lines().take(2).map(str::trim).collect::<Vec<_>>().join(" ");
    Ok((header.map_err(|error| Fault::at("the header", first_lines(&error)))?, &rest[ending.len()..]))
}

struct Numbers<'a> {
    rest: &'a [u8],
    encoding: Encoding,
}

impl Numbers<'_> {
    fn next(&mut self, kind: &ScalarType) -> Result<f64, String> {
        const CUT_SHORT: &str = "the file ends here";
        if self.encoding == Encoding::Ascii {
            let text = self.rest.trim_ascii_start();
            let word;
            (word, self.rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
            let word = String::from_utf8_lossy(word);
            return word
                .parse()
                .map_err(|_| if word.is_empty() { CUT_SHORT.into() } else { format!("{word:.40?} is not a number") });
        }
        macro_rules! take {
            ($number:ty) => {{
                let bytes;
                (bytes, self.rest) = self.rest.split_first_chunk().ok_or(CUT_SHORT)?;
                let is_big = self.encoding == Encoding::BinaryBigEndian;
                f64::from(if is_big { <$number>::from_be_bytes(*bytes) } else { <$number>::from_le_bytes(*bytes) })
            }};
        }
        Ok(match kind {
            ScalarType::Char => take!(i8),
            ScalarType::UChar => take!(u8),
            ScalarType::Short => take!(i16),
            ScalarType::UShort => take!(u16),
            ScalarType::Int => take!(i32),
            ScalarType::UInt => take!(u32),
            ScalarType::Float => take!(f32),
            ScalarType::Double => take!(f64),
        })
    }
}
