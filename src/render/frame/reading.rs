//! A read, from its recording on the render thread to its answer on the game thread.

use crate::{
    command::{Answer, Feedback, IdImage, Image, ProxyId, Read},
    render::{
        gpu::Readback,
        view::{Output, RenderContext, ViewState},
    },
};

pub struct Reading {
    pub read: Read,
    pub readback: Readback,
    /// What the ids stood for in that frame.
    owners: Vec<(ProxyId, Option<u32>)>,
}

impl Reading {
    /// `None` if its scene is unknown.
    pub(super) fn record(
        context: &mut RenderContext,
        state: &mut ViewState,
        read: &Read,
        feedback: &mut Feedback,
    ) -> Option<Self> {
        let output = state.draw(context, &read.view, read.ids.map_or(Output::PooledPicture, Output::Ids), feedback)?;
        let owners = read.ids.map(|_| context.scenes.owners(read.view.scene, state.id_slots())).unwrap_or_default();
        Some(Self { read: read.clone(), readback: Readback::record(&mut context.gpu, output.texture()), owners })
    }

    /// On failure, the read comes back.
    pub fn into_answer(self) -> Result<Answer, (Box<Read>, wgpu::MapRangeError)> {
        let Self { read, readback, owners } = self;
        let (width, height) = read.view.size.into();
        let answer = match read.ids {
            Some(region) => (readback.texels())
                .map(|pixels| Answer::Ids(Box::new(IdImage { view: read.view.clone(), region, pixels, owners }))),
            None => readback.texels().map(|rgba| Answer::Pixels(Image { width, height, rgba })),
        };
        answer.map_err(|error| (Box::new(read), error))
    }
}
