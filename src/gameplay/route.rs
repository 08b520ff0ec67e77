//! The path that a character follows: when it needs another, and where it leads next.

use glam::{Vec3, Vec3Swizzles};

use super::PawnId;
use crate::{
    nav::{Corridor, Navigation, Reach, SearchOptions},
    world::World,
};

/// A goal that has moved by the first of these, in metres, needs another path. Past the second, the old one is of no use.
const GOAL_DRIFT: f32 = 0.5;
const GOAL_JUMP: f32 = 4.0;
/// The seconds between two searches for a goal that drifts, and for a pawn that is stuck or off the mesh.
const DRIFT_INTERVAL: f32 = 0.3;
const RETRY_INTERVAL: f32 = 1.0;
/// A pawn below this share of its speed is held up. After this many seconds of that, it looks for a way round.
const CRAWL: f32 = 0.3;
const JAM_PATIENCE: f32 = 2.0;
/// A goal counts as out of reach once this many more tiles have led no nearer to it.
const MOST_FRUITLESS_TILES: usize = 192;
/// A corner counts as reached within this many metres.
const AT_CORNER: f32 = 0.25;
/// A character slows for a corner so that it swings out by no more than this, in metres.
const SWING: f32 = 0.15;
/// Floors that are farther apart than this, in metres, are different storeys.
const STOREY: f32 = 1.5;

#[derive(Clone, Debug, Default)]
enum Stage {
    #[default]
    Unsearched,
    OffTheMesh,
    Along(Corridor),
    /// It has come to the corridor's end.
    Past(Corridor),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    stage: Stage,
    /// The goal of the last search, and about how many seconds ago that was.
    searched_for: Vec3,
    age: f32,
    /// Whether the last search lacked tiles, or the scenery has changed since, or the pawn has strayed.
    pub is_stale: bool,
    /// The seconds for which the pawn has been held up since.
    held_up_for: f32,
    /// The tiles that its searches have built since one last came nearer to the goal.
    fruitless_tiles: usize,
}

pub(super) enum Heading {
    Wait,
    /// With the share of its speed.
    To(Vec3, f32),
    Link([Vec3; 2]),
}

impl Route {
    /// Returns whether it has dropped its path.
    pub fn retarget(&mut self, goal: Vec3) -> bool {
        let has_jumped = goal.distance(self.searched_for) > GOAL_JUMP;
        if has_jumped {
            self.stage = Stage::Unsearched;
        }
        has_jumped
    }

    pub fn is_on_path(&self) -> bool {
        matches!(self.stage, Stage::Along(_))
    }

    /// Whether one who is near the goal over the ground has arrived, and is not on a storey above or below it.
    pub fn may_end_at(&self, here: Vec3, goal: Vec3, radius: f32) -> bool {
        let is_level = |other: Vec3| (other.y - here.y).abs() < STOREY.max(radius);
        match &self.stage {
            Stage::Along(corridor) if !self.is_stale => !corridor.is_complete || is_level(corridor.end),
            Stage::Unsearched | Stage::Along(_) => is_level(goal),
            Stage::OffTheMesh | Stage::Past(_) => true,
        }
    }

    pub fn wants_search(&mut self, goal: Vec3, is_stuck: bool, seconds: f32) -> bool {
        self.age += seconds;
        self.is_stale
            || self.held_up_for > JAM_PATIENCE
            || matches!(self.stage, Stage::Unsearched)
            || (self.age >= DRIFT_INTERVAL && goal.distance(self.searched_for) > GOAL_DRIFT)
            || (self.age >= RETRY_INTERVAL && (is_stuck || matches!(self.stage, Stage::OffTheMesh)))
    }

