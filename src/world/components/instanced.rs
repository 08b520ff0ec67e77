use std::{ops::Range, sync::Arc};

use glam::{Affine3A, Vec4};

use super::{Appearance, Materials};
use crate::{
    asset::Mesh,
    command::{CommandError, Instance, ProxyId, Writer},
};

/// A mesh, drawn once for each instance. Editing instances keeps the proxy, and uploads only those that changed.
#[derive(Clone, Debug, Default)]
pub struct InstancedMesh {
    pub(super) appearance: Appearance,
    instances: Vec<Instance>,
    /// One for each instance, once any has had data.
    data: Option<Vec<Vec4>>,
    /// In any order, and with repeats.
    edited: Vec<u32>,
}

impl InstancedMesh {
    /// A mesh with one material, or one for each section, at each of these places in the component.
    pub fn new(mesh: &Arc<Mesh>, materials: impl Into<Materials>, instances: Vec<Instance>) -> Self {
        Self { appearance: Appearance::new(mesh, materials.into()), instances, data: None, edited: Vec::new() }
    }

    /// All of them.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// One instance, which will be sent again.
    #[inline]
    pub fn instance_mut(&mut self, index: usize) -> Option<&mut Instance> {
        self.note_edit(index);
        self.instances.get_mut(index)
    }

    /// What a user's shader reads as one instance's `instance_data`, which will be sent again. It starts as zero.
    pub fn data_mut(&mut self, index: usize) -> Option<&mut Vec4> {
        self.instance_mut(index)?;
        self.data.get_or_insert_with(|| vec![Vec4::ZERO; self.instances.len()]).get_mut(index)
    }

    /// Adds an instance, and returns its index.
    pub fn push(&mut self, instance: Instance) -> usize {
        self.instances.push(instance);
        self.data.iter_mut().for_each(|data| data.push(Vec4::ZERO));
        self.note_edit(self.instances.len() - 1);
        self.instances.len() - 1
    }

    /// Removes an instance. The last one takes its index.
    pub fn swap_remove(&mut self, index: usize) -> Option<Instance> {
        self.note_edit(index);
        self.data.iter_mut().filter(|data| index < data.len()).for_each(|data| _ = data.swap_remove(index));
        (index < self.instances.len()).then(|| self.instances.swap_remove(index))
    }

    /// Keeps the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.instances.truncate(count);
        self.data.iter_mut().for_each(|data| data.truncate(count));
    }

    #[inline]
    fn note_edit(&mut self, index: usize) {
        // A component without a proxy is never sent, and its list must not grow for ever.
        if self.edited.len() > self.instances.len() * 2 {
            self.tidy_edits();
        }
        if index < self.instances.len() {
            self.edited.push(index as u32);
        }
    }

    fn tidy_edits(&mut self) {
        self.edited.sort_unstable();
        self.edited.dedup();
        self.edited.truncate(self.edited.partition_point(|&index| (index as usize) < self.instances.len()));
    }

    pub(in crate::world) fn send_all(&mut self, writer: &mut Writer, proxy: ProxyId) -> Result<(), CommandError> {
        self.edited.clear();
        self.send(writer, proxy, 0..self.instances.len())
    }

    pub(in crate::world) fn send_edits(&mut self, writer: &mut Writer, proxy: ProxyId) -> Result<(), CommandError> {
        self.tidy_edits();
        let mut sent = writer.truncate_instances(proxy, self.instances.len());
        for run in self.edited.chunk_by(|a, b| a + 1 == *b) {
            sent = sent.and(self.send(writer, proxy, run[0] as usize..run[0] as usize + run.len()));
        }
        self.edited.clear();
        sent
    }

    /// An instance that is refused is sent as one of no size, so that the others keep their indices.
    #[inline]
    fn send(&self, writer: &mut Writer, proxy: ProxyId, range: Range<usize>) -> Result<(), CommandError> {
        let sent = writer.set_instances(proxy, range.start, &self.instances[range.clone()]).inspect_err(|_| {
            for index in range.clone() {
                if writer.set_instances(proxy, index, &self.instances[index..=index]).is_err() {
                    _ = writer.set_instances(proxy, index, &[Instance::new(Affine3A::ZERO)]);
                }
            }
        });
        self.data.as_ref().map_or(sent, |data| sent.and(writer.set_instance_data(proxy, range.start, &data[range])))
    }
}
