//! Repairs to rerecast's contours, for two cases that its version 0.5 cannot make polygons of.

use glam::Vec3Swizzles;
use rerecast::{Contour, ContourSet, RegionVertexId};

/// Twice the area over the ground. It is below 0 for an outline, and above for a hole.
fn signed_area(contour: &Contour) -> i64 {
    let corners = contour.vertices.iter().map(|(cell, _)| cell.xz().as_i64vec2());
    corners.clone().zip(corners.cycle().skip(1)).map(|(from, to)| from.perp_dot(to)).sum()
}

pub(super) fn repair(set: &mut ContourSet) {
    // Removing the vertices with this flag can loop for ever. Tiles are joined by the overlap of their edges, so they may stay.
    for (_, flags) in set.contours.iter_mut().flat_map(|contour| &mut contour.vertices) {
        *flags &= !RegionVertexId::BORDER_VERTEX.bits();
    }
    // A region that goes round an obstacle has a hole, which rerecast would take for an outline.
    let holes: Vec<_> = set.contours.extract_if(.., |contour| signed_area(contour) > 0).collect();
    let holed: Vec<_> =
        set.contours.extract_if(.., |outline| holes.iter().any(|hole| hole.region == outline.region)).collect();
    for outline in holed {
        set.contours.extend(triangulate(&outline, holes.iter().filter(|hole| hole.region == outline.region)));
    }
}

/// Each triangle is an outline of its own.
fn triangulate<'a>(outline: &Contour, holes: impl Iterator<Item = &'a Contour>) -> Vec<Contour> {
    let (mut vertices, mut hole_starts, mut indices) = (outline.vertices.clone(), Vec::new(), Vec::<usize>::new());
    for hole in holes {
        hole_starts.push(vertices.len());
        vertices.extend(&hole.vertices);
    }
    earcut::Earcut::new().earcut(
        vertices.iter().map(|(cell, _)| cell.xz().as_dvec2().to_array()),
        &hole_starts,
        &mut indices,
    );
    let triangles = indices.chunks(3).map(|corners| {
        let corners = corners.iter().map(|&index| vertices[index]).collect();
        let mut triangle =
            Contour { vertices: corners, raw_vertices: Vec::new(), region: outline.region, area: outline.area };
        if signed_area(&triangle) > 0 {
            triangle.vertices.reverse();
        }
        triangle
    });
    triangles.filter(|triangle| signed_area(triangle) != 0).collect()
}
