use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use super::{FrameEncoder, encoder::PassTimestamps};
use crate::{command::GpuStats, render::device::Caps};

/// Timestamps in one frame: enough for every stretch of two views.
const MAX_MARKS: usize = 64;
const TIMESTAMP_BYTES: u64 = MAX_MARKS as u64 * 8;

/// One frame's measurements, on their way back: its timestamps, and then its tally.
struct Measurement {
    frame: u64,
    marks: Vec<&'static str>,
    drawn_by_cpu: u64,
    results: wgpu::Buffer,
    has_arrived: Arc<AtomicBool>,
}

/// Measures frames on the device, without ever waiting for it.
pub struct Queries {
    /// The culling kernel adds up what it draws here.
    pub tally: wgpu::Buffer,
    device: wgpu::Device,
    is_on: bool,
    /// With the buffer that they resolve into, and the nanoseconds in a tick.
    timestamps: Option<(wgpu::QuerySet, wgpu::Buffer, f32)>,
    stamps_between_passes: bool,
    current: Option<Measurement>,
    under_way: VecDeque<Measurement>,
    spare: Vec<Measurement>,
    latest: Option<GpuStats>,
}

fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("queries"), size, usage, mapped_at_creation: false })
}

impl Queries {
    pub(super) fn new(device: &wgpu::Device, caps: &Caps) -> Self {
        use wgpu::BufferUsages as Usage;
        let timestamps = caps.timestamp_period.map(|period| {
            let set = wgpu::QuerySetDescriptor {
                label: Some("frame"),
                ty: wgpu::QueryType::Timestamp,
                count: MAX_MARKS as u32,
            };
            (
                device.create_query_set(&set),
                buffer(device, TIMESTAMP_BYTES, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
                period,
            )
        });
        Self {
            tally: buffer(device, 4, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST),
            device: device.clone(),
            is_on: caps.measures,
            timestamps,
            stamps_between_passes: device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS),
            current: None,
            under_way: VecDeque::new(),
            spare: Vec::new(),
            latest: None,
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn add_drawn(&mut self, instances: u64) {
        if let Some(current) = &mut self.current {
            current.drawn_by_cpu += instances;
        }
    }

    pub(super) fn begin(&mut self, encoder: &mut FrameEncoder, frame: u64) {
        if !self.is_on {
            return;
        }
        let spare = self.spare.pop().unwrap_or_else(|| Measurement {
            frame,
            marks: Vec::new(),
            drawn_by_cpu: 0,
            results: buffer(
                &self.device,
                TIMESTAMP_BYTES + 8,
                wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            ),
            has_arrived: Arc::default(),
        });
        self.current = Some(Measurement { frame, drawn_by_cpu: 0, ..spare });
        encoder.clear_buffer(&self.tally, 0, None);
        self.mark(encoder, "upload");
    }

    pub(super) fn mark(&mut self, encoder: &mut FrameEncoder, name: &'static str) {
        let (Some(Measurement { marks, .. }), Some((set, ..))) = (&mut self.current, &self.timestamps) else { return };
        if marks.len() == MAX_MARKS {
            return;
        }
        if self.stamps_between_passes {
            encoder.write_timestamp(set, marks.len() as u32);
            return marks.push(name);
        }
        // A stretch starts where the last pass before it ended. One without a pass takes no time, and is dropped.
        let first = || PassTimestamps { set: set.clone(), has_begun: false, end: 0, is_end_written: false };
        let stamps = encoder.timestamps.get_or_insert_with(first);
        if !std::mem::take(&mut stamps.is_end_written) {
            marks.pop();
        }
        marks.push(name);
        stamps.end = marks.len().min(MAX_MARKS - 1) as u32;
    }

    pub(super) fn end(&mut self, encoder: &mut FrameEncoder) {
        self.mark(encoder, "end");
        let Some(current) = self.current.take() else { return };
        encoder.timestamps = None;
        if let Some((set, resolved, _)) = self.timestamps.as_ref().filter(|_| current.marks.len() > 1) {
            encoder.resolve_query_set(set, 0..current.marks.len() as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &current.results, 0, TIMESTAMP_BYTES);
        }
        encoder.copy_buffer_to_buffer(&self.tally, 0, &current.results, TIMESTAMP_BYTES, 4);
        let has_arrived = current.has_arrived.clone();
        encoder.map_buffer_on_submit(&current.results, wgpu::MapMode::Read, .., move |_| {
            has_arrived.store(true, Ordering::Release)
        });
        self.under_way.push_back(current);
    }

    pub(super) fn latest(&mut self) -> Option<GpuStats> {
        while let Some(mut done) = self.under_way.pop_front_if(|next| next.has_arrived.swap(false, Ordering::Acquire)) {
            let Ok(bytes) = done.results.get_mapped_range(..) else { continue };
            let words: [u64; MAX_MARKS + 1] = bytemuck::pod_read_unaligned(&bytes);
            drop(bytes);
            done.results.unmap();
            let time = self.timestamps.as_ref().map(|&(_, _, period)| {
                let since_start =
                    |mark: usize| (words[mark].saturating_sub(words[0]) as f64 * f64::from(period)) as u64;
                let last = done.marks.len() - 1;
                for (mark, pass) in done.marks[..last].iter().enumerate() {
                    let (start_ns, end_ns) = (since_start(mark), since_start(mark + 1));
                    tracing::trace!(target: "proscenium::gpu", frame = done.frame, pass, start_ns, end_ns);
                }
                Duration::from_nanos(since_start(last))
            });
            self.latest =
                Some(GpuStats { frame: done.frame, time, instances_drawn: done.drawn_by_cpu + words[MAX_MARKS] });
            done.marks.clear();
            self.spare.push(done);
        }
        self.latest
    }
}
