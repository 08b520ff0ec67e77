//! The pinhole pictures that a sensor's output is made from.

use glam::{DVec3, UVec2, Vec2};

use crate::{
    asset::{ImagePlane, Projection},
    command::{Distortion, Lidar, Sensor},
    render::view::{Tile, Viewpoint},
};

/// A sensor's origin is the nearest multiple of this many metres. Within it, single precision is good to 2 µm.
const ORIGIN_STEP: f64 = 64.0;

/// Points along each side of a picture at which its rays are found.
const BORDER_STEPS: u32 = 16;

pub fn origin_of(sensor: &Sensor) -> DVec3 {
    (sensor.position / ORIGIN_STEP).round() * ORIGIN_STEP
}

fn viewpoint_of(sensor: &Sensor, projection: Projection) -> Viewpoint {
    let origin = origin_of(sensor);
    let eye = (sensor.position - origin).as_vec3a();
    Viewpoint { origin, eye, rotation: sensor.rotation, projection, partition: sensor.partition }
}

/// The lens that shows this rectangle in a picture of this size.
fn pinhole(ImagePlane { center, half_extent }: ImagePlane, size: UVec2, (near, far): (f32, f32)) -> Projection {
    let focal_length = size.as_vec2() / 2.0 / half_extent;
    let principal_point = (size.as_vec2() - 1.0) / 2.0 - center * focal_length * Vec2::new(1.0, -1.0);
    Projection::Pinhole { focal_length, principal_point, near, far }
}

/// `size` is the camera's own.
pub fn camera_tile(sensor: &Sensor, previous: &Sensor, size: UVec2, tile_size: UVec2) -> Tile {
    let (lens, previous_lens) = match &sensor.distortion {
        // Resampling sees to a change of lens.
        Some(distortion) => {
            let rays = rays_seen(distortion, sensor.projection.image_plane(size), tile_size);
            [pinhole(rays, tile_size, sensor.projection.near_and_far()); 2].into()
        }
        None => (sensor.projection, previous.projection),
    };
    Tile {
        viewpoint: viewpoint_of(sensor, lens),
        previous: (sensor != previous).then(|| viewpoint_of(previous, previous_lens)),
    }
}

/// The rectangle around the rays that a distorting lens shows, with a texel to spare.
fn rays_seen(distortion: &Distortion, picture: ImagePlane, tile_size: UVec2) -> ImagePlane {
    const Y_DOWN: Vec2 = Vec2::new(1.0, -1.0);
    let along = (0..=BORDER_STEPS).map(|step| step as f32 * 2.0 / BORDER_STEPS as f32 - 1.0);
    let border = along.flat_map(|at| [(at, -1.0), (at, 1.0), (-1.0, at), (1.0, at)].map(Vec2::from));
    let rays =
        border.map(|at| outermost_ray(distortion, (picture.center + picture.half_extent * at) * Y_DOWN) * Y_DOWN);
    let (min, max) = rays.fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(min, max), ray| (min.min(ray), max.max(ray)));
    // A side may bulge a little between two points.
    let margin = 1.005 + 2.0 / tile_size.as_vec2();
    ImagePlane { center: min.midpoint(max), half_extent: ((max - min) / 2.0 * margin).max(Vec2::splat(1e-6)) }
}

/// The ray that is seen at a point; or if there is none, at the last point that has one on the way there from the axis.
fn outermost_ray(distortion: &Distortion, seen: Vec2) -> Vec2 {
    distortion.undistort(seen).unwrap_or_else(|| {
        let (mut reached, mut ray) = (0.0, Vec2::ZERO);
        for share in (1..=10).map(|halvings| 0.5f32.powi(halvings)) {
            if let Some(found) = distortion.undistort(seen * (reached + share)) {
                (reached, ray) = (reached + share, found);
            }
        }
        ray
    })
}

pub fn lidar_tiles(sensor: &Sensor, lidar: &Lidar, tile_size: UVec2) -> impl Iterator<Item = Tile> {
    // The near plane must leave all that is in range, even in a face's corner.
    let depths = (lidar.range.start / 2.0, lidar.range.end * 2.0);
    lidar.faces.iter().map(move |face| {
        let lens = pinhole(ImagePlane { center: face.center, half_extent: lidar.half_extent }, tile_size, depths);
        let viewpoint = Viewpoint { rotation: sensor.rotation * face.rotation, ..viewpoint_of(sensor, lens) };
        Tile { viewpoint, previous: None }
    })
}
