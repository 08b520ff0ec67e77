//! What a CAD, survey or science tool needs of a view.

mod drafting;
mod fields;
mod labels;
mod order;
mod parts;
mod points;
mod program;
mod scans;
mod sections;
mod tools;
#[cfg(target_os = "linux")]
mod viewing;

use proscenium::{asset::shapes, command::Hit, glam::Vec3};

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

/// A cube of side 2 named Housing, around one of side 1 named Core, as an OBJ file.
pub fn nested_cubes() -> String {
    let (cube, mut text) = (shapes::cuboid(Vec3::ONE), String::new());
    for (name, side, first) in [("Housing", 2.0, 1), ("Core", 1.0, 1 + cube.positions.len() as u32)] {
        text += &format!("o {name}\n");
        text.extend(cube.positions.iter().map(|at| format!("v {} {} {}\n", at.x * side, at.y * side, at.z * side)));
        text.extend(
            cube.indices
                .chunks(3)
                .map(|face| format!("f {} {} {}\n", face[0] + first, face[1] + first, face[2] + first)),
        );
    }
    text
}
