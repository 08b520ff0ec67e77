//! Transient render targets. Views are drawn one after another, so all that need the same kind of target share it.

use std::sync::{Arc, Weak};

use super::{TextureDesc, default_view, level_view, texture_bytes};

/// A pooled texture. Its contents last only until another view is drawn, and it is freed with its last `Arc`.
pub struct Target {
    pub view: wgpu::TextureView,
    /// A view of each mip level.
    pub levels: Vec<wgpu::TextureView>,
}

#[derive(Default)]
pub struct TargetPool {
    targets: Vec<(TextureDesc, Weak<Target>)>,
    buffers: Vec<Weak<wgpu::Buffer>>,
}

impl TargetPool {
    pub(super) fn acquire(&mut self, device: &wgpu::Device, desc: TextureDesc, taken: &[Arc<Target>]) -> Arc<Target> {
        let mut matching = self.targets.iter().filter(|(own, _)| *own == desc).filter_map(|(_, weak)| weak.upgrade());
        if let Some(target) = matching.find(|target| !taken.iter().any(|other| Arc::ptr_eq(target, other))) {
            return target;
        }
        let texture = desc.create(device);
        let levels = (0..desc.levels).map(|level| level_view(&texture, level)).collect();
        let target = Arc::new(Target { view: default_view(&texture), levels });
        self.targets.retain(|(_, weak)| weak.strong_count() > 0);
        self.targets.push((desc, Arc::downgrade(&target)));
        target
    }

    pub(super) fn buffer(&self, size: u64) -> Option<Arc<wgpu::Buffer>> {
        self.buffers.iter().filter_map(Weak::upgrade).find(|buffer| buffer.size() == size)
    }

    pub(super) fn add_buffer(&mut self, buffer: &Arc<wgpu::Buffer>) {
        self.buffers.retain(|weak| weak.strong_count() > 0);
        self.buffers.push(Arc::downgrade(buffer));
    }

    pub fn bytes(&self) -> u64 {
        let live = self.targets.iter().filter_map(|(_, weak)| weak.upgrade());
        let buffers = self.buffers.iter().filter_map(Weak::upgrade).map(|buffer| buffer.size());
        live.map(|target| texture_bytes(target.view.texture())).chain(buffers).sum()
    }
}
