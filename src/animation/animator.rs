use std::sync::Arc;

use glam::{Affine3, Affine3A};

use super::{
    error::{AnimationError, UnknownNode},
    graph::AnimationGraph,
    graph_player::{GraphPlayer, share},
    ik::Ik,
    montage::Montage,
    pose::LocalPose,
    slot::Slot,
};
use crate::asset::{Clip, Skeleton, Skin, Transform, pack_affine};

/// A clip and how it is played.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Playback {
    /// What is played.
    pub clip: Arc<Clip>,
    /// Where in the clip it is, in seconds.
    pub time: f32,
    /// 1 is as authored, 0 holds, and less than 0 runs backwards.
    pub speed: f32,
    /// Whether it starts over at the end, or holds there.
    pub looping: bool,
}

impl Playback {
    /// Plays from the start, again and again.
    pub fn looping(clip: &Arc<Clip>) -> Self {
        Self { clip: clip.clone(), time: 0.0, speed: 1.0, looping: true }
    }

    /// Plays from the start, and holds the last pose.
    pub fn once(clip: &Arc<Clip>) -> Self {
        Self { looping: false, ..Self::looping(clip) }
    }

    /// Sets [`Self::time`].
    #[must_use]
    pub fn starting_at(self, time: f32) -> Self {
        Self { time, ..self }
    }

    /// Sets [`Self::speed`].
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    fn advance(&mut self, seconds: f32) {
        let (time, duration) = (self.time + seconds * self.speed, self.clip.duration());
        self.time = if self.looping && duration > 0.0 { time.rem_euclid(duration) } else { time.clamp(0.0, duration) };
    }

    fn is_moving(&self) -> bool {
        let has_room = if self.speed > 0.0 { self.time < self.clip.duration() } else { self.time > 0.0 };
        self.speed != 0.0 && (self.looping || has_room)
    }
}

/// A clip that fades in over everything before it.
#[derive(Clone, Debug)]
struct Fade {
    playback: Playback,
    weight: f32,
    weight_per_second: f32,
}

/// Poses a skeleton. Each of these goes over those before it: the clips of [`play`](Self::play), the layers of a
/// [graph](Self::set_graph), montages without a slot, nodes and morph weights that code holds, and IK.
///
/// Changes take effect at [`update`](Self::update). In a world it is a component, which the world advances and
/// updates, and whose nodes other components attach to.
#[derive(Clone, Debug)]
pub struct Animator {
    skeleton: Arc<Skeleton>,
    fades: Vec<Fade>,
    graph: Option<Box<GraphPlayer>>,
    whole_body: Slot,
    ik: Vec<(usize, Ik)>,
    posed_nodes: Vec<(usize, Transform)>,
    posed_weights: Vec<(usize, f32)>,
    pose: LocalPose,
    fading_in: LocalPose,
    model_from_node: Vec<Affine3A>,
    is_stale: bool,
}

impl Animator {
    /// Starts in the rest pose.
    pub fn new(skeleton: &Arc<Skeleton>) -> Self {
        let mut animator = Self {
            skeleton: skeleton.clone(),
            fades: Vec::new(),
            graph: None,
            whole_body: Slot::default(),
            ik: Vec::new(),
            posed_nodes: Vec::new(),
            posed_weights: Vec::new(),
            pose: LocalPose::default(),
            fading_in: LocalPose::default(),
            model_from_node: vec![Affine3A::IDENTITY; skeleton.nodes().len()],
            is_stale: true,
        };
        animator.update();
        animator
    }

    /// The nodes, which can be found by name there.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }

    /// Cuts to a clip.
    pub fn play(&mut self, playback: Playback) -> Result<(), UnknownNode> {
        self.cross_fade(playback, 0.0)
    }

    /// Fades to a clip over this many seconds. What was playing plays on until it has faded out.
    pub fn cross_fade(&mut self, playback: Playback, seconds: f32) -> Result<(), UnknownNode> {
        UnknownNode::check_clip(&self.skeleton, &playback.clip)?;
        let (weight, weight_per_second) = if seconds > 0.0 { (0.0, seconds.recip()) } else { (1.0, 0.0) };
        self.fades.push(Fade { playback, weight, weight_per_second });
        self.is_stale = true;
        self.advance_clips(0.0);
        Ok(())
    }

