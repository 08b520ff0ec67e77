//! From a file of any of these formats to a model.

use std::{path::Path, sync::Arc};

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::{
    Format,
    packages::Packages,
    reader::{Piece, Reader, material_of},
    shapes, urdf,
};
use crate::{
    asset::{Material, MeshPart, Model, Node, Part, PartKind, Skeleton, Transform},
    import::{Contents, Fault, Import, ImportOptions, Result, files::Files, limits},
};

/// The colour of what has none: light enough to take a tint, and dark enough to show its shape.
const PLAIN_GREY: f32 = 0.6;

pub fn import(format: Format, bytes: &[u8], path: &Path, files: &Files, options: &ImportOptions) -> Result<Import> {
    let _span = tracing::info_span!("load_model").entered();
    let (mut reader, plain) = (Reader::new(options), Arc::new(material_of(Vec3::splat(PLAIN_GREY))));
    let model = if format == Format::Urdf {
        reader.origin = None;
        urdf::read(&mut reader, bytes, &Packages { files, robot: path.into(), options }, &plain)?
    } else {
        let (pieces, up) = shapes::read(&mut reader, format, bytes, files)?;
        limits::check("nodes", pieces.len() as u64, options.limits.nodes)?;
        if pieces.is_empty() {
            return Err(Fault::Unsupported(format!("read as {}, it has no triangles, lines or points", format.name())));
        }
        Model { up, ..model_of(pieces, &plain) }
    };

    let mut seen = FxHashSet::default();
    let meshes = model
        .parts()
        .iter()
        .filter_map(|part| if let PartKind::Mesh(own) = &part.kind { Some(&own.mesh) } else { None });
    let triangles = meshes.filter(|&mesh| seen.insert(Arc::as_ptr(mesh))).map(|mesh| mesh.triangle_count()).sum();
    let (materials, textures) = (model.materials().count(), reader.textures.len());
    Ok(Import {
        contents: Contents { meshes: seen.len(), triangles, materials, textures, ..Contents::default() },
        model,
        extensions: Vec::new(),
        files: reader.named.into_iter().collect(),
        warnings: reader.warnings.into_iter().collect(),
        origin: reader.origin.unwrap_or_default(),
        metadata: Vec::new(),
        #[cfg(feature = "gameplay")]
        extras: Default::default(),
    })
}

/// Each piece has a node of its name.
fn model_of(pieces: Vec<Piece>, plain: &Arc<Material>) -> Model {
    let nodes = pieces.iter().map(|piece| Node::new(&piece.name, None, Transform::IDENTITY)).collect();
    let parts = pieces.into_iter().enumerate().map(|(node, Piece { name, mesh, material })| {
        let part = MeshPart::new(mesh, [material.unwrap_or_else(|| plain.clone())]);
        Part::new(node, PartKind::Mesh(MeshPart { name: name.into(), ..part }))
    });
    Model::new(Skeleton::new(nodes).expect("nodes without parents are a valid skeleton"), parts.collect())
}
