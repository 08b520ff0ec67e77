//! What is done to the selection: choosing it, isolating it, and moving it with the gizmo.

use std::{collections::HashSet, ops::Range};

use anyhow::Result;
use proscenium::{
    animation::Animator,
    asset::{Aabb, PartKind, Transform},
    command::{Hit, Outline, ProxyId},
    embed::{Gizmo, GizmoMode},
    glam::{Affine3A, DAffine3, Vec4},
};

use super::state::{Place, State};
use crate::inspection::world_bounds;

const GHOST_OPACITY: f32 = 0.12;

impl State {
    pub fn select(&mut self, place: Option<Place>) {
        self.selection = place;
        self.handling.also_selected.clear();
    }

    pub fn selected(&self) -> impl Iterator<Item = Place> {
        self.selection.into_iter().chain(self.handling.also_selected.iter().copied())
    }

    /// Each with its player.
    fn selected_parts(&self) -> impl Iterator<Item = (usize, usize)> {
        self.selected().flat_map(|(player, row)| {
            self.trees[player].parts_in(self.trees[player].branch(row)).map(move |part| (player, part))
        })
    }

    fn proxy(&self, player: usize, part: usize) -> Option<ProxyId> {
        self.show.world.scene_data(self.show.set.players[player].parts[part]).ok()?.proxy
    }

    fn select_hits(&mut self, hits: &[Hit]) {
        let proxies: HashSet<_> = hits.iter().map(|hit| Some(hit.proxy)).collect();
        let places =
            self.trees.iter().enumerate().flat_map(|(player, tree)| (0..tree.rows.len()).map(move |row| (player, row)));
        let mut places = places.filter(|&(player, row)| {
            self.trees[player].rows[row].parts.iter().any(|&part| proxies.contains(&self.proxy(player, part)))
        });
        (self.selection, self.handling.also_selected) = (places.next(), places.collect());
        self.selection.into_iter().for_each(|(player, row)| self.trees[player].unfold_to(row));
        self.reveals_selection = true;
    }

    pub fn outline(&self) -> Option<Outline> {
        self.selection
            .map(|_| Outline::new(self.selected_parts().filter_map(|(player, part)| self.proxy(player, part))))
    }

    pub fn selection_bounds(&self) -> Result<Aabb> {
        let mut boxes = self
            .selected_parts()
            .map(|(player, part)| world_bounds(&self.show.world, &self.show.set.players[player], part));
        boxes.try_fold(Aabb::EMPTY, |all, one| Ok(all.union(one?)))
    }

    /// Leaves only the selection, or if that was done, brings the others back.
    pub fn toggle_isolation(&mut self) -> Result<()> {
        let isolates = self.handling.isolated.is_none() && self.selection.is_some();
        self.handling.isolated = isolates.then(|| self.selected_parts().collect());
        self.apply_all_hiding()
    }

    pub fn apply_all_hiding(&mut self) -> Result<()> {
        (0..self.trees.len()).try_for_each(|player| self.apply_hiding(player, 0..self.trees[player].rows.len()))
    }

    pub fn apply_hiding(&mut self, index: usize, branch: Range<usize>) -> Result<()> {
        let (player, world) = (&self.show.set.players[index], &mut self.show.world);
        for (part, is_shown) in self.trees[index].shown_parts(branch) {
            let (kind, component) = (&player.model().parts()[part].kind, player.parts[part]);
            let is_other = self.handling.isolated.as_ref().is_some_and(|kept| !kept.contains(&(index, part)));
            let is_ghost = is_other && self.handling.ghosts_others && matches!(kind, PartKind::Mesh(_));
            let is_left_out = is_other && !is_ghost && matches!(kind, PartKind::Mesh(_) | PartKind::Points(_));
            world.set_visible(component, is_shown && !is_left_out)?;
            if let Some(appearance) =
                world.appearance_mut(component).ok().filter(|own| own.options().is_ghost != is_ghost)
            {
                appearance.options_mut().is_ghost = is_ghost;
                appearance.set_tint(Vec4::ONE.with_w(if is_ghost { GHOST_OPACITY } else { 1.0 }));
            }
        }
        Ok(())
    }

    /// Acts on what the pointer has done, and readies the tools for this frame.
    pub fn follow_tools(&mut self) -> Result<()> {
        let events = self.handling.tools.take_events();
        if let Some(hit) = events.picked {
            self.handling.picked = hit.map(|hit| hit.precise_position + self.show.set.origin);
            self.select_hits(hit.as_slice());
        }
        events.selected.into_iter().for_each(|hits| self.select_hits(&hits));
        events.moved.into_iter().try_for_each(|step| self.move_selection(step))?;
        if !self.handling.tools.has_pointer() {
            self.handling.tools.gizmo = self
                .handling
                .gizmo_mode
                .zip(self.selection)
                .map(|(mode, place)| self.gizmo(mode, place))
                .transpose()?;
        }
        // A click is for what is seen through the ghosts.
        self.handling.tools.picks_see_through = self.handling.isolated.is_none() || !self.handling.ghosts_others;
        Ok(())
    }

    fn gizmo(&self, mode: GizmoMode, (index, row): Place) -> Result<Gizmo> {
        let (player, bounds) = (&self.show.set.players[index], self.selection_bounds()?);
        let node =
            self.show.world.component::<Animator>(player.actor)?.model_from_node(self.trees[index].rows[row].node);
        let node = Transform::from(node.unwrap_or_default());
        let middle = if bounds.is_empty() { node.translation + player.offset } else { bounds.center() };
        // Only a node's own axes can be scaled along.
        let rotation = Some(node.rotation).filter(|own| mode == GizmoMode::Scale && own.is_finite());
        Ok(Gizmo::new(mode, (middle.into(), rotation.unwrap_or_default())))
    }

    fn move_selection(&mut self, step: DAffine3) -> Result<()> {
        let mut last_moved: Option<(usize, Range<usize>)> = None;
        for (index, row) in self.selected().collect::<Vec<_>>() {
            // The rows are in order, and a node moves with the one above it.
            if last_moved.as_ref().is_some_and(|(player, branch)| *player == index && branch.contains(&row)) {
                continue;
            }
            last_moved = Some((index, self.trees[index].branch(row)));
            let (offset, node) =
                (Affine3A::from_translation(self.show.set.players[index].offset), self.trees[index].rows[row].node);
            let animator = self.animator(index)?;
            let in_world =
                |node: Option<usize>| offset * node.and_then(|node| animator.model_from_node(node)).unwrap_or_default();
            let moved = in_world(animator.skeleton().nodes()[node].parent).inverse()
                * step.as_affine3a()
                * in_world(Some(node));
            if moved.is_finite() {
                animator.pose_node(node, Some(moved.into()))?;
                self.handling.moved.insert((index, row));
            }
        }
        Ok(())
    }

    /// Gives the nodes that the gizmo has moved back to their file.
    pub fn put_back(&mut self) -> Result<()> {
        for (player, row) in std::mem::take(&mut self.handling.moved) {
            let node = self.trees[player].rows[row].node;
            self.animator(player)?.pose_node(node, None)?;
        }
        Ok(())
    }
}
