//! One animator's progress through a graph.

use std::{cell::RefCell, sync::Arc};

use glam::Vec2;
use smallvec::SmallVec;

use super::{
    blend_space::BlendSpace,
    error::{AnimationError, UnknownNode},
    graph::{AnimationGraph, Layer, When},
    pose::LocalPose,
    slot::Slot,
};
use crate::asset::Skeleton;

thread_local! {
    /// The poses of a layer, of one of its states, and of one of that state's clips.
    static SCRATCH: RefCell<[LocalPose; 3]> = RefCell::default();
}

/// A state that fades in over those before it.
#[derive(Clone, Copy, Debug)]
struct Entered {
    state: usize,
    /// How far it is through its cycle, from 0 to 1.
    phase: f32,
    is_finished: bool,
    weight: f32,
    weight_per_second: f32,
}

impl Entered {
    fn new(state: usize, fade_seconds: f32) -> Self {
        let (weight, weight_per_second) = if fade_seconds > 0.0 { (0.0, fade_seconds.recip()) } else { (1.0, 0.0) };
        Self { state, phase: 0.0, is_finished: false, weight, weight_per_second }
    }
}

#[derive(Clone, Debug)]
pub(super) struct LayerPlayer {
    pub weight: f32,
    pub slot: Slot,
    /// The current state is last.
    entered: SmallVec<[Entered; 2]>,
    /// A weight for each node, or none for the whole body.
    mask: Option<Vec<f32>>,
    /// The pose that an additive layer's clips are measured from.
    reference: Option<LocalPose>,
}

