//! The actors that the maps place.

use std::{f32::consts::TAU, sync::Arc};

use anyhow::Result;
use proscenium::{
    asset::{Material, Mesh, Sound, Transform, shapes},
    class::Classes,
    gameplay::{MatchState, PawnId, SoundEmitter, Travel},
    glam::{Quat, Vec2, Vec3},
    level::LevelState,
    net::{NetMode, Rpc},
    world::{Actor, ActorId, Channels, Collider, Shape, StaticMesh, ThisActor, World},
};

use super::{colors, profile, sounds::Sounds};

/// A pawn that has come into a trigger, on the machine that decides what follows.
fn visitor(world: &World, other: ActorId) -> Option<PawnId> {
    PawnId::of(world, other).filter(|_| world.net_mode() != NetMode::Client)
}

#[derive(Clone, Default)]
pub struct Portal {
    pub destination: String,
    pub motto: String,
}

impl Actor for Portal {
    fn begin_overlap(this: &mut ThisActor<'_, Self>, other: ActorId) {
        if visitor(this.world, other).is_some() && !this.world.is_travelling() {
            let destination = this.destination.clone();
            this.world.server_travel(&destination, Travel::Relative);
        }
    }
}

#[derive(Clone, Default)]
struct ColorPad {
    hue: u16,
}

impl Actor for ColorPad {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        let (id, hue) = (this.id(), this.hue);
        colors::paint(this.world, id, colors::color_of(hue));
    }

    fn begin_overlap(this: &mut ThisActor<'_, Self>, other: ActorId) {
        let (state, hue) = (visitor(this.world, other).and_then(|pawn| pawn.player_state(this.world)), this.hue);
        profile::set_hue(this.world, state, hue);
    }
}

#[derive(Clone, Default)]
pub struct Pickup {
    pub is_taken: bool,
    chime: Option<Arc<Sound>>,
}

const CHIME: Rpc<()> = Rpc::multicast("chime").unreliable();
const RESPAWN_SECONDS: f32 = 8.0;

impl Actor for Pickup {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let (Some(gem), time, is_there) =
            (this.world.find_component::<StaticMesh>(this.id()), this.world.time() as f32, !this.is_taken)
        else {
            return;
        };
        _ = this.world.set_visible(gem, is_there);
        _ = this.world.set_transform(
            gem,
            Transform::from_xyz(0.0, 0.9 + 0.1 * (time * 3.0).sin(), 0.0)
                .with_rotation(Quat::from_rotation_y(time * 2.0)),
        );
    }

    fn begin_overlap(this: &mut ThisActor<'_, Self>, other: ActorId) {
        let is_open = !this.is_taken
            && this
                .world
                .mode()
                .is_some_and(|mode| mode.match_state(this.world).is_none_or(|state| state == MatchState::InProgress));
        let state = visitor(this.world, other).filter(|_| is_open).and_then(|pawn| pawn.player_state(this.world));
        let Some(state) = state.and_then(|state| state.get_mut(this.world)) else { return };
        state.score += 1;
        this.is_taken = true;
        let id = this.id();
        _ = this.world.call_rpc(id, CHIME, ());
        _ = this.world.set_timer(id, RESPAWN_SECONDS, move |world| {
            world.actor_mut::<Self>(id).into_iter().for_each(|own| own.is_taken = false)
        });
    }

    /// Its timer ends when its level is hidden.
    fn end_play(this: &mut ThisActor<'_, Self>, _: proscenium::world::EndPlayReason) {
        this.is_taken = false;
    }
}

#[derive(Clone, Default)]
struct Platform {
    travel: [f32; 3],
    /// There and back.
    seconds: f32,
    home: Vec3,
    age: f32,
}

impl Actor for Platform {
    fn post_load(this: &mut ThisActor<'_, Self>) {
        this.home = this.transform().translation;
    }

    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        if this.world.has_authority(this.id()) {
            this.age += seconds;
            let share = 0.5 - 0.5 * (TAU * this.age / this.seconds.max(0.1)).cos();
            this.set_transform(Transform {
                translation: this.home + Vec3::from(this.travel) * share,
                ..this.transform()
            });
        }
    }
}

/// Keeps a sublevel loaded, and visible while a pawn is in its trigger.
#[derive(Clone, Default)]
struct StreamingVolume {
    level: String,
}

impl Actor for StreamingVolume {
    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        let is_visited = this.world.overlapping(this.id()).any(|other| visitor(this.world, other).is_some());
        let (level, wanted) = (this.level.clone(), if is_visited { LevelState::Visible } else { LevelState::Loaded });
        if this.world.net_mode() != NetMode::Client
            && let Err(error) = this.world.stream_level(&level, wanted)
        {
            this.world.print(error);
            this.world.destroy(this.id());
        }
    }
}

pub fn gem() -> Result<StaticMesh> {
    let mesh = Mesh::new(shapes::lathe(&[Vec2::new(0.0, -0.35), Vec2::new(0.25, 0.0), Vec2::new(0.0, 0.35)], 4))?;
    Ok(StaticMesh::new(&mesh, Material::new(Vec3::new(1.0, 0.6, 0.05)).with_emissive(Vec3::new(1.0, 0.5, 0.0))))
}

pub fn register(classes: &mut Classes, gem: &StaticMesh, sounds: &Sounds) {
    classes
        .actor::<Portal>("Portal", "Actor")
        .property("destination", |portal: &mut Portal| &mut portal.destination)
        .property("motto", |portal: &mut Portal| &mut portal.motto)
        .component(SoundEmitter::new(&sounds.hum, 20.0), Transform::IDENTITY);
    classes.actor::<ColorPad>("ColorPad", "Actor").property("hue", |pad: &mut ColorPad| &mut pad.hue);
    let chime = sounds.chime.clone();
    classes
        .actor::<Pickup>("Pickup", "Actor")
        .defaults(|pickup: &mut Pickup| pickup.chime = Some(chime))
        .component(gem.clone(), Transform::IDENTITY)
        .component(
            Collider::trigger(Shape::sphere(0.6)).with_channels(Channels::PAWN),
            Transform::from_xyz(0.0, 0.8, 0.0),
        )
        .replicated("is_taken", |pickup: &mut Pickup| &mut pickup.is_taken)
        .rpc(CHIME, |this, ()| {
            let at = this.transform().translation;
            this.chime.clone().into_iter().for_each(|chime| this.world.play_sound(&chime, Some(at)));
        });
    classes
        .actor::<Platform>("Platform", "Actor")
        .property("travel", |platform: &mut Platform| &mut platform.travel)
        .property("seconds", |platform: &mut Platform| &mut platform.seconds)
        .replicates(|net| net.has_movement = true);
    classes.variant("Crate", "Actor").replicates(|net| net.has_movement = true);
    classes
        .actor::<StreamingVolume>("StreamingVolume", "Actor")
        .property("level", |volume: &mut StreamingVolume| &mut volume.level);
}
