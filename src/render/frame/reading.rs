//! A read, from its recording on the render thread to its answer on the game thread.

use super::sensors::sensor_images;
use crate::{
    command::{Answer, Feedback, IdImage, Image, PointPage, ProxyId, Read, Subject},
    render::{
        gpu::Readback,
        view::{Output, RenderContext, Resource, ViewState},
    },
};

pub struct Reading {
    pub read: Read,
    pub readback: Readback,
    /// What the ids stood for in that frame.
    owners: Vec<(ProxyId, Option<u32>)>,
    point_pages: Vec<PointPage>,
}

impl Reading {
    pub(super) fn of_sensors(read: &Read, readback: Readback) -> Self {
        Self { read: read.clone(), readback, owners: Vec::new(), point_pages: Vec::new() }
    }

    /// Of a picture or of ids. `None` if its scene is unknown.
    pub(super) fn record(
        context: &mut RenderContext,
        state: &mut ViewState,
        read: &Read,
        feedback: &mut Feedback,
    ) -> Option<Self> {
        let (output, resource) = match read.subject {
            Subject::Ids(region) => (Output::Ids(region), Resource::Ids),
            _ => (Output::PooledPicture { is_read: true }, Resource::Picture),
        };
        let frame = state.draw(context, &read.view, output, feedback)?;
        let owners = if resource == Resource::Ids {
            context.scenes.owners(read.view.scene, &frame.id_slots)
        } else {
            Vec::new()
        };
        let (view, mut readback) = (frame.texture(resource), Readback::new(&context.gpu, 0));
        readback.copy_texture(&mut context.gpu, 0, view.texture(), view.texture().height());
        Some(Self {
            read: read.clone(),
            readback: readback.finish(&context.gpu),
            owners,
            point_pages: frame.point_pages.clone(),
        })
    }

    /// On failure, the read comes back.
    pub fn into_answer(self) -> Result<Answer, (Box<Read>, wgpu::MapRangeError)> {
        let Self { read, readback, owners, point_pages } = self;
        let (width, height) = read.view.size.into();
        let answer = match &read.subject {
            Subject::Pixels => readback.stream(0).map(|rgba| Answer::Pixels(Image { width, height, rgba })),
            &Subject::Ids(region) => (readback.stream(0)).map(|pixels| {
                Answer::Ids(Box::new(IdImage { view: read.view.clone(), region, pixels, owners, point_pages }))
            }),
            Subject::Sensors(sensors) => sensor_images(sensors, &readback).map(Answer::Sensors),
        };
        answer.inspect(|_| readback.recycle()).map_err(|error| (Box::new(read), error))
    }
}
