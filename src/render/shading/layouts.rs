use std::sync::OnceLock;

use wgpu::{BindingType, ShaderStages};

/// The bind groups of mesh pipelines, from the one that changes least often. Other pipelines take their layouts from
/// their shaders.
pub struct Layouts {
    /// Group 0 when shading: `common/view.wgsl`, and the files of `lighting/lights.wgsl`.
    pub lit_view: wgpu::BindGroupLayout,
    /// Group 0 when drawing depth alone: `common/view.wgsl`.
    pub depth_view: wgpu::BindGroupLayout,
    /// Group 0 of `sensors/coverage.wgsl`. It is made when first used, since not every device can make it.
    coverage_view: OnceLock<wgpu::BindGroupLayout>,
    /// Group 0 of `rays/material_draw.wgsl`, which is made in the same way.
    hits: OnceLock<wgpu::BindGroupLayout>,
    /// The lit view with `oit/lists.wgsl`, which is made in the same way.
    oit_view: OnceLock<wgpu::BindGroupLayout>,
    /// The one group of `passes/sky.wgsl`.
    pub sky: wgpu::BindGroupLayout,
    /// Group 1: `mesh/instance_indexed.wgsl` and `mesh/deform.wgsl`.
    pub page: wgpu::BindGroupLayout,
    /// The same with `mesh/origins.wgsl`.
    pub page_with_origins: wgpu::BindGroupLayout,
    /// Group 2: `material/material.wgsl` and `material/layers.wgsl`, with 0, 5 and 10 textures.
    materials: [wgpu::BindGroupLayout; 3],
    /// Group 3: `mesh/deform.wgsl`.
    pub deformations: wgpu::BindGroupLayout,
    /// The one group of `user/effect.wgsl`, of which a user's shader may use any part.
    pub effect: wgpu::BindGroupLayout,
    /// Whether group 1 has `mesh/instance_data.wgsl`. A device with few storage buffers has no room for it.
    pub has_instance_data: bool,
    device: wgpu::Device,
}

const fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

const fn texture(sample_type: wgpu::TextureSampleType, view_dimension: wgpu::TextureViewDimension) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

const UNIFORM: BindingType = buffer(wgpu::BufferBindingType::Uniform);
const DYNAMIC_UNIFORM: BindingType =
    BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
const STORAGE: BindingType = buffer(wgpu::BufferBindingType::Storage { read_only: true });
const WRITABLE: BindingType = buffer(wgpu::BufferBindingType::Storage { read_only: false });
const FLAT: BindingType = texture(wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::D2);
const BITS: BindingType = texture(wgpu::TextureSampleType::Uint, wgpu::TextureViewDimension::D2);
const CUBE: BindingType =
    texture(wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::Cube);
const DEPTH: BindingType = texture(wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array);
const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
const COMPARER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);

fn numbered(
    device: &wgpu::Device,
    label: &str,
    bindings: impl Iterator<Item = (u32, (ShaderStages, BindingType))>,
) -> wgpu::BindGroupLayout {
    let entry = |(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = bindings.map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

const VIEW: (ShaderStages, &[BindingType]) = (ShaderStages::VERTEX_FRAGMENT, &[DYNAMIC_UNIFORM]);

fn lit_view_bindings() -> impl Iterator<Item = (u32, (ShaderStages, BindingType))> {
    let lighting = [UNIFORM, STORAGE, STORAGE, STORAGE, FLAT, CUBE, CUBE, SAMPLER];
    let (shadows, surroundings) = ([UNIFORM, DEPTH, COMPARER], [BITS, FLAT, STORAGE]);
    let of_fragments = lighting.into_iter().chain(shadows).chain(surroundings).map(|ty| (ShaderStages::FRAGMENT, ty));
    (0..).zip([(VIEW.0, DYNAMIC_UNIFORM)].into_iter().chain(of_fragments))
}

impl Layouts {
    pub fn oit_view(&self) -> &wgpu::BindGroupLayout {
        let lists = (16, (ShaderStages::FRAGMENT, WRITABLE));
        self.oit_view.get_or_init(|| numbered(&self.device, "OIT view", lit_view_bindings().chain([lists])))
    }

    pub fn material(&self, detail: super::Detail) -> &wgpu::BindGroupLayout {
        &self.materials[detail.bound_textures() / 5]
    }

    pub fn coverage_view(&self) -> &wgpu::BindGroupLayout {
        self.coverage_view.get_or_init(|| {
            let counting = (16..).zip([WRITABLE, BITS, WRITABLE].map(|ty| (ShaderStages::FRAGMENT, ty)));
            numbered(&self.device, "coverage", counting.chain([(0, (ShaderStages::VERTEX_FRAGMENT, DYNAMIC_UNIFORM))]))
        })
    }

    pub fn hits(&self) -> &wgpu::BindGroupLayout {
        self.hits.get_or_init(|| {
            let bindings = [(0, UNIFORM), (20, UNIFORM), (21, BITS), (27, BITS), (28, WRITABLE)];
            numbered(&self.device, "hits", bindings.into_iter().map(|(at, ty)| (at, (ShaderStages::FRAGMENT, ty))))
        })
    }

    pub fn new(device: &wgpu::Device) -> Self {
        // Bindings are numbered in the order given.
        let layout = |label, groups: &[(ShaderStages, &[BindingType])]| {
            let bindings = groups.iter().flat_map(|&(stages, types)| types.iter().map(move |&ty| (stages, ty)));
            numbered(device, label, (0..).zip(bindings))
        };
        let has_instance_data = device.limits().max_storage_buffers_per_shader_stage >= 6;
        let page = |label, count| {
            let bindings = (0..count).chain(has_instance_data.then_some(4));
            numbered(device, label, bindings.map(|binding| (binding, (ShaderStages::VERTEX, STORAGE))))
        };
        let textures = [[FLAT, SAMPLER]; 10];
        Self {
            lit_view: numbered(device, "lit view", lit_view_bindings()),
            depth_view: layout("depth view", &[VIEW]),
            coverage_view: OnceLock::new(),
            hits: OnceLock::new(),
            oit_view: OnceLock::new(),
            sky: layout("sky", &[VIEW, (ShaderStages::FRAGMENT, &[FLAT, SAMPLER])]),
            page: page("page", 3),
            page_with_origins: page("page with origins", 4),
            materials: [0, 5, 10].map(|count| {
                layout(
                    "material",
                    &[
                        (ShaderStages::VERTEX_FRAGMENT, &[DYNAMIC_UNIFORM]),
                        (ShaderStages::FRAGMENT, textures[..count.min(5)].as_flattened()),
                        // A user's `vertex` may read these.
                        (ShaderStages::VERTEX_FRAGMENT, textures[count.min(5)..count].as_flattened()),
                    ],
                )
            }),
            deformations: layout("deformations", &[(ShaderStages::VERTEX, &[STORAGE])]),
            effect: layout(
                "effect",
                &[
                    (ShaderStages::FRAGMENT, &[UNIFORM, FLAT, SAMPLER, BITS]),
                    (ShaderStages::FRAGMENT, textures[..5].as_flattened()),
                    (ShaderStages::FRAGMENT, &[UNIFORM]),
                ],
            ),
            has_instance_data,
            device: device.clone(),
        }
    }
}
