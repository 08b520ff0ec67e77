//! One square of a navigation mesh: convex polygons, made from triangles by rerecast.

use std::error::Error;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, DetailNavmesh, HeightfieldBuilder, PolygonNavmesh};
use smallvec::SmallVec;

use super::{
    agent::{CELL, CELL_HEIGHT, VoxelSize},
    contours,
};
use crate::asset::{Aabb, nearest_on_segment};

const TILE_CELLS: u16 = 96;
/// In metres.
pub(super) const TILE: f32 = TILE_CELLS as f32 * CELL;
/// Regions of fewer cells than the first are dropped, and those of fewer than the second are merged into others.
const REGION_CELLS: [u16; 2] = [8, 400];
/// How far a polygon's outline may be from the voxels, in cells, and its surface, in metres.
const OUTLINE_ERROR: f32 = 1.1;
const SURFACE_ERROR: f32 = 0.15;
/// The metres between the samples of a polygon's surface.
const SURFACE_SPACING: f32 = 1.5;

/// What lies past an edge.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Beyond {
    Wall,
    Polygon(u16),
    /// The next tile in this direction.
    Tile(IVec2),
}

pub(super) struct Edge {
    /// From above, with x to the right and z up, the polygon is on its left.
    pub ends: [Vec3; 2],
    pub beyond: Beyond,
}

pub(super) struct Polygon {
    /// None, if it has turned out to be no floor.
    pub edges: SmallVec<[Edge; 6]>,
    pub bounds: Aabb,
    /// The floor's height within it, which need not be a plane.
    surface: Vec<[Vec3; 3]>,
}

impl Polygon {
    /// Its point that is nearest over the ground.
    pub fn nearest(&self, point: Vec2) -> Vec3 {
        let is_outside = |edge: &&Edge| (edge.ends[1] - edge.ends[0]).xz().perp_dot(point - edge.ends[0].xz()) < 0.0;
        let on_edge =
            |edge: &Edge| nearest_on_segment(edge.ends.map(|end| end.xz().extend(0.0)), point.extend(0.0)).xy();
        let on_edges = self.edges.iter().filter(is_outside).map(on_edge);
        let at =
            on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point);
        Vec3::new(at.x, self.height_at(at), at.y)
    }

    pub fn middle(&self) -> Vec3 {
        self.nearest(self.edges.iter().map(|edge| edge.ends[0].xz()).sum::<Vec2>() / self.edges.len() as f32)
    }

    /// On the triangle that the point is deepest in.
    pub fn height_at(&self, point: Vec2) -> f32 {
        if self.bounds.min.y == self.bounds.max.y {
            return self.bounds.min.y;
        }
        let on_triangles = self.surface.iter().filter_map(|corners| {
            let [a, b, c] = corners.map(|corner| corner.xz() - point);
            let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = Some(areas / areas.element_sum()).filter(|weights| weights.is_finite())?;
            Some((weights.min_element(), weights.dot(corners.map(|corner| corner.y).into())))
        });
        on_triangles.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.bounds.center().y, |(_, height)| height)
    }
}

pub(super) fn tile_at(point: Vec3) -> IVec2 {
    // The bound keeps the neighbours' coordinates from overflowing.
    (point.xz() / TILE).floor().clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2()
}

/// The cells around a tile that are voxelised with it, so that its edges agree with its neighbours'.
fn border_cells(size: VoxelSize) -> u16 {
    size.radius + 3
}

pub(super) fn border(size: VoxelSize) -> f32 {
    f32::from(border_cells(size)) * CELL
}

/// The column of all that can change a tile.
pub(super) fn column_of(tile: IVec2, size: VoxelSize) -> Aabb {
    let (min, max) = (tile.as_vec2() * TILE - border(size), (tile + 1).as_vec2() * TILE + border(size));
    Aabb::around([Vec3::new(min.x, -2e7, min.y), Vec3::new(max.x, 2e7, max.y)])
}

