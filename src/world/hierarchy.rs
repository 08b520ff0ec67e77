//! Where components are, and what they are attached to.

use glam::{Affine3A, Vec3};
use smallvec::SmallVec;

use super::{
    ComponentId, Object, World, WorldError,
    links::{Links, Socket},
    slots::{Flags, NONE, PackedTransform},
};
use crate::{
    animation::{Animator, UnknownNode},
    asset::{Transform, pack_affine, unpack_affine},
};

impl World {
    /// A component's place in its parent, or from its [origin](Self::set_origin) if it has no parent.
    #[inline]
    pub fn transform(&self, component: impl Into<Object>) -> Result<Transform, WorldError> {
        Ok(self.components[self.placed(component.into())?].transform.unpack())
    }

    /// Moves a component, and with it all that is attached to it.
    #[inline(always)]
    pub fn set_transform(&mut self, component: impl Into<Object>, transform: Transform) -> Result<(), WorldError> {
        self.move_component(component.into(), |own| *own = transform.into())
    }

    /// Moves a component without turning or scaling it.
    #[inline]
    pub fn set_translation(&mut self, component: impl Into<Object>, translation: Vec3) -> Result<(), WorldError> {
        self.move_component(component.into(), |own| own.translation = translation)
    }

    #[inline(always)]
    fn move_component(&mut self, object: Object, edit: impl FnOnce(&mut PackedTransform)) -> Result<(), WorldError> {
        let (component, slot) =
            (object.handle().index, self.components.get_mut(object.handle()).ok_or(WorldError::Gone)?);
        edit(&mut slot.transform);
        let has_links = slot.links != NONE;
        if let Some(link) = &mut self.scene {
            link.mark(component, &mut slot.flags, Flags::MOVED);
        }
        if has_links {
            self.mark_descendants(component);
        }
        Ok(())
    }

    /// A component's transform composed with all its parents'.
    pub fn world_transform(&self, component: impl Into<Object>) -> Result<Affine3A, WorldError> {
        let component = self.placed(component.into())?;
        Ok(self.add_origin(component, self.compose(component)))
    }

    /// Where a component is in the world.
    pub fn position(&self, component: impl Into<Object>) -> Result<Vec3, WorldError> {
        Ok(self.world_transform(component)?.translation.into())
    }

    /// Moves a component to a place in the world, whatever it is attached to. Under a parent of scale 0 no place
    /// can be reached, so that is refused.
    pub fn set_world_transform(
        &mut self,
        component: impl Into<Object>,
        mut transform: Transform,
    ) -> Result<(), WorldError> {
        let component = component.into();
        let index = self.placed(component)?;
        if let Some(origin) = self.origin_at(index) {
            transform.translation = (transform.translation.as_dvec3() - origin).as_vec3();
        }
        let Some(parent) = self.parent_at(index) else { return self.set_transform(component, transform) };
        let socket = self.links_at(index).and_then(|links| links.socket.as_ref());
        let world_from_mount =
            self.compose(parent) * socket.map_or(Affine3A::IDENTITY, |socket| socket.parent_from_node);
        // Once rotated, a flattened matrix's determinant is rounding error rather than zero.
        let axes = world_from_mount.matrix3;
        let volume = axes.x_axis.normalize().cross(axes.y_axis.normalize()).dot(axes.z_axis.normalize());
        let mount_from_world = (volume.abs() > 1e-6).then(|| world_from_mount.inverse()).filter(Affine3A::is_finite);
        let local = mount_from_world.ok_or(WorldError::SingularParent)? * Affine3A::from(transform);
        self.set_transform(component, local.into())
    }

    /// The component that a component is attached to.
    pub fn parent(&self, component: impl Into<Object>) -> Option<ComponentId> {
        self.parent_at(self.placed(component.into()).ok()?).map(|parent| self.component_id(parent))
    }

    /// Attaches a component to another, of any actor. Its transform becomes its place in that one.
    pub fn attach(&mut self, child: impl Into<Object>, parent: impl Into<Object>) -> Result<(), WorldError> {
        self.attach_at(child.into(), parent.into(), None)
    }

