//! What the readers of all these formats share.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::{
    asset::{ColorSpace, Material, Mesh, MeshData, PointCloud, Texture, color},
    import::{Fault, ImportOptions, Result, decoding::Decoding, files::Files, images, limits, lods, mend, origin::FAR},
};

/// A mesh with one material.
#[derive(Clone)]
pub struct Piece {
    pub name: String,
    pub mesh: Arc<Mesh>,
    /// `None` if its file gives it no colour of any kind.
    pub material: Option<Arc<Material>>,
    pub fields: Arc<[(String, Vec<f32>)]>,
}

/// One load, which may read many files.
pub struct Reader<'a> {
    pub options: &'a ImportOptions,
    pub warnings: BTreeSet<String>,
    /// The other files that have been read, or were looked for.
    pub named: BTreeSet<PathBuf>,
    /// Where the model's origin is in the file's coordinates, if it may be moved.
    pub origin: Option<DVec3>,
    pub textures: FxHashMap<(PathBuf, bool), Arc<Texture>>,
    /// `None` for a robot, which takes points as a mesh.
    pub clouds: Option<Vec<PointCloud>>,
    decoded_bytes: u64,
}

/// Both sides are drawn, since these formats promise no winding.
pub fn material_of(color: Vec3) -> Material {
    Material { double_sided: true, ..Material::new(color) }
}

pub fn linear_from_srgb(encoded: Vec3) -> Vec3 {
    encoded.saturate().map(color::linear_from_srgb)
}

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(without_byte_order_mark(bytes))
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a ImportOptions) -> Self {
        Self {
            options,
            warnings: BTreeSet::new(),
            named: BTreeSet::new(),
            origin: options.recenters.then_some(DVec3::ZERO),
            textures: FxHashMap::default(),
            clouds: Some(Vec::new()),
            decoded_bytes: 0,
        }
    }

    pub fn warn(&mut self, warning: impl Display) {
        self.warnings.insert(warning.to_string());
    }

    /// Chooses the model's origin, which is to be taken from each of its points. It is zero unless they all lie far out.
    pub fn recenter(&mut self, points: impl Iterator<Item = DVec3>) -> DVec3 {
        let Some(origin) = &mut self.origin else { return DVec3::ZERO };
        let mut finite = points.filter(|point| point.is_finite()).peekable();
        if finite.peek().is_some_and(|first| first.length() > FAR / 2.0) {
            let (min, max) = finite
                .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)));
            let middle = min.midpoint(max).round();
            *origin =
                if middle.length() > FAR.max(min.distance(max)) && middle.is_finite() { middle } else { DVec3::ZERO };
            // A height stays as it is, so that a legend shows the file's own.
            *origin = DVec3::select(origin.abs().cmplt(DVec3::splat(FAR / 2.0)), DVec3::ZERO, *origin);
        }
        *origin
    }

    /// Counts memory that is about to be taken.
    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        self.decoded_bytes = self.decoded_bytes.saturating_add(bytes);
        limits::check("bytes or more of meshes and pictures", self.decoded_bytes, self.options.limits.decoded_bytes)
    }

    /// Mends and checks one section of triangles, lines or points. `None` if it has none.
    pub fn piece(&mut self, name: &str, mut data: MeshData, material: Option<Arc<Material>>) -> Result<Option<Piece>> {
        let place = || if name.is_empty() { "the mesh".into() } else { format!("the mesh {name:?}") };
        if let Some(index) = data.indices.iter().find(|&&index| index as usize >= data.positions.len()) {
            return Err(Fault::at(
                place(),
                format_args!("it uses vertex {index}, and has only {}", data.positions.len()),
            ));
        }
        let mended = std::cell::RefCell::new(Vec::new());
        mend::primitive(&mut data, |what| mended.borrow_mut().push(what.to_owned()));
        self.warnings.extend(mended.into_inner());
        if data.indices.is_empty() {
            return Ok(None);
        }
        data.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        if self.options.lods {
            lods::add_lods(&mut data);
        }
        let material = material.or_else(|| (!data.colors.is_empty()).then(|| material_of(Vec3::ONE).into()));
        let mesh = Mesh::new(data).map_err(|error| Fault::at(place(), error))?;
        Ok(Some(Piece { name: name.into(), mesh, material, fields: Arc::default() }))
    }

    /// Exporters write paths of their own machine, so a file of the same name beside the model will do too.
    pub fn read_beside(&mut self, files: &Files, uri: &str) -> Result<(PathBuf, Vec<u8>), String> {
        let name = uri.rsplit(['/', '\\']).next().unwrap_or(uri);
        let found = files.locate(uri).map(|path| (path, uri));
        let found = found.or_else(|why| files.locate(name).map(|path| (path, name)).map_err(|_| why));
        self.named.extend(files.named());
        found.and_then(|(path, uri)| Ok((path, files.read(uri)?)))
    }

    /// One that cannot be had is a warning.
    pub fn texture(&mut self, files: &Files, uri: &str, color_space: ColorSpace) -> Result<Option<Arc<Texture>>> {
        let key = |path: &Path| (path.to_owned(), color_space == ColorSpace::Srgb);
        if let Some(known) = files.locate(uri).ok().and_then(|path| self.textures.get(&key(&path))) {
            return Ok(Some(known.clone()));
        }
        let most_bytes = self.options.limits.image_bytes;
        let decoded = self.read_beside(files, uri).and_then(|(path, bytes)| {
            let texture = images::decode(&bytes, color_space, most_bytes, Decoding::of(self.options));
            Ok((path, texture.map_err(|error| format!("{uri:?} cannot be decoded: {error}"))?))
        });
        let Ok((path, texture)) = decoded.map_err(|why| self.warn(format_args!("{why}; it is drawn without"))) else {
            return Ok(None);
        };
        self.spend(texture.size().as_u64vec2().element_product() * 4)?;
        Ok(Some(self.textures.entry(key(&path)).or_insert(texture).clone()))
    }
}
