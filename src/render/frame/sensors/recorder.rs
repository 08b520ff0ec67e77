//! Draws a read's batches, and copies their outputs.

use std::ops::Range;

use glam::UVec2;

use super::{
    batching::{Shortcuts, batch_size},
    images::{COLOR_STREAM, OBJECT_STREAM},
    tiles::{camera_tile, lidar_tiles},
};
use crate::{
    command::{Feedback, Outputs, SceneError, Sensor, SensorRead, View},
    render::{
        gpu::{Binding, Gpu, PICTURE_FORMAT, Readback},
        shading::{Channel, Channels},
        view::{FrameResources, Output, RenderContext, Resampling, Resource, SeenObject, Sensing, Tile, ViewState},
    },
};

/// Each state holds its targets, so their number is limited.
const MAX_STATES: usize = 8;

/// A state is dropped when it has been unused for this many frames.
const IDLE_FRAMES: u64 = 256;

/// Batches that are alike in this have the same passes and targets.
#[derive(Clone, Copy, PartialEq)]
struct BatchKind {
    tile_size: UVec2,
    capacity: usize,
    /// `None` if it has no colour.
    color: Option<Shortcuts>,
    channels: Channels,
    is_resampled: bool,
}

/// One read, while it is being recorded.
struct Job<'a> {
    view: &'a View,
    read: &'a SensorRead,
    /// One for each of its sensors.
    previous: &'a [Sensor],
    seconds_since_last_read: f32,
    finds_boxes: bool,
    readback: Readback,
}

#[derive(Default)]
pub struct SensorRecorder {
    /// From the least recently used to the most, with the frame of that use.
    states: Vec<(BatchKind, u64, ViewState)>,
    tiles: Vec<Tile>,
}

fn channels_of(outputs: Outputs) -> Channels {
    let wanted = [outputs.depth, outputs.id, outputs.class_id, outputs.normal, outputs.flow];
    Channel::ALL.into_iter().zip(wanted).fold(Channels::default(), |set, (channel, is_in)| set.with(channel, is_in))
}

impl SensorRecorder {
    /// `None` if the view's scene is unknown.
    pub fn record(
        &mut self,
        context: &mut RenderContext,
        view: &View,
        read: &SensorRead,
        feedback: &mut Feedback,
    ) -> Option<Readback> {
        let _span = tracing::info_span!("sensors", count = read.sensors.len()).entered();
        let (outputs, caps) = (read.outputs, context.gpu.caps);
        let motion = context.scenes.motion(view.scene).filter(|_| outputs.flow);
        let previous =
            motion.and_then(|motion| motion.cameras_before(view.size, read.sensors.len())).map(<[_]>::to_vec);
        let formats = channels_of(outputs)
            .locations()
            .flatten()
            .map(Channel::format)
            .chain(outputs.color.then_some(PICTURE_FORMAT));
        let bytes_each: u64 = formats.map(|format| Readback::bytes_of(format, view.size.x, view.size.y)).sum();
        feedback.errors.extend((outputs.boxes && !caps.has_compute).then_some(SceneError::NoBoxes));
        let mut job = Job {
            view,
            read,
            previous: previous.as_deref().unwrap_or(&read.sensors),
            seconds_since_last_read: motion.map_or(0.0, |motion| view.time.unwrap_or(0.0) - motion.time),
            finds_boxes: outputs.boxes && caps.has_compute,
            readback: Readback::new(&context.gpu, bytes_each * read.sensors.len() as u64),
        };
        let channels = channels_of(outputs).with(Channel::Id, outputs.id || job.finds_boxes);

        let mut first = 0;
        for run in
            read.sensors.chunk_by(|a, b| read.lidar.is_some() || a.distortion.is_some() == b.distortion.is_some())
        {
            let (scene, range) = (context.scenes.get(view.scene)?, first..first + run.len());
            let (tile_size, tiles, is_resampled) = match &read.lidar {
                Some(lidar) => (lidar.face_size(caps.texture_size), lidar.faces.len() as u32, true),
                None if run[0].distortion.is_some() => ((view.size * 2).min(UVec2::splat(caps.texture_size)), 1, true),
                None => (view.size, 1, false),
            };
            let capacity = batch_size(run.len(), tiles, tile_size, view.size.y, &caps);
            let kind = BatchKind { tile_size, capacity, color: None, channels, is_resampled };
            let color = outputs.color.then(|| Shortcuts::of(view, scene, run, &caps));
            let is_one_pass = color.is_some_and(|shortcuts| shortcuts.writes_channels) && !is_resampled;
            if let Some(shortcuts) = color {
                let capacity = if shortcuts.shares_pass { capacity } else { 1 };
                let channels = if is_one_pass { channels } else { Channels::default() };
                self.draw(context, &mut job, range.clone(), BatchKind { capacity, color, channels, ..kind }, feedback)?;
            }
            if !is_one_pass && !channels.is_empty() {
                // Resampling needs the plane of each texel.
                let channels = if is_resampled {
                    channels.with(Channel::Depth, true).with(Channel::Slope, true)
                } else {
                    channels
                };
                self.draw(context, &mut job, range.clone(), BatchKind { channels, ..kind }, feedback)?;
            }
            first = range.end;
        }
        Some(job.readback.finish(&context.gpu))
    }