    /// Returns to the rest pose. Nodes posed from code stay so.
    pub fn stop(&mut self) {
        self.fades.clear();
        self.is_stale = true;
    }

    /// The clip that was started last.
    pub fn playback(&self) -> Option<&Playback> {
        self.fades.last().map(|fade| &fade.playback)
    }

    /// Whether time changes the pose.
    pub fn is_playing(&self) -> bool {
        self.fades.iter().any(|fade| fade.weight < 1.0 || fade.playback.is_moving())
            || !self.whole_body.is_empty()
            || self.graph.as_ref().is_some_and(|graph| graph.is_playing())
    }

    /// Starts a graph, or with `None` removes it.
    pub fn set_graph(&mut self, graph: Option<&Arc<AnimationGraph>>) -> Result<(), UnknownNode> {
        self.graph = graph.map(|graph| GraphPlayer::new(graph, &self.skeleton)).transpose()?.map(Box::new);
        self.is_stale = true;
        Ok(())
    }

    /// Whether it has a graph.
    #[cfg(feature = "gameplay")]
    pub(crate) fn has_graph(&self) -> bool {
        self.graph.is_some()
    }

    /// Sets one of the graph's parameters. A value that is not finite counts as 0.
    pub fn set_parameter(&mut self, name: &str, value: f32) -> Result<(), AnimationError> {
        self.offer_parameter(name, value).then_some(()).ok_or_else(|| AnimationError::unknown("parameter", name))
    }

    /// Returns whether the graph has it.
    pub(crate) fn offer_parameter(&mut self, name: &str, value: f32) -> bool {
        let Some(own) = self.graph.as_mut().and_then(|graph| graph.parameter_mut(name)) else { return false };
        *own = if value.is_finite() { value } else { 0.0 };
        self.is_stale = true;
        true
    }

    /// Sets how much a layer counts, from 0 to 1. It starts as 1.
    pub fn set_layer_weight(&mut self, layer: &str, weight: f32) -> Result<(), AnimationError> {
        GraphPlayer::layer_mut(&mut self.graph, layer)?.weight = share(weight);
        self.is_stale = true;
        Ok(())
    }

