//! The parts of glTF 2.0's JSON that are read. Anything else in a file is passed over.

use std::collections::BTreeMap;

/// Structs whose fields are all optional in the file.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$attribute])* pub $field: $type,)*
        }
    )*};
}

/// Accessors by the name of their attribute.
pub(super) type Attributes = BTreeMap<String, usize>;

objects! {
    Header {
        asset: Option<Asset>,
    }
    Asset {
        version: serde_json::Value,
        min_version: Option<String>,
    }
    Root {
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: RootExtensions,
        accessors: Vec<Accessor>,
        animations: Vec<Animation>,
        buffers: Vec<Buffer>,
        buffer_views: Vec<BufferView>,
        cameras: Vec<Camera>,
        images: Vec<Image>,
        materials: Vec<Material>,
        meshes: Vec<Mesh>,
        nodes: Vec<Node>,
        samplers: Vec<Sampler>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        skins: Vec<Skin>,
        textures: Vec<Texture>,
    }
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        lights: Lights,
    }
    Buffer {
        uri: Option<String>,
    }
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize,
        indices: SparsePart,
        values: SparsePart,
    }
    SparsePart {
        buffer_view: usize,
        byte_offset: usize,
        component_type: u32,
    }
    Mesh {
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
    }
    Material {
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emission: Emission,
    }
    Emission {
        emissive_strength: Option<f32>,
    }
    TextureInfo {
        index: usize,
        tex_coord: usize,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureInfoExtensions,
    }
    TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<usize>,
    }
    Texture {
        sampler: Option<usize>,
        source: Option<usize>,
    }
    Sampler {
        mag_filter: u32,
        min_filter: u32,
        wrap_s: u32,
        wrap_t: u32,
    }
    Image {
        uri: Option<String>,
        buffer_view: Option<usize>,
    }
    Scene {
        name: Option<String>,
        nodes: Vec<usize>,
    }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: [f32; 4],
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Vec<f32>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        light: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
    }
    NodeLight {
        light: Option<usize>,
    }
    Instancing {
        attributes: Attributes,
    }
    Skin {
        inverse_bind_matrices: Option<usize>,
        joints: Vec<usize>,
    }
    Camera {
        name: Option<String>,
        perspective: Option<Lens>,
        orthographic: Option<Lens>,
    }
    Lens {
        yfov: f32,
        ymag: f32,
        znear: f32,
        zfar: Option<f32>,
    }
    Lights {
        lights: Vec<Light>,
    }
    Light {
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Spot,
    }
    Spot {
        inner_cone_angle: f32,
        outer_cone_angle: Option<f32>,
    }
    Animation {
        name: Option<String>,
        channels: Vec<Channel>,
        samplers: Vec<AnimationSampler>,
    }
    Channel {
        sampler: usize,
        target: Target,
    }
    Target {
        node: Option<usize>,
        path: String,
    }
    AnimationSampler {
        input: usize,
        output: usize,
        interpolation: Option<String>,
    }
}