    pub fn states(&self) -> impl Iterator<Item = &ViewState> {
        self.states.iter().map(|(.., state)| state)
    }

    pub fn free_idle(&mut self, frame: u64) {
        self.states.retain(|(_, last_frame, _)| frame.saturating_sub(*last_frame) <= IDLE_FRAMES);
    }

    /// Draws these of the job's sensors, in batches of one kind.
    fn draw(
        &mut self,
        context: &mut RenderContext,
        job: &mut Job<'_>,
        range: Range<usize>,
        kind: BatchKind,
        feedback: &mut Feedback,
    ) -> Option<()> {
        let known = self.states.iter().position(|(own, ..)| *own == kind);
        let state = known.map(|index| self.states.remove(index).2).unwrap_or_default();
        self.states.drain(..self.states.len().saturating_sub(MAX_STATES - 1));
        let (.., state) = self.states.push_mut((kind, context.gpu.frame, state));

        let (size, lidar) = (job.view.size, job.read.lidar.as_deref());
        let supersampling = if kind.color.is_some() { job.view.supersampling } else { 1 };
        let mut view = View { size: kind.tile_size, supersampling, ..job.view.clone() };
        // A lens would distort it.
        view.overlay.take_if(|_| kind.is_resampled);
        for first in range.clone().step_by(kind.capacity) {
            let batch = first..range.end.min(first + kind.capacity);
            let (sensors, previous) = (&job.read.sensors[batch.clone()], &job.previous[batch]);
            self.tiles.clear();
            for (sensor, previous) in sensors.iter().zip(previous) {
                match lidar {
                    Some(lidar) => self.tiles.extend(lidar_tiles(sensor, lidar, kind.tile_size)),
                    None => self.tiles.push(camera_tile(sensor, previous, size, kind.tile_size)),
                }
            }
            // The passes that are not for a batch take their camera from the view.
            self.tiles[0].viewpoint.aim(&mut view);
            let sensing = Sensing {
                tiles: &self.tiles,
                capacity: kind.capacity as u32,
                first_sensor: first as u32,
                size,
                has_color: kind.color.is_some(),
                skips_hdr: kind.color.is_some_and(|shortcuts| shortcuts.skips_hdr),
                has_only_sun: kind.color.is_some_and(|shortcuts| shortcuts.has_only_sun),
                channels: kind.channels,
                finds_boxes: job.finds_boxes && !kind.channels.is_empty(),
                resampling: kind
                    .is_resampled
                    .then(|| lidar.map_or(Resampling::Lenses { sensors, previous }, Resampling::Lidar)),
                seconds_since_last_read: job.seconds_since_last_read,
            };
            let frame = state.draw(context, &view, Output::Sensors(&sensing), feedback)?;
            job.copy_outputs(&mut context.gpu, frame, kind.color.is_some(), size.y * sensors.len() as u32);
        }
        Some(())
    }
}

impl Job<'_> {
    fn copy_outputs(&mut self, gpu: &mut Gpu, frame: &FrameResources, has_color: bool, rows: u32) {
        if has_color {
            self.readback.copy_texture(gpu, COLOR_STREAM, frame.texture(Resource::Picture).texture(), rows);
        }
        for channel in channels_of(self.read.outputs).locations().flatten() {
            if let Some(view) = frame.channels.get(channel) {
                self.readback.copy_texture(gpu, channel as usize, view.texture(), rows);
            }
        }
        if let Some(Binding::Buffer(objects)) = frame.binding(Resource::SeenObjects).filter(|_| frame.seen_objects > 0)
        {
            self.readback.copy_buffer(
                gpu,
                OBJECT_STREAM,
                objects,
                frame.seen_objects as usize * size_of::<SeenObject>(),
            );
        }
    }
}
