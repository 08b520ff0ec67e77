//! The parts of glTF 2.0's JSON that are read. Anything else in a file is passed over.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4, DQuat, DVec4};

use super::decoding::{BASIS, Decoding, WEBP};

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

/// Extensions that are not read, by their names.
type Others = BTreeMap<String, serde::de::IgnoredAny>;

objects! {
    Header {
        asset: Option<Asset>,
    }
    Asset {
        version: serde_json::Value,
        min_version: Option<String>,
        extensions: AssetExtensions,
    }
    AssetExtensions {
        #[serde(rename = "KHR_xmp_json_ld")]
        xmp: Xmp,
    }
    Xmp {
        packet: Option<usize>,
        packets: Vec<serde_json::Value>,
    }
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: RootExtensions,
        accessors: Vec<Accessor>,
        animations: Vec<Animation>,
        buffers: Vec<Buffer>,
        buffer_views: Vec<BufferView>,
        cameras: Vec<Camera>,
        images: Vec<Image>,
        /// Read by their pointers, which animations use too.
        materials: Vec<serde_json::Value>,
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
        #[serde(rename = "KHR_materials_variants")]
        variants: Variants,
        #[serde(rename = "KHR_xmp_json_ld")]
        xmp: Xmp,
        #[serde(flatten)]
        others: Others,
    }
    Variants {
        variants: Vec<Named>,
    }
    Named {
        name: String,
    }
    Buffer {
        uri: Option<String>,
        extensions: MeshoptExtensions,
    }
    MeshoptExtensions {
        #[serde(rename = "KHR_meshopt_compression")]
        khr: Option<Meshopt>,
        #[serde(rename = "EXT_meshopt_compression")]
        ext: Option<Meshopt>,
    }
    Meshopt {
        fallback: bool,
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: MeshoptExtensions,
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
        name: serde_json::Value,
        extras: serde_json::Value,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")]
        variants: Mappings,
        #[serde(flatten)]
        others: Others,
    }
    Mappings {
        mappings: Vec<Mapping>,
    }
    Mapping {
        material: usize,
        variants: Vec<usize>,
    }
    TextureInfo {
        index: Option<usize>,
        tex_coord: usize,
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
        extensions: TextureExtensions,
    }
    TextureExtensions {
        #[serde(rename = "KHR_texture_basisu")]
        basis: Source,
        #[serde(rename = "EXT_texture_webp")]
        webp: Source,
        #[serde(flatten)]
        others: Others,
    }
    Source {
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
        #[cfg(feature = "gameplay")]
        extras: serde_json::Value,
        nodes: Vec<usize>,
    }
    Node {
        name: Option<String>,
        #[cfg(feature = "gameplay")]
        extras: serde_json::Value,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: [f64; 4],
        scale: Option<[f64; 3]>,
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
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
        #[serde(flatten)]
        others: Others,
    }
    Visibility {
        visible: Option<bool>,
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
        extras: serde_json::Value,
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
        extensions: TargetExtensions,
    }
    TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")]
        pointer: Pointer,
    }
    Pointer {
        pointer: String,
    }
    AnimationSampler {
        input: usize,
        output: usize,
        interpolation: Option<String>,
    }
}

objects! {
    Draco {
        buffer_view: usize,
        attributes: Attributes,
    }
}

impl Root {
    /// The extensions that it lists, and those that it uses: exporters often leave some out of the list.
    pub fn extensions_seen(&self) -> impl Iterator<Item = &String> {
        let of_materials = self.materials.iter().filter_map(|material| material["extensions"].as_object());
        let primitives = self.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let others = [&self.extensions.others]
            .into_iter()
            .chain(self.nodes.iter().map(|node| &node.extensions.others))
            .chain(self.textures.iter().map(|texture| &texture.extensions.others))
            .chain(primitives.map(|primitive| &primitive.extensions.others));
        self.extensions_used.iter().chain(of_materials.flat_map(|own| own.keys())).chain(others.flat_map(Others::keys))
    }
}

impl MeshoptExtensions {
    pub fn get(&self) -> Option<&Meshopt> {
        self.khr.as_ref().or(self.ext.as_ref())
    }
}

impl Node {
    /// Unless it is the identity, which some exporters write beside the other fields.
    pub fn matrix(&self) -> Option<DMat4> {
        self.matrix.map(|matrix| DMat4::from_cols_array(&matrix)).filter(|matrix| *matrix != DMat4::IDENTITY)
    }

    fn composed(&self) -> DAffine3 {
        let rotation = DQuat::from_vec4(DVec4::from(self.rotation).normalize_or(DVec4::W));
        DAffine3::from_scale_rotation_translation(
            self.scale.unwrap_or([1.0; 3]).into(),
            rotation,
            self.translation.into(),
        )
    }

    /// Whether it has a translation, rotation or scale that says something else than its matrix.
    pub fn contradicts(&self, matrix: DMat4) -> bool {
        self.composed() != DAffine3::IDENTITY && !matrix.abs_diff_eq(self.composed().into(), 1e-3)
    }

    pub fn parent_from_node(&self) -> DAffine3 {
        self.matrix().map_or_else(|| self.composed(), DAffine3::from_mat4)
    }
}

impl Texture {
    /// The best of its images that can be decoded.
    pub fn image(&self, decoders: Decoding<'_>) -> Option<usize> {
        let basis = self.extensions.basis.source.filter(|_| decoders.reads(BASIS));
        basis.or(self.extensions.webp.source.filter(|_| decoders.reads(WEBP))).or(self.source)
    }
}
