//! The players' colours.

use proscenium::{
    asset::color,
    gameplay::PawnId,
    glam::Vec3,
    world::{ActorId, World},
};

use super::profile::Profile;

pub fn color_of(hue: u16) -> Vec3 {
    color::hsl(f32::from(hue), 0.8, 0.55)
}

pub fn paint(world: &mut World, actor: ActorId, color: Vec3) {
    for part in world.components(actor).collect::<Vec<_>>() {
        // Most components are no mesh.
        _ = world.appearance_mut(part).map(|appearance| appearance.set_tint(color.extend(1.0)));
    }
}

pub fn color_of_player(world: &World, pawn: PawnId) -> Option<Vec3> {
    Some(color_of(world.actor::<Profile>(pawn.player_state(world)?.actor())?.hue))
}
