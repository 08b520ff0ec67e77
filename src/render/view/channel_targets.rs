use glam::UVec2;
use smallvec::SmallVec;

use crate::render::{
    gpu::{TextureDesc, color_attachment},
    shading::{Channel, Channels},
};

/// The textures of a sensor's channels.
#[derive(Clone, Default)]
pub struct ChannelTargets(SmallVec<[Option<wgpu::TextureView>; 6]>);

impl ChannelTargets {
    pub fn new(channels: Channels, size: UVec2, mut create: impl FnMut(TextureDesc) -> wgpu::TextureView) -> Self {
        let desc = |channel: Channel| TextureDesc::drawn("sensor channel", size, channel.format()).readable();
        Self(channels.locations().map(|channel| channel.map(desc).map(&mut create)).collect())
    }

    pub fn get(&self, channel: Channel) -> Option<&wgpu::TextureView> {
        self.0.get(channel as usize)?.as_ref()
    }

    /// A pass's colour attachments: this one, then the channels, cleared to zero.
    pub fn attachments<'a>(
        &'a self,
        color: Option<wgpu::RenderPassColorAttachment<'a>>,
    ) -> SmallVec<[Option<wgpu::RenderPassColorAttachment<'a>>; 7]> {
        [color].into_iter().chain(self.0.iter().map(|view| color_attachment(view.as_ref()?, true))).collect()
    }
}
