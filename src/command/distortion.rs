use glam::{Mat2, Vec2};

/// Rays farther from the axis than this, at a depth of 1, are not shown: 83°. Twin of the one in
/// `shaders/sensors/distortion.wgsl`.
const WIDEST_RAY: f32 = 8.0;

/// Lens distortion, in OpenCV's rational model. Points are measured at a depth of 1, with X right and Y down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Distortion {
    /// `k1` to `k6`.
    pub radial: [f32; 6],
    /// `p1` and `p2`.
    pub tangential: [f32; 2],
}

impl Distortion {
    /// From `k1, k2, p1, p2, k3, k4, k5, k6`, as OpenCV and ROS list them. Those left out are 0. `None` if there are more,
    /// unless they are 0.
    pub fn from_opencv(coefficients: &[f32]) -> Option<Self> {
        let [k1, k2, p1, p2, k3, k4, k5, k6] = std::array::from_fn(|i| coefficients.get(i).copied().unwrap_or(0.0));
        let is_whole = coefficients.iter().skip(8).all(|&rest| rest == 0.0);
        is_whole.then_some(Self { radial: [k1, k2, k3, k4, k5, k6], tangential: [p1, p2] })
    }

    /// Twin of `distort` in `shaders/sensors/distortion.wgsl`.
    fn distort(&self, point: Vec2) -> Vec2 {
        let ([k1, k2, k3, k4, k5, k6], [p1, p2], r2) = (self.radial, self.tangential, point.length_squared());
        let radial = (1.0 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1.0 + r2 * (k4 + r2 * (k5 + r2 * k6)));
        let tangential = Vec2::new(p2, p1);
        point * (radial + 2.0 * tangential.dot(point)) + tangential * r2
    }

    /// The ray that is seen at a point, by Newton's method; `None` beyond where the model folds back on itself. Twin of
    /// `undistort` in `shaders/sensors/distortion.wgsl`.
    pub(crate) fn undistort(&self, seen: Vec2) -> Option<Vec2> {
        const STEP: f32 = 1e-3;
        let (mut ray, mut determinant) = (seen, 1.0);
        for _ in 0..10 {
            let here = self.distort(ray);
            let [along_x, along_y] = Vec2::AXES.map(|axis| (self.distort(ray + axis * STEP) - here) / STEP);
            determinant = along_x.perp_dot(along_y);
            ray += Mat2::from_cols(along_x, along_y).inverse() * (seen - here);
        }
        let is_found = self.distort(ray).distance(seen) < 1e-4 && determinant > 0.0 && ray.dot(seen) >= 0.0;
        (is_found && ray.length() < WIDEST_RAY).then_some(ray)
    }

    pub(super) fn is_valid(&self) -> bool {
        self.radial.iter().chain(&self.tangential).all(|coefficient| coefficient.is_finite())
    }
}
