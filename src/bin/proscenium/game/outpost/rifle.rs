//! The hitscan weapon. Its owner shows a shot at once, and the server decides what that has hit.

use proscenium::{
    animation::{Animator, Montage},
    asset::{Light, Transform},
    class::ClassBuilder,
    gameplay::{PawnId, Shot, SoundOptions, SpecialMove, SpringArm},
    glam::Vec3,
    net::Rpc,
    world::{Channels, Component, ComponentId, Impact, Query, ThisComponent, World},
};

use super::fighter::{self, HEAD, RAIDERS};
use crate::game::effects;

pub const MAGAZINE: u32 = 20;
/// The seconds between two shots.
const INTERVAL: f32 = 0.13;
/// In metres.
const RANGE: f32 = 80.0;
/// In the space of the rifle's mesh.
const MUZZLE: Vec3 = Vec3::new(0.0, 0.03, 0.5);
/// Shots that the network has bunched up still count, up to this many seconds' worth.
const BUNCHED_SECONDS: f32 = 1.0;
/// A shot starts at most this many metres from its shooter, who may have run on while it was under way.
const FARTHEST_START: f32 = 5.0;

const FIRE: Rpc<Shot> = Rpc::server("fire");
/// Where a shot has ended, and the normal there if that was on scenery.
const SHOW_SHOT: Rpc<([f32; 3], Option<[f32; 3]>)> = Rpc::multicast("show_shot").unreliable();
const CONFIRM_HIT: Rpc<bool> = Rpc::client("confirm_hit").unreliable();

/// The owner and the server each count the rounds.
#[derive(Clone, Default)]
pub struct Rifle {
    pub is_trigger_held: bool,
    /// A click that is over within a frame still fires.
    pub is_trigger_pulled: bool,
    pub spent: u32,
    /// The game time at which the server last confirmed a hit, and whether that was a kill.
    pub last_hit: Option<(f64, bool)>,
    pub mesh: Option<ComponentId>,
    cooldown: f32,
    /// On the server: the seconds of firing that the owner is ahead by.
    debt: f32,
}

pub fn rifle_mut(world: &mut World, pawn: PawnId) -> Option<&mut Rifle> {
    world.component_mut(world.find_component::<Rifle>(pawn.actor())?).ok()
}

/// The camera looks along its arm through this point, so a shot from here goes where the crosshair is.
pub fn sight(world: &World, pawn: PawnId) -> Option<Vec3> {
    world.position(world.find_component::<SpringArm>(pawn.actor())?).ok()
}

fn targets() -> Query {
    Query::of(Channels::WORLD | Channels::BODY | RAIDERS)
}

fn ending(world: &World, shot: &Shot, impact: Option<Impact>) -> ([f32; 3], Option<[f32; 3]>) {
    let on_scenery = impact.filter(|impact| PawnId::of(world, impact.actor).is_none());
    (impact.map_or(shot.end(), |impact| impact.point).into(), on_scenery.map(|impact| impact.normal.into()))
}

impl Component for Rifle {
    fn tick(this: &mut ThisComponent<'_, Self>, seconds: f32) {
        (this.cooldown, this.debt) = ((this.cooldown - seconds).max(-seconds), (this.debt - seconds).max(0.0));
        let Some(pawn) = PawnId::of(this.world, this.actor()).filter(|pawn| pawn.is_locally_controlled(this.world))
        else {
            return;
        };
        let wants_shot = std::mem::take(&mut this.is_trigger_pulled) || this.is_trigger_held;
        match pawn.controller(this.world).filter(|_| this.cooldown <= 0.0 && pawn.special_move(this.world).is_none()) {
            Some(controller) if this.spent == MAGAZINE => _ = controller.do_special_move(this.world, "Reload", false),
            Some(_) if wants_shot => _ = fire(this, pawn),
            _ => {}
        }
    }
}

/// On the machine that controls the pawn.
fn fire(this: &mut ThisComponent<'_, Rifle>, pawn: PawnId) -> Option<()> {
    let (from, gaze) = (sight(this.world, pawn)?, pawn.controller(this.world)?.get(this.world)?.control_rotation());
    let (shot, impact) = this.world.trace_shot(from, from + gaze * Vec3::NEG_Z * RANGE, targets());
    this.cooldown += INTERVAL;
    this.spent += u32::from(!this.world.has_authority(pawn));
    show(this, ending(this.world, &shot, impact));
    this.world.call_rpc(pawn, FIRE, shot).ok()
}

