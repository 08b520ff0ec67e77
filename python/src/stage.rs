//! A renderer with its one scene.

use std::collections::{BTreeMap, BTreeSet};

use proscenium::{
    asset::Transform,
    command::View,
    embed,
    render::{Renderer, RendererOptions},
};
use pyo3::prelude::*;

use crate::{
    errors::{render_error, value_error},
    extents::{Corners, MeshBounds, union},
    group::{Group, Members},
};

pub struct Stage {
    pub renderer: Renderer,
    pub scene: embed::Scene,
    /// The look of every picture.
    pub view: View,
    /// Only its legend is used.
    pub key: embed::Tools,
    /// By the id of the first member.
    pub groups: BTreeMap<u32, Group>,
    /// In order, so that the same calls give the same picture.
    changed: BTreeSet<u32>,
    pub mesh_bounds: MeshBounds,
    /// Around each group that has not changed since that was asked for.
    pub extents: BTreeMap<u32, Option<Corners>>,
    /// Whether it has had a sun that casts shadows.
    pub has_sun_shadows: bool,
    next_id: u32,
    /// How far the clock is to move on with the next packet.
    pub unsent_seconds: f64,
}

impl Stage {
    pub fn new(options: &RendererOptions) -> PyResult<Self> {
        let mut renderer = Renderer::new(options).map_err(render_error)?;
        let scene = embed::Scene::new(renderer.writer());
        let mut view = View::new(scene.id(), (1, 1), Transform::IDENTITY);
        view.see_through_shadows = true;
        Ok(Self {
            renderer,
            scene,
            view,
            key: embed::Tools::default(),
            groups: BTreeMap::new(),
            changed: BTreeSet::new(),
            mesh_bounds: MeshBounds::default(),
            extents: BTreeMap::new(),
            has_sun_shadows: false,
            next_id: 1,
            unsent_seconds: 0.0,
        })
    }

    /// Returns the first member's id. The others' follow it.
    pub fn add(&mut self, members: Members, count: usize) -> PyResult<u32> {
        let first = self.next_id;
        let next = u32::try_from(count.max(1)).ok().and_then(|count| first.checked_add(count));
        self.next_id = next.ok_or_else(|| value_error("the scene has given out all its 4 billion ids"))?;
        self.groups.insert(first, Group::new(members, count, first));
        self.changed.insert(first);
        Ok(first)
    }

    pub fn group(&self, id: u32) -> PyResult<&Group> {
        self.groups.get(&id).ok_or_else(|| removed(id))
    }

    /// The id of a member's group, and its index there.
    pub fn member(&self, id: u32) -> PyResult<(u32, usize)> {
        let found = self
            .groups
            .range(..=id)
            .next_back()
            .map(|(&first, group)| (first, (id - first) as usize, group.looks.len()));
        found
            .filter(|(_, index, count)| index < count)
            .map(|(first, index, _)| (first, index))
            .ok_or_else(|| removed(id))
    }

    /// A group that is about to change, and the scene of its objects.
    pub fn edit(&mut self, id: u32) -> PyResult<(&mut Group, &mut embed::Scene)> {
        let group = self.groups.get_mut(&id).ok_or_else(|| removed(id))?;
        self.changed.insert(id);
        Ok((group, &mut self.scene))
    }

    pub fn remove(&mut self, id: u32) -> PyResult<()> {
        self.changed.remove(&id);
        self.extents.remove(&id);
        self.groups.remove(&id).ok_or_else(|| removed(id))?.remove(&mut self.scene, self.renderer.writer())
    }

    /// Writes all changes to the packet. A refused one is the error, and does not hold back the others.
    pub fn send(&mut self) -> PyResult<()> {
        let (writer, mut outcome) = (self.renderer.writer(), Ok(()));
        while let Some(id) = self.changed.pop_first() {
            self.extents.remove(&id);
            let group = self.groups.get_mut(&id).ok_or_else(|| removed(id))?;
            outcome =
                outcome.and(group.settle(&mut self.scene)).and(group.send(&self.scene, writer).map_err(value_error));
        }
        if self.unsent_seconds != 0.0 {
            // Clips move a model's parts.
            self.extents.retain(|id, _| self.groups[id].objects().is_empty());
        }
        let updated = self.scene.update(writer, std::mem::take(&mut self.unsent_seconds) as f32);
        outcome.and(updated.map_err(value_error))
    }

    /// Around all that was sent, in whichever partition.
    pub fn extent(&mut self) -> Option<Corners> {
        union(self.groups.iter().filter_map(|(&id, group)| {
            let boxes = group.boxes(&self.scene, &self.mesh_bounds).map(|(_, corners)| corners);
            *self.extents.entry(id).or_insert_with(|| union(boxes))
        }))
    }

    /// Sends the changes where no picture follows. It ends the frame, or else a loop of such calls would fill the packet.
    pub fn catch_up(&mut self) -> PyResult<()> {
        self.send().and(self.renderer.end_frame().map_err(render_error))
    }
}

fn removed(id: u32) -> PyErr {
    value_error(format_args!("the object with the id {id} was removed"))
}
