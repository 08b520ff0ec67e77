use glam::{Affine3, Affine3A, BVec3, Mat3A, Mat4, Vec3, Vec3A, Vec3Swizzles, Vec4};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Aabb {
    /// Holds no point.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around the points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The middle; the origin if it is empty.
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.min.midpoint(self.max) }
    }

    /// All eight.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), self.max, self.min)
        })
    }

    /// The box around this one after a transform. An empty one stays empty.
    #[must_use]
    pub fn transformed(&self, matrix: &Affine3A) -> Self {
        if self.is_empty() {
            Self::EMPTY
        } else {
            Self::around(self.corners().map(|corner| matrix.transform_point3(corner)))
        }
    }

    /// The distance from the middle to a corner; zero if it is empty.
    pub fn radius(&self) -> f32 {
        if self.is_empty() { 0.0 } else { self.min.distance(self.max) / 2.0 }
    }
}

/// A transformed sphere stays within this.
const LIMIT: f32 = 1e32;

/// A centre in `xyz` and a radius in `w`, as the shaders have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Sphere(pub Vec4);

impl Sphere {
    /// To start [`Self::union_with`] from.
    pub const NO_BOX: [Vec3A; 2] = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];

    #[inline]
    pub fn new(center: Vec3A, radius: f32) -> Self {
        Self(center.extend(radius))
    }

    #[inline]
    pub fn center(self) -> Vec3A {
        Vec3A::from_vec4(self.0)
    }

    #[inline]
    pub fn padded(self, margin: f32) -> Self {
        Self(self.0 + Vec4::W * margin)
    }

    /// The least and the greatest corner of the box around it and another box.
    #[inline]
    pub fn union_with(self, [min, max]: [Vec3A; 2]) -> [Vec3A; 2] {
        [min.min(self.center() - self.radius()), max.max(self.center() + self.radius())]
    }

    #[inline]
    pub fn radius(self) -> f32 {
        self.0.w
    }

    /// Twin of `transform_sphere` in `shaders/common/instance.wgsl`.
    #[inline]
    pub fn transformed(self, matrix: &Affine3A) -> Self {
        Self::new(matrix.transform_point3a(self.center()), self.radius() * greatest_stretch(&matrix.matrix3))
            .within(LIMIT)
    }

    /// The same for four at once, one in each SIMD lane. Also returns a bit for each matrix that mirrors.
    #[inline(always)]
    pub fn transform_four(spheres: [Self; 4], matrices: [&Affine3; 4]) -> ([Self; 4], u32) {
        let transposed =
            |[a, b, c, d]: [Vec4; 4]| -> [Vec4; 4] { bytemuck::cast(Mat4::from_cols(a, b, c, d).transpose()) };
        let [a, b, c, d] = matrices.map(bytemuck::cast_ref::<_, [[f32; 4]; 3]>);
        let part = |part: usize| transposed([a[part].into(), b[part].into(), c[part].into(), d[part].into()]);
        let ([xx, xy, xz, yx], [yy, yz, zx, zy], [zz, tx, ty, tz]) = (part(0), part(1), part(2));
        let (x, y, z) = ([xx, xy, xz], [yx, yy, yz], [zx, zy, zz]);
        let dot = |a: [Vec4; 3], b: [Vec4; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let mirrors = dot(z, [xy * yz - xz * yy, xz * yx - xx * yz, xx * yy - xy * yx]).cmplt(Vec4::ZERO).bitmask();
        let (x_y, y_z, z_x) = (dot(x, y).abs(), dot(y, z).abs(), dot(z, x).abs());
        let stretch = (dot(x, x) + x_y + z_x).max(dot(y, y) + y_z + x_y).max(dot(z, z) + z_x + y_z).sqrt();
        let [cx, cy, cz, radius] = transposed(bytemuck::cast(spheres));
        let along = |row: [Vec4; 3], translation: Vec4| dot(row, [cx, cy, cz]) + translation;
        let moved = [along([xx, yx, zx], tx), along([xy, yy, zy], ty), along([xz, yz, zz], tz), radius * stretch];
        let is_within = (moved[0].abs() + moved[1].abs() + moved[2].abs() + moved[3]).cmple(Vec4::splat(LIMIT)).all();
        let spheres: [Self; 4] = bytemuck::cast(transposed(moved));
        (if is_within { spheres } else { spheres.map(|sphere| sphere.within(LIMIT)) }, mirrors)
    }

    /// One that is not inside this limit, or holds NaN, becomes one that fills it. The trees and sums that spheres go into
    /// then never overflow.
    #[inline]
    pub fn within(self, limit: f32) -> Self {
        if self.0.abs().cmple(Vec4::splat(limit)).all() { self } else { Self::new(Vec3A::ZERO, limit) }
    }
}

/// No vector grows by more than this. It is Gershgorin's bound on the eigenvalues of MᵀM: the longest axis when the
/// axes are square to each other, and still safe under shear, where the longest axis is not.
#[inline]
fn greatest_stretch(matrix: &Mat3A) -> f32 {
    let Mat3A { x_axis: a, y_axis: b, z_axis: c } = matrix.transpose();
    // Each axis's dot product with itself, and with the next.
    let (own, next) = (a * a + b * b + c * c, (a * a.yzx() + b * b.yzx() + c * c.yzx()).abs());
    (own + next + next.zxy()).max_element().sqrt()
}
