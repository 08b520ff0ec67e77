use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{
    AlphaMode, Anisotropy, Clearcoat, Depth, Iridescence, ShaderInstance, Sheen, Specular, TextureSlot, Transmission,
};

/// A glTF metallic-roughness surface. Each texture multiplies the factor beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// For people. It may be empty.
    pub name: Arc<str>,
    /// Linear RGBA.
    pub base_color: Vec4,
    /// RGBA, in sRGB.
    pub base_color_texture: Option<TextureSlot>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// 0 for a mirror, 1 for matte.
    pub roughness: f32,
    /// Roughness in G, metalness in B.
    pub metallic_roughness_texture: Option<TextureSlot>,
    /// Tangent-space normals, +Y up.
    pub normal_texture: Option<TextureSlot>,
    /// Multiplies the normal texture's X and Y.
    pub normal_scale: f32,
    /// The share of ambient and environment light that arrives, in R.
    pub occlusion_texture: Option<TextureSlot>,
    /// 0 ignores the occlusion texture, 1 applies all of it.
    pub occlusion_strength: f32,
    /// Light given off, in cd/m².
    pub emissive: Vec3,
    /// RGB, in sRGB.
    pub emissive_texture: Option<TextureSlot>,
    /// Multiplies `emissive`.
    pub emissive_strength: f32,
    /// Its A multiplies one minus the roughness, as in glTF's old specular-glossiness materials.
    pub glossiness_texture: Option<TextureSlot>,
    /// The index of refraction, which sets how much a dielectric reflects. 0 stands for infinity.
    pub ior: f32,
    /// The strength and tint of a dielectric's reflection.
    pub specular: Specular,
    /// Varnish.
    pub clearcoat: Clearcoat,
    /// Cloth.
    pub sheen: Sheen,
    /// Brushing.
    pub anisotropy: Anisotropy,
    /// A thin film.
    pub iridescence: Iridescence,
    /// Glass.
    pub transmission: Transmission,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, whatever the lights and the exposure.
    pub unlit: bool,
    /// In pixels. Above 0 it is a [stroke](Self::stroke).
    pub stroke_width: f32,
    /// The depth test, write and bias, and soft edges.
    pub depth: Depth,
    /// Whether [decals](super::Decal) are projected onto it.
    pub takes_decals: bool,
    /// A user's functions that change its vertices, its surface or its lighting. A stroke ignores them.
    pub shader: Option<ShaderInstance>,
    /// How far that shader may move a vertex, in the mesh's units. Culling allows for it.
    pub max_displacement: f32,
    /// Whether it skips tone mapping and bloom. If it is unlit too, the picture has its very colour.
    pub is_exact: bool,
    /// Whether X and Y of each instance's [data](crate::command::Writer::set_instance_data) are its second set of UVs.
    pub has_instance_uvs: bool,
}

impl Material {
    /// An opaque dielectric of this linear colour and a roughness of 0.5.
    pub fn new(color: Vec3) -> Self {
        Self {
            name: Arc::default(),
            base_color: color.extend(1.0),
            base_color_texture: None,
            metallic: 0.0,
            roughness: 0.5,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            emissive_strength: 1.0,
            glossiness_texture: None,
            ior: 1.5,
            specular: Specular::default(),
            clearcoat: Clearcoat::default(),
            sheen: Sheen::default(),
            anisotropy: Anisotropy::default(),
            iridescence: Iridescence::default(),
            transmission: Transmission::default(),
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            stroke_width: 0.0,
            depth: Depth::default(),
            takes_decals: true,
            shader: None,
            max_displacement: 0.0,
            is_exact: false,
            has_instance_uvs: false,
        }
    }

    /// A flat linear colour that ignores light.
    pub fn unlit(color: Vec3) -> Self {
        Self { unlit: true, ..Self::new(color) }
    }

    /// A flat linear colour that ignores light and tone mapping.
    pub fn exact(color: Vec3) -> Self {
        Self { is_exact: true, ..Self::unlit(color) }
    }

    /// For thick lines and round dots of this width in pixels: instances of [`shapes::stroke`](super::shapes::stroke),
    /// made by [`Instance::segment`](crate::command::Instance::segment). It is unlit and untextured, and casts no shadow.
    pub fn stroke(color: Vec3, width: f32) -> Self {
        Self { stroke_width: width, double_sided: true, ..Self::unlit(color) }
    }

    /// Sets [`Self::metallic`].
    #[must_use]
    pub fn with_metallic(self, metallic: f32) -> Self {
        Self { metallic, ..self }
    }

    /// Sets [`Self::roughness`].
    #[must_use]
    pub fn with_roughness(self, roughness: f32) -> Self {
        Self { roughness, ..self }
    }

    /// Sets [`Self::emissive`].
    #[must_use]
    pub fn with_emissive(self, emissive: Vec3) -> Self {
        Self { emissive, ..self }
    }

    /// Sets [`Self::shader`].
    #[must_use]
    pub fn with_shader(self, shader: ShaderInstance) -> Self {
        Self { shader: Some(shader), ..self }
    }

    /// Blends the surface at this opacity.
    #[must_use]
    pub fn blended(self, alpha: f32) -> Self {
        Self { base_color: self.base_color.with_w(alpha), alpha_mode: AlphaMode::Blend, ..self }
    }
}

macro_rules! slots {
    ($($($field:ident).+,)*) => {
        impl Material {
            /// Core glTF's five in the order of their bindings, then the rest as `shaders/material/layers.wgsl` numbers them.
            pub(crate) fn slots(&self) -> [Option<&TextureSlot>; SLOTS] {
                [$(self.$($field).+.as_ref()),*]
            }

            /// The textures that it has, each with the path of its field, such as `clearcoat.normal_texture`.
            pub fn textures(&self) -> impl Iterator<Item = (&'static str, &TextureSlot)> {
                let names = [$(stringify!($($field).+)),*];
                names.into_iter().zip(self.slots()).filter_map(|(name, slot)| Some((name, slot?)))
            }

            pub(crate) fn slots_mut(&mut self) -> [&mut Option<TextureSlot>; SLOTS] {
                [$(&mut self.$($field).+),*]
            }
        }
    };
}

pub(crate) const SLOTS: usize = 18;

slots! {
    base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture,
    specular.texture, specular.color_texture, glossiness_texture,
    clearcoat.texture, clearcoat.roughness_texture, clearcoat.normal_texture,
    sheen.color_texture, sheen.roughness_texture,
    anisotropy.texture,
    iridescence.texture, iridescence.thickness_texture,
    transmission.texture, transmission.thickness_texture,
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Vec3::ONE)
    }
}