    /// Attaches a component to a node or joint of an [`Animator`], whose pose it follows from then on.
    pub fn attach_to_node(
        &mut self,
        child: impl Into<Object>,
        animator: impl Into<Object>,
        node: usize,
    ) -> Result<(), WorldError> {
        let parent = animator.into();
        let animator = self.component::<Animator>(parent)?;
        let parent_from_node =
            animator.model_from_node(node).ok_or(UnknownNode { node, count: animator.skeleton().nodes().len() })?;
        self.attach_at(child.into(), parent, Some(Socket { node, parent_from_node }))
    }

    /// Lets a component go from its parent, where it is.
    pub fn detach(&mut self, child: impl Into<Object>) -> Result<(), WorldError> {
        self.detach_in_place(self.live_component(child.into())?);
        Ok(())
    }

    fn attach_at(&mut self, child: Object, parent: Object, socket: Option<Socket>) -> Result<(), WorldError> {
        let (child, parent) = (self.placed(child)?, self.placed(parent)?);
        if !self.is_component_alive(child) || !self.is_component_alive(parent) {
            return Err(WorldError::Gone);
        }
        if child == parent || (self.parent_at(child) != Some(parent) && self.is_below(parent, child)) {
            return Err(WorldError::AttachmentCycle);
        }
        self.link(child, parent, socket);
        Ok(())
    }

    /// It marks `above` as moved, and sees whether that reaches `component`. A walk up would cost a deep chain's length for
    /// each of its links, and this costs only what has changed since the last call.
    fn is_below(&mut self, component: u32, above: u32) -> bool {
        if self.parent_at(component).is_none() || self.links_at(above).is_none_or(|links| links.first_child == NONE) {
            return false;
        }
        self.compose(component);
        self.mark_moved(above);
        self.links_mut(component).world_from_component.get().is_none()
    }

    #[inline]
    pub(super) fn links_at(&self, component: u32) -> Option<&Links> {
        self.links.get(self.components[component].links as usize)
    }

    #[inline]
    pub(super) fn parent_at(&self, component: u32) -> Option<u32> {
        self.links_at(component).map(|links| links.parent).filter(|&parent| parent != NONE)
    }

    /// Makes them if it has none.
    pub(super) fn links_mut(&mut self, component: u32) -> &mut Links {
        let key = &mut self.components[component].links;
        if *key == NONE {
            let links = Links {
                actor: component,
                next_in_actor: NONE,
                previous_in_actor: component,
                parent: NONE,
                first_child: NONE,
                next_sibling: NONE,
                previous_sibling: NONE,
                socket: None,
                instance_data: None,
                #[cfg(feature = "physics")]
                collider: NONE,
                world_from_component: None.into(),
            };
            *key = self.links.insert(links) as u32;
        }
        &mut self.links[*key as usize]
    }

    pub(super) fn link(&mut self, child: u32, parent: u32, socket: Option<Socket>) {
        self.unlink(child);
        let next = std::mem::replace(&mut self.links_mut(parent).first_child, child);
        if next != NONE {
            self.links_mut(next).previous_sibling = child;
        }
        let links = self.links_mut(child);
        (links.parent, links.next_sibling, links.socket) = (parent, next, socket.map(Box::new));
        self.mark_moved(child);
        self.spread_origin(child, self.origin_at(parent).unwrap_or_default());
        // It may be a skeletal mesh that has found its animator.
        self.mark(child, Flags::POSED);
    }

    fn unlink(&mut self, child: u32) {
        let Some(parent) = self.parent_at(child) else { return };
        let links = self.links_mut(child);
        let (previous, next) = (links.previous_sibling, links.next_sibling);
        (links.parent, links.previous_sibling, links.next_sibling, links.socket) = (NONE, NONE, NONE, None);
        match previous {
            NONE => self.links_mut(parent).first_child = next,
            _ => self.links_mut(previous).next_sibling = next,
        }
        if next != NONE {
            self.links_mut(next).previous_sibling = previous;
        }
    }

