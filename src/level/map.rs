use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::Vec3;

use crate::{
    asset::{Content, Decal, Emitter, Environment, Light, Material, Mesh, MeshPart, Model, Sky, Transform, shapes},
    class::Value,
    command::Fog,
    import::{ImportError, ImportOptions},
    world::{Collider, PostProcess, Shape},
};

/// Why a map did not load.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum MapError {
    #[error("there is {}", crate::class::Unknown::with("map", name, nearest))]
    Missing { name: String, nearest: Option<String> },
    #[error(transparent)]
    Import(#[from] ImportError),
    /// `place` is the scene, or a node.
    #[error("{file}: {place}: {why}")]
    Invalid { file: String, place: String, why: String },
}

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Part(Content),
    Collider(Collider),
    Fog(Fog),
    Sky(Sky),
    PostProcess(PostProcess),
    /// What a file animates, with the colliders, emitters and decals that ride on its nodes.
    Moving(Arc<Model>, Vec<(usize, Piece, Transform)>),
}

/// An actor in a map.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Placement {
    pub(super) name: String,
    pub(super) class: Option<String>,
    pub(super) transform: Transform,
    pub(super) overrides: Vec<(String, Value)>,
    pub(super) pieces: Vec<(Piece, Transform)>,
}

impl Placement {
    /// An actor of a registered class.
    pub fn of_class(class: &str) -> Self {
        Self { name: class.into(), class: Some(class.into()), ..Self::default() }
    }

    /// A solid box of this size, around its place.
    pub fn block(size: Vec3, material: impl Into<Arc<Material>>) -> Self {
        let block = Self::default().with_collider(Collider::solid(Shape::cuboid(size)).scaled());
        let mesh = Mesh::new(shapes::cuboid(size));
        mesh.into_iter().zip([material.into()]).fold(block, |block, (mesh, material)| block.with_mesh(&mesh, material))
    }

    /// Sets the name by which errors call it.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets where it goes.
    pub fn at(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Overrides a property of its class. `tag` needs no class.
    pub fn set(mut self, property: &str, value: impl Into<Value>) -> Self {
        self.overrides.push((property.into(), value.into()));
        self
    }

    /// Adds a mesh.
    pub fn with_mesh(self, mesh: &Arc<Mesh>, material: impl Into<Arc<Material>>) -> Self {
        self.with(Piece::Part(Content::StaticMesh(MeshPart::new(mesh.clone(), [material.into()]))))
    }

    /// Adds a light.
    pub fn with_light(self, light: Light) -> Self {
        self.with(Piece::Part(Content::Light(light)))
    }

    /// Adds an emitter, each of whose particles is this mesh.
    pub fn with_emitter(self, emitter: Emitter, mesh: &Arc<Mesh>, material: impl Into<Arc<Material>>) -> Self {
        self.with(Piece::Part(Content::Emitter(MeshPart::new(mesh.clone(), [material.into()]), emitter.into())))
    }

    /// Adds a decal. The placement's scale sizes its box.
    pub fn with_decal(self, decal: Decal) -> Self {
        self.with(Piece::Part(Content::Decal(decal.into())))
    }

    /// Adds the world's fog.
    pub fn with_fog(self, fog: Fog) -> Self {
        self.with(Piece::Fog(fog))
    }

    /// Adds the world's sky and sun.
    pub fn with_sky(self, sky: Sky) -> Self {
        self.with(Piece::Sky(sky))
    }

    /// Adds effects for the world's views.
    pub fn with_post_process(self, post_process: PostProcess) -> Self {
        self.with(Piece::PostProcess(post_process))
    }

    /// Adds a collider.
    pub fn with_collider(self, collider: Collider) -> Self {
        self.with(Piece::Collider(collider))
    }

    fn with(mut self, piece: Piece) -> Self {
        self.pieces.push((piece, Transform::IDENTITY));
        self
    }
}

/// Another map that is streamed into this one. Its own settings and sublevels are not used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sublevel {
    /// The map's name.
    pub name: String,
    /// Where it goes.
    pub transform: Transform,
    /// Whether it is loaded and shown with the map.
    pub is_always_loaded: bool,
}

impl Sublevel {
    /// At the origin, and not loaded until the game asks.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), transform: Transform::IDENTITY, is_always_loaded: false }
    }

    /// Sets [`Self::transform`].
    #[must_use]
    pub fn at(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Sets [`Self::is_always_loaded`].
    #[must_use]
    pub fn always_loaded(self) -> Self {
        Self { is_always_loaded: true, ..self }
    }
}

/// A level as plain data: read from a glTF file, or built in code.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Map {
    /// What errors call it.
    pub(super) file: String,
    /// Whether its mistakes are only warnings, as in a file that was not made to be a map.
    pub(super) is_lenient: bool,
    /// Whether it is from a file before version 2, whose keys with a dot set no effect.
    pub(super) lacks_effect_keys: bool,
    pub(super) settings: Vec<(String, Value)>,
    /// What goes on the actor of the settings.
    pub(super) settings_pieces: Vec<Piece>,
    pub(super) placements: Vec<Placement>,
    pub(crate) sublevels: Vec<Sublevel>,
    pub(crate) environment: Option<Arc<Environment>>,
    pub(super) warnings: Vec<String>,
}

impl Map {
    /// Adds an actor.
    pub fn with(mut self, placement: Placement) -> Self {
        self.placements.push(placement);
        self
    }

    /// Overrides a property of the world settings, such as `mode`.
    pub fn set(mut self, property: &str, value: impl Into<Value>) -> Self {
        self.settings.push((property.into(), value.into()));
        self
    }

    /// Adds a sublevel.
    pub fn with_sublevel(mut self, sublevel: Sublevel) -> Self {
        self.sublevels.push(sublevel);
        self
    }

    /// An error, or in a lenient map a warning.
    pub(super) fn mistake(&mut self, place: &str, why: impl ToString) -> Result<(), MapError> {
        let error = MapError::Invalid { file: self.file.clone(), place: place.into(), why: why.to_string() };
        if self.is_lenient {
            self.warnings.push(error.to_string());
            return Ok(());
        }
        Err(error)
    }
}

/// The path of a file that a map names, with the options to load it by. It may lie only in the map's own folder.
pub(super) fn beside_map<'a>(
    folder: Option<(&Path, &'a ImportOptions)>,
    name: &str,
) -> Result<(PathBuf, &'a ImportOptions), String> {
    let found =
        folder.filter(|_| !name.contains(['/', '\\', ':'])).map(|(folder, options)| (folder.join(name), options));
    found.ok_or_else(|| format!("{name:?} must be a file beside the map"))
}
