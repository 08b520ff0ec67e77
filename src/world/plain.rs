//! Short ways in and out of the world for an actor that is one component and has no hooks: most of a large scene.
//!
//! Nothing can watch such an actor pass through its stages, so it is made as it would be after the last. While hooks
//! are logged it takes the long way, like any other.

use std::any::TypeId;

use super::{
    Actor, ActorId, Component, RenderState, StaticMesh, World,
    scene_link::SceneLink,
    slots::{ActorSlot, ComponentSlot, Flags, NONE, Stage},
    state::Phase,
};
use crate::{
    animation::Animator,
    asset::Transform,
    command::{ProxyKind, Writer},
};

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
        let value = self.classes.insert(root_class, root);
        let root = self.components.insert(ComponentSlot::new(self.actors.next_index(), value, transform, flags)).index;
        if let Some(link) = self.scene.as_mut().filter(|_| renders) {
            link.dirty.push(root);
        }
        let (value, flags) = (self.classes.insert(class, actor), Flags::REGISTERS | Flags::BEGUN);
        self.actor_count += 1;
        ActorId(self.actors.insert(ActorSlot { root, last_component: root, value, flags, stage: Stage::Playing }))
    }

    /// Returns whether the actor was plain, and so is gone.
    #[inline(always)]
    pub(super) fn destroy_plain(&mut self, actor: u32) -> bool {
        let &ActorSlot { root, value, flags, .. } = &self.actors[actor];
        let slot = &self.components[root];
        let is_plain = !flags.has(Flags::HAS_HOOKS | Flags::HAS_OWNER | Flags::HAS_TIMERS)
            && !slot.flags.has(Flags::HAS_HOOKS | Flags::WATCHED)
            && (slot.next_in_actor, slot.links) == (NONE, NONE);
        // A call that runs hooks may be holding its index.
        if !is_plain || self.depth > 0 || self.log.is_some() {
            return false;
        }
        let root_value = slot.value;
        self.destroy_render_state(root);
        self.components.remove_at(root);
        self.actors.remove_at(actor);
        self.actor_count -= 1;
        self.classes.remove(value);
        self.classes.remove(root_value);
        true
    }

    /// Sends the moves of unattached components and the adds of unattached static meshes, and takes them off the
    /// dirty list. It leaves whatever the writer refuses, to be reported.
    #[inline(never)]
    pub(super) fn send_plain(&mut self, link: &mut SceneLink, writer: &mut Writer) {
        let class = self.classes.of_component::<StaticMesh>();
        let meshes = &mut self.classes.store_mut::<StaticMesh>(class).items;
        let SceneLink { id, dirty, mesh_handles, .. } = link;
        let mut kept = 0;
        for place in 0..dirty.len() {
            let component = dirty[place];
            let Some(slot) = self.components.at_mut(component) else { continue };

            let is_shown = || {
                let wanted = Flags::REGISTERED | Flags::REBUILD;
                slot.flags & (wanted | Flags::HIDDEN | Flags::REFUSED) == wanted
                    && !self.actors[slot.actor].flags.has(Flags::HIDDEN)
            };
            let is_sent = if slot.links != NONE {
                false
            } else if slot.proxy_kind.is_some() {
                slot.flags & Flags::DIRTY == Flags::MOVED
                    && writer.move_live_proxy(slot.proxy, slot.transform.matrix()).is_ok()
            } else if let Some(mesh) = slot.value.item_of(class).and_then(|item| meshes[item].as_mut())
                && is_shown()
                && let Some((primitive_key, proxy)) =
                    mesh_handles.add_static(writer, *id, mesh, slot.transform.matrix())
            {
                RenderState::StaticMesh(mesh).take_changes();
                (slot.proxy, slot.primitive_key, slot.proxy_kind) = (proxy, primitive_key, Some(ProxyKind::StaticMesh));
                true
            } else {
                false
            };
            if is_sent {
                slot.flags.set(Flags::DIRTY, false);
            } else {
                dirty[kept] = component;
                kept += 1;
            }
        }
        dirty.truncate(kept);
    }
}
