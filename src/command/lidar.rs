//! A lidar's rays, sorted into the faces of a cube map.

use std::{fmt, ops::Range, sync::Arc};

use glam::{Quat, UVec2, Vec2, Vec3};

use super::CommandError;

/// Their table then takes 64 MiB, of the 128 that every device allows a binding.
const MAX_RAYS: usize = 1 << 22;

const FACE_AXES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// The part of a cube map's face that rays pass through.
#[derive(Clone, Copy)]
pub(crate) struct LidarFace {
    /// From the face, which looks along its -Z, to the lidar.
    pub rotation: Quat,
    /// The middle of the part, at a depth of 1.
    pub center: Vec2,
}

/// Twin of `Ray` in `shaders/sensors/resample.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct LidarRay {
    uv: Vec2,
    face: u32,
    range_per_depth: f32,
}

/// Any pattern of rays from one point, for [`Writer::scan`](super::Writer::scan).
///
/// The scene is drawn into the parts of a cube map that the rays pass through. Each ray then meets the plane of the
/// triangle in its texel. So a range is exact within a triangle, and an edge is placed to within half the resolution.
pub struct Lidar {
    #[cfg(feature = "capture")]
    pub(crate) directions: Vec<Vec3>,
    pub(crate) range: Range<f32>,
    pub(crate) resolution: f32,
    pub(crate) faces: Vec<LidarFace>,
    /// Of every face's part.
    pub(crate) half_extent: Vec2,
    pub(crate) rays: Vec<LidarRay>,
}

impl Lidar {
    /// Takes up to 4,194,304 directions of any length, in the lidar's space; the least and greatest distance that it
    /// measures; and the angle of a texel, in radians. What is nearer than the range does not block a ray.
    pub fn new(directions: Vec<Vec3>, range: Range<f32>, resolution: f32) -> Result<Arc<Self>, CommandError> {
        if directions.is_empty() || directions.len() > MAX_RAYS {
            return Err(CommandError::BadSensor("a lidar has from 1 to 4,194,304 rays"));
        }
        if !(range.start > 0.0 && range.end > range.start) {
            return Err(CommandError::BadSensor("a lidar's range must start above 0, and end after its start"));
        }
        if !(1e-6..=0.5).contains(&resolution) {
            return Err(CommandError::BadNumber("lidar's resolution"));
        }
        let rotations = FACE_AXES.map(face_rotation);
        let mut bounds = [(Vec2::INFINITY, Vec2::NEG_INFINITY); 6];
        let hits = directions.iter().map(|direction| {
            let direction = direction.try_normalize().ok_or(CommandError::BadSensor("a ray is zero, or not finite"))?;
            let axis = direction.abs().max_position();
            let face = axis * 2 + usize::from(direction[axis] < 0.0);
            let seen = rotations[face].inverse() * direction;
            let (point, (min, max)) = (seen.truncate() / -seen.z, &mut bounds[face]);
            (*min, *max) = (min.min(point), max.max(point));
            Ok((face, point))
        });
        let hits = hits.collect::<Result<Vec<_>, _>>()?;

        let is_hit = |face: &usize| bounds[*face].0.is_finite();
        let used: Vec<_> = (0..6).filter(is_hit).collect();
        let sizes = used.iter().map(|&face| bounds[face].1 - bounds[face].0);
        let half_extent = sizes.fold(Vec2::ZERO, Vec2::max) / 2.0 + resolution * 1.5;
        let part_of =
            |&face: &usize| LidarFace { rotation: rotations[face], center: bounds[face].0.midpoint(bounds[face].1) };
        let faces: Vec<_> = used.iter().map(part_of).collect();
        let rays = hits.iter().map(|&(face, point)| {
            let face = used.partition_point(|&other| other < face);
            let uv = (point - faces[face].center) / half_extent * Vec2::new(0.5, -0.5) + 0.5;
            LidarRay { uv, face: face as u32, range_per_depth: point.extend(1.0).length() }
        });
        Ok(Arc::new(Self {
            rays: rays.collect(),
            #[cfg(feature = "capture")]
            directions,
            range,
            resolution,
            faces,
            half_extent,
        }))
    }

    /// The texels of each face: coarser than the resolution only if all faces would not fit in one texture.
    pub(crate) fn face_size(&self, texture_size: u32) -> UVec2 {
        let wanted = (self.half_extent * 2.0 / self.resolution).round().as_uvec2();
        wanted.min(UVec2::new(texture_size, texture_size / self.faces.len() as u32))
    }

    /// The rays are measured as rows of a picture, whose last row may have room to spare.
    pub(crate) fn picture_size(&self) -> UVec2 {
        let width = (self.rays.len() as u32).min(2048);
        UVec2::new(width, (self.rays.len() as u32).div_ceil(width))
    }
}

/// The four faces around Z share their up, so that a spinning lidar's parts are all wide and low.
fn face_rotation(axis: Vec3) -> Quat {
    let up = if axis.z == 0.0 { Vec3::Z } else { Vec3::Y };
    glam::camera::rh::view::look_to_quat(axis, up).inverse()
}

impl fmt::Debug for Lidar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lidar").field("rays", &self.rays.len()).field("range", &self.range).finish_non_exhaustive()
    }
}
