//! A read, from its recording on the render thread to its answer on the game thread.

use super::{
    canvas::{Canvas, Studio},
    gpu::Readback,
    passes::IdPass,
};
use crate::command::{Answer, Feedback, IdImage, Image, ProxyId, Read};

pub(super) struct Reading {
    pub read: Read,
    pub readback: Readback,
    /// What the ids stood for in that frame.
    owners: Vec<(ProxyId, Option<u32>)>,
}

impl Reading {
    /// `None` if its scene is unknown.
    pub fn record(
        studio: &mut Studio,
        canvas: &mut Canvas,
        ids: &mut Option<IdPass>,
        read: &Read,
        feedback: &mut Feedback,
    ) -> Option<Self> {
        let (view, mut owners) = (&read.view, Vec::new());
        let picture = if let Some(region) = read.ids {
            let Studio { scenes, resources, gpu, .. } = studio;
            let pass = ids.get_or_insert_with(|| IdPass::new(gpu));
            let picture = pass.draw(gpu, (scenes.get_mut(view.scene)?, resources), view, region, None);
            owners = scenes.owners(view.scene, &pass.slots);
            picture
        } else {
            let (picture, _) = canvas.texture(&studio.gpu, view.size);
            canvas.draw(studio, view, &picture, feedback);
            picture
        };
        Some(Self { read: read.clone(), readback: Readback::record(&mut studio.gpu, picture.texture()), owners })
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
