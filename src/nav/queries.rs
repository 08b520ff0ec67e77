//! What a game asks of the meshes.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    SearchOptions,
    agent::NavAgent,
    corridor::{Corner, Corridor},
    mesh::{Reach, tiles_between},
    navigation::Navigation,
    tile::{self, tile_at},
};
use crate::{asset::Aabb, world::World};

/// One query builds at most this many tiles.
const MOST_TILES: usize = 1024;
/// Building ahead covers at most this many metres each way from the middle of its box.
const FARTHEST_AHEAD: f32 = 1000.0;

/// A way over the floor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavPath {
    /// Without the start. The last is the end.
    pub corners: Vec<Corner>,
    /// Whether it ends at the floor that is nearest to the goal. Otherwise it ends as near as the agent can get.
    pub is_complete: bool,
}

impl World {
    /// A short way between two points. `None` if there is no floor for the agent within a metre of the start.
    ///
    /// It first builds the tiles that it needs, up to 1,024, at a few milliseconds each.
    pub fn find_path(&mut self, from: Vec3, to: Vec3, agent: NavAgent) -> Option<NavPath> {
        Navigation::with_mesh(self, agent, Some(MOST_TILES), |mesh| {
            let options = SearchOptions { takes_links: true, avoids_jams: false };
            let (start, corridor) = (mesh.nearest(from, Reach::UNDERFOOT)?, Corridor::find(mesh, from, to, options)?);
            Some(NavPath { corners: corridor.corners(start.point).collect(), is_complete: corridor.is_complete })
        })
    }

    /// The nearest place where an agent can stand, at any height, within 2 m of a point over the ground.
    pub fn nearest_floor(&mut self, point: Vec3, agent: NavAgent) -> Option<Vec3> {
        Navigation::with_mesh(self, agent, Some(MOST_TILES), |mesh| Some(mesh.nearest(point, Reach::GOAL)?.point))
    }

    /// Builds an agent's mesh over a box now, on all cores, so that play does not wait for it. The box's height does not
    /// count, and its width counts as 2 km at most.
    pub fn build_navigation(&mut self, bounds: Aabb, agent: NavAgent) {
        let (size, middle) = (agent.into(), bounds.center());
        let (min, max) = (bounds.min.max(middle - FARTHEST_AHEAD), bounds.max.min(middle + FARTHEST_AHEAD));
        Navigation::with_mesh(self, agent, Some(0), |mesh| {
            let places = tiles_between(tile_at(min), tile_at(max)).take_while(|_| middle.is_finite());
            let missing: Vec<_> = places.filter(|&place| !mesh.mesh.has_tile(place)).collect();
            // In batches, so that the triangles of a large map are not all copied at once.
            for batch in missing.chunks(64) {
                let triangles: Vec<_> =
                    batch.iter().map(|&place| (mesh.triangles)(tile::column_of(place, size))).collect();
                let built = batch.par_iter().zip(triangles).map(|(&place, triangles)| {
                    (place, tile::build(place, size, &triangles).map_err(|error| error.to_string()))
                });
                built.collect::<Vec<_>>().into_iter().for_each(|(place, built)| mesh.adopt(place, built));
            }
        });
    }
}
