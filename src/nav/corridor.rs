//! The polygons that lead to a goal, and the shortest line through them.

use glam::{Vec3, Vec3Swizzles};

use super::{
    SearchOptions,
    mesh::{Crossing, NavMeshView, PolygonId, Reach, Spot},
    search::Search,
};
use crate::asset::nearest_on_segment;

/// A search gives up after this many portals, and one that leads back into a corridor after this many.
const MOST_STEPS: usize = 32_768;
const MOST_STEPS_BACK: usize = 48;
/// One who follows a corridor is looked for in this many of its polygons, and is led back into this one of them.
const LOOKED_AHEAD: usize = 16;
const REJOINED_AHEAD: usize = 3;

/// A point at which a path turns or ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// On the floor.
    pub point: Vec3,
    /// If a [`NavLink`](super::NavLink) starts here, its end, from which the path goes on.
    pub link_end: Option<Vec3>,
}

#[derive(Clone, Debug)]
pub(crate) struct Corridor {
    first: PolygonId,
    /// The next is last.
    crossings: Vec<Crossing>,
    pub end: Vec3,
    /// Whether it reaches the goal's polygon, and not only the nearest one.
    pub is_complete: bool,
    /// Of the mesh, when it was last known to hold.
    version: u32,
}

impl Corridor {
    /// `None` if there is no mesh under the start.
    pub fn find(mesh: &mut NavMeshView<'_>, from: Vec3, to: Vec3, options: SearchOptions) -> Option<Self> {
        let start = mesh.nearest(from, Reach::UNDERFOOT).filter(|_| to.is_finite())?;
        let mut end = mesh.nearest(to, Reach::GOAL);
        let towards = |end: Option<Spot>| Search {
            start,
            goal: end.map_or(to, |end| end.point),
            goal_polygon: end.map(|end| end.polygon),
            options,
            most_steps: MOST_STEPS,
        };
        let found = towards(end).run(mesh);
        let is_complete = found.is_ok();
        let mut crossings = found.or_else(|nearest| towards(Some(*end.insert(nearest))).run(mesh)).ok()?;
        crossings.reverse();
        Some(Self { first: start.polygon, crossings, end: end?.point, is_complete, version: mesh.version })
    }

    /// Whether the scenery has changed in a way that calls for another search.
    pub fn is_outdated(&mut self, mesh: &NavMeshView<'_>) -> bool {
        if self.version != mesh.version
            && self.is_complete
            && mesh.is_current(self.first)
            && self.crossings.iter().all(|crossing| mesh.is_current(crossing.into.polygon))
        {
            self.version = mesh.version;
        }
        self.version != mesh.version
    }

    /// Makes it start where its follower now is. Returns whether that is in it, or close to it.
    pub fn follow(&mut self, mesh: &mut NavMeshView<'_>, here: Spot) -> bool {
        let ahead = || self.crossings.iter().rev();
        if let Some(passed) = ahead().take(LOOKED_AHEAD).position(|crossing| crossing.into.polygon == here.polygon) {
            self.crossings.truncate(self.crossings.len() - passed - 1);
        } else if here.polygon != self.first {
            let skipped = ahead().take(REJOINED_AHEAD).take_while(|crossing| !crossing.is_link).count();
            let kept = self.crossings.len() - skipped;
            let polygon = self.crossings.get(kept).map_or(self.first, |crossing| crossing.into.polygon);
            let goal = self.crossings[..kept].last().map_or(self.end, |next| next.portal[0].midpoint(next.portal[1]));
            let search = Search {
                start: here,
                goal,
                goal_polygon: Some(polygon),
                options: SearchOptions::default(),
                most_steps: MOST_STEPS_BACK,
            };
            let Ok(way_back) = search.run(mesh) else { return false };
            self.crossings.splice(kept.., way_back.into_iter().rev());
        }
        self.first = here.polygon;
        true
    }

    /// The corners of the shortest line from a point in its first polygon. The last is its end.
    pub fn corners(&self, from: Vec3) -> impl Iterator<Item = Corner> {
        let mut rest = Some((from, &self.crossings[..]));
        std::iter::from_fn(move || {
            let (apex, crossings) = rest.take()?;
            let Some((index, point)) = next_corner(apex, crossings, self.end) else {
                return Some(Corner { point: self.end, link_end: None });
            };
            let link_end = crossings[index].is_link.then_some(crossings[index].into.point);
            rest = Some((link_end.unwrap_or(point), &crossings[..index]));
            Some(Corner { point, link_end })
        })
    }
}

/// The funnel algorithm, as far as the first corner, with the index of its crossing. `None` if the end is in sight.
fn next_corner(apex: Vec3, crossings: &[Crossing], end: Vec3) -> Option<(usize, Vec3)> {
    let flat = |point: Vec3| point.with_y(0.0);
    // A portal that the apex is on has no sides.
    let is_underfoot = |(_, crossing): &(usize, &Crossing)| {
        !crossing.is_link && nearest_on_segment(crossing.portal.map(flat), flat(apex)).distance(flat(apex)) < 0.01
    };
    let mut portals = crossings.iter().enumerate().rev().skip_while(is_underfoot);
    let (index, first) = portals.next()?;
    let (mut sides, mut is_at_link) = (first.portal.map(|point| (index, point)), first.is_link);
    // Positive if the second is to the left of the first.
    let turn = |from: Vec3, to: Vec3| (from - apex).xz().perp_dot((to - apex).xz());
    let mut last = index;
    while !is_at_link {
        let next = portals.next();
        let portal = next.map_or([end; 2], |(_, crossing)| crossing.portal);
        for (side, inwards) in [(0, 1.0), (1, -1.0)] {
            if turn(sides[side].1, portal[side]) * inwards >= 0.0 {
                if turn(sides[1 - side].1, portal[side]) * inwards > 0.0 {
                    return Some(sides[1 - side]);
                }
                sides[side] = (next.map_or(last, |(index, _)| index), portal[side]);
            }
        }
        (last, is_at_link) = next.map(|(index, crossing)| (index, crossing.is_link))?;
    }
    Some((last, crossings[last].portal[0]))
}
