use glam::{Affine3, Affine3A, BVec4A, Mat3, Quat, Vec3, Vec3A, Vec4, Vec4Swizzles};

/// A scale, then a rotation, then a translation. Cameras and lights point along their own -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In metres.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Along the object's own axes. Negative values mirror.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// Moves to a point.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// Moves to a point.
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self::from_translation(Vec3::new(x, y, z))
    }

    /// Replaces the rotation.
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Replaces the scale.
    #[must_use]
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Turns -Z towards a point, keeping +Y up.
    #[must_use]
    pub fn looking_at(self, target: Vec3) -> Self {
        self.looking_along(target - self.translation)
    }

    /// Turns -Z along a direction, keeping +Y up.
    #[must_use]
    pub fn looking_along(self, direction: Vec3) -> Self {
        let back = (-direction).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        self.with_rotation(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)))
    }

    /// The transform a fraction `t` of the way to `other`.
    #[must_use]
    pub fn lerp(&self, other: &Self, t: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, t),
            rotation: self.rotation.slerp(other.rotation, t),
            scale: self.scale.lerp(other.scale, t),
        }
    }
}

#[cfg(feature = "import")]
impl Transform {
    /// Whether the matrix that this was made from has no shear or perspective that it lacks.
    pub(crate) fn is_all_of(&self, matrix: glam::Mat4) -> bool {
        let own = glam::Mat4::from(Affine3A::from(*self));
        let is_close =
            |column: usize| own.col(column).abs_diff_eq(matrix.col(column), matrix.col(column).length() * 1e-2);
        (0..3).all(is_close) && (matrix.w_axis.w - 1.0).abs() < 1e-3
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Transform> for Affine3A {
    #[inline]
    fn from(transform: Transform) -> Self {
        Self::from_scale_rotation_translation(transform.scale, transform.rotation, transform.translation)
    }
}

/// Shear is lost.
impl From<Affine3A> for Transform {
    fn from(matrix: Affine3A) -> Self {
        let axes = Mat3::from(matrix.matrix3);
        let handedness = if axes.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = Vec3::new(axes.x_axis.length() * handedness, axes.y_axis.length(), axes.z_axis.length());
        // An axis that is scaled to nothing has no direction of its own; the other two give it one.
        let [x, y, z] = [axes.x_axis * handedness, axes.y_axis, axes.z_axis].map(Vec3::normalize_or_zero);
        let longest = [x, y, z].into_iter().find(|axis| *axis != Vec3::ZERO).unwrap_or(Vec3::Y);
        let x = x.try_normalize().or(y.cross(z).try_normalize()).unwrap_or(longest.any_orthonormal_vector());
        let y = y.try_normalize().or(z.cross(x).try_normalize()).unwrap_or(x.any_orthonormal_vector());
        let z = z.normalize_or(x.cross(y));
        let rotation = Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize();
        Self { translation: matrix.translation.into(), rotation, scale }
    }
}

/// As `into`, but with four vector loads, where glam moves twelve numbers one by one.
#[inline(always)]
pub(crate) fn unpack_affine(packed: &Affine3) -> Affine3A {
    let numbers: &[f32; 12] = bytemuck::cast_ref(packed);
    let load = |first: usize| Vec4::from_slice(&numbers[first..]);
    let [x, y, z, translation] = [load(0), load(3), load(6), load(8).yzww()].map(Vec3A::from_vec4);
    Affine3A::from_cols(x, y, z, translation)
}

/// As `into`, but with three vector stores.
#[inline(always)]
pub(crate) fn pack_affine(matrix: &Affine3A) -> Affine3 {
    let [x, y, z, translation] =
        [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.translation].map(|column| column.extend(0.0));
    let first_lane = BVec4A::new(true, false, false, false);
    bytemuck::cast([
        Vec4::select(BVec4A::new(true, true, true, false), x, y.xxxx()),
        Vec4::select(BVec4A::new(true, true, false, false), y.yzyz(), z.xyxy()),
        Vec4::select(first_lane, z.zzzz(), translation.xxyz()),
    ])
}

impl Transform {
    /// The diagonal of the rotation's matrix, and the sums and differences that lie off it.
    #[inline(always)]
    fn rotation_terms(self) -> [Vec4; 3] {
        let q = Vec4::from(self.rotation);
        let doubled = q + q;
        let squares = q * doubled;
        let (pairs, by_w) = (q.xxyw() * doubled.zyzw(), q.wwww() * doubled.yzxw());
        [Vec4::ONE - (squares.yxxw() + squares.zzyw()), pairs + by_w, pairs - by_w]
    }

    /// The same numbers as by `into`, worked out in vectors.
    #[inline(always)]
    pub(crate) fn to_affine(self) -> Affine3A {
        let [diagonal, sums, differences] = self.rotation_terms();
        Affine3A::from_cols(
            Vec3A::new(diagonal.x, sums.y, differences.x) * self.scale.x,
            Vec3A::new(differences.y, diagonal.y, sums.z) * self.scale.y,
            Vec3A::new(sums.x, differences.z, diagonal.z) * self.scale.z,
            self.translation.into(),
        )
    }

    /// The same again, in vectors that are already laid out as an [`Affine3`].
    #[inline(always)]
    pub(crate) fn to_packed_affine(self) -> Affine3 {
        let ([diagonal, sums, differences], scale) = (self.rotation_terms(), self.scale.extend(0.0));
        bytemuck::cast([
            Vec4::new(diagonal.x, sums.y, differences.x, differences.y) * scale.xxxy(),
            Vec4::new(diagonal.y, sums.z, sums.x, differences.z) * scale.yyzz(),
            Vec4::from((diagonal.z * scale.z, self.translation)),
        ])
    }
}