/// It works around the tile's own corner, which keeps its precision far from the origin.
pub(super) fn build(
    tile: IVec2,
    size: VoxelSize,
    triangles: &[[Vec3; 3]],
) -> Result<Vec<Polygon>, Box<dyn Error + Send + Sync>> {
    if triangles.is_empty() {
        return Ok(Vec::new());
    }
    let heights = Aabb::around(triangles.iter().flatten().copied());
    // On the grid of whole voxels, so that neighbours round heights alike; and off by half, so that whole metres are
    // well inside a voxel.
    let bottom = ((heights.min.y / CELL_HEIGHT).floor() - 1.5) * CELL_HEIGHT;
    let origin = Vec3::new(tile.x as f32 * TILE, bottom, tile.y as f32 * TILE);
    let (margin, top) = (border(size), (heights.max.y - bottom + 1.0).min(3000.0));
    let aabb = Aabb3d { min: Vec3::new(-margin, 0.0, -margin), max: Vec3::new(TILE + margin, top, TILE + margin) };
    let mut voxels = HeightfieldBuilder { aabb, cell_size: CELL, cell_height: CELL_HEIGHT }.build()?;
    let least_rise = f32::from(size.slope_degrees).to_radians().cos() - 2e-3;
    for &[a, b, c] in triangles {
        let is_floor = (b - a).cross(c - a).normalize_or_zero().y.abs() >= least_rise;
        let area = if is_floor { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        voxels.rasterize_triangle([a, b, c].map(|corner| (corner - origin).into()), area, size.climb)?;
    }
    voxels.filter_low_hanging_walkable_obstacles(size.climb);
    voxels.filter_ledge_spans(size.height, size.climb);
    voxels.filter_walkable_low_height_spans(size.height);

    let mut floors = voxels.into_compact(size.height, size.climb)?;
    floors.erode_walkable_area(size.radius);
    floors.build_distance_field();
    floors.build_regions(border_cells(size), REGION_CELLS[0], REGION_CELLS[1])?;
    let mut outlines = floors.build_contours(OUTLINE_ERROR, 0, BuildContoursFlags::default());
    contours::repair(&mut outlines);
    let mesh = outlines.into_polygon_mesh(6)?;
    let detail = DetailNavmesh::new(&mesh, &floors, SURFACE_SPACING, SURFACE_ERROR)?;
    Ok((0..mesh.polygon_count()).map(|index| polygon(&mesh, &detail, index, origin)).collect())
}

fn polygon(mesh: &PolygonNavmesh, detail: &DetailNavmesh, index: usize, origin: Vec3) -> Polygon {
    let stride = usize::from(mesh.max_vertices_per_polygon);
    let corners =
        mesh.polygons[index * stride..][..stride].iter().take_while(|&&corner| corner != PolygonNavmesh::NO_INDEX);
    let cells: SmallVec<[_; 6]> = corners.map(|&corner| mesh.vertices[usize::from(corner)]).collect();
    let edges =
        mesh.polygon_neighbors[index * stride..][..cells.len()].iter().enumerate().map(|(corner, &neighbour)| {
            // rerecast winds them the other way round.
            let [from, to] = [cells[(corner + 1) % cells.len()], cells[corner]];
            let beyond = match ((from.x, to.x), (from.z, to.z)) {
                _ if usize::from(neighbour) < mesh.polygon_count() => Beyond::Polygon(neighbour),
                ((0, 0), _) => Beyond::Tile(IVec2::NEG_X),
                ((TILE_CELLS, TILE_CELLS), _) => Beyond::Tile(IVec2::X),
                (_, (0, 0)) => Beyond::Tile(IVec2::NEG_Y),
                (_, (TILE_CELLS, TILE_CELLS)) => Beyond::Tile(IVec2::Y),
                _ => Beyond::Wall,
            };
            Edge { ends: [from, to].map(|cell| origin + cell.as_vec3() * Vec3::new(CELL, CELL_HEIGHT, CELL)), beyond }
        });
    let part = &detail.meshes[index];
    let triangles = &detail.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];
    let vertex = |index: u8| origin + detail.vertices[part.base_vertex_index as usize + usize::from(index)];
    let surface: Vec<_> = triangles.iter().map(|corners| corners.map(vertex)).collect();
    Polygon { edges: edges.collect(), bounds: Aabb::around(surface.iter().flatten().copied()), surface }
}
