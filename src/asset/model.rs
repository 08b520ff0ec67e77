use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{Clip, Control, Light, Material, Mesh, PointCloud, Projection, Robot, Skeleton, Skin};

/// A mesh as a model uses it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeshPart {
    /// The mesh's. It may be empty.
    pub name: Arc<str>,
    /// Those of its first morph targets.
    pub morph_names: Arc<[String]>,
    /// The geometry.
    pub mesh: Arc<Mesh>,
    /// One for each section, or one for all.
    pub materials: Arc<[Arc<Material>]>,
    /// With a skin, the joints alone place the mesh, and its own node's transform is ignored.
    pub skin: Option<Arc<Skin>>,
    /// If there are any, the mesh is drawn at each of these places in its node.
    pub instances: Vec<Affine3A>,
    /// Its materials in each of the model's variants, and then in none. Empty if variants do not change it.
    pub variants: Arc<[Arc<[Arc<Material>]>]>,
    /// The named values that its file has for each vertex: see [`MeshData::with_field`](super::MeshData::with_field).
    pub fields: Arc<[(String, Vec<f32>)]>,
}

impl MeshPart {
    /// Drawn once, without a skin.
    pub fn new(mesh: Arc<Mesh>, materials: impl Into<Arc<[Arc<Material>]>>) -> Self {
        Self {
            name: Arc::default(),
            morph_names: Arc::default(),
            mesh,
            materials: materials.into(),
            skin: None,
            instances: Vec::new(),
            variants: Arc::default(),
            fields: Arc::default(),
        }
    }
}

/// What stands at a node.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PartKind {
    /// Something to draw.
    Mesh(MeshPart),
    /// A light.
    Light(Light),
    /// A camera, by its index in [`Model::cameras`].
    Camera(usize),
    /// A point cloud.
    Points(PointCloud),
}

/// One thing in a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The node that carries it.
    pub node: usize,
    /// What it is.
    pub kind: PartKind,
}

impl Part {
    /// This, at that node.
    pub fn new(node: usize, kind: PartKind) -> Self {
        Self { node, kind }
    }
}

/// A set of parts that are shown together.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelScene {
    /// May be empty.
    pub name: String,
    /// What it shows.
    pub parts: Vec<Part>,
}

/// Nodes, what stands at them, and the clips that move them: the contents of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// All nodes, joints among them.
    pub skeleton: Arc<Skeleton>,
    /// Its scenes.
    pub scenes: Vec<ModelScene>,
    /// The index of the scene that is shown.
    pub scene: usize,
    /// Its animations.
    pub clips: Vec<Arc<Clip>>,
    /// Each camera's name and lens.
    pub cameras: Vec<(String, Projection)>,
    /// The names of its other sets of materials.
    pub variants: Vec<String>,
    /// Which way is up in its coordinates: +Y for glTF, and +Z for most CAD parts, scans and robots.
    pub up: Vec3,
    /// Its joints, if it is a robot.
    pub robot: Option<Arc<Robot>>,
    pub(crate) controls: Vec<Control>,
}

impl Model {
    /// A model of one scene, without clips or cameras.
    pub fn new(skeleton: Arc<Skeleton>, parts: Vec<Part>) -> Self {
        let scenes = vec![ModelScene { name: String::new(), parts }];
        Self {
            skeleton,
            scenes,
            scene: 0,
            clips: Vec::new(),
            cameras: Vec::new(),
            variants: Vec::new(),
            up: Vec3::Y,
            robot: None,
            controls: Vec::new(),
        }
    }

    /// The parts of the scene that is shown.
    pub fn parts(&self) -> &[Part] {
        self.scenes.get(self.scene).map_or(&[], |scene| &scene.parts)
    }

    /// The distinct materials of those parts, in the order of their first use.
    pub fn materials(&self) -> impl Iterator<Item = &Arc<Material>> {
        let meshes = self.parts().iter().filter_map(|part| match &part.kind {
            PartKind::Mesh(mesh) => Some(mesh),
            _ => None,
        });
        let mut seen = rustc_hash::FxHashSet::default();
        meshes.flat_map(|mesh| mesh.materials.iter()).filter(move |material| seen.insert(Arc::as_ptr(material)))
    }

    /// Gives every part the materials of the variant with this index. `None`, or one that it lacks, is the default.
    pub fn choose_variant(&mut self, variant: Option<usize>) {
        for part in self.scenes.iter_mut().flat_map(|scene| &mut scene.parts) {
            if let PartKind::Mesh(MeshPart { materials, variants, .. }) = &mut part.kind
                && let Some(chosen) = variant.and_then(|variant| variants.get(variant)).or(variants.last())
            {
                *materials = chosen.clone();
            }
        }
    }

    /// Gives every mesh this one material. Choosing a variant afterwards undoes that for the meshes that have variants.
    pub fn set_material(&mut self, material: &Arc<Material>) {
        for part in self.scenes.iter_mut().flat_map(|scene| &mut scene.parts) {
            if let PartKind::Mesh(mesh) = &mut part.kind {
                mesh.materials = [material.clone()].into();
            }
        }
    }

    /// The first clip of this name.
    pub fn clip(&self, name: &str) -> Option<&Arc<Clip>> {
        self.clips.iter().find(|clip| clip.name() == name)
    }
}
