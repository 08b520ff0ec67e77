//! The library's spans and GPU timestamps, as a file in the Trace Event Format that Perfetto and Chrome open.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use anyhow::Result;
use serde_json::{Map, Value, json};
use tracing::{Event, Subscriber, field::Field, span};
use tracing_subscriber::{Layer, layer::Context, prelude::*, registry::LookupSpan};

use crate::output;

/// Some minutes of frames, and a file that a viewer still opens.
const MOST_EVENTS: usize = 1_000_000;

/// Runs `work`, and writes its trace to `file` if there is one.
pub fn around(file: Option<&Path>, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let Some(file) = file else { return work() };
    let recorder = Recorder { started: Instant::now(), timeline: Arc::default() };
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(recorder.clone()))?;
    work()?;
    let timeline = recorder.timeline();
    if timeline.slices.len() == MOST_EVENTS {
        output::note(format_args!("warning: the trace holds only the first {MOST_EVENTS} events"));
    }
    let names = timeline.tracks.iter().enumerate().map(
        |(track, name)| json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": { "name": name } }),
    );
    let slices = timeline.slices.iter().map(|Slice { track, name, start, end }| json!({ "ph": "X", "name": name, "pid": 1, "tid": track, "ts": start, "dur": end - start }));
    let events: Vec<_> = names.chain(slices).map(|event| event.to_string()).collect();
    output::write_whole(file, format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n")).as_bytes())
}

/// Times are in microseconds.
struct Slice {
    track: usize,
    name: String,
    start: f64,
    end: f64,
}

#[derive(Default)]
struct Timeline {
    tracks: Vec<String>,
    slices: Vec<Slice>,
    /// When each frame was submitted. The device's clock is its own, so its times are laid out from there.
    submitted: HashMap<u64, f64>,
}

impl Timeline {
    fn add(&mut self, track: &str, name: &str, start: f64, end: f64) {
        let track = self.tracks.iter().position(|known| known == track).unwrap_or_else(|| {
            self.tracks.push(track.into());
            self.tracks.len() - 1
        });
        if self.slices.len() < MOST_EVENTS {
            self.slices.push(Slice { track, name: name.into(), start, end });
        }
    }
}

#[derive(Clone)]
struct Recorder {
    started: Instant,
    timeline: Arc<Mutex<Timeline>>,
}

impl Recorder {
    fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.timeline.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1e6
    }
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl tracing::field::Visit for Fields {
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.insert(field.name().into(), value.into());
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().into(), value.into());
    }

    fn record_debug(&mut self, _: &Field, _: &dyn std::fmt::Debug) {}
}

struct Started(f64);

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn enabled(&self, metadata: &tracing::Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.target().starts_with("proscenium")
    }

    fn on_new_span(&self, attributes: &span::Attributes<'_>, id: &span::Id, context: Context<'_, S>) {
        let Some(span) = context.span(id) else { return };
        span.extensions_mut().insert(Started(self.now()));
        if span.name() == "submit" {
            let mut fields = Fields::default();
            attributes.record(&mut fields);
            self.timeline()
                .submitted
                .extend(fields.0.get("frame").and_then(Value::as_u64).map(|frame| (frame, self.now())));
        }
    }

    fn on_close(&self, id: span::Id, context: Context<'_, S>) {
        let Some(span) = context.span(&id) else { return };
        if let Some(&Started(start)) = span.extensions().get() {
            self.timeline().add(std::thread::current().name().unwrap_or("worker"), span.name(), start, self.now());
        }
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let fields = Value::Object(fields.0);
        let mut timeline = self.timeline();
        let submitted = fields["frame"].as_u64().and_then(|frame| timeline.submitted.get(&frame).copied());
        if let (Some(at), Some(pass), Some(start), Some(end)) =
            (submitted, fields["pass"].as_str(), fields["start_ns"].as_f64(), fields["end_ns"].as_f64())
        {
            timeline.add("GPU", pass, at + start / 1e3, at + end / 1e3);
        }
    }
}
