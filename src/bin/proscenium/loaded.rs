//! A model that has been loaded, and one that has been spawned.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use proscenium::{
    animation::{Animator, posed_bounds},
    asset::{Aabb, LightShape, Model, PartKind, Transform},
    glam::{DVec3, Vec3},
    import::{Import, ImportOptions, Loading},
    world::{ActorId, ComponentId, World},
};

use crate::{
    args::{FolderArgs, LookArgs},
    lamps, output,
};

pub fn start_import(file: &Path, folders: &FolderArgs, makes_lods: bool) -> Loading {
    let mut options = ImportOptions::default();
    // Exporters write `../textures/a.png`.
    options.root = Some(folders.root.clone().unwrap_or_else(|| file.with_file_name("..")));
    (options.packages, options.finds_packages) = (folders.package.clone(), folders.root.is_none());
    (options.lods, options.recenters) = (makes_lods, true);
    Loading::start(file, &options)
}

pub fn import(file: &Path, folders: &FolderArgs, makes_lods: bool) -> Result<Import> {
    let (loading, progress) = (start_import(file, folders, makes_lods), output::Progress::new("Loading"));
    while loading.progress() < 1.0 && progress.is_seen() {
        progress.show(loading.progress());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Ok(loading.finish()?)
}

#[derive(Clone)]
pub struct Loaded {
    pub file: PathBuf,
    pub model: Model,
    /// Where the model's origin is in the file's coordinates.
    pub origin: DVec3,
    pub variant: Option<usize>,
    /// The buffers and images beside it.
    #[cfg(feature = "window")]
    pub companions: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Loaded {
    pub fn new(file: &Path, import: Import, args: &LookArgs) -> Result<Self> {
        let (mut model, name) = (import.model, || file.display().to_string());
        if let Some(asked) = &args.scene {
            model.scene = choose("scene", asked, model.scenes.iter().map(|scene| &*scene.name)).with_context(name)?;
        }
        let variant =
            args.variant.as_ref().map(|asked| choose("variant", asked, model.variants.iter().map(|name| &**name)));
        lamps::add_shadows(&mut model);
        let warnings = import.warnings.into_iter().chain(lamps::glare(&model, args.exposure));
        Ok(Self {
            file: file.into(),
            origin: import.origin,
            variant: variant.transpose().with_context(name)?,
            model,
            #[cfg(feature = "window")]
            companions: import.files,
            warnings: warnings.map(|warning| format!("{}: {warning}", file.display())).collect(),
        })
    }
}

/// A model in a world.
pub struct Player {
    pub loaded: Loaded,
    pub actor: ActorId,
    /// Where the model stands in the world.
    pub offset: Vec3,
    /// One for each of the model's.
    pub parts: Vec<ComponentId>,
    pub has_sun: bool,
    pub has_local_light: bool,
}

impl Player {
    /// `origin` is the world's, in the file's coordinates.
    pub fn spawn(world: &mut World, mut loaded: Loaded, origin: DVec3) -> Result<Self> {
        loaded.model.choose_variant(loaded.variant);
        let offset = (loaded.origin - origin).as_vec3();
        let actor = world.spawn_model(&loaded.model, Transform::from_translation(offset))?;
        let [has_sun, has_local_light] = [true, false].map(|is_sun| {
            loaded.model.parts().iter().any(|part| {
                matches!(part.kind, PartKind::Light(light) if (light.shape == LightShape::Directional) == is_sun)
            })
        });
        Ok(Self { actor, offset, parts: world.components(actor).skip(1).collect(), has_sun, has_local_light, loaded })
    }

    pub fn model(&self) -> &Model {
        &self.loaded.model
    }

    pub fn bounds(&self, world: &World, sweeps: bool) -> Result<Aabb> {
        let animator = world.component::<Animator>(self.actor)?;
        let own =
            if sweeps { swept_bounds(self.model(), animator.clone()) } else { posed_bounds(self.model(), animator) };
        Ok(Aabb { min: own.min + self.offset, max: own.max + self.offset })
    }
}

/// Around several moments of the clip that is playing, so that the model does not walk out of the frame.
fn swept_bounds(model: &Model, mut animator: Animator) -> Aabb {
    const MOMENTS: u32 = 8;
    let mut bounds = posed_bounds(model, &animator);
    if let Some(duration) = animator.playback().map(|playback| playback.clip.duration()) {
        for _ in 1..MOMENTS {
            animator.advance(duration / MOMENTS as f32);
            animator.update();
            bounds = bounds.union(posed_bounds(model, &animator));
        }
    }
    bounds
}

/// By name, then by index, then by name in any letter case.
pub fn choose<'a>(what: &str, asked: &str, names: impl Iterator<Item = &'a str>) -> Result<usize> {
    let names: Vec<_> = names.collect();
    let by_index = || asked.parse().ok().filter(|&index| index < names.len());
    let by_any_case = || names.iter().position(|name| name.to_lowercase() == asked.to_lowercase());
    names.iter().position(|name| *name == asked).or_else(by_index).or_else(by_any_case).ok_or_else(|| {
        let choices: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index} {name:?}")).collect();
        anyhow!(
            "there is no {what} {asked:?}; it has {}",
            if choices.is_empty() { "none".into() } else { choices.join(", ") }
        )
    })
}