    fn detach_in_place(&mut self, child: u32) {
        if self.parent_at(child).is_some() {
            self.components[child].transform = Transform::from(self.compose(child)).into();
            self.unlink(child);
            self.mark_moved(child);
        }
    }

    /// Lets go of all children but those of this actor.
    #[inline]
    pub(super) fn detach_children(&mut self, component: u32, kept_actor: u32) {
        let mut next = self.links_at(component).map_or(NONE, |links| links.first_child);
        while next != NONE {
            let child = next;
            next = self.links_mut(child).next_sibling;
            if self.actor_at(child) != kept_actor {
                self.log_component(child, "detach");
                self.detach_in_place(child);
            }
        }
    }

    /// What still hangs from it is being freed too.
    #[inline]
    pub(super) fn free_links(&mut self, component: u32) {
        if self.components[component].links == NONE {
            return;
        }
        self.posing.controls.remove(&component);
        self.origins.remove(&component);
        self.unlink(component);
        while let Some(child) = Some(self.links_mut(component).first_child).filter(|&child| child != NONE) {
            self.unlink(child);
        }
        self.links.remove(self.components[component].links as usize);
    }

    #[inline(always)]
    pub(super) fn mark_moved(&mut self, component: u32) {
        self.mark(component, Flags::MOVED);
        if self.components[component].links != NONE {
            self.mark_descendants(component);
        }
    }

    #[inline(never)]
    fn mark_descendants(&mut self, component: u32) {
        self.stack.push(component);
        while let Some(parent) = self.stack.pop() {
            let links = &mut self.links[self.components[parent].links as usize];
            // Below one that has not been composed since it moved, all are marked already.
            if links.world_from_component.take().is_none() {
                continue;
            }
            #[cfg(feature = "physics")]
            if links.collider != NONE {
                self.collision.note_moved(links.collider);
            }
            let mut child = links.first_child;
            while child != NONE {
                self.mark(child, Flags::MOVED);
                self.stack.push(child);
                child = self.links[self.components[child].links as usize].next_sibling;
            }
        }
    }

    #[inline(always)]
    fn parent_from_component(&self, component: u32) -> Affine3A {
        let local = self.components[component].transform.unpack().to_affine();
        self.links_at(component)
            .and_then(|links| links.socket.as_ref())
            .map_or(local, |socket| socket.parent_from_node * local)
    }

    /// A component's transform, measured from its origin. It is remembered with its ancestors', until one of them moves.
    #[inline]
    pub(super) fn compose(&self, component: u32) -> Affine3A {
        let Some(links) = self.links_at(component) else { return self.components[component].transform.unpack().into() };
        if let Some(known) = links.world_from_component.get() {
            return unpack_affine(&known);
        }
        // Parents are listed before their children, so most find theirs known.
        let of_parent =
            (links.parent != NONE).then(|| self.links_at(links.parent)?.world_from_component.get()).flatten();
        let Some(world_from_parent) = of_parent else { return self.compose_from_above(component) };
        let matrix = unpack_affine(&world_from_parent) * self.parent_from_component(component);
        links.world_from_component.set(Some(pack_affine(&matrix)));
        matrix
    }

    #[inline(never)]
    fn compose_from_above(&self, component: u32) -> Affine3A {
        let known = |component: u32| self.links_at(component)?.world_from_component.get();
        // It may be too deep for recursion.
        let mut unknown = SmallVec::<[u32; 32]>::new();
        let (mut next, mut world_from_parent) = (Some(component), None);
        while let Some(component) = next.filter(|_| world_from_parent.is_none()) {
            unknown.push(component);
            next = self.parent_at(component);
            world_from_parent = next.and_then(known);
        }
        let mut matrix = world_from_parent.map_or(Affine3A::IDENTITY, |known| unpack_affine(&known));
        while let Some(below) = unknown.pop() {
            matrix *= self.parent_from_component(below);
            self.links[self.components[below].links as usize].world_from_component.set(Some(pack_affine(&matrix)));
        }
        matrix
    }
}
