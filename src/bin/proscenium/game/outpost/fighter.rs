//! What troopers and raiders share: health, a colour that flashes when they are hurt, and an end in sparks.

use std::rc::Rc;

use proscenium::{
    asset::Transform,
    class::Classes,
    gameplay::{BasePawn, CharacterMesh, CharacterMovement, HitShape, Pawn, PawnId, SoundOptions},
    glam::Vec3,
    net::Rpc,
    world::{Actor, ActorId, Channels, Shape, ThisActor, World},
};

use super::art::Art;
use crate::game::{colors, effects};

pub const TROOPERS: Channels = Channels(1 << 8);
pub const RAIDERS: Channels = Channels(1 << 9);
pub const FULL_HEALTH: u32 = 100;
/// The height of the middle of the head, and of the body.
pub const HEAD: f32 = 1.29;
pub const BODY: f32 = 0.58;

const BURST: Rpc<()> = Rpc::multicast("burst");

#[derive(Clone, Default)]
pub struct Fighter {
    pub health: u32,
    /// This machine's game time when it last lost health.
    pub hurt_at: Option<f64>,
    pub art: Option<Rc<Art>>,
    /// Unless it has a player.
    pub color: Vec3,
    last_health: u32,
    painted: Option<Vec3>,
}

impl Actor for Fighter {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let (id, now, health) = (this.id(), this.world.time(), this.health);
        if std::mem::replace(&mut this.last_health, health) > health {
            this.hurt_at = Some(now);
        }
        this.color = colors::color_of_player(this.world, this.as_pawn()).unwrap_or(this.color);
        let color = if this.hurt_at.is_some_and(|then| now - then < 0.08) { Vec3::splat(3.0) } else { this.color };
        if this.painted.replace(color) != Some(color) {
            colors::paint(this.world, id, color);
        }
    }
}

impl Pawn for Fighter {}

pub fn art(world: &World, fighter: impl Into<ActorId>) -> Option<Rc<Art>> {
    world.actor::<Fighter>(fighter.into())?.art.clone()
}

/// On the server. Returns whether that was its end.
pub fn hurt(world: &mut World, victim: ActorId, damage: u32) -> bool {
    let Some(own) = world.actor_mut::<Fighter>(victim) else { return false };
    own.health = own.health.saturating_sub(damage);
    own.health == 0 && world.call_rpc(victim, BURST, ()).is_ok() && world.destroy(victim)
}

/// The fighters of a class with their places, the nearest to a point first.
pub fn nearest(world: &World, class: &str, point: Vec3) -> Vec<(PawnId, Vec3)> {
    let placed = |actor| PawnId::of(world, actor).zip(world.position(actor).ok());
    let mut all: Vec<_> = world.actors_of_class(class).filter_map(placed).collect();
    all.sort_by(|a, b| a.1.distance(point).total_cmp(&b.1.distance(point)));
    all
}

/// The body and the head, with their places.
pub fn hit_shapes(team: Channels) -> [(HitShape, Transform); 2] {
    [(Shape::capsule(0.3, 1.15), BODY), (Shape::sphere(0.25), HEAD)].map(|(shape, height)| {
        let mut own = HitShape::new(shape);
        own.channels = team;
        (own, Transform::from_xyz(0.0, height, 0.0))
    })
}

pub fn register(classes: &mut Classes, art: &Rc<Art>) {
    let (art, model) = (art.clone(), art.model.clone());
    classes
        .pawn::<Fighter>("Fighter", "Character")
        .make_abstract()
        .defaults(|own: &mut Fighter| (own.health, own.art, own.color) = (FULL_HEALTH, Some(art), Vec3::ONE))
        .defaults(|mesh: &mut CharacterMesh| (mesh.model, mesh.plays_clips) = (Some(model), false))
        .defaults(|own: &mut CharacterMovement| (own.height, own.crouched_height, own.radius) = (1.5, 1.2, 0.3))
        .defaults(|pawn: &mut BasePawn| pawn.eye_height = HEAD)
        .replicated("health", |own: &mut Fighter| &mut own.health)
        .rpc(BURST, |this, ()| {
            let (at, color) = (this.transform().translation + Vec3::Y * 0.9, this.color);
            effects::sparks(this.world, at, color * 2.0, 70);
            if let Some(art) = this.art.clone() {
                this.world.start_sound(&art.sounds.thud, SoundOptions::at(at).with_pitch(0.7));
            }
        });
}