    pub fn search(&mut self, world: &mut World, pawn: PawnId, goal: Vec3) {
        let Some((agent, here)) = pawn.movement(world).map(|own| own.nav_agent()).zip(world.position(pawn).ok()) else {
            return;
        };
        // The server would undo a client's leap.
        let options = SearchOptions { takes_links: world.has_authority(pawn), avoids_jams: true };
        let (corridor, is_starved, built) = Navigation::with_mesh(world, agent, None, |mesh| {
            let before = mesh.budget.tiles;
            (Corridor::find(mesh, here, goal, options), mesh.is_starved, before - mesh.budget.tiles)
        });
        let fruitless_tiles = match (&self.stage, &corridor) {
            (Stage::Along(old), Some(new)) if new.end.distance(goal) + AT_CORNER > old.end.distance(goal) => {
                self.fruitless_tiles + built
            }
            _ => 0,
        };
        let is_stale = is_starved && fruitless_tiles < MOST_FRUITLESS_TILES;
        let stage = corridor.map_or(if is_stale { Stage::Unsearched } else { Stage::OffTheMesh }, Stage::Along);
        *self = Self { stage, searched_for: goal, age: 0.0, is_stale, held_up_for: 0.0, fruitless_tiles };
    }

    /// `seconds` is about how long ago it was last asked.
    pub fn heading(&mut self, world: &mut World, pawn: PawnId, here: Vec3, goal: Vec3, seconds: f32) -> Heading {
        let Some(movement) = pawn.movement(world) else { return Heading::Wait };
        let (agent, speed, acceleration) = (movement.nav_agent(), movement.walk_speed, movement.acceleration);
        let is_held_up = self.age > DRIFT_INTERVAL && movement.velocity().length() < CRAWL * speed;
        let corridor = match &mut self.stage {
            Stage::Unsearched => return Heading::Wait,
            Stage::OffTheMesh => return Heading::To(goal, 1.0),
            Stage::Along(corridor) => corridor,
            Stage::Past(corridor) => {
                self.is_stale |= Navigation::with_mesh(world, agent, None, |mesh| corridor.is_outdated(mesh));
                return Heading::To(goal, 1.0);
            }
        };
        let start = Navigation::with_mesh(world, agent, None, |mesh| {
            let spot = mesh.nearest(here, Reach::UNDERFOOT);
            self.is_stale |= corridor.is_outdated(mesh) || !spot.is_some_and(|spot| corridor.follow(mesh, spot));
            if let Some(spot) = spot.filter(|_| is_held_up) {
                mesh.note_jam(spot, seconds);
                self.held_up_for += seconds;
            }
            spot.map_or(here, |spot| spot.point)
        });
        let is_reached = |point: Vec3| point.xz().distance(here.xz()) < AT_CORNER && (point.y - here.y).abs() < STOREY;
        let (corner, next) = {
            let mut corners =
                corridor.corners(start).skip_while(|corner| corner.link_end.is_none() && is_reached(corner.point));
            (corners.next(), corners.next())
        };
        let Some(corner) = corner else {
            if self.is_stale {
                return Heading::Wait;
            }
            self.stage = Stage::Past(corridor.clone());
            return Heading::To(goal, 1.0);
        };
        match (corner.link_end, next) {
            (Some(end), _) if is_reached(corner.point) => Heading::Link([corner.point, end]),
            (None, None) if corner.point.xz().distance(goal.xz()) <= GOAL_DRIFT && corridor.is_complete => {
                Heading::To(goal, 1.0)
            }
            (link_end, next) => {
                let way = (corner.point - here).xz();
                // A link's start and the edge of the mesh are to be stopped at, like the sharpest turn.
                let turn = next
                    .filter(|_| link_end.is_none())
                    .map(|next| way.angle_to((next.point - corner.point).xz()).abs());
                let sine = turn.filter(|&turn| turn < std::f32::consts::FRAC_PI_2).map_or(1.0, f32::sin);
                let most =
                    (2.0 * acceleration * (SWING / (sine * sine) + (way.length() - 2.0 * AT_CORNER).max(0.0))).sqrt();
                Heading::To(corner.point, (most / speed).min(1.0))
            }
        }
    }
}
