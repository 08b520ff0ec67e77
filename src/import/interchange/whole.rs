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
    let mut reader = Reader::new(options);
    if format == Format::Urdf {
        (reader.origin, reader.clouds) = (None, None);
        let model =
            urdf::read(&mut reader, bytes, &Packages { files, robot: path.into(), options }, &plain_material())?;
        return Ok(finish(reader, model));
    }
    let (pieces, up) = shapes::read(&mut reader, format, bytes, files)?;
    of_pieces(reader, format.name(), pieces, up)
}

fn plain_material() -> Arc<Material> {
    material_of(Vec3::splat(PLAIN_GREY)).into()
}

/// Each piece, and each of the reader's clouds, gets a node.
pub fn of_pieces(mut reader: Reader<'_>, format: &str, pieces: Vec<Piece>, up: Vec3) -> Result<Import> {
    limits::check("nodes", pieces.len() as u64, reader.options.limits.nodes)?;
    let plain = plain_material();
    let meshes = pieces.into_iter().map(|Piece { name, mesh, material, fields }| {
        let part = MeshPart::new(mesh, [material.unwrap_or_else(|| plain.clone())]);
        (name.clone(), PartKind::Mesh(MeshPart { name: name.into(), fields, ..part }))
    });
    let clouds = reader.clouds.take().into_iter().flatten().map(|cloud| (String::new(), PartKind::Points(cloud)));
    let (nodes, parts): (Vec<_>, Vec<_>) = (meshes.chain(clouds).enumerate())
        .map(|(node, (name, kind))| (Node::new(name, None, Transform::IDENTITY), Part::new(node, kind)))
        .unzip();
    if parts.is_empty() {
        return Err(Fault::Unsupported(format!("read as {format}, it has no triangles, lines or points")));
    }
    let skeleton = Skeleton::new(nodes).expect("nodes without parents are a valid skeleton");
    Ok(finish(reader, Model { up, ..Model::new(skeleton, parts) }))
}

fn finish(reader: Reader<'_>, model: Model) -> Import {
    let clouds =
        model.parts().iter().filter_map(|part| if let PartKind::Points(own) = &part.kind { Some(own) } else { None });
    let points = clouds.flat_map(|cloud| &cloud.pieces).map(|piece| piece.len()).sum();
    let mut seen = FxHashSet::default();
    let meshes = model
        .parts()
        .iter()
        .filter_map(|part| if let PartKind::Mesh(own) = &part.kind { Some(&own.mesh) } else { None });
    let triangles = meshes.filter(|&mesh| seen.insert(Arc::as_ptr(mesh))).map(|mesh| mesh.triangle_count()).sum();
    let (materials, textures) = (model.materials().count(), reader.textures.len());
    Import {
        contents: Contents { meshes: seen.len(), triangles, materials, textures, points, ..Contents::default() },
        model,
        extensions: Vec::new(),
        files: reader.named.into_iter().collect(),
        warnings: reader.warnings.into_iter().collect(),
        origin: reader.origin.unwrap_or_default(),
        metadata: Vec::new(),
        #[cfg(feature = "gameplay")]
        extras: Default::default(),
    }
}
