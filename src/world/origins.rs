//! Double-precision origins. A hierarchy has one, of which each of its components has a copy.

use glam::{Affine3A, DVec3};

use super::{
    Object, World, WorldError,
    links::ComponentOrigin,
    slots::{Flags, NONE},
};
use crate::command::{CommandError, ProxyId, Writer, is_valid_origin};

impl World {
    /// Sets the point of the world, in double precision, that an unattached component's transform is measured from.
    /// All that is attached to it follows. Each coordinate may be up to 10⁹ m.
    ///
    /// Drawing and picking are then as exact as at the world's zero, from a camera whose origin is nearby. Collision,
    /// sound and the calls that take or give world transforms stay in single precision. Origins are not replicated.
    pub fn set_origin(&mut self, component: impl Into<Object>, origin: DVec3) -> Result<(), WorldError> {
        let component = self.placed(component.into())?;
        if self.parent_at(component).is_some() {
            return Err(WorldError::Attached);
        }
        if !is_valid_origin(origin) {
            return Err(WorldError::BadOrigin);
        }
        self.spread_origin(component, origin);
        Ok(())
    }

    /// The origin of the hierarchy that a component is in.
    pub fn origin(&self, component: impl Into<Object>) -> Result<DVec3, WorldError> {
        Ok(self.origin_at(self.placed(component.into())?).unwrap_or_default())
    }

    /// Where a component is in the world, in double precision.
    pub fn precise_position(&self, component: impl Into<Object>) -> Result<DVec3, WorldError> {
        let component = self.placed(component.into())?;
        Ok(self.origin_at(component).unwrap_or_default() + self.compose(component).translation.as_dvec3())
    }

    #[inline]
    pub(super) fn origin_at(&self, component: u32) -> Option<DVec3> {
        self.origins.get(&component).map(|origin| origin.point)
    }

    /// Turns a transform that is measured from a component's origin into one measured from the world's zero.
    #[inline]
    pub(super) fn add_origin(&self, component: u32, mut transform: Affine3A) -> Affine3A {
        if let Some(origin) = self.origin_at(component) {
            transform.translation = (origin + transform.translation.as_dvec3()).as_vec3a();
        }
        transform
    }

    /// Gives a component, and all that is attached to it, this origin.
    pub(super) fn spread_origin(&mut self, component: u32, origin: DVec3) {
        if self.origin_at(component).unwrap_or_default() == origin {
            return;
        }
        // Having links keeps a component off the fast path for plain meshes, which knows no origin.
        self.links_mut(component);
        self.mark_moved(component);
        self.stack.push(component);
        while let Some(parent) = self.stack.pop() {
            self.mark(parent, Flags::MOVED);
            self.origins.insert(parent, ComponentOrigin { point: origin, is_sent: false });
            let mut child = self.links_mut(parent).first_child;
            while child != NONE {
                self.stack.push(child);
                child = self.links_mut(child).next_sibling;
            }
        }
    }

    /// Sends a component's origin if it has changed, or if its proxy is not the one that it had before.
    pub(super) fn send_origin(
        &mut self,
        writer: &mut Writer,
        component: u32,
        old_proxy: Option<ProxyId>,
    ) -> Result<(), CommandError> {
        let slot = &self.components[component];
        let Some(origin) = self.origins.get_mut(&component).filter(|_| slot.proxy_kind.is_some()) else {
            return Ok(());
        };
        let (point, was_sent) = (origin.point, std::mem::replace(&mut origin.is_sent, true));
        if point == DVec3::ZERO {
            self.origins.remove(&component);
        }
        if was_sent && old_proxy == Some(slot.proxy) { Ok(()) } else { writer.set_origin(slot.proxy, point) }
    }
}
