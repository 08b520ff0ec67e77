//! Lines in a view's world, projected into an overlay.

use glam::{UVec2, Vec2, Vec3};

use super::{
    View,
    overlay::{Overlay, OverlayVertex, Picture},
};

impl Overlay {
    /// Adds lines between points of a view's world, this many pixels wide, in a [vertex's colour](OverlayVertex::color).
    /// Nothing hides them. One without a length is a square dot.
    pub fn add_lines(&mut self, view: &View, lines: impl IntoIterator<Item = [Vec3; 2]>, color: [u8; 4], width: f32) {
        let mut vertices = Vec::new();
        for [from, to] in lines.into_iter().filter_map(|ends| view.project_line(ends)) {
            let along = (to - from).normalize_or(Vec2::X) * width / 2.0;
            let corners = [
                from - along + along.perp(),
                from - along - along.perp(),
                to + along - along.perp(),
                to + along + along.perp(),
            ];
            vertices.extend(corners.map(|position| OverlayVertex { position, uv: Vec2::ZERO, color }));
        }
        let quads =
            (0..vertices.len() as u32).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        self.add(Picture::White, &vertices, &quads.collect::<Vec<_>>(), [UVec2::ZERO, view.size]);
    }
}

impl View {
    /// An end that is too near moves along the line to a little past the near plane.
    pub(crate) fn project_line(&self, [from, to]: [Vec3; 2]) -> Option<[Vec2; 2]> {
        let (camera, near) = (self.world_from_view, self.projection.near_and_far().0);
        let forward = -Vec3::from(camera.z_axis).normalize_or_zero();
        let room = [from, to].map(|end| (end - Vec3::from(camera.translation)).dot(forward) - near - near.abs() * 0.1);
        let cut = from.lerp(to, room[0] / (room[0] - room[1]));
        let [from, to] =
            [(from, room[0]), (to, room[1])].map(|(end, room)| self.project(if room < 0.0 { cut } else { end }));
        (room[0].max(room[1]) >= 0.0).then_some([from?, to?])
    }
}
