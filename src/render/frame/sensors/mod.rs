//! A read of many sensors: cut into batches that share their render passes, and gathered in one read-back.
//!
//! A batch's pictures are tiles of one tall target, so its rows are already in the order of the output.

mod batching;
mod images;
mod recorder;
mod tiles;

pub(super) use images::sensor_images;
pub(super) use recorder::SensorRecorder;
