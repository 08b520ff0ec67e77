//! Finds the box and the area of each object in each camera's finished ids.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::render::{
    gpu::{Binding, Dispatch, Gpu, WORKGROUP},
    pipelines::{Kernel, Shader, shader},
    shading::Channel,
    view::{Access, Pass, PassContext, Resource, ViewSettings},
};

pub static SHADER: Shader = shader!("common/math", "sensors/objects", "sensors/boxes");

/// Twin of the one in `shaders/sensors/boxes.wgsl`.
const SPAN: u32 = 32;

/// Twin of `Job` there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BoxesUniform {
    size: UVec2,
    tiles: u32,
    object_count: u32,
}

pub struct Boxes {
    uniform: wgpu::Buffer,
    dispatch: Dispatch,
}

impl Pass for Boxes {
    fn declare(settings: &ViewSettings<'_>) -> Option<Access> {
        use Resource::{Channels, SeenObjects};
        settings.sensing.map(|_| Access { reads: &[Channels, SeenObjects], writes: &[SeenObjects] })
    }

    fn new(gpu: &Gpu) -> Self {
        Self { uniform: gpu.uniform::<BoxesUniform>("boxes"), dispatch: Dispatch::default() }
    }

    fn record(&mut self, PassContext { gpu, settings, frame, .. }: &mut PassContext<'_>) {
        let inputs = (settings.sensing, frame.binding(Resource::SeenObjects), frame.channels.get(Channel::Id));
        let (Some(sensing), Some(objects), Some(ids)) = inputs else { return };
        if frame.seen_objects == 0 {
            return;
        }
        gpu.mark("boxes");
        let (size, tiles) = (sensing.size, sensing.tiles.len() as u32);
        gpu.write(&self.uniform, 0, &[BoxesUniform { size, tiles, object_count: frame.seen_objects }]);
        let bindings = [(0, Binding::Buffer(&self.uniform)), (16, objects), (17, Binding::Texture(ids))];
        let groups = (size.x.div_ceil(SPAN) * size.y * tiles).div_ceil(WORKGROUP);
        self.dispatch.run(gpu, Kernel(&SHADER, "find_boxes"), &bindings, groups);
    }
}
