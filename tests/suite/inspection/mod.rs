//! What a CAD, survey or science tool needs of a view.

mod drafting;
mod fields;
mod labels;
mod order;
mod points;
mod sections;

use proscenium::{command::Hit, glam::Vec3};

use crate::support::*;

/// At a point of the flat view, in metres.
fn hit_at(rig: &mut Rig, x: f32, y: f32) -> Option<Hit> {
    let pixel = (((x / 8.0 + 0.5) * rig.view.size.x as f32) as u32, ((0.5 - y / 8.0) * rig.view.size.y as f32) as u32);
    let request = rig.renderer.writer().pick(&rig.view, pixel, true).unwrap();
    rig.renderer.flush().unwrap();
    request.take().unwrap()
}

fn bytes_of(linear: Vec3) -> [u8; 3] {
    linear.to_array().map(encoded)
}
