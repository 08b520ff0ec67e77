//! The numbers that a writer refuses.

use glam::{Affine3, Vec4};

use super::{CommandError, Instance, Pose};
use crate::asset::{Decal, Emitter, Light, PointStyle, ShaderInstance, TextLabel};

/// A matrix's entries stay below this, which is far past any scene, so that the squares in bounds stay finite.
const GREATEST_ENTRY: f32 = 1e15;

#[inline(always)]
pub(crate) fn check_transform(matrix: &Affine3) -> Result<(), CommandError> {
    let [a, b, c] = bytemuck::cast::<_, [Vec4; 3]>(*matrix).map(Vec4::abs);
    if (a + b + c).cmplt(Vec4::splat(GREATEST_ENTRY)).all() {
        Ok(())
    } else {
        Err(CommandError::BadNumber("transform"))
    }
}

#[inline]
pub(crate) fn check_tint(tint: [f32; 4]) -> Result<(), CommandError> {
    if Vec4::from(tint).is_finite() { Ok(()) } else { Err(CommandError::BadNumber("tint")) }
}

pub(crate) fn check_light(light: &Light) -> Result<(), CommandError> {
    if light.is_valid() { Ok(()) } else { Err(CommandError::BadNumber("light")) }
}

pub(super) fn check_pose(pose: Pose<'_>, needed: u32) -> Result<(), CommandError> {
    if !pose.joints.is_empty() && pose.joints.len() < needed as usize {
        return Err(CommandError::JointCount { given: pose.joints.len(), needed: needed as usize });
    }
    let numbers = bytemuck::cast_slice::<_, f32>(pose.joints).iter().chain(pose.morph_weights);
    // A fold, unlike `all`, has no early exit, and so is vectorised.
    let is_valid = numbers.fold(true, |is_valid, number| is_valid & (number.abs() < GREATEST_ENTRY));
    if is_valid { Ok(()) } else { Err(CommandError::BadNumber("pose")) }
}

pub(crate) fn check_instances(instances: &[Instance]) -> Result<(), CommandError> {
    instances.iter().try_for_each(|instance| check_transform(&instance.transform).and(check_tint(instance.tint)))
}

pub(crate) fn check_emitter(emitter: &Emitter) -> Result<(), CommandError> {
    emitter.mistake().map_or(Ok(()), |what| Err(CommandError::BadNumber(what)))
}

pub(crate) fn check_decal(decal: &Decal) -> Result<(), CommandError> {
    if decal.is_valid() { Ok(()) } else { Err(CommandError::BadNumber("decal")) }
}

pub(crate) fn check_point_style(style: &PointStyle) -> Result<(), CommandError> {
    if style.is_valid() { Ok(()) } else { Err(CommandError::BadNumber("style of points")) }
}

pub(crate) fn check_text_labels(labels: &[TextLabel]) -> Result<(), CommandError> {
    if labels.iter().all(TextLabel::is_valid) { Ok(()) } else { Err(CommandError::BadNumber("text label")) }
}

pub(crate) fn check_effects(effects: &[ShaderInstance]) -> Result<(), CommandError> {
    if effects.iter().all(|effect| effect.shader().is_effect()) { Ok(()) } else { Err(CommandError::NotAnEffect) }
}

/// For the instances from `first` on, of `count`.
pub(crate) fn check_instance_data(first: usize, data: &[Vec4], count: usize) -> Result<(), CommandError> {
    let end = first.saturating_add(data.len());
    if end > count {
        return Err(CommandError::NoSuchInstance { index: end - 1, count });
    }
    if data.iter().all(|data| data.is_finite()) { Ok(()) } else { Err(CommandError::BadNumber("instance data")) }
}
