//! Where a model's parts are: for moving them apart, and for naming them.

use std::sync::Arc;

use anyhow::Result;
use proscenium::{
    animation::{Animator, posed_bounds},
    asset::{Aabb, Font, Model, Part, PartKind, Text, TextLabel, Transform},
    command::{ProxyId, Writer},
    glam::{Affine3A, Vec3},
    world::World,
};

use crate::loaded::Player;

/// The space that a part's component is placed in. A skinned mesh follows its joints, and not its node.
fn model_from_socket(part: &Part, animator: &Animator) -> Affine3A {
    let is_skinned = matches!(&part.kind, PartKind::Mesh(mesh) if mesh.skin.is_some());
    animator.model_from_node(part.node).filter(|_| !is_skinned).unwrap_or_default()
}

/// In its model, where no exploded view has moved it.
fn model_bounds(model: &Model, part: &Part, animator: &Animator) -> Aabb {
    let own = match &part.kind {
        PartKind::Mesh(mesh) if mesh.skin.is_none() && mesh.instances.is_empty() => mesh.mesh.bounds(),
        PartKind::Mesh(_) => return posed_bounds(&Model::new(model.skeleton.clone(), vec![part.clone()]), animator),
        PartKind::Points(cloud) => cloud.bounds(),
        _ => Aabb::EMPTY,
    };
    own.transformed(&model_from_socket(part, animator))
}

/// Where it is seen. It is empty for all but a mesh and a cloud.
pub fn world_bounds(world: &World, player: &Player, index: usize) -> Result<Aabb> {
    let (animator, part) = (world.component::<Animator>(player.actor)?, &player.model().parts()[index]);
    let shift = Vec3::from(
        world.world_transform(player.parts[index])?.translation - model_from_socket(part, animator).translation,
    );
    let own = model_bounds(player.model(), part, animator);
    Ok(Aabb { min: own.min + shift, max: own.max + shift })
}

/// Returns the box around the parts in their new places.
pub fn explode(world: &mut World, players: &[Player], amount: f32) -> Result<Aabb> {
    let mut parts = Vec::new();
    for player in players {
        let animator = world.component::<Animator>(player.actor)?;
        parts.extend(player.model().parts().iter().zip(&player.parts).filter_map(|(part, &component)| {
            let own = Some(model_bounds(player.model(), part, animator)).filter(|own| !own.is_empty())?;
            Some((
                component,
                Aabb { min: own.min + player.offset, max: own.max + player.offset },
                model_from_socket(part, animator),
            ))
        }));
    }
    let (middle, mut whole) = (parts.iter().map(|part| part.1).fold(Aabb::EMPTY, Aabb::union).center(), Aabb::EMPTY);
    for (component, bounds, socket) in parts {
        let shift = (bounds.center() - middle) * amount;
        // A node that is scaled to nothing has no way back.
        let local = Some(socket.inverse().transform_vector3(shift)).filter(|local| local.is_finite());
        world.set_transform(component, Transform::from_translation(local.unwrap_or_default()))?;
        whole = whole.union(Aabb { min: bounds.min + shift, max: bounds.max + shift });
    }
    Ok(whole)
}

/// Its node's; or else its link's in a robot, and its mesh's in any other model.
fn name_of<'a>(model: &'a Model, part: &'a Part) -> &'a str {
    let nodes = model.skeleton.nodes();
    let mut above =
        std::iter::successors(Some(part.node), |&node| nodes[node].parent.filter(|_| model.robot.is_some()));
    match (
        above.find_map(|node| Some(nodes[node].name.as_str()).filter(|name| !name.is_empty())).unwrap_or_default(),
        &part.kind,
    ) {
        ("", PartKind::Mesh(mesh)) => &mesh.name,
        (name, _) => name,
    }
}

/// The labels of the parts that are shown.
#[derive(Default)]
pub struct Names {
    font: Option<Font>,
    proxy: Option<ProxyId>,
    sent: Vec<(Arc<Text>, Vec3)>,
}

impl Names {
    /// With no players, there are no labels.
    pub fn update(&mut self, world: &World, players: &[Player], writer: &mut Writer) -> Result<()> {
        let mut labels = Vec::new();
        for player in players {
            for (index, (part, &component)) in player.model().parts().iter().zip(&player.parts).enumerate() {
                let (name, bounds) = (name_of(player.model(), part), world_bounds(world, player, index)?);
                if !name.is_empty() && !bounds.is_empty() && world.scene_data(component)?.proxy.is_some() {
                    let known =
                        self.sent.get(labels.len()).map(|(text, _)| text.clone()).filter(|text| text.as_str() == name);
                    labels.push((
                        known.unwrap_or_else(|| self.font.get_or_insert_default().shape(name)),
                        bounds.center(),
                    ));
                }
            }
        }
        let key = |(text, position): &(Arc<Text>, Vec3)| (Arc::as_ptr(text), *position);
        if labels.iter().map(key).eq(self.sent.iter().map(key)) {
            return Ok(());
        }
        self.sent = labels;
        let labels: Vec<_> = self.sent.iter().map(|(text, position)| TextLabel::new(text.clone(), *position)).collect();
        match self.proxy {
            Some(proxy) => writer.set_labels(proxy, labels)?,
            None => self.proxy = Some(writer.add_labels(world.scene()?, labels, Transform::IDENTITY)?),
        }
        Ok(())
    }
}
