//! Large and crowded scenes: what the short cuts for them count, and that they change no picture.

mod culling;
mod drawing;
mod loading;
mod world;

use proscenium::{asset::Transform, glam::Vec3};

/// The `index`th place of a square in the XY plane, centred on the origin.
fn on_square(index: usize, side: usize, pitch: f32) -> Transform {
    let centred = |cell: usize| (cell as f32 - (side - 1) as f32 / 2.0) * pitch;
    Transform::from_translation(Vec3::new(centred(index % side), centred(index / side), 0.0))
}
