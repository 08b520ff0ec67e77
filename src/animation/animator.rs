use std::sync::Arc;

use glam::{Affine3, Affine3A};

use super::pose::LocalPose;
use crate::asset::{Clip, Skeleton, Skin, Transform, pack_affine};

/// A clip or a call names a node that the skeleton does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no node {node}: the skeleton has {count}")]
#[non_exhaustive]
pub struct UnknownNode {
    /// The index asked for.
    pub node: usize,
    /// How many nodes there are.
    pub count: usize,
}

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
struct Layer {
    playback: Playback,
    weight: f32,
    weight_per_second: f32,
}

/// Poses a skeleton: plays clips, fades between them, and lets code overrule any node or morph weight.
///
/// Changes take effect at [`update`](Self::update). In a world it is a component, which the world advances and
/// updates, and whose nodes other components attach to.
#[derive(Clone, Debug)]
pub struct Animator {
    skeleton: Arc<Skeleton>,
    layers: Vec<Layer>,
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
            layers: Vec::new(),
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
        playback
            .clip
            .channels()
            .iter()
            .filter(|channel| channel.controls.is_none())
            .try_for_each(|channel| self.check(channel.node))?;
        let (weight, weight_per_second) = if seconds > 0.0 { (0.0, seconds.recip()) } else { (1.0, 0.0) };
        self.layers.push(Layer { playback, weight, weight_per_second });
        self.is_stale = true;
        self.advance(0.0);
        Ok(())
    }

    /// Returns to the rest pose. Nodes posed from code stay so.
    pub fn stop(&mut self) {
        self.layers.clear();
        self.is_stale = true;
    }

    /// The clip that was started last.
    pub fn playback(&self) -> Option<&Playback> {
        self.layers.last().map(|layer| &layer.playback)
    }

    /// Whether time changes the pose.
    pub fn is_playing(&self) -> bool {
        self.layers.iter().any(|layer| layer.weight < 1.0 || layer.playback.is_moving())
    }

    /// Holds a node at this place in its parent, whatever the clips say. `None` gives it back to them.
    pub fn pose_node(&mut self, node: usize, transform: Option<Transform>) -> Result<(), UnknownNode> {
        self.check(node)?;
        overrule(&mut self.posed_nodes, node, transform);
        self.is_stale = true;
        Ok(())
    }

    /// Holds a node's first morph weights at these values, and gives the rest back to the clips.
    pub fn pose_morph_weights(&mut self, node: usize, weights: &[f32]) -> Result<(), UnknownNode> {
        self.check(node)?;
        for (target, index) in self.skeleton.weight_range(node).enumerate() {
            overrule(&mut self.posed_weights, index, weights.get(target).copied());
        }
        self.is_stale = true;
        Ok(())
    }

    /// Moves the clips and fades on.
    pub fn advance(&mut self, seconds: f32) {
        self.is_stale |= self.is_playing();
        for layer in &mut self.layers {
            layer.playback.advance(seconds);
            layer.weight = (layer.weight + layer.weight_per_second * seconds).clamp(0.0, 1.0);
        }
        let covered = self.layers.iter().rposition(|layer| layer.weight == 1.0).unwrap_or(0);
        self.layers.drain(..covered);
    }

    /// Works out the pose, if anything has changed it. Returns whether anything had.
    pub fn update(&mut self) -> bool {
        if !std::mem::take(&mut self.is_stale) {
            return false;
        }
        let skeleton = &*self.skeleton;
        self.pose.rest(skeleton);
        for Layer { playback, weight, .. } in &self.layers {
            if *weight == 1.0 {
                self.pose.sample(skeleton, &playback.clip, playback.time);
            } else {
                self.fading_in.rest(skeleton);
                self.fading_in.sample(skeleton, &playback.clip, playback.time);
                self.pose.blend(&self.fading_in, *weight);
            }
        }
        self.posed_nodes.iter().for_each(|&(node, transform)| self.pose.transforms[node] = transform);
        self.posed_weights.iter().for_each(|&(index, weight)| self.pose.weights[index] = weight);
        for &node in skeleton.parents_first() {
            let local = self.pose.transforms[node].to_affine();
            let parent = skeleton.nodes()[node].parent;
            self.model_from_node[node] = parent.map_or(local, |parent| self.model_from_node[parent] * local);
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

    fn check(&self, node: usize) -> Result<(), UnknownNode> {
        let count = self.model_from_node.len();
        if node < count { Ok(()) } else { Err(UnknownNode { node, count }) }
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
