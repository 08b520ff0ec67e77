use std::{ops::Range, sync::Arc};

use glam::Affine3A;

use super::{AssetError, Transform};

/// A joint, or any other place in a model that can move.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// May be empty, and need not be unique.
    pub name: String,
    /// Its parent's index.
    pub parent: Option<usize>,
    /// Its place in its parent while nothing animates it.
    pub rest: Transform,
    /// Its morph weights while nothing animates them.
    pub morph_weights: Vec<f32>,
    /// Whether the meshes and lights at and below it start out hidden.
    pub is_hidden: bool,
}

impl Node {
    /// A node without morph weights.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, morph_weights: Vec::new(), is_hidden: false }
    }
}

/// A hierarchy of nodes.
#[derive(Debug)]
pub struct Skeleton {
    nodes: Vec<Node>,
    parents_first: Vec<usize>,
    /// Where each node's morph weights start in a pose's one list, and then where the list ends.
    weight_starts: Vec<usize>,
    /// The nodes' own transforms and morph weights, as a pose lists them.
    pub(crate) rest_transforms: Vec<Transform>,
    pub(crate) rest_weights: Vec<f32>,
    /// The values of a model's controls at rest. In a pose they follow the morph weights.
    pub(crate) control_values: Vec<f32>,
}

impl Skeleton {
    /// The nodes may come in any order.
    pub fn new(nodes: Vec<Node>) -> Result<Arc<Self>, AssetError> {
        let mut children = vec![Vec::new(); nodes.len()];
        let mut parents_first = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            match node.parent {
                Some(parent) => {
                    AssetError::check_index("a node's parent", parent, nodes.len())?;
                    children[parent].push(index);
                }
                None => parents_first.push(index),
            }
        }
        let mut reached = vec![false; nodes.len()];
        let mut next = 0;
        while let Some(&node) = parents_first.get(next) {
            reached[node] = true;
            parents_first.append(&mut children[node]);
            next += 1;
        }
        if let Some(stranded) = reached.iter().position(|reached| !reached) {
            // It may only hang from the cycle; this many steps up end on the cycle itself.
            let on_cycle = (0..nodes.len()).fold(stranded, |node, _| nodes[node].parent.unwrap_or(node));
            return Err(AssetError::NodeCycle(on_cycle));
        }
        let mut weight_starts = vec![0];
        for (index, node) in nodes.iter().enumerate() {
            weight_starts.push(weight_starts[index] + node.morph_weights.len());
        }
        let rest_transforms = nodes.iter().map(|node| node.rest).collect();
        let rest_weights = nodes.iter().flat_map(|node| &node.morph_weights).copied().collect();
        Ok(Arc::new(Self {
            nodes,
            parents_first,
            weight_starts,
            rest_transforms,
            rest_weights,
            control_values: Vec::new(),
        }))
    }

    /// In the order given.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The index of the first node of this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    pub(crate) fn parents_first(&self) -> &[usize] {
        &self.parents_first
    }

    /// For each node, whether neither it nor an ancestor is hidden.
    pub(crate) fn shown_nodes(&self, is_hidden: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut shown = vec![false; self.nodes.len()];
        for &node in &self.parents_first {
            shown[node] = !is_hidden(node) && self.nodes[node].parent.is_none_or(|parent| shown[parent]);
        }
        shown
    }

    /// Returns where they are among a pose's values.
    #[cfg(feature = "import")]
    pub(crate) fn add_control_values(&mut self, rest: &[f32]) -> Range<usize> {
        let first = self.weight_starts[self.nodes.len()] + self.control_values.len();
        self.control_values.extend(rest);
        first..first + rest.len()
    }

    pub(crate) fn weight_range(&self, node: usize) -> Range<usize> {
        self.weight_starts.get(node..node + 2).map_or(0..0, |ends| ends[0]..ends[1])
    }
}

/// Which nodes are a mesh's joints.
#[derive(Debug)]
pub struct Skin {
    joints: Vec<(usize, Affine3A)>,
}

impl Skin {
    /// Takes each joint's node and its inverse bind matrix, `joint_from_mesh`.
    pub fn new(joints: impl IntoIterator<Item = (usize, Affine3A)>) -> Arc<Self> {
        Arc::new(Self { joints: joints.into_iter().collect() })
    }

    /// Each joint's node and inverse bind matrix.
    pub fn joints(&self) -> &[(usize, Affine3A)] {
        &self.joints
    }
}
