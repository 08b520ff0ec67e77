/// A resource in a bind group.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding<'a> {
    Buffer(&'a wgpu::Buffer),
    /// This many bytes of a buffer, at the dynamic offset.
    Dynamic(&'a wgpu::Buffer, u64),
    Texture(&'a wgpu::TextureView),
    Sampler(&'a wgpu::Sampler),
}

enum Held {
    Buffer(wgpu::Buffer),
    Dynamic(wgpu::Buffer, u64),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Held {
    fn new(bound: Binding<'_>) -> Self {
        match bound {
            Binding::Buffer(buffer) => Self::Buffer(buffer.clone()),
            Binding::Dynamic(buffer, size) => Self::Dynamic(buffer.clone(), size),
            Binding::Texture(view) => Self::Texture(view.clone()),
            Binding::Sampler(sampler) => Self::Sampler(sampler.clone()),
        }
    }

    fn bound(&self) -> Binding<'_> {
        match self {
            Self::Buffer(buffer) => Binding::Buffer(buffer),
            Self::Dynamic(buffer, size) => Binding::Dynamic(buffer, *size),
            Self::Texture(view) => Binding::Texture(view),
            Self::Sampler(sampler) => Binding::Sampler(sampler),
        }
    }
}

pub fn bind_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    bound: &[(u32, Binding<'_>)],
) -> wgpu::BindGroup {
    let entries = bound.iter().map(|&(binding, bound)| {
        let resource = match bound {
            Binding::Buffer(buffer) => buffer.as_entire_binding(),
            Binding::Dynamic(buffer, size) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: wgpu::BufferSize::new(size),
            }),
            Binding::Texture(view) => wgpu::BindingResource::TextureView(view),
            Binding::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        };
        wgpu::BindGroupEntry { binding, resource }
    });
    let entries: Vec<_> = entries.collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("proscenium"), layout, entries: &entries })
}

/// A bind group that is made again only when something in it has been replaced, as a buffer is when it grows.
#[derive(Default)]
pub struct BindGroupCache {
    group: Option<(wgpu::BindGroup, wgpu::BindGroupLayout)>,
    held: Vec<Held>,
}

impl BindGroupCache {
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        bound: &[(u32, Binding<'_>)],
    ) -> &wgpu::BindGroup {
        let is_same = self.held.iter().map(Held::bound).eq(bound.iter().map(|entry| entry.1));
        self.group.take_if(|(_, made_for)| !is_same || made_for != layout);
        let (group, _) = self.group.get_or_insert_with(|| {
            self.held = bound.iter().map(|entry| Held::new(entry.1)).collect();
            (bind_group(device, layout, bound), layout.clone())
        });
        group
    }

    /// The group that [`Self::get`] last returned.
    pub fn current(&self) -> Option<&wgpu::BindGroup> {
        self.group.as_ref().map(|(group, _)| group)
    }
}
