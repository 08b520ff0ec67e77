//! A loaded file.

use std::path::PathBuf;

use proscenium::{
    animation::{Animator, posed_bounds},
    asset::{self, PartKind},
    import::{Import, ImportOptions, load_model},
};
use pyo3::prelude::*;

use crate::{
    arrays::{NewArray, new_array},
    assets::Material,
    errors::import_error,
};

#[pyclass(frozen)]
pub struct Model(pub Import);

impl Model {
    /// With this in place of all its own materials.
    pub fn with_material(&self, material: Option<&Material>) -> asset::Model {
        let mut model = self.0.model.clone();
        if let Some(material) = material {
            model.set_material(&material.identity);
        }
        model
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, root: Option<PathBuf>, packages: Vec<(String, PathBuf)>) -> PyResult<Self> {
        let mut options = ImportOptions::default();
        (options.packages, options.finds_packages) = (packages, root.is_none());
        // Exporters write `../textures/a.png`.
        options.root = Some(root.unwrap_or_else(|| path.with_file_name("..")));
        // A coarser level would move depths and edges.
        (options.lods, options.recenters) = (false, true);
        py.detach(|| load_model(path, &options)).map(Self).map_err(import_error)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    fn up(&self) -> [f32; 3] {
        self.0.model.up.into()
    }

    /// In the file's coordinates; `None` if it has no mesh.
    fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let bounds = posed_bounds(&self.0.model, &Animator::new(&self.0.model.skeleton));
        (!bounds.is_empty()).then(|| [bounds.min, bounds.max].map(|corner| (self.0.origin + corner.as_dvec3()).into()))
    }

    fn nodes(&self) -> Vec<&str> {
        self.0.model.skeleton.nodes().iter().map(|node| &*node.name).collect()
    }

    /// The named values on the vertices of its one mesh.
    fn fields<'py>(&self, py: Python<'py>) -> Vec<(&str, NewArray<'py, f32>)> {
        let [asset::Part { kind: PartKind::Mesh(mesh), .. }] = self.0.model.parts() else { return Vec::new() };
        mesh.fields.iter().map(|(name, values)| (&**name, new_array(py, values.clone()))).collect()
    }

    fn clips(&self) -> Vec<(&str, f32)> {
        self.0.model.clips.iter().map(|clip| (clip.name(), clip.duration())).collect()
    }

    fn joints(&self) -> Vec<(&str, [f32; 2])> {
        self.0.model.robot.iter().flat_map(|robot| robot.joints()).map(|joint| (&*joint.name, joint.limits)).collect()
    }

    fn materials(&self) -> Vec<Material> {
        self.0.model.materials().cloned().map(Material::of).collect()
    }
}
