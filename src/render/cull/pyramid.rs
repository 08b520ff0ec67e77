use glam::UVec2;

use crate::render::{
    gpu::{Binding, Dispatch, Gpu, Target, TextureDesc, size_of_view},
    pipelines::{Kernel, Shader, shader},
};

pub static DEPTH_PYRAMID: Shader = shader!("compute/depth_pyramid");

/// Builds a hierarchical depth buffer: the farthest depth under each square of a view, from two pixels up to the whole.
#[derive(Default)]
pub struct DepthPyramid {
    levels: Vec<Dispatch>,
}

impl DepthPyramid {
    pub fn texture_desc(view_size: UVec2) -> TextureDesc {
        // With powers of two, each texel lies exactly over four.
        let size = view_size.map(|side| side.div_ceil(2).next_power_of_two());
        TextureDesc {
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::STORAGE_BINDING,
            levels: size.max_element().ilog2() + 1,
            ..TextureDesc::sampled("depth pyramid", size, wgpu::TextureFormat::R32Float)
        }
    }

    pub fn build(&mut self, gpu: &mut Gpu, depth: &wgpu::TextureView, pyramid: &Target) {
        self.levels.resize_with(pyramid.levels.len(), Dispatch::default);
        let size = size_of_view(&pyramid.view);
        let is_multisampled = depth.texture().sample_count() > 1;
        let mut source =
            if is_multisampled { ("reduce_multisampled_depth", 3, depth) } else { ("reduce_depth", 2, depth) };
        for ((level, view), dispatch) in (0u32..).zip(&pyramid.levels).zip(&mut self.levels) {
            let (entry_point, binding, finer) = source;
            let groups = (size >> level).map(|side| side.max(1).div_ceil(8));
            let bindings = [(0, Binding::Texture(view)), (binding, Binding::Texture(finer))];
            dispatch.run_grid(gpu, Kernel(&DEPTH_PYRAMID, entry_point), &bindings, groups);
            source = ("reduce_level", 1, view);
        }
    }
}
