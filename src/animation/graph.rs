//! The description of an animation graph. All characters of a kind share one.

use std::sync::Arc;

use super::{blend_space::BlendSpace, error::AnimationError};
use crate::asset::Clip;

/// A test of a transition.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum When {
    /// A parameter is greater than this.
    Above(&'static str, f32),
    /// A parameter is less than this.
    Below(&'static str, f32),
    /// The state has played through once.
    Finished,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub name: &'static str,
    /// With none, the layers below show through.
    pub clips: Option<BlendSpace>,
    pub is_looping: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Transition {
    /// `None` is any other state.
    pub from: Option<&'static str>,
    pub to: &'static str,
    pub seconds: f32,
    pub tests: Vec<When>,
}

/// A state machine whose pose goes over those of the layers before it. It starts in its first state.
///
/// Each layer is also the slot of its name, for [montages](super::Montage::in_slot), so it may have no state at all.
#[derive(Clone, Debug)]
#[must_use]
pub struct Layer {
    pub(super) name: &'static str,
    pub(super) mask: Vec<(usize, f32)>,
    pub(super) reference: Option<Arc<Clip>>,
    pub(super) states: Vec<State>,
    pub(super) transitions: Vec<Transition>,
}

impl Layer {
    /// For the whole body, with no state.
    pub fn new(name: &'static str) -> Self {
        Self { name, mask: Vec::new(), reference: None, states: Vec::new(), transitions: Vec::new() }
    }

    /// Gives a node and all below it this weight. After the first call, the nodes that no call covers have none, and
    /// neither have morph targets that are not on a covered node.
    pub fn masked(mut self, node: usize, weight: f32) -> Self {
        self.mask.push((node, weight));
        self
    }

    /// Makes it add to the pose below: by as much as its clips differ from the first frame of `reference`.
    pub fn additive(self, reference: &Arc<Clip>) -> Self {
        Self { reference: Some(reference.clone()), ..self }
    }

    /// A state that loops a clip or a blend space.
    pub fn looping(self, state: &'static str, clips: impl Into<BlendSpace>) -> Self {
        self.with_state(State { name: state, clips: Some(clips.into()), is_looping: true })
    }

    /// A state that plays once, and holds its last pose.
    pub fn once(self, state: &'static str, clips: impl Into<BlendSpace>) -> Self {
        self.with_state(State { name: state, clips: Some(clips.into()), is_looping: false })
    }

    /// A state in which the layer changes nothing.
    pub fn empty(self, state: &'static str) -> Self {
        self.with_state(State { name: state, clips: None, is_looping: false })
    }

    /// Fades from one state to another over this many seconds, once all tests hold. Of several, the first is taken.
    pub fn transition(mut self, from: &'static str, to: &'static str, seconds: f32, tests: &[When]) -> Self {
        self.transitions.push(Transition { from: Some(from), to, seconds, tests: tests.into() });
        self
    }

    /// The same, from any other state.
    pub fn transition_to(mut self, to: &'static str, seconds: f32, tests: &[When]) -> Self {
        self.transitions.push(Transition { from: None, to, seconds, tests: tests.into() });
        self
    }

    fn with_state(mut self, state: State) -> Self {
        self.states.push(state);
        self
    }

    pub(super) fn find_state(&self, name: &str) -> Option<usize> {
        self.states.iter().position(|state| state.name == name)
    }

    fn parameters(&self) -> impl Iterator<Item = &'static str> {
        let tested = self.transitions.iter().flat_map(|transition| &transition.tests).filter_map(|test| match test {
            When::Above(name, _) | When::Below(name, _) => Some(*name),
            When::Finished => None,
        });
        self.states.iter().flat_map(|state| &state.clips).flat_map(|space| space.axes).flatten().chain(tested)
    }
}

/// Layers that an [`Animator`](super::Animator) plays, driven by named parameters. A parameter starts as 0.
#[derive(Debug)]
pub struct AnimationGraph {
    pub(super) layers: Vec<Layer>,
    pub(super) parameters: Vec<&'static str>,
}

impl AnimationGraph {
    /// Takes the lowest layer first. It fails if a transition names a state that its layer does not have.
    pub fn new(layers: impl Into<Vec<Layer>>) -> Result<Arc<Self>, AnimationError> {
        let layers = layers.into();
        for layer in &layers {
            let mut named = layer.transitions.iter().flat_map(|one| one.from.into_iter().chain([one.to]));
            if let Some(name) = named.find(|name| layer.find_state(name).is_none()) {
                return Err(AnimationError::unknown("state", name));
            }
        }
        let mut parameters: Vec<_> = layers.iter().flat_map(Layer::parameters).collect();
        parameters.sort_unstable();
        parameters.dedup();
        Ok(Arc::new(Self { layers, parameters }))
    }
}
