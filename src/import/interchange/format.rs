use std::path::Path;

use crate::import::{Result, formats};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Stl,
    Obj,
    Ply,
    Collada,
    Urdf,
}

impl Format {
    /// `None` for glTF, and for all that is not known. A file that only has a model's name is refused.
    pub fn of(path: &Path, bytes: &[u8]) -> Result<Option<Self>> {
        match Self::guess(path, bytes) {
            // The name would only mislead.
            Some(_) if formats::is_stand_in(bytes) => {
                Err(formats::refusal(bytes, Path::new(""), formats::Wanted::Model))
            }
            format => Ok(format),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Stl => "STL",
            Self::Obj => "OBJ",
            Self::Ply => "PLY",
            Self::Collada => "COLLADA",
            Self::Urdf => "URDF",
        }
    }

    /// By its first bytes where those tell, and else by its name.
    fn guess(path: &Path, bytes: &[u8]) -> Option<Self> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str()? {
            _ if bytes.starts_with(b"ply\n") || bytes.starts_with(b"ply\r") => Some(Self::Ply),
            // A binary STL may start with anything.
            "stl" if !bytes.starts_with(b"glTF\x02") => Some(Self::Stl),
            _ if bytes.starts_with(b"glTF") || bytes.starts_with(b"{") => None,
            "obj" => Some(Self::Obj),
            "ply" => Some(Self::Ply),
            "dae" => Some(Self::Collada),
            "urdf" | "xacro" => Some(Self::Urdf),
            _ => None,
        }
    }
}

/// Whether a file is named as a scan, and is not one, nor anything else that is known.
pub fn has_scans_name(path: &Path, bytes: &[u8]) -> bool {
    let is_named =
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("las") || ending.eq_ignore_ascii_case("laz"));
    is_named
        && !formats::is_stand_in(bytes)
        && ![&b"LASF"[..], b"glTF", b"{"].iter().any(|start| bytes.starts_with(start))
}
