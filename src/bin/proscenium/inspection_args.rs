//! The flags for looking into a model. The viewer's panel changes them too.

use proscenium::{asset::ColorMap, glam::DVec3};

use crate::parse::{choice, list, number_in};

#[derive(Clone, PartialEq, clap::Args)]
#[command(next_help_heading = "Inspection")]
pub struct Inspection {
    /// Cuts away what lies where n · p > d, and caps closed meshes. It may repeat, up to 8 times
    #[arg(long = "section", value_name = "NX,NY,NZ,D", value_parser = plane, allow_hyphen_values = true)]
    pub sections: Vec<Section>,
    /// Draws creases and silhouettes over the shading, or alone on white
    #[arg(long, value_name = "KIND", value_parser = choice(DRAWINGS))]
    pub edges: Option<Drawing>,
    /// Moves each part away from the model's middle, by this many times its distance
    #[arg(long, value_name = "X", default_value = "0", value_parser = |text: &str| number_in(text, 0.0, 100.0))]
    pub explode: f32,
    /// Colours by x, y, z or a field of the file, such as intensity, and shows a legend
    #[arg(long, value_name = "FIELD")]
    pub color_by: Option<String>,
    /// Its colours [default: viridis; for classification, categories]
    #[arg(long, value_name = "MAP", value_parser = choice(ColorMap::ALL), requires = "color_by")]
    pub color_map: Option<ColorMap>,
    /// The values of the first and last colour [default: the field's least and greatest]
    #[arg(long, value_name = "MIN,MAX", value_parser = range, allow_hyphen_values = true, requires = "color_by")]
    pub range: Option<[f64; 2]>,
    /// Of a cloud's points, in pixels
    #[arg(long, value_name = "X", default_value = "2", value_parser = |text: &str| number_in(text, 1.0, 256.0))]
    pub point_size: f32,
    /// Labels each part with its name
    #[arg(long)]
    pub names: bool,
    /// Draws an endless grid under the model
    #[arg(long)]
    pub grid: bool,
    /// Draws without perspective
    #[arg(long, conflicts_with = "camera")]
    pub orthographic: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Drawing {
    Shaded,
    HiddenLine,
}

pub const DRAWINGS: &[(&str, Drawing)] = &[("shaded", Drawing::Shaded), ("hidden-line", Drawing::HiddenLine)];

/// In the files' coordinates.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    /// The normal has a length of 1.
    Plane { normal: DVec3, offset: f64 },
    #[cfg(feature = "window")]
    Box { min: DVec3, max: DVec3, is_hole: bool },
}

fn plane(text: &str) -> Result<Section, &'static str> {
    let [x, y, z, offset] = list::<f64, 4>(text, &[',']).ok_or("expected four numbers, such as 0,0,1,0.5")?;
    let normal = DVec3::new(x, y, z);
    let offset = Some(offset / normal.length()).filter(|offset| offset.abs() <= 1e9 && normal.is_finite());
    Ok(Section::Plane {
        offset: offset.ok_or("the normal is zero, or the plane is more than 1e9 out")?,
        normal: normal.normalize(),
    })
}

fn range(text: &str) -> Result<[f64; 2], &'static str> {
    list(text, &[','])
        .filter(|[min, max]: &[f64; 2]| ((max - min) as f32).is_finite())
        .ok_or("expected two numbers, such as 0,100")
}

impl Inspection {
    /// Without the places and names that belong to one file.
    #[cfg(feature = "window")]
    pub fn for_other_files(&self) -> Self {
        Self { sections: Vec::new(), color_by: None, color_map: None, range: None, ..self.clone() }
    }

    pub fn has_colors_of(&self, other: &Self) -> bool {
        let numbers = |own: &Self| (own.color_map, own.range, own.point_size);
        self.color_by == other.color_by && numbers(self) == numbers(other)
    }
}
