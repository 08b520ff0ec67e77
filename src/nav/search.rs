//! A* over the portals between polygons.

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::mesh::{Crossing, NavMeshView, PolygonId, Spot};

/// A search leaves out what would make the straight line to its goal more than this many metres longer.
const LONGEST_DETOUR: f32 = 500.0;
/// A link costs its length and this many metres, so that a walk of about the same length is preferred.
const LINK_COST: f32 = 2.0;
/// A polygon costs this many metres for each second of its jam, up to a limit.
const JAM_COST: f32 = 0.5;
const MOST_JAM_COST: f32 = 30.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct SearchOptions {
    pub takes_links: bool,
    pub avoids_jams: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Search {
    pub start: Spot,
    pub goal: Vec3,
    /// With none, it only comes as near as it can.
    pub goal_polygon: Option<PolygonId>,
    pub options: SearchOptions,
    pub most_steps: usize,
}

fn millimetres(metres: f32) -> u64 {
    (metres.min(1e9) * 1e3) as u64
}

/// The point of a portal on the shortest way between two others.
fn best_on([right, left]: [Vec3; 2], from: Vec3, to: Vec3) -> Vec3 {
    let way = (left - right).xz();
    let [(from_along, from_off), (to_along, to_off)] =
        [from, to].map(|point| (point - right).xz()).map(|point| (point.dot(way), point.perp_dot(way).abs() + 1e-6));
    let along = (from_along * to_off + to_along * from_off) / (from_off + to_off);
    right.lerp(left, (along / way.length_squared()).clamp(0.0, 1.0))
}

impl Search {
    /// The crossings to the goal's polygon, in order. Without a way there, the error is the nearest spot that it reached.
    pub fn run(&self, mesh: &mut NavMeshView<'_>) -> Result<Vec<Crossing>, Spot> {
        let Self { start, goal, .. } = *self;
        let first = Crossing { from: start.polygon, into: start, portal: [start.point; 2], is_link: false };
        let (mut steps, mut reached, farthest) = (0, Vec::new(), start.point.distance(goal) + LONGEST_DETOUR);
        let successors = |last: &Crossing| {
            let (here, mut next) = (last.into, SmallVec::<[_; 8]>::new());
            if steps < self.most_steps && start.point.distance(here.point) + here.point.distance(goal) <= farthest {
                steps += 1;
                reached.push(here.polygon);
                let jam = self.options.avoids_jams.then(|| mesh.mesh.jams.get(&here.polygon)).flatten();
                let delay = jam.map_or(0.0, |seconds| (seconds * JAM_COST).min(MOST_JAM_COST));
                mesh.crossings(here.polygon, self.options.takes_links, |mut crossing| {
                    if crossing.is_link {
                        let start = crossing.portal[0];
                        let length = here.point.distance(start) + start.distance(crossing.into.point);
                        next.push((crossing, millimetres(delay + length + LINK_COST)));
                    } else if crossing.into.polygon != last.from || last.is_link {
                        crossing.into.point = best_on(crossing.portal, here.point, goal);
                        next.push((crossing, millimetres(delay + here.point.distance(crossing.into.point)) + 1));
                    }
                });
            }
            next
        };
        let rest = |last: &Crossing| millimetres(last.into.point.distance(goal));
        let found =
            pathfinding::prelude::astar(&first, successors, rest, |last| Some(last.into.polygon) == self.goal_polygon);
        mesh.budget.steps -= steps as isize;
        found.map(|(mut crossings, _)| crossings.split_off(1)).ok_or_else(|| {
            let spots = reached
                .into_iter()
                .filter_map(|polygon| Some(Spot { polygon, point: mesh.nearest_in(polygon, goal)? }));
            // Of spots that are about as near, such as the sides of a block, the one on its own side.
            let miss = |spot: &Spot| spot.point.distance(goal) + 0.05 * spot.point.distance(start.point);
            spots.min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(start)
        })
    }
}
