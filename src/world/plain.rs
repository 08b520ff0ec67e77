//! Short ways in and out of the world for an actor that is one component and has no hooks: most of a large scene.
//!
//! Nothing can watch such an actor pass through its stages, so it is made as it would be after the last. While hooks
//! are logged it takes the long way, like any other.

use std::any::TypeId;

use super::{
    Actor, ActorId, Component, StaticMesh, World,
    class::{Classes, Value},
    scene_link::SceneLink,
    slots::{ActorSlot, ComponentSlot, Flags, NONE},
    state::Phase,
};
use crate::{
    animation::Animator,
    asset::Transform,
    command::{HandleTable, ProxyKind, Writer},
};

/// After more adds than this in one frame, the dirty list gives its memory back.
const HUGE_LOAD: usize = 1 << 18;

impl World {
    #[inline]
    pub(super) fn spawns_plainly<A: Actor, Root: Component>(&self) -> bool {
        let is_animator = TypeId::of::<Root>() == TypeId::of::<Animator>();
        !A::HAS_HOOKS && !Root::HAS_HOOKS && !is_animator && self.phase == Phase::Playing && self.log.is_none()
    }

    #[inline(always)]
    pub(super) fn spawn_plain<A: Actor, Root: Component>(
        &mut self,
        (class, root_class): (u16, u16),
        actor: A,
        mut root: Root,
        transform: Transform,
    ) -> ActorId {
        let renders = self.scene.is_some() && root.render_state().is_some();
        let flags = Flags::REGISTERED
            | Flags::INITIALIZED
            | Flags::BEGUN
            | Flags::ACTIVE.when(root.auto_activate())
            | Flags::NEEDS_UNINITIALIZE.when(root.wants_initialize_component())
            | Flags::REBUILD.when(renders);
        let value = self.classes.insert_shared(root_class, root);
        let root = self.components.insert(ComponentSlot::new(value, transform, flags));
        if let Some(link) = self.scene.as_mut().filter(|_| renders) {
            link.dirty.push(root.index);
        }
        if TypeId::of::<A>() == TypeId::of::<()>() {
            self.actors.set_plain(root.index);
        } else {
            self.actors[root.index] = ActorSlot { value: self.classes.insert(class, actor), ..ActorSlot::PLAIN };
        }
        self.actor_count += 1;
        ActorId(root)
    }

    /// Returns whether the actor was alive and plain, and so is gone.
    #[inline(always)]
    pub(super) fn destroy_plain(&mut self, ActorId(handle): ActorId) -> bool {
        let (actor, Some(slot)) = (self.actors[handle.index], self.components.get(handle)) else { return false };
        let ComponentSlot { links, proxy, value, flags, proxy_kind, .. } = *slot;
        let is_plain = !actor.flags.has(Flags::HAS_HOOKS | Flags::HAS_OWNER | Flags::HAS_TIMERS | Flags::DYING)
            && !flags.has(Flags::HAS_HOOKS | Flags::WATCHED)
            && links == NONE;
        // A call that runs hooks may be holding its index.
        if !is_plain || self.depth > 0 || self.log.is_some() {
            return false;
        }
        self.components.remove_at(handle.index);
        if let (Some(kind), Some(link)) = (proxy_kind, &mut self.scene) {
            link.removed.push((proxy, self.classes.primitive_key(value, kind)));
        }
        self.actor_count -= 1;
        self.classes.remove(actor.value);
        self.classes.remove(value);
        true
    }

    /// Sends the moves of unattached components and the adds of unattached static meshes, and takes them off the
    /// dirty list. It leaves whatever the writer refuses, to be reported.
    #[inline(never)]
    pub(super) fn send_plain(&mut self, link: &mut SceneLink, writer: &mut Writer) {
        let class = self.classes.of_component::<StaticMesh>();
        let adds = std::mem::take(&mut link.batched_adds).min(link.dirty.len());
        writer.reserve(adds);
        let (mut dirty, mut next, mut kept) = (std::mem::take(&mut link.dirty), 0, 0);
        while next < dirty.len() {
            let start = next;
            if self.components.at_mut(dirty[next]).is_none_or(|slot| slot.links == NONE) {
                next += send_moves(&mut self.components, writer, &dirty[next..]);
                next += self.send_adds(link, writer, class, &dirty[next..]);
            }
            if next == start {
                dirty[kept] = dirty[next];
                (kept, next) = (kept + 1, next + 1);
            }
        }
        dirty.truncate(kept);
        if adds > HUGE_LOAD {
            dirty.shrink_to_fit();
        }
        link.dirty = dirty;
    }

    /// Returns how many from the start of the list were such adds.
    #[inline(never)]
    fn send_adds(&mut self, link: &mut SceneLink, writer: &mut Writer, class: u16, dirty: &[u32]) -> usize {
        let wanted = Flags::REGISTERED | Flags::REBUILD;
        for (done, &component) in dirty.iter().enumerate() {
            let Some(slot) = self.components.at_mut(component) else { continue };
            let is_new = slot.links == NONE
                && slot.proxy_kind.is_none()
                && slot.flags & (wanted | Flags::HIDDEN | Flags::REFUSED) == wanted
                && !self.actors[component].flags.has(Flags::HIDDEN);
            if !is_new {
                return done;
            }
            let shared = slot.value.shared_mesh().map(|key| &self.classes.shared_meshes[key]);
            let prepared = match shared.filter(|shared| shared.template.0 == link.mesh_handles.round) {
                Some(shared) => Some((shared.primitive_key, shared.template.1)),
                None => prepare_add(&mut self.classes, link, writer, class, slot.value),
            };
            let Some((primitive_key, template)) = prepared else { return done };
            let Ok(proxy) = writer.add_from_template(template, slot.transform.matrix()) else { return done };
            link.mesh_handles.retain(primitive_key);
            (slot.proxy, slot.proxy_kind) = (proxy, Some(ProxyKind::StaticMesh));
            slot.flags.set(Flags::DIRTY, false);
        }
        dirty.len()
    }
}

/// Returns how many from the start of the list were plain moves.
#[inline(never)]
fn send_moves(components: &mut HandleTable<ComponentSlot>, writer: &mut Writer, dirty: &[u32]) -> usize {
    for (done, &component) in dirty.iter().enumerate() {
        let Some(slot) = components.at_mut(component) else { continue };
        let has_only_moved =
            slot.links == NONE && slot.proxy_kind.is_some() && slot.flags & Flags::DIRTY == Flags::MOVED;
        if !has_only_moved || writer.move_live_proxy(slot.proxy, slot.transform.matrix()).is_err() {
            return done;
        }
        slot.flags.set(Flags::DIRTY, false);
    }
    dirty.len()
}

/// A static mesh's key in the mesh handles, and its template. `class` is that of static meshes.
#[inline(never)]
fn prepare_add(
    classes: &mut Classes<World>,
    link: &mut SceneLink,
    writer: &mut Writer,
    class: u16,
    value: Value,
) -> Option<(u32, u32)> {
    value.item_of(class)?;
    let mut state = classes.render_state(value)?;
    let (primitive_key, template) = link.mesh_handles.prepare_static(writer, link.id, state.appearance()?)?;
    state.take_changes();
    classes.set_primitive_key(value, primitive_key);
    if let Some(key) = value.shared_mesh() {
        classes.shared_meshes[key].template = (link.mesh_handles.round, template);
    }
    Some((primitive_key, template))
}
