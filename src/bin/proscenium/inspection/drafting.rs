//! Sections, edges and the grid in a view.

use proscenium::{
    command::{Background, Cut, Edges, Grid, View},
    glam::{DVec3, Vec3},
};

use crate::{
    inspection_args::{Drawing, Inspection, Section},
    set::Set,
};

impl Section {
    /// `origin` is the world's, in the files' coordinates.
    fn cut(self, origin: DVec3) -> Cut {
        match self {
            Self::Plane { normal, offset } => Cut::plane(normal * (offset - normal.dot(origin)), normal.as_vec3()),
            #[cfg(feature = "window")]
            Self::Box { min, max, is_hole } => {
                use proscenium::command::CutShape;
                let size = (max - min).abs().as_vec3();
                Cut::new(if is_hole { CutShape::Hole(size) } else { CutShape::Box(size) }, min.midpoint(max) - origin)
            }
        }
    }
}

impl Inspection {
    /// `has_own_background` says that the user has chosen one.
    pub fn apply(&self, view: &mut View, set: &Set, has_own_background: bool) {
        view.cuts = self.sections.iter().map(|section| section.cut(set.origin)).collect();
        view.edges =
            self.edges.map(|drawing| if drawing == Drawing::Shaded { Edges::default() } else { Edges::hidden_line() });
        if self.edges == Some(Drawing::HiddenLine) && !has_own_background {
            view.background = Background::Color(Vec3::ONE);
        }
        view.grid = self.grid.then(|| {
            let (mut grid, up) = (Grid::default(), (set.orbit.upright * Vec3::Y).round());
            let lowest = if set.bounds.is_empty() { 0.0 } else { set.bounds.min.dot(up) };
            grid.position = (up * lowest).as_dvec3() - set.origin.reject_from(up.as_dvec3());
            grid.rotation = set.orbit.upright;
            grid
        });
    }
}
