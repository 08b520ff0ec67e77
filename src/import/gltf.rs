//! Loading a glTF file, step by step, and what comes of it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use glam::DVec3;

use super::{
    animation, container,
    container::Parsed,
    decoding::{DRACO, Decoding},
    document::Document,
    draco,
    error::{Fault, ImportError, Result},
    files, limits, material, mesh, meshopt, metadata,
    options::ImportOptions,
    progress::Progress,
    scene, tally,
};
use crate::asset::Model;

/// Besides those that need a decoder.
const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

/// How many of each thing a file defines, whether or not a scene uses them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct Contents {
    pub meshes: usize,
    pub triangles: usize,
    pub materials: usize,
    pub textures: usize,
    pub skins: usize,
    pub lights: usize,
    pub points: usize,
}

/// A loaded file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// What was in it.
    pub model: Model,
    /// How much was in it.
    pub contents: Contents,
    /// The extensions that it uses.
    pub extensions: Vec<String>,
    /// The other files that it names, whether or not they were found: what to watch for changes, beside itself.
    pub files: Vec<PathBuf>,
    /// Whatever was skipped or replaced.
    pub warnings: Vec<String>,
    /// Where the model's origin is in the file's own coordinates. It is zero unless
    /// [`recenters`](ImportOptions::recenters) has moved the model, or it is a LAS scan that lies far out.
    pub origin: DVec3,
    /// What `KHR_xmp_json_ld` says of the whole file, such as `dc:title`, with each value as text.
    pub metadata: Vec<(String, String)>,
    #[cfg(feature = "gameplay")]
    pub(crate) extras: Extras,
}

/// What a map is made from, beside the model.
#[cfg(feature = "gameplay")]
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub of_scene: serde_json::Value,
    pub of_nodes: Vec<serde_json::Value>,
    /// With each mesh's name.
    pub of_meshes: Vec<(serde_json::Value, serde_json::Value)>,
    /// The shown scene's.
    pub roots: Option<Vec<usize>>,
}

/// Loads a glTF 2.0 file, as text or binary, whatever its name ends in.
pub fn load_gltf(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Import, ImportError> {
    let path = path.as_ref();
    options
        .read(path)
        .and_then(|bytes| import(&bytes, path, &files::Files::beside(path, options), options, &Progress::default()))
        .map_err(|fault| fault.in_file(path))
}

/// Loads a glTF 2.0 file that is in memory. Errors call it `name`. Its URIs are read from [`ImportOptions::root`]; with
/// none, it reads no file.
pub fn load_gltf_bytes(name: &str, bytes: &[u8], options: &ImportOptions) -> Result<Import, ImportError> {
    import(bytes, name.as_ref(), &files::Files::within(options), options, &Progress::default())
        .map_err(|fault| fault.in_file(name.as_ref()))
}

pub(super) fn import(
    bytes: &[u8],
    name: &Path,
    files: &files::Files,
    options: &ImportOptions,
    progress: &Progress,
) -> Result<Import> {
    let _span = tracing::info_span!("load_gltf").entered();
    let limits = &options.limits;
    limits::check("bytes", bytes.len() as u64, limits.file_bytes)?;
    let Parsed { json, binary, mut warnings } = container::parse(bytes, name, limits)?;
    let decoders = Decoding::of(options);
    let is_unknown = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str()) && !decoders.reads(name);
    let required: Vec<_> = json.extensions_required.iter().filter(is_unknown).cloned().collect();
    if !required.is_empty() {
        return Err(Fault::Unsupported(format!("it requires {}, which is not supported", required.join(" and "))));
    }
    let ignored: BTreeSet<_> = json.extensions_seen().filter(is_unknown).collect();
    warnings.extend(ignored.iter().map(|name| format!("{name} is not supported, and is ignored")));
    progress.expect(json.images.len() + json.meshes.len());
    if options.source.is_some() {
        // A source that has to fetch files thus hears of all at once, before a missing buffer ends the load.
        json.images.iter().filter_map(|image| image.uri.as_ref()).for_each(|uri| _ = files.locate(uri));
    }
    let tally = tally::Tally::of(&json, files, limits)?;
    decoders.probe(&json.extensions_used)?;
    let mut document = Document {
        decoders,
        limits,
        progress,
        buffers: files.buffers(&json.buffers, binary)?,
        warnings: Mutex::new(warnings),
        json,
        files,
    };

    meshopt::expand(&mut document)?;
    tally.add_images(&document)?;
    if decoders.reads(DRACO) {
        draco::expand(&mut document)?;
    }
    let materials = material::convert_all(&document)?;
    let meshes = mesh::convert_all(&document, &materials, options.lods)?;
    let (mut model, recentered) = scene::convert(&document, &meshes, options.recenters)?;
    model.clips = animation::convert_all(&document, &materials, &mut model, &recentered.shifts)?;

    let Document { json, warnings, .. } = document;
    let contents = Contents {
        meshes: json.meshes.len(),
        triangles: meshes.iter().flatten().map(|part| Arc::as_ref(&part.mesh).triangle_count()).sum(),
        materials: json.materials.len(),
        textures: json.textures.len(),
        skins: json.skins.len(),
        lights: json.extensions.lights.lights.len(),
        points: 0,
    };
    let mut warnings = warnings.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
    // Threads warn in any order.
    warnings.sort();
    warnings.dedup();
    Ok(Import {
        origin: recentered.origin,
        metadata: metadata::of_asset(&json),
        #[cfg(feature = "gameplay")]
        extras: Extras {
            of_scene: json.scenes.get(model.scene).map(|scene| scene.extras.clone()).unwrap_or_default(),
            roots: json.scenes.get(model.scene).map(|scene| scene.nodes.clone()),
            of_nodes: json.nodes.into_iter().map(|node| node.extras).collect(),
            of_meshes: json.meshes.into_iter().map(|mesh| (mesh.name, mesh.extras)).collect(),
        },
        model,
        contents,
        extensions: json.extensions_used,
        files: files.named(),
        warnings,
    })
}
