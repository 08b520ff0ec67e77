//! Loading a glTF file, step by step, and what comes of it.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use super::{
    animation, container,
    document::Document,
    error::{Fault, ImportError, Result},
    files, limits, material, mesh, meshopt,
    options::ImportOptions,
    progress::Progress,
    scene, tally,
};
use crate::asset::Model;

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    #[cfg(feature = "webp")]
    "EXT_texture_webp",
    "KHR_animation_pointer",
    #[cfg(feature = "draco")]
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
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
    #[cfg(feature = "basis")]
    "KHR_texture_basisu",
    "KHR_texture_transform",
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
    #[cfg(feature = "gameplay")]
    pub(crate) extras: Extras,
}

/// What a map is made from, beside the model.
#[cfg(feature = "gameplay")]
#[derive(Clone, Debug)]
pub(crate) struct Extras {
    pub of_scene: serde_json::Value,
    pub of_nodes: Vec<serde_json::Value>,
    /// The shown scene's.
    pub roots: Option<Vec<usize>>,
}

/// Loads a glTF 2.0 file, as text or binary, whatever its name ends in.
pub fn load_gltf(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Import, ImportError> {
    load_counting(path.as_ref(), options, &Progress::default())
}

pub(super) fn load_counting(path: &Path, options: &ImportOptions, progress: &Progress) -> Result<Import, ImportError> {
    let _span = tracing::info_span!("load_gltf").entered();
    files::read_whole(path, options.limits.file_bytes)
        .and_then(|bytes| import(&bytes, &files::Files::beside(path, options), options, progress))
        .map_err(|fault| fault.in_file(path))
}

/// Loads a glTF 2.0 file that is in memory. Errors call it `name`. Its URIs are read from [`ImportOptions::root`]; with
/// none, it reads no file.
pub fn load_gltf_bytes(name: &str, bytes: &[u8], options: &ImportOptions) -> Result<Import, ImportError> {
    import(bytes, &files::Files::within(options), options, &Progress::default())
        .map_err(|fault| fault.in_file(name.as_ref()))
}

fn import(bytes: &[u8], files: &files::Files, options: &ImportOptions, progress: &Progress) -> Result<Import> {
    let limits = &options.limits;
    limits::check("bytes", bytes.len() as u64, limits.file_bytes)?;
    let (json, binary) = container::parse(bytes, limits)?;
    let is_unknown = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str());
    let required: Vec<_> = json.extensions_required.iter().filter(is_unknown).cloned().collect();
    if !required.is_empty() {
        return Err(Fault::Unsupported(format!("it requires {}, which is not supported", required.join(" and "))));
    }
    let warnings =
        json.extensions_used.iter().filter(is_unknown).map(|name| format!("{name} is not supported, and is ignored"));
    progress.expect(json.images.len() + json.meshes.len());
    let tally = tally::Tally::of(&json, files, limits)?;
    let mut document = Document {
        limits,
        progress,
        buffers: files.buffers(&json.buffers, binary)?,
        warnings: Mutex::new(warnings.collect()),
        json,
        files,
    };

    meshopt::expand(&mut document)?;
    tally.add_images(&document)?;
    #[cfg(feature = "draco")]
    super::draco::expand(&mut document)?;
    let materials = material::convert_all(&document)?;
    let meshes = mesh::convert_all(&document, &materials, options.lods)?;
    let mut model = scene::convert(&document, &meshes)?;
    model.clips = animation::convert_all(&document, &materials, &mut model)?;

    let Document { json, warnings, .. } = document;
    let contents = Contents {
        meshes: json.meshes.len(),
        triangles: meshes.iter().flatten().map(|part| Arc::as_ref(&part.mesh).triangle_count()).sum(),
        materials: json.materials.len(),
        textures: json.textures.len(),
        skins: json.skins.len(),
        lights: json.extensions.lights.lights.len(),
    };
    let mut warnings = warnings.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
    // Threads warn in any order.
    warnings.sort();
    warnings.dedup();
    Ok(Import {
        #[cfg(feature = "gameplay")]
        extras: Extras {
            of_scene: json.scenes.get(model.scene).map(|scene| scene.extras.clone()).unwrap_or_default(),
            roots: json.scenes.get(model.scene).map(|scene| scene.nodes.clone()),
            of_nodes: json.nodes.into_iter().map(|node| node.extras).collect(),
        },
        model,
        contents,
        extensions: json.extensions_used,
        files: files.named(),
        warnings,
    })
}
