//! What a sensor measures besides colour. Each channel is a render target.

use wgpu::TextureFormat;

/// Twin of `Channels` in `shaders/sensors/channels.wgsl`, where each has the location after its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Depth,
    Id,
    Class,
    Normal,
    Flow,
    /// For resampling the depth.
    Slope,
}

impl Channel {
    pub const ALL: [Self; 6] = [Self::Depth, Self::Id, Self::Class, Self::Normal, Self::Flow, Self::Slope];

    /// Without either the colour or the slope, they take the 32 bytes a pixel that every device allows a pass.
    pub fn format(self) -> TextureFormat {
        if matches!(self, Self::Flow | Self::Slope) { TextureFormat::Rg32Uint } else { TextureFormat::R32Uint }
    }
}

/// A set of channels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Channels(u8);

impl Channels {
    pub fn with(self, channel: Channel, is_in: bool) -> Self {
        Self(self.0 & !(1 << channel as u8) | u8::from(is_in) << channel as u8)
    }

    pub fn has(self, channel: Channel) -> bool {
        self.0 >> channel as u8 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// One for each location after the colour's, up to the last that is in the set.
    pub fn locations(self) -> impl Iterator<Item = Option<Channel>> {
        let count = (u8::BITS - self.0.leading_zeros()) as usize;
        Channel::ALL.into_iter().take(count).map(move |channel| self.has(channel).then_some(channel))
    }

    /// A pipeline's targets after the colour's.
    pub fn targets(self, write_mask: wgpu::ColorWrites) -> impl Iterator<Item = Option<wgpu::ColorTargetState>> {
        self.locations().map(move |channel| Some(wgpu::ColorTargetState { write_mask, ..channel?.format().into() }))
    }
}
