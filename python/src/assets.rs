//! Meshes, textures, materials, shaders and environments. They belong to no scene.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use proscenium::{
    asset::{self, ColorSpace, Filter, MeshData, ShaderInstance, TextureSlot, Topology, Transform, shapes},
    embed::Orbit,
    glam::Vec3,
    import::{self, ImportOptions},
};
use pyo3::prelude::*;

use crate::{
    arrays::{Array, NewArray, Settings, apply, copied, new_array, rows},
    errors::{import_error, value_error},
};

#[pyclass(frozen)]
pub struct Mesh(pub Arc<asset::Mesh>);

impl Mesh {
    fn of(data: MeshData) -> PyResult<Self> {
        asset::Mesh::new(data).map(Self).map_err(value_error)
    }
}

#[pymethods]
impl Mesh {
    #[new]
    fn new(
        positions: Array<'_, f32>,
        triangles: Array<'_, u32>,
        normals: Option<Array<'_, f32>>,
        uvs: Option<Array<'_, f32>>,
        colors: Option<Array<'_, f32>>,
    ) -> PyResult<Self> {
        let mut data = MeshData::new(Topology::Triangles, rows(&positions)?.into(), rows(&triangles)?.into());
        (data.normals, data.uvs[0], data.colors) = (copied(normals)?, copied(uvs)?, copied(colors)?);
        Self::of(data)
    }

    #[staticmethod]
    fn cuboid(size: [f32; 3]) -> PyResult<Self> {
        Self::of(shapes::cuboid(size.into()))
    }

    #[staticmethod]
    fn quad(size: [f32; 2]) -> PyResult<Self> {
        Self::of(shapes::quad(size.into()))
    }

    /// Around the Z axis.
    #[staticmethod]
    fn lathe(profile: Array<'_, f32>, segments: u32) -> PyResult<Self> {
        Self::of(shapes::lathe(rows(&profile)?, segments).transformed(Transform::IDENTITY.with_rotation(Orbit::Z_UP)))
    }

    fn positions<'py>(&self, py: Python<'py>) -> NewArray<'py, f32> {
        new_array(py, self.0.data().positions.clone())
    }

    fn triangles<'py>(&self, py: Python<'py>) -> NewArray<'py, u32> {
        new_array(py, self.0.data().indices.clone())
    }

    /// How many positions, normals, UVs and colours it has.
    fn counts(&self) -> [usize; 4] {
        let data = self.0.data();
        [data.positions.len(), data.normals.len(), data.uvs[0].len(), data.colors.len()]
    }
}

#[pyclass(frozen)]
pub struct Texture(pub TextureSlot);

impl Texture {
    fn of(texture: Arc<asset::Texture>, is_smooth: bool, repeats: bool) -> Self {
        let mut slot = TextureSlot::from(texture);
        slot.sampler.magnify = if is_smooth { Filter::Linear } else { Filter::Nearest };
        slot.sampler.wrap = [if repeats { asset::Wrap::Repeat } else { asset::Wrap::Clamp }; 2];
        Self(slot)
    }
}

fn color_space(is_srgb: bool) -> ColorSpace {
    if is_srgb { ColorSpace::Srgb } else { ColorSpace::Linear }
}

#[pymethods]
impl Texture {
    #[new]
    fn new(
        width: u32,
        height: u32,
        rgba: Array<'_, u8>,
        is_srgb: bool,
        is_smooth: bool,
        repeats: bool,
    ) -> PyResult<Self> {
        let texture = asset::Texture::new(width, height, rows(&rgba)?.into(), color_space(is_srgb));
        Ok(Self::of(texture.map_err(value_error)?, is_smooth, repeats))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, is_srgb: bool, is_smooth: bool, repeats: bool) -> PyResult<Self> {
        let texture = py.detach(|| import::load_texture(path, color_space(is_srgb), &ImportOptions::default()));
        Ok(Self::of(texture.map_err(import_error)?, is_smooth, repeats))
    }

    fn can_update(&self) -> bool {
        self.0.texture.rgba().is_some()
    }

    fn size(&self) -> (u32, u32) {
        self.0.texture.size().into()
    }
}

#[pyclass(frozen)]
pub struct Shader(pub ShaderInstance);

#[pymethods]
impl Shader {
    #[new]
    fn new(name: &str, source: &str) -> PyResult<Self> {
        Ok(Self(ShaderInstance::new(&asset::Shader::new(name, source).map_err(value_error)?)))
    }

    /// A copy with other values.
    fn updated(&self, params: Settings, textures: HashMap<String, PyRef<'_, Texture>>) -> PyResult<Self> {
        let mut instance = self.0.clone();
        params.iter().try_for_each(|(name, numbers)| instance.set_numbers(name, numbers)).map_err(value_error)?;
        textures
            .iter()
            .try_for_each(|(name, texture)| instance.set_texture(name, texture.0.clone()))
            .map_err(value_error)?;
        Ok(Self(instance))
    }

    fn is_material(&self) -> bool {
        self.0.shader().is_material()
    }

    fn reads_time(&self) -> bool {
        self.0.shader().reads_time()
    }

    fn is_effect(&self) -> bool {
        self.0.shader().is_effect()
    }
}

#[pyclass(frozen)]
pub struct Material {
    /// What renderers know it by.
    pub identity: Arc<asset::Material>,
    pub values: asset::Material,
}

impl Material {
    pub fn of(identity: Arc<asset::Material>) -> Self {
        Self { values: (*identity).clone(), identity }
    }
}

#[pymethods]
impl Material {
    #[new]
    fn new() -> Self {
        Self::of(Arc::default())
    }

    /// The same material with other values.
    fn updated(
        &self,
        settings: Settings,
        textures: HashMap<String, Option<PyRef<'_, Texture>>>,
        shader: Option<PyRef<'_, Shader>>,
    ) -> PyResult<Self> {
        let mut values = self.values.clone();
        apply(&mut values, &settings)?;
        for (name, texture) in textures {
            values.set_texture_by_name(&name, texture.map(|texture| texture.0.clone())).map_err(value_error)?;
        }
        values.shader = shader.map(|shader| shader.0.clone());
        Ok(Self { identity: self.identity.clone(), values })
    }

    /// Another material that starts with these values.
    fn copy(&self) -> Self {
        Self::of(Arc::new(self.values.clone()))
    }

    fn name(&self) -> &str {
        &self.values.name
    }

    /// The base colour, metalness and roughness.
    fn factors(&self) -> ([f32; 4], f32, f32) {
        (self.values.base_color.into(), self.values.metallic, self.values.roughness)
    }

    fn is_opaque(&self) -> bool {
        self.values.alpha_mode == asset::AlphaMode::Opaque
    }
}

#[pyclass(frozen)]
pub struct Environment(pub Arc<asset::Environment>);

#[pymethods]
impl Environment {
    #[new]
    fn new(width: u32, height: u32, radiance: Array<'_, f32>) -> PyResult<Self> {
        asset::Environment::new(width, height, rows(&radiance)?.into()).map(Self).map_err(value_error)
    }

    #[staticmethod]
    fn studio() -> Self {
        Self(asset::Environment::studio())
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| import::load_environment(path, &ImportOptions::default())).map(Self).map_err(import_error)
    }

    /// With the colour and the illuminance of its sun.
    #[staticmethod]
    fn sky(settings: Settings) -> PyResult<(Self, [f32; 3], f32)> {
        let mut sky = asset::Sky::new(Vec3::Y);
        apply(&mut sky, &settings)?;
        Ok((Self(sky.environment().map_err(value_error)?), sky.sun().color.into(), sky.sun().intensity))
    }
}