    /// The state that a layer is in, or is fading to.
    pub fn state(&self, layer: &str) -> Option<&'static str> {
        self.graph.as_ref()?.state(layer)
    }

    /// Plays a montage in its slot, in place of any other there. It fades in over this many seconds, and out again once
    /// it has ended or is stopped. All that is below it plays on.
    pub fn play_montage(&mut self, montage: &Montage, fade_seconds: f32) -> Result<(), AnimationError> {
        UnknownNode::check_clip(&self.skeleton, montage.clip())?;
        self.slot_mut(montage.slot()).map(|slot| slot.play(montage.clip(), fade_seconds))
    }

    /// Fades out what plays in a slot, or with `None`, on the whole body.
    pub fn stop_montage(&mut self, slot: Option<&str>) -> Result<(), AnimationError> {
        self.slot_mut(slot).map(Slot::stop)
    }

    /// Gives a node an IK goal, or with `None` takes it away. Goals are met in the order in which their nodes got them.
    pub fn set_ik(&mut self, node: usize, goal: Option<Ik>) -> Result<(), AnimationError> {
        UnknownNode::check(&self.skeleton, node)?;
        match (self.ik.iter_mut().find(|(own, _)| *own == node), goal) {
            (_, Some(goal)) if !goal.fits(&self.skeleton, node) => {
                return Err(AnimationError::NoLimb(self.skeleton.nodes()[node].name.clone()));
            }
            (Some((_, own)), Some(goal)) => *own = goal,
            (None, Some(goal)) => self.ik.push((node, goal)),
            (_, None) => self.ik.retain(|(own, _)| *own != node),
        }
        self.is_stale = true;
        Ok(())
    }

    /// Holds a node at this place in its parent, whatever the clips say. `None` gives it back to them.
    pub fn pose_node(&mut self, node: usize, transform: Option<Transform>) -> Result<(), UnknownNode> {
        UnknownNode::check(&self.skeleton, node)?;
        overrule(&mut self.posed_nodes, node, transform);
        self.is_stale = true;
        Ok(())
    }

    /// Holds a node's first morph weights at these values, and gives the rest back to the clips.
    pub fn pose_morph_weights(&mut self, node: usize, weights: &[f32]) -> Result<(), UnknownNode> {
        UnknownNode::check(&self.skeleton, node)?;
        for (target, index) in self.skeleton.weight_range(node).enumerate() {
            overrule(&mut self.posed_weights, index, weights.get(target).copied());
        }
        self.is_stale = true;
        Ok(())
    }

    /// Moves the clips, the fades and the graph on.
    pub fn advance(&mut self, seconds: f32) {
        self.is_stale |= self.is_playing();
        self.advance_clips(seconds);
        self.whole_body.advance(seconds);
        self.graph.iter_mut().for_each(|graph| graph.advance(seconds));
    }

    fn advance_clips(&mut self, seconds: f32) {
        for fade in &mut self.fades {
            fade.playback.advance(seconds);
            fade.weight = (fade.weight + fade.weight_per_second * seconds).clamp(0.0, 1.0);
        }
        let covered = self.fades.iter().rposition(|fade| fade.weight == 1.0).unwrap_or(0);
        self.fades.drain(..covered);
    }

    /// Works out the pose, if anything has changed it. Returns whether anything had.
    pub fn update(&mut self) -> bool {
        if !std::mem::take(&mut self.is_stale) {
            return false;
        }
        let skeleton = &*self.skeleton;
        self.pose.rest(skeleton);
        for Fade { playback, weight, .. } in &self.fades {
            if *weight == 1.0 {
                self.pose.sample(skeleton, &playback.clip, playback.time);
            } else {
                self.fading_in.rest(skeleton);
                self.fading_in.sample(skeleton, &playback.clip, playback.time);
                self.pose.blend(&self.fading_in, *weight);
            }
        }
        self.graph.iter().for_each(|graph| graph.apply(skeleton, &mut self.pose));
        self.whole_body.apply(skeleton, &mut self.pose, &mut self.fading_in);
        self.posed_nodes.iter().for_each(|&(node, transform)| self.pose.transforms[node] = transform);
        self.posed_weights.iter().for_each(|&(index, weight)| self.pose.weights[index] = weight);
        compose(skeleton, &self.pose, &mut self.model_from_node);
        for (node, goal) in &self.ik {
            goal.solve(*node, skeleton, &self.model_from_node, &mut self.pose.transforms);
            compose(skeleton, &self.pose, &mut self.model_from_node);
        }
        true
    }

    /// Where a node is in the model.
    pub fn model_from_node(&self, node: usize) -> Option<Affine3A> {
        self.model_from_node.get(node).copied()
    }

    /// A node's morph weights.
    pub fn morph_weights(&self, node: usize) -> &[f32] {
        &self.pose.weights[self.skeleton.weight_range(node)]
    }

    /// The matrices that skin a mesh, `model_from_mesh` for each joint. They end early at a joint that is no node.
    pub fn joint_matrices<'a>(&'a self, skin: &'a Skin) -> impl Iterator<Item = Affine3> + 'a {
        let (joints, nodes) = (skin.joints(), &self.model_from_node[..]);
        // An iterator of a known length is collected much faster.
        let count = joints.iter().take_while(|(node, _)| *node < nodes.len()).count();
        joints[..count].iter().map(|(node, joint_from_mesh)| pack_affine(&(nodes[*node] * *joint_from_mesh)))
    }

    pub(super) fn values(&self) -> &[f32] {
        &self.pose.weights
    }

    fn slot_mut(&mut self, slot: Option<&str>) -> Result<&mut Slot, AnimationError> {
        self.is_stale = true;
        slot.map_or(Ok(&mut self.whole_body), |name| Ok(&mut GraphPlayer::layer_mut(&mut self.graph, name)?.slot))
    }
}

#[inline(always)]
fn compose(skeleton: &Skeleton, pose: &LocalPose, model_from_node: &mut [Affine3A]) {
    for &node in skeleton.parents_first() {
        let local = pose.transforms[node].to_affine();
        let parent = skeleton.nodes()[node].parent;
        model_from_node[node] = parent.map_or(local, |parent| model_from_node[parent] * local);
    }
}

fn overrule<T>(sorted: &mut Vec<(usize, T)>, key: usize, value: Option<T>) {
    match (sorted.binary_search_by_key(&key, |entry| entry.0), value) {
        (Ok(at), Some(value)) => sorted[at].1 = value,
        (Ok(at), None) => _ = sorted.remove(at),
        (Err(at), Some(value)) => sorted.insert(at, (key, value)),
        (Err(_), None) => {}
    }
}
