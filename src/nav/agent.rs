//! The size of what walks on a mesh.

/// A voxel's width and height, in metres.
pub(super) const CELL: f32 = 0.125;
pub(super) const CELL_HEIGHT: f32 = 0.05;

/// What a path must suit. Lengths are in metres. The default is that of a default character.
///
/// Agents of nearly the same size share a mesh: the radius is rounded up to an eighth of a metre, and the height to a
/// tenth. The radius counts as 8 m at most.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavAgent {
    /// It keeps this far from walls and edges.
    pub radius: f32,
    /// It needs this much headroom.
    pub height: f32,
    /// The highest step that it walks up or down.
    pub step_height: f32,
    /// The steepest floor, in radians.
    pub slope: f32,
}

impl Default for NavAgent {
    fn default() -> Self {
        Self { radius: 0.35, height: 1.8, step_height: 0.45, slope: std::f32::consts::FRAC_PI_4 }
    }
}

/// An agent in voxels and degrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct VoxelSize {
    pub radius: u16,
    pub height: u16,
    pub climb: u16,
    pub slope_degrees: u8,
}

impl From<NavAgent> for VoxelSize {
    fn from(agent: NavAgent) -> Self {
        // So that an exact multiple is not rounded past itself.
        const SLACK: f32 = 1e-3;
        Self {
            radius: ((agent.radius / CELL - SLACK).ceil() as u16).clamp(1, 64),
            height: ((agent.height / CELL_HEIGHT / 2.0 - SLACK).ceil() as u16).clamp(2, 120) * 2,
            climb: ((agent.step_height / CELL_HEIGHT + SLACK) as u16).min(200),
            slope_degrees: (agent.slope.to_degrees().round() as u8).min(89),
        }
    }
}
