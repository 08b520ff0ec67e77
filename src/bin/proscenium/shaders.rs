//! The shaders of the command line: `--material` and `--effect`, with their `--param` and `--texture`.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, bail, ensure};
use proscenium::{
    asset::{AlphaMode, AssetError, ColorSpace, Material, Shader, ShaderInstance},
    import::{load_shader, load_texture},
    world::{Appearance, InstancedMesh, SkeletalMesh, StaticMesh, World},
};

use crate::args::EffectArgs;

/// A file cannot say how far it moves a vertex, so its meshes are never culled.
const ANY_DISPLACEMENT: f32 = 1e6;

#[derive(Clone)]
pub struct ShaderFile {
    #[cfg_attr(not(feature = "window"), expect(dead_code, reason = "only the viewer reads it again"))]
    pub path: PathBuf,
    pub is_effect: bool,
    pub instance: ShaderInstance,
}

impl ShaderFile {
    fn read(path: &Path, is_effect: bool) -> Result<Arc<Shader>> {
        let (shader, name) = (load_shader(path, &Default::default())?, path.display());
        ensure!(!is_effect || shader.is_effect(), "{name} has no effect function: give it as --material");
        ensure!(
            is_effect || shader.is_material(),
            "{name} has no vertex, surface or lighting function: give it as --effect"
        );
        Ok(shader)
    }

    /// Keeps the parameters' values. After a failure it keeps the old shader too.
    #[cfg(feature = "window")]
    pub fn reload(&mut self) -> Result<()> {
        let shader = Self::read(&self.path, self.is_effect)?;
        if shader.source() != self.instance.shader().source() {
            self.instance.set_shader(&shader);
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct Shaders {
    /// The material's, then the effects in order.
    pub files: Vec<ShaderFile>,
    alpha_mode: Option<AlphaMode>,
    /// Raise it after any change to those.
    pub revision: u64,
}

impl PartialEq for Shaders {
    fn eq(&self, other: &Self) -> bool {
        self.revision == other.revision
    }
}

impl Shaders {
    pub fn load(args: &EffectArgs) -> Result<Self> {
        let paths = args.material.iter().map(|path| (path, false)).chain(args.effect.iter().map(|path| (path, true)));
        let load = |(path, is_effect): (&PathBuf, bool)| {
            ShaderFile::read(path, is_effect).map(|shader| ShaderFile {
                path: path.clone(),
                is_effect,
                instance: ShaderInstance::new(&shader),
            })
        };
        let mut shaders =
            Self { files: paths.map(load).collect::<Result<_>>()?, alpha_mode: args.alpha_mode, revision: 0 };
        for (name, numbers) in &args.param {
            shaders.set_in_each("--param", |instance| instance.set_numbers(name, numbers))?;
        }
        for (name, file) in &args.texture {
            let texture = load_texture(file, ColorSpace::Linear, &Default::default())?;
            shaders.set_in_each("--texture", |instance| instance.set_texture(name, texture.clone()))?;
        }
        Ok(shaders)
    }

    /// Sets something in each shader that has its name. One must have it.
    fn set_in_each(&mut self, flag: &str, set: impl Fn(&mut ShaderInstance) -> Result<(), AssetError>) -> Result<()> {
        ensure!(!self.files.is_empty(), "{flag} needs a shader: give --material or --effect");
        let mut unknown = Vec::new();
        for file in &mut self.files {
            match set(&mut file.instance) {
                Err(error @ AssetError::UnknownName { .. }) => unknown.push(error.to_string()),
                outcome => outcome?,
            }
        }
        if unknown.len() == self.files.len() {
            bail!(unknown.join(". "));
        }
        Ok(())
    }

    pub fn effects(&self) -> impl Iterator<Item = ShaderInstance> {
        self.files.iter().filter(|file| file.is_effect).map(|file| file.instance.clone())
    }

    /// Whether their picture changes as time goes by.
    #[cfg(feature = "window")]
    pub fn are_animated(&self) -> bool {
        self.files.iter().any(|file| file.instance.shader().reads_time())
    }

    /// Gives the material's shader, if there is one, to every mesh in a world.
    pub fn apply_to_meshes(&self, world: &mut World) -> Result<()> {
        let Some(file) = self.files.iter().find(|file| !file.is_effect) else { return Ok(()) };
        let appearances = world.actors().flat_map(|actor| world.components(actor)).filter_map(|component| {
            let as_static = world.component::<StaticMesh>(component).map(|mesh| &**mesh);
            let as_skeletal = |_| world.component::<SkeletalMesh>(component).map(|mesh| &**mesh);
            as_static
                .or_else(as_skeletal)
                .or_else(|_| world.component::<InstancedMesh>(component).map(|mesh| &**mesh))
                .ok()
        });
        let mut seen = HashSet::new();
        let materials =
            appearances.flat_map(Appearance::materials).filter(|material| seen.insert(Arc::as_ptr(material)));
        for material in materials.cloned().collect::<Vec<_>>() {
            let mut values = Material::clone(&material).with_shader(file.instance.clone());
            values.max_displacement = ANY_DISPLACEMENT;
            values.alpha_mode = self.alpha_mode.unwrap_or(values.alpha_mode);
            world.update_material(&material, values)?;
        }
        Ok(())
    }
}