#[derive(Clone, Debug)]
struct Parameters(Vec<(&'static str, f32)>);

impl Parameters {
    fn get(&self, name: &str) -> f32 {
        self.0.iter().find(|(own, _)| *own == name).map_or(0.0, |(_, value)| *value)
    }

    fn point_in(&self, space: &BlendSpace) -> Vec2 {
        space.axes.map(|axis| axis.map_or(0.0, |name| self.get(name))).into()
    }
}

impl LayerPlayer {
    fn new(layer: &Layer, skeleton: &Skeleton) -> Result<Self, UnknownNode> {
        let clips = layer.states.iter().flat_map(|state| &state.clips).flat_map(|space| &space.samples);
        clips
            .map(|one| &one.clip)
            .chain(&layer.reference)
            .try_for_each(|clip| UnknownNode::check_clip(skeleton, clip))?;
        layer.mask.iter().try_for_each(|&(node, _)| UnknownNode::check(skeleton, node))?;
        let mask = (!layer.mask.is_empty()).then(|| {
            let mut mask = vec![0.0; skeleton.nodes().len()];
            for &node in skeleton.parents_first() {
                let own = layer.mask.iter().rfind(|(named, _)| *named == node).map(|(_, weight)| share(*weight));
                mask[node] = own.or(skeleton.nodes()[node].parent.map(|parent| mask[parent])).unwrap_or(0.0);
            }
            mask
        });
        let reference = layer.reference.as_ref().map(|clip| {
            let mut pose = LocalPose::default();
            pose.rest(skeleton);
            pose.sample(skeleton, clip, 0.0);
            pose
        });
        let entered = layer.states.first().map(|_| Entered::new(0, 0.0)).into_iter().collect();
        Ok(Self { weight: 1.0, slot: Slot::default(), entered, mask, reference })
    }

    fn advance(&mut self, layer: &Layer, parameters: &Parameters, seconds: f32) {
        self.slot.advance(seconds);
        self.take_transition(layer, parameters);
        for one in &mut self.entered {
            let state = &layer.states[one.state];
            let weights = state.clips.iter().flat_map(|space| space.weights(parameters.point_in(space)));
            let cycle: f32 = weights.map(|(sample, weight)| sample.clip.duration() * weight).sum();
            let phase = if cycle > 0.0 { one.phase + seconds / cycle } else { 1.0 };
            one.is_finished |= phase >= 1.0;
            one.phase = if state.is_looping { phase.rem_euclid(1.0) } else { share(phase) };
            one.weight = share(one.weight + one.weight_per_second * seconds);
        }
        let covered = self.entered.iter().rposition(|one| one.weight == 1.0).unwrap_or(0);
        self.entered.drain(..covered);
    }

    fn take_transition(&mut self, layer: &Layer, parameters: &Parameters) {
        let Some(current) = self.entered.last() else { return };
        let name = layer.states[current.state].name;
        let holds = |test: &When| match *test {
            When::Above(parameter, limit) => parameters.get(parameter) > limit,
            When::Below(parameter, limit) => parameters.get(parameter) < limit,
            When::Finished => current.is_finished,
        };
        let mut leaving = layer.transitions.iter().filter(|one| one.from.map_or(one.to != name, |from| from == name));
        let taken = leaving.find(|one| one.tests.iter().all(holds));
        self.entered.extend(taken.and_then(|one| Some(Entered::new(layer.find_state(one.to)?, one.seconds))));
    }

    fn apply(&self, layer: &Layer, parameters: &Parameters, skeleton: &Skeleton, pose: &mut LocalPose) {
        let has_clips = self.entered.iter().any(|one| layer.states[one.state].clips.is_some());
        if self.weight == 0.0 || (!has_clips && self.slot.is_empty()) {
            return;
        }
        SCRATCH.with_borrow_mut(|[of_layer, of_state, of_clip]| {
            // A node that a clip does not animate keeps this pose, on which the layer has no effect.
            let neutral = self.reference.as_ref().unwrap_or(pose);
            of_layer.copy_from(neutral);
            for one in &self.entered {
                of_state.copy_from(neutral);
                let (space, mut total) = (layer.states[one.state].clips.iter(), 0.0);
                for (sample, weight) in space.flat_map(|space| space.weights(parameters.point_in(space))) {
                    total += weight;
                    of_clip.copy_from(neutral);
                    of_clip.sample(skeleton, &sample.clip, sample.time_at(one.phase));
                    of_state.blend_or_take(of_clip, weight / total);
                }
                of_layer.blend_or_take(of_state, one.weight);
            }
            self.slot.apply(skeleton, of_layer, of_clip);
            if let Some(reference) = &self.reference {
                of_layer.rebase(reference, pose);
            }
            match &self.mask {
                Some(mask) => pose.blend_masked(skeleton, of_layer, |node| mask[node] * self.weight),
                None => pose.blend_or_take(of_layer, self.weight),
            }
        });
    }
}

/// Within 0 and 1. NaN counts as 0.
pub(super) fn share(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

#[derive(Clone, Debug)]
pub(super) struct GraphPlayer {
    graph: Arc<AnimationGraph>,
    parameters: Parameters,
    layers: Vec<LayerPlayer>,
}

impl GraphPlayer {
    pub fn new(graph: &Arc<AnimationGraph>, skeleton: &Skeleton) -> Result<Self, UnknownNode> {
        let layers = graph.layers.iter().map(|layer| LayerPlayer::new(layer, skeleton)).collect::<Result<_, _>>()?;
        let parameters = Parameters(graph.parameters.iter().map(|&name| (name, 0.0)).collect());
        Ok(Self { graph: graph.clone(), parameters, layers })
    }

    pub fn parameter_mut(&mut self, name: &str) -> Option<&mut f32> {
        self.parameters.0.iter_mut().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    pub fn layer_mut<'a>(own: &'a mut Option<Box<Self>>, name: &str) -> Result<&'a mut LayerPlayer, AnimationError> {
        let found = own.as_mut().and_then(|own| {
            let index = own.graph.layers.iter().position(|layer| layer.name == name)?;
            Some(&mut own.layers[index])
        });
        found.ok_or_else(|| AnimationError::unknown("layer", name))
    }

    pub fn state(&self, layer: &str) -> Option<&'static str> {
        let (layer, player) = self.graph.layers.iter().zip(&self.layers).find(|(own, _)| own.name == layer)?;
        Some(layer.states[player.entered.last()?.state].name)
    }

    pub fn is_playing(&self) -> bool {
        self.layers.iter().any(|layer| !layer.entered.is_empty() || !layer.slot.is_empty())
    }

    pub fn advance(&mut self, seconds: f32) {
        for (layer, player) in self.graph.layers.iter().zip(&mut self.layers) {
            player.advance(layer, &self.parameters, seconds);
        }
    }

    pub fn apply(&self, skeleton: &Skeleton, pose: &mut LocalPose) {
        for (layer, player) in self.graph.layers.iter().zip(&self.layers) {
            player.apply(layer, &self.parameters, skeleton, pose);
        }
    }
}