/// On the server.
fn judge(this: &mut ThisComponent<'_, Rifle>, shot: Shot) -> Option<()> {
    let pawn = PawnId::of(this.world, this.actor())?;
    let (sight, start) = (sight(this.world, pawn)?, shot.start());
    let is_in_reach = sight.distance(start) <= FARTHEST_START && start.distance(shot.end()) <= RANGE + 1.0;
    // The request to reload may have been held up on its way, so the server's reload can end after the owner's.
    let has_round = this.spent < MAGAZINE || pawn.special_move(this.world) == Some("Reload");
    (is_in_reach && has_round && this.debt < BUNCHED_SECONDS).then_some(())?;
    (this.spent, this.debt) = (MAGAZINE.min(this.spent + 1), this.debt + INTERVAL);

    let (impact, world) = (this.world.confirm_shot(&shot, targets()), &mut *this.world);
    _ = world.call_rpc(pawn, SHOW_SHOT, ending(world, &shot, impact));
    world.make_noise(pawn.actor(), start, 1.5);
    let hit = impact.filter(|impact| world.is_a(impact.actor, "Raider"))?;
    let is_head = world.transform(hit.component).ok()?.translation.y == HEAD;
    let is_kill = fighter::hurt(world, hit.actor, if is_head { 50 } else { 25 });
    pawn.player_state(world)?.get_mut(world)?.score += i32::from(is_kill);
    world.call_rpc(pawn, CONFIRM_HIT, is_kill).ok()
}

fn show(this: &mut ThisComponent<'_, Rifle>, (end, normal): ([f32; 3], Option<[f32; 3]>)) -> Option<()> {
    let (shooter, mesh, world) = (this.actor(), this.mesh?, &mut *this.world);
    let (art, muzzle, end) =
        (fighter::art(world, shooter)?, world.world_transform(mesh).ok()?.transform_point3(MUZZLE), Vec3::from(end));
    let (at_muzzle, pitch) = (Transform::from_translation(muzzle), 0.9 + 0.2 * world.random());
    effects::flash(world, art.flare.clone(), at_muzzle, 0.05);
    effects::flash(world, Light::point(Vec3::new(1.0, 0.7, 0.3), 12.0).with_range(5.0), at_muzzle, 0.05);
    let along = Transform::from_translation(muzzle.midpoint(end)).looking_at(end);
    effects::flash(world, art.tracer.clone(), along.with_scale(Vec3::new(0.015, 0.015, muzzle.distance(end))), 0.05);
    effects::sparks(world, end, Vec3::new(5.0, 3.0, 0.8), 6);
    if let Some(normal) = normal {
        let on_wall = Transform::from_translation(end).looking_along(-Vec3::from(normal));
        effects::flash(world, art.scorch.clone(), on_wall.with_scale(Vec3::splat(0.3)), 20.0);
    }
    world.start_sound(&art.sounds.shot, SoundOptions::at(muzzle).with_pitch(pitch));
    world
        .component_mut::<Animator>(world.find_component::<Animator>(shooter)?)
        .ok()?
        .play_montage(&art.recoil, 0.0)
        .ok()
}

/// It plays on the arms alone, so the trooper runs on.
struct Reload(Montage);

impl SpecialMove for Reload {
    fn montage(&self) -> Option<&Montage> {
        Some(&self.0)
    }

    fn on_event(&self, world: &mut World, pawn: PawnId, _: &str) {
        rifle_mut(world, pawn).into_iter().for_each(|rifle| rifle.spent = 0);
        if let Some((art, at)) = fighter::art(world, pawn).zip(world.position(pawn).ok()) {
            world.start_sound(&art.sounds.thud, SoundOptions::at(at).with_pitch(3.0).with_volume(0.5));
        }
    }
}

/// Gives a class of pawn a rifle.
pub fn add_to<'a, A>(class: ClassBuilder<'a, A>, reload: &Montage) -> ClassBuilder<'a, A> {
    class
        .component(Rifle::default(), Transform::IDENTITY)
        .special_move("Reload", Reload(reload.clone()))
        .component_rpc(FIRE, |this, shot| _ = judge(this, shot))
        .component_rpc::<Rifle, _>(SHOW_SHOT, |this, ending| {
            if PawnId::of(this.world, this.actor()).is_some_and(|pawn| !pawn.is_locally_controlled(this.world)) {
                show(this, ending);
            }
        })
        .component_rpc::<Rifle, _>(CONFIRM_HIT, |this, is_kill| this.last_hit = Some((this.world.time(), is_kill)))
}
