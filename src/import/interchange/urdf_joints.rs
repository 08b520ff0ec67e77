//! A URDF file's tree of links, and the joints that move them.

use glam::{EulerRot, Quat, Vec3, Vec4};
use roxmltree::Node as Element;
use rustc_hash::FxHashMap;

use super::{reader::Reader, xml};
use crate::{
    asset::{Mimic, Node, RobotJoint, Transform},
    import::{Fault, Result},
};

/// Far more mimic joints than any robot has in a row.
const MAX_MIMIC_CHAIN: u32 = 1000;

/// An element's `<origin>`.
pub fn origin_of(element: Element<'_, '_>) -> Result<Transform> {
    let origin = xml::find(element, &["origin"]);
    let [roll, pitch, yaw] = xml::floats_or(origin, "rpy", [0.0; 3])?;
    let quaternion = Vec4::from(xml::floats_or(origin, "quat_xyzw", [0.0; 4])?).try_normalize();
    let rotation = quaternion.map_or(Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll), Quat::from_vec4);
    Ok(Transform::from_translation(xml::floats_or(origin, "xyz", [0.0; 3])?.into()).with_rotation(rotation))
}

/// A joint that moves, with its `<mimic>` if it has one.
pub type Moving<'a, 'text> = (RobotJoint, Option<Element<'a, 'text>>);

/// A node for each link, in the file's order, and the joints that move.
pub fn read_tree<'a, 'text>(
    reader: &mut Reader<'_>,
    robot: Element<'a, 'text>,
) -> Result<(Vec<Node>, Vec<Moving<'a, 'text>>)> {
    let (mut nodes, mut indices, mut joints) = (Vec::new(), FxHashMap::default(), Vec::new());
    for link in xml::children(robot, "link") {
        let name = xml::attribute(link, "name")?;
        if indices.insert(name, nodes.len()).is_some() {
            return Err(xml::fault(link, format_args!("there is a link named {name:?} already")));
        }
        nodes.push(Node::new(name, None, Transform::IDENTITY));
    }
    for joint in xml::children(robot, "joint") {
        let name = xml::attribute(joint, "name")?;
        let link = |role: &str| {
            let element =
                xml::find(joint, &[role]).ok_or_else(|| xml::fault(joint, format_args!("{name:?} has no {role}")))?;
            let link = xml::attribute(element, "link")?;
            indices
                .get(link)
                .copied()
                .ok_or_else(|| xml::fault(element, format_args!("there is no link named {link:?}")))
        };
        let (parent, child, kind) = (link("parent")?, link("child")?, xml::attribute(joint, "type")?);
        if nodes[child].parent.replace(parent).is_some() {
            return Err(xml::fault(joint, format_args!("the link {:?} has a parent already", nodes[child].name)));
        }
        nodes[child].rest = origin_of(joint)?;
        match kind {
            "revolute" | "continuous" | "prismatic" => {
                joints.push((moving_joint(joint, name, child, kind)?, xml::find(joint, &["mimic"])))
            }
            "fixed" | "floating" => {}
            _ => reader.warn(format_args!("the {kind} joint {name:?} is not supported, and is held at rest")),
        }
    }
    Ok((nodes, joints))
}

fn moving_joint(element: Element<'_, '_>, name: &str, node: usize, kind: &str) -> Result<RobotJoint> {
    let axis = Vec3::from(xml::floats_or(xml::find(element, &["axis"]), "xyz", [1.0, 0.0, 0.0])?);
    let mut joint = RobotJoint { is_prismatic: kind == "prismatic", ..RobotJoint::new(name, node, axis) };
    if let Some(limit) = xml::find(element, &["limit"]).filter(|_| kind != "continuous") {
        for (bound, name) in joint.limits.iter_mut().zip(["lower", "upper"]) {
            *bound = xml::numbers(limit, limit.attribute(name).unwrap_or("0"))?.pop().unwrap_or(0.0);
        }
    }
    Ok(joint)
}

/// The free joints, and the mimic joints, whose offsets become their nodes' rest. One that follows another is traced back to
/// the free joint that leads both.
pub fn sort_joints(
    reader: &mut Reader<'_>,
    nodes: &mut [Node],
    joints: &[Moving<'_, '_>],
) -> Result<(Vec<RobotJoint>, Vec<Mimic>)> {
    let by_name: FxHashMap<_, _> = joints.iter().enumerate().map(|(index, (joint, _))| (&*joint.name, index)).collect();
    // For each joint: the one that it follows, and how.
    let mut follows = Vec::new();
    for (joint, mimic) in joints {
        let leader = mimic.map(|mimic| xml::attribute(mimic, "joint")).transpose()?;
        if let Some(leader) = leader.filter(|leader| !by_name.contains_key(leader)) {
            reader.warn(format_args!(
                "{:?} mimics {leader:?}, which is no joint that moves: it is left free",
                joint.name
            ));
        }
        let ([multiplier], [offset]) =
            (xml::floats_or(*mimic, "multiplier", [1.0])?, xml::floats_or(*mimic, "offset", [0.0])?);
        follows.push(leader.and_then(|leader| by_name.get(leader)).map(|&leader| (leader, multiplier, offset)));
    }
    let free: Vec<_> = (0..joints.len()).filter(|&index| follows[index].is_none()).collect();
    let mut mimics = Vec::new();
    for (index, (joint, _)) in joints.iter().enumerate().filter(|(index, _)| follows[*index].is_some()) {
        let (mut leader, mut multiplier, mut offset, mut steps) = (index, 1.0, 0.0, 0);
        while let Some((next, factor, shift)) = follows[leader] {
            (leader, multiplier, offset, steps) = (next, multiplier * factor, offset + multiplier * shift, steps + 1);
            if steps > MAX_MIMIC_CHAIN {
                return Err(Fault::at(format_args!("the joint {:?}", joint.name), "it mimics joints in a circle"));
            }
        }
        nodes[joint.node].rest = joint.pose(nodes[joint.node].rest, offset);
        mimics.push(Mimic { joint: joint.clone(), leader: free.partition_point(|&own| own < leader), multiplier });
    }
    Ok((free.into_iter().map(|index| joints[index].0.clone()).collect(), mimics))
}
