//! The page's meshes, textures, shaders and materials, and the files that have been loaded for it.

use std::{any::Any, rc::Rc, sync::Arc};

use proscenium::{
    asset::{
        ColorSpace, Filter, Material, Mesh, MeshData, Shader, ShaderInstance, Texture, TextureSlot, Topology, Vertices,
        Wrap, shapes,
    },
    embed::Scene,
    import::Import,
};
use rustc_hash::FxHashMap;

use crate::{
    decoders::FetchedDecoders,
    packet::{Arrays, Id, MaterialValues, Pixels, Result, ShaderValues, Shape},
};

/// One that could not be made keeps its error, which is then also that of whatever uses it.
#[derive(Default)]
pub struct Assets(FxHashMap<Id, Result<Box<dyn Any>, String>>);

impl Assets {
    pub fn find<T: 'static>(&self, id: Id) -> Option<&T> {
        self.0.get(&id)?.as_ref().ok()?.downcast_ref()
    }

    pub fn get<T: 'static>(&self, id: Id) -> Result<&T> {
        match self.0.get(&id) {
            Some(Err(why)) => Err(why.as_str().into()),
            _ => Ok(self.find(id).ok_or("an asset is of another kind, or of another scene")?),
        }
    }

    pub fn insert(&mut self, id: Id, asset: Box<dyn Any>) {
        self.0.insert(id, Ok(asset));
    }

    fn keep<T: Any>(&mut self, id: Id, made: Result<T>) -> Result<()> {
        let made = made.map_err(|why| why.to_string());
        made.map(|asset| self.insert(id, Box::new(asset))).map_err(|why| {
            self.0.entry(id).or_insert(Err(why.clone()));
            why.into()
        })
    }

    pub fn release(&mut self, id: Id) {
        self.0.remove(&id);
    }

    pub fn has_lights(&self, model: Id) -> bool {
        self.find::<Rc<Import>>(model).is_some_and(|import| import.contents.lights > 0)
    }

    pub fn set_mesh(&mut self, scene: &mut Scene, id: Id, shape: Shape, arrays: Arrays<'_>) -> Result<()> {
        let data = match shape {
            Shape::Box(size) => shapes::cuboid(size.into()),
            Shape::Plane(size) => shapes::plane(size.into()),
            Shape::Lathe(profile, segments) => shapes::lathe(&arrays.copy(profile), segments),
            Shape::Arrays { positions, triangles, normals, uvs, colors } => {
                let mut data = MeshData::new(Topology::Triangles, arrays.copy(positions), arrays.copy(triangles));
                (data.normals, data.uvs[0], data.colors) =
                    (arrays.copy(normals), arrays.copy(uvs), arrays.copy(colors));
                data
            }
        };
        let Some(mesh) = self.find(id) else { return self.keep(id, Mesh::new(data).map_err(Into::into)) };
        let mut vertices = Vertices::new(data.positions, data.normals);
        (vertices.uvs, vertices.colors) = (data.uvs, data.colors);
        Ok(scene.update_mesh(mesh, vertices)?)
    }

    pub fn set_texture(&mut self, scene: &mut Scene, id: Id, pixels: Pixels, arrays: Arrays<'_>) -> Result<()> {
        let Pixels { size: [width, height], rgba, srgb, smooth, repeat } = pixels;
        if let Some(TextureSlot { texture, .. }) = self.find(id) {
            return Ok(scene.update_texture(texture, (0, 0), (width, height), arrays.copy::<u8>(rgba))?);
        }
        let color_space = if srgb { ColorSpace::Srgb } else { ColorSpace::Linear };
        let slot = Texture::new(width, height, arrays.copy(rgba), color_space).map(|texture| {
            let mut slot = TextureSlot::from(texture);
            slot.sampler.magnify = if smooth { Filter::Linear } else { Filter::Nearest };
            slot.sampler.wrap = [if repeat { Wrap::Repeat } else { Wrap::Clamp }; 2];
            slot
        });
        self.keep(id, slot.map_err(Into::into))
    }

    /// A value that is refused does not hold back the others.
    pub fn set_shader(&mut self, id: Id, ShaderValues { name, source, params, textures }: ShaderValues) -> Result<()> {
        let mut instance = match self.find::<ShaderInstance>(id) {
            Some(instance) => instance.clone(),
            None => match Shader::with_decoders(&name, &source, &FetchedDecoders) {
                Ok(shader) => ShaderInstance::new(&shader),
                Err(mistake) => return self.keep::<ShaderInstance>(id, Err(mistake.into())),
            },
        };
        let mut outcome: Result<()> = Ok(());
        for (name, numbers) in params.0 {
            outcome = outcome.and(instance.set_numbers(&name, &numbers).map_err(Into::into));
        }
        for (name, texture) in textures {
            let texture = self.get::<TextureSlot>(texture);
            outcome = outcome.and(texture.and_then(|texture| Ok(instance.set_texture(&name, texture.clone())?)));
        }
        self.insert(id, Box::new(instance));
        outcome
    }

    /// With a broken shader or texture, a material keeps its last values. A new one goes without them.
    pub fn set_material(&mut self, scene: &mut Scene, id: Id, values: MaterialValues) -> Result<()> {
        let mut plain = Material::default();
        let settings = values.settings.apply(&mut plain);
        let material = self.with_assets(plain.clone(), values);
        match self.find::<Arc<Material>>(id) {
            Some(identity) => scene.update_material(identity, material?)?,
            None => {
                self.insert(id, Box::new(Arc::new(material.as_ref().cloned().unwrap_or(plain))));
                material?;
            }
        }
        settings
    }

    fn with_assets(
        &self,
        mut material: Material,
        MaterialValues { textures, shader, .. }: MaterialValues,
    ) -> Result<Material> {
        for (name, texture) in textures {
            material.set_texture_by_name(&name, Some(self.get::<TextureSlot>(texture)?.clone()))?;
        }
        material.shader = shader.map(|shader| self.get::<ShaderInstance>(shader).cloned()).transpose()?;
        match &material.shader {
            Some(instance) if !instance.shader().is_material() => {
                Err(format!("{} has no vertex, surface or lighting function", instance.shader().name()).into())
            }
            _ => Ok(material),
        }
    }
}
