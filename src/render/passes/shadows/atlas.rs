//! The texture of a view's shadow maps. A layer is as large as the largest map, and smaller maps share one.
//!
//! A render pass loads and stores all of its target on a tiled GPU. So each pass draws to one layer, and to all its stale maps.

use glam::UVec2;

use crate::render::gpu::{DEPTH_FORMAT, Gpu, TextureDesc, array_view};

pub(super) struct Atlas {
    pub view: wgpu::TextureView,
    pub layers: Vec<wgpu::TextureView>,
}

impl Atlas {
    pub fn new(gpu: &Gpu, side: u32, layers: u32) -> Self {
        let is_misread = gpu.caps.guesses_texture_kinds && (layers == 1 || layers.is_multiple_of(6));
        let layers = layers + u32::from(is_misread);
        let texture =
            gpu.texture(TextureDesc { layers, ..TextureDesc::drawn("shadow atlas", UVec2::splat(side), DEPTH_FORMAT) });
        let layer_view = |base_array_layer| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        Self { view: array_view(&texture), layers: (0..layers).map(layer_view).collect() }
    }

    pub fn side(&self) -> u32 {
        self.view.texture().width()
    }

    /// Makes room for maps of this area, of which the largest has this side. Returns whether that has lost the contents.
    pub fn fit(&mut self, gpu: &Gpu, side: u32, area: u64) -> bool {
        let held = u64::from(self.side()).pow(2) * self.layers.len() as u64;
        // It shrinks only when it is far too large, since lights come into view and leave it again.
        let is_replaced = side > self.side() || area > held || (area > 0 && area * 16 < held);
        if is_replaced {
            let layers = area.div_ceil(u64::from(side).pow(2)) as u32;
            let has_grown = side == self.side() && area > held;
            *self = Self::new(gpu, side, if has_grown { layers + layers / 4 } else { layers });
        }
        is_replaced
    }
}
