//! Brings a model that stands far out, as a surveyed site does, back to where single precision holds it.

use glam::{DAffine3, DVec3};

use super::json;
use crate::asset::{MeshPart, Skeleton};

/// From this many metres on, single precision steps by a millimetre or more.
pub(super) const FAR: f64 = 1e4;

pub(super) struct Site {
    /// The middle of the model's meshes, in whole metres.
    pub origin: DVec3,
    /// Of the median mesh.
    pub radius: f64,
    /// Not if vertices that are far out have lost their precision in the file already, nor if a mesh near the origin
    /// would lose its own.
    pub can_recenter: bool,
    world_from_node: Vec<DAffine3>,
}

impl Site {
    /// `None` if the model is near the origin.
    pub fn of(json: &json::Root, skeleton: &Skeleton, meshes: &[Option<MeshPart>]) -> Option<Self> {
        let mut world_from_node = vec![DAffine3::IDENTITY; json.nodes.len()];
        for &node in skeleton.parents_first() {
            let parent = skeleton.nodes()[node].parent.map_or(DAffine3::IDENTITY, |parent| world_from_node[parent]);
            world_from_node[node] = parent * json.nodes[node].parent_from_node();
        }
        let (mut centers, mut places, mut radii) = (Vec::new(), Vec::new(), Vec::new());
        for (node, &own) in json.nodes.iter().zip(&world_from_node) {
            let Some(part) = node.mesh.and_then(|mesh| meshes[mesh].as_ref()) else { continue };
            // A skinned mesh is wherever its joints are.
            let joint = node.skin.and_then(|skin| json.skins.get(skin)?.joints.first());
            let placed = joint.and_then(|&joint| world_from_node.get(joint)).copied().unwrap_or(own);
            let bounds = part.mesh.bounds();
            centers.push(placed.transform_point3(bounds.center().as_dvec3()));
            places.push(placed.translation.length());
            radii.push(placed.matrix3.x_axis.length() * f64::from(bounds.radius()));
        }
        let [x, y, z] = [0, 1, 2].map(|axis| median(centers.iter().map(|center| center[axis]).collect()));
        let origin = DVec3::new(x?, y?, z?).round();
        let can_recenter = median(places)? > FAR && centers.iter().all(|center| center.length() > FAR / 10.0);
        let is_far = origin.is_finite() && origin.length() > FAR;
        is_far.then_some(Self { origin, radius: median(radii)?, can_recenter, world_from_node })
    }

    /// What to add to each node's translation, so that the whole model moves by minus the origin.
    ///
    /// A root that only turns the model is at zero, with its children far out. Shifting that root alone would leave two
    /// large numbers to cancel. So such a group's own origin moves to the site, and its children are shifted instead.
    pub fn shifts(&self, json: &json::Root, skeleton: &Skeleton) -> Vec<DVec3> {
        let is_group = groups(json);
        let pivot_of = |node: usize| {
            let world_from_node = self.world_from_node[node];
            let is_moved = is_group[node] && world_from_node.translation.distance(self.origin) > FAR;
            let pivot = is_moved.then(|| world_from_node.inverse().transform_point3(self.origin));
            pivot.filter(|pivot| pivot.is_finite()).unwrap_or_default()
        };
        let pivots: Vec<_> = (0..json.nodes.len()).map(pivot_of).collect();
        let shift_of = |(node, source): (usize, &json::Node)| {
            let parents = skeleton.nodes()[node].parent.map_or(self.origin, |parent| pivots[parent]);
            source.parent_from_node().transform_vector3(pivots[node]) - parents
        };
        json.nodes.iter().enumerate().map(shift_of).collect()
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// For each node, whether its origin can move: it only holds children, and no clip turns or scales it.
fn groups(json: &json::Root) -> Vec<bool> {
    let holds_only_children = |node: &json::Node| {
        !node.children.is_empty() && node.mesh.or(node.camera).or(node.extensions.light.light).is_none()
    };
    let mut is_group: Vec<_> = json.nodes.iter().map(holds_only_children).collect();
    let targets = json.animations.iter().flat_map(|clip| &clip.channels).map(|channel| &channel.target);
    let turned = targets.filter(|target| target.path != "translation").filter_map(|target| {
        let pointed_at = || target.extensions.pointer.pointer.strip_prefix("/nodes/")?.split('/').next()?.parse().ok();
        target.node.or_else(pointed_at)
    });
    for node in turned.chain(json.skins.iter().flat_map(|skin| skin.joints.iter().copied())) {
        is_group.get_mut(node).into_iter().for_each(|is_group| *is_group = false);
    }
    is_group
}
