//! Where components are, and what they are attached to.

use glam::{Affine3A, Vec3};

use super::{
    ComponentId, Object, World, WorldError,
    links::{Links, Socket},
    slots::{Flags, NONE},
};
use crate::{
    animation::{Animator, UnknownNode},
    asset::{Transform, unpack_affine},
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
        let component = self.placed(component.into())?;
        self.components[component].transform = transform.into();
        self.mark_moved(component);
        Ok(())
    }

    /// Moves a component without turning or scaling it.
    #[inline]
    pub fn set_translation(&mut self, component: impl Into<Object>, translation: Vec3) -> Result<(), WorldError> {
        let component = self.placed(component.into())?;
        self.components[component].transform.translation = translation;
        self.mark_moved(component);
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
        // Only a child with children can close a longer cycle, which keeps building a chain linear.
        let has_children = self.links_at(child).is_some_and(|links| links.first_child != NONE);
        let mut ancestors = std::iter::successors(Some(parent), |&ancestor| self.parent_at(ancestor));
        if child == parent || (has_children && ancestors.any(|ancestor| ancestor == child)) {
            return Err(WorldError::AttachmentCycle);
        }
        self.link(child, parent, socket);
        Ok(())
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
                parent: NONE,
                first_child: NONE,
                next_sibling: NONE,
                previous_sibling: NONE,
                socket: None,
                instance_data: None,
                #[cfg(feature = "physics")]
                collider: NONE,
                world_from_component: None,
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
            if self.components[child].actor != kept_actor {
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

    fn mark_descendants(&mut self, component: u32) {
        self.stack.push(component);
        while let Some(parent) = self.stack.pop() {
            let links = &mut self.links[self.components[parent].links as usize];
            // Below one that has not been sent since it moved, all are marked already.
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
        let local = unpack_affine(&self.components[component].transform.matrix());
        self.links_at(component)
            .and_then(|links| links.socket.as_ref())
            .map_or(local, |socket| socket.parent_from_node * local)
    }

    /// A component's transform, measured from its origin.
    pub(super) fn compose(&self, mut component: u32) -> Affine3A {
        let mut matrix = self.parent_from_component(component);
        while let Some(parent) = self.parent_at(component) {
            if let Some(world_from_parent) = self.links_at(parent).and_then(|links| links.world_from_component) {
                return unpack_affine(&world_from_parent) * matrix;
            }
            (matrix, component) = (self.parent_from_component(parent) * matrix, parent);
        }
        matrix
    }

    /// A component's world transform. It remembers those of its ancestors, so each is composed once a frame.
    #[inline]
    pub(super) fn settle(&mut self, component: u32) -> Affine3A {
        let slot = &self.components[component];
        if slot.links == NONE { slot.transform.unpack().into() } else { self.settle_linked(component) }
    }

    fn settle_linked(&mut self, mut component: u32) -> Affine3A {
        // Parents are listed before their children, so most find theirs settled.
        if let Some(parent) =
            self.parent_at(component).and_then(|parent| self.links_at(parent)?.world_from_component.as_ref())
        {
            let matrix = unpack_affine(parent) * self.parent_from_component(component);
            self.links[self.components[component].links as usize].world_from_component = Some(matrix.into());
            return matrix;
        }
        let mut matrix = Affine3A::IDENTITY;
        while let Some(links) = self.links_at(component) {
            if let Some(settled) = links.world_from_component {
                matrix = settled.into();
                break;
            }
            let parent = links.parent;
            self.stack.push(component);
            if parent == NONE {
                break;
            }
            component = parent;
        }
        while let Some(below) = self.stack.pop() {
            matrix *= self.parent_from_component(below);
            self.links_mut(below).world_from_component = Some(matrix.into());
        }
        matrix
    }
}
