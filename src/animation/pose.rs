use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use crate::asset::{Channel, Clip, Interpolation, Property, Skeleton, Transform};

/// Every node's place in its parent; all morph weights, and then the values of the model's controls.
#[derive(Clone, Debug, Default)]
pub(super) struct LocalPose {
    pub transforms: Vec<Transform>,
    pub weights: Vec<f32>,
}

impl LocalPose {
    pub fn rest(&mut self, skeleton: &Skeleton) {
        self.transforms.clone_from(&skeleton.rest_transforms);
        self.weights.clone_from(&skeleton.rest_weights);
        self.weights.extend(&skeleton.control_values);
    }

    /// Overwrites what the clip animates.
    pub fn sample(&mut self, skeleton: &Skeleton, clip: &Clip, time: f32) {
        let mut last: Option<(&Arc<[f32]>, Span)> = None;
        for channel in clip.channels() {
            let span = match last {
                Some((times, span)) if Arc::ptr_eq(times, &channel.times) => span,
                _ => last.insert((&channel.times, Span::find(&channel.times, time))).1,
            };
            let (transforms, node) = (&mut self.transforms, channel.node);
            match channel.property {
                Property::Translation => transforms[node].translation = span.mix(channel, Vec3::from_slice),
                Property::Scale => transforms[node].scale = span.mix(channel, Vec3::from_slice),
                Property::Rotation => transforms[node].rotation = span.rotation(channel),
                Property::MorphWeights => {
                    let range = channel.controls.clone().unwrap_or_else(|| skeleton.weight_range(node));
                    let weights = self.weights.get_mut(range).unwrap_or_default();
                    for (target, weight) in weights.iter_mut().enumerate().take(channel.width) {
                        *weight = span.mix(channel, |values| values[target]);
                    }
                }
            }
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.transforms.clone_from(&other.transforms);
        self.weights.clone_from(&other.weights);
    }

    /// Moves a fraction `t` of the way to `other`.
    pub fn blend(&mut self, other: &Self, t: f32) {
        for (ours, theirs) in self.transforms.iter_mut().zip(&other.transforms) {
            *ours = ours.lerp(theirs, t);
        }
        blend_weights(&mut self.weights, &other.weights, t);
    }

    /// The same, but at 1 the two trade places.
    pub fn blend_or_take(&mut self, other: &mut Self, t: f32) {
        if t >= 1.0 { std::mem::swap(self, other) } else { self.blend(other, t) }
    }

    /// The same, by a fraction for each node.
    pub fn blend_masked(&mut self, skeleton: &Skeleton, other: &Self, fraction: impl Fn(usize) -> f32) {
        for (node, t) in (0..self.transforms.len()).map(|node| (node, fraction(node))).filter(|(_, t)| *t > 0.0) {
            self.transforms[node] = self.transforms[node].lerp(&other.transforms[node], t);
            let morphs = skeleton.weight_range(node);
            blend_weights(&mut self.weights[morphs.clone()], &other.weights[morphs], t);
        }
    }

    /// Becomes `base`, changed by as much as this pose differs from `reference`.
    pub fn rebase(&mut self, reference: &Self, base: &Self) {
        for ((own, reference), base) in self.transforms.iter_mut().zip(&reference.transforms).zip(&base.transforms) {
            own.translation += base.translation - reference.translation;
            own.rotation = base.rotation * reference.rotation.inverse() * own.rotation;
            own.scale += base.scale - reference.scale;
        }
        for ((own, reference), base) in self.weights.iter_mut().zip(&reference.weights).zip(&base.weights) {
            *own = if own == reference { *base } else { base + (*own - reference) };
        }
    }
}

fn blend_weights(ours: &mut [f32], theirs: &[f32], t: f32) {
    for (ours, theirs) in ours.iter_mut().zip(theirs) {
        // A light's range may be infinite.
        let mixed = *ours + (theirs - *ours) * t;
        *ours = if mixed.is_finite() { mixed } else { *theirs };
    }
}

pub(super) fn translation_at(channel: &Channel, time: f32) -> Vec3 {
    Span::find(&channel.times, time).mix(channel, Vec3::from_slice)
}

/// The two keys around a time.
#[derive(Clone, Copy)]
struct Span {
    from: usize,
    to: usize,
    fraction: f32,
    seconds: f32,
}

impl Span {
    fn find(times: &[f32], time: f32) -> Self {
        let after = times.partition_point(|&key| key <= time);
        let (from, to) = (after.saturating_sub(1), after.min(times.len() - 1));
        let seconds = times[to] - times[from];
        Self { from, to, fraction: if seconds > 0.0 { (time - times[from]) / seconds } else { 0.0 }, seconds }
    }

    fn mix<T>(self, channel: &Channel, read: impl Fn(&[f32]) -> T) -> T
    where
        T: std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        let part = |index: usize| read(&channel.values[index * channel.width..]);
        let t = self.fraction;
        match channel.interpolation {
            Interpolation::Step => part(self.from),
            Interpolation::Linear => part(self.from) * (1.0 - t) + part(self.to) * t,
            // The Hermite basis, as in appendix C of the glTF 2.0 specification.
            Interpolation::CubicSpline => {
                let arrived = t * t * (3.0 - 2.0 * t);
                part(self.from * 3 + 1) * (1.0 - arrived)
                    + part(self.from * 3 + 2) * (self.seconds * t * (1.0 - t) * (1.0 - t))
                    + part(self.to * 3) * (self.seconds * t * t * (t - 1.0))
                    + part(self.to * 3 + 1) * arrived
            }
        }
    }

    fn rotation(self, channel: &Channel) -> Quat {
        let key = |index: usize| Quat::from_slice(&channel.values[index * 4..]);
        Quat::from_vec4(match channel.interpolation {
            Interpolation::Linear => slerp(key(self.from), key(self.to), self.fraction),
            _ => self.mix(channel, Vec4::from_slice).normalize_or(Vec4::W),
        })
    }
}

/// Of unit quaternions. Keys are seldom far apart, and then four terms of a series are as exact as a float: Eberly 2011,
/// "A Fast and Accurate Algorithm for Computing SLERP".
#[inline]
fn slerp(from: Quat, to: Quat, t: f32) -> Vec4 {
    let cosine = from.dot(to);
    let gap = cosine.abs() - 1.0;
    if gap < -0.1 {
        return from.slerp(to, t).normalize().into();
    }
    let shares = Vec4::new(1.0 - t, t, 0.0, 0.0);
    let term = |i: f32| (shares * shares - i * i) * (gap * (1.0 / (i * (2.0 * i + 1.0))));
    let weights = shares * (1.0 + term(1.0) * (1.0 + term(2.0) * (1.0 + term(3.0) * (1.0 + term(4.0)))));
    Vec4::from(from) * weights.x + Vec4::from(to) * weights.y.copysign(cosine)
}
