//! From dirty flags to one packet a frame.

use glam::{Affine3A, Vec4};

use super::{
    ComponentId, Object, RenderState, World, WorldError, WorldWarning,
    components::Changes,
    scene_link::SceneLink,
    slots::{Flags, NONE},
};
use crate::{
    animation::Animator,
    command::{CommandError, Pose, ProxyId, ProxyKind, Writer},
};

/// The link from a component to its proxy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneData {
    /// Stays the same when the proxy is made anew.
    pub primitive_id: ComponentId,
    /// Its proxy, as of the last [`World::send_render_updates`].
    pub proxy: Option<ProxyId>,
    /// The renderer's frame in which it was last in view, if [`World::watch_visibility`] asked.
    pub last_in_view: Option<u64>,
}

impl World {
    /// Writes all that has changed since the last call to the writer that the world was made with: each dirty
    /// component once, with its final values. What the writer refuses becomes a [warning](Self::take_warnings).
    pub fn send_render_updates(&mut self, writer: &mut Writer) {
        let _span = tracing::info_span!("send_render_updates").entered();
        self.update_reposed();
        self.refresh_sky();
        let Some(mut link) = self.scene.take() else { return };
        writer.update_assets(link.asset_updates.drain(..));
        link.send_removes(writer);
        if std::mem::take(&mut link.is_retired) {
            let old = std::mem::replace(&mut link.id, writer.create_scene());
            _ = writer.destroy_scene(old);
        }
        // It fails only with another renderer's writer, which the changes below report.
        _ = writer.set_time(link.id, self.time());
        let mut has_added = false;
        // With another renderer's writer, each change takes the way that reports it.
        if writer.holds(link.id) && self.log.is_none() {
            self.send_plain(&mut link, writer);
        }
        for place in 0..link.dirty.len() {
            let component = link.dirty[place];
            let Some(slot) = self.components.at_mut(component) else { continue };
            let dirty = slot.flags.take(Flags::DIRTY);
            if !dirty.has(Flags::DIRTY) {
                continue;
            }
            let (proxy, kind, flags) = (slot.proxy, slot.proxy_kind, slot.flags);
            let transform = self.compose(component);
            let mut sent = if dirty == Flags::MOVED && !flags.has(Flags::REFUSED) {
                kind.map_or(Ok(()), |_| writer.set_transform(proxy, transform))
            } else if flags.has(Flags::REGISTERED) {
                let sent =
                    self.send_changes(&mut link, writer, component, dirty, transform).map(|added| has_added |= added);
                sent.and(self.send_instance_data(writer, component))
            } else {
                Ok(())
            };
            if !self.origins.is_empty() {
                sent = sent.and(self.send_origin(writer, component, kind.map(|_| proxy)));
            }
            if !link.view_components.is_empty() {
                sent = sent.and(self.send_view_component(writer, component));
            }
            if let Err(error) = sent {
                let id = self.component_id(component);
                self.warn(WorldWarning::Refused { component: id, class: self.class_of(id.into()).name, error });
            }
        }
        if has_added {
            self.write_log(None, "batch_add_primitives");
        }
        link.dirty.clear();
        link.mesh_handles.end_round(writer);
        self.send_watches(&mut link, writer);
        self.scene = Some(link);
    }

    /// Shows or hides one component, or all of an actor's. A hidden component has no proxy.
    pub fn set_visible(&mut self, object: impl Into<Object>, is_visible: bool) -> Result<(), WorldError> {
        match object.into() {
            Object::Actor(actor) => {
                let actor = self.live_actor(actor)?;
                if self.actors[actor].flags.set(Flags::HIDDEN, !is_visible) {
                    self.for_each_component(actor, |world, component| world.mark(component, Flags::REBUILD));
                }
            }
            component @ Object::Component(_) => {
                let component = self.live_component(component)?;
                if self.components[component].flags.set(Flags::HIDDEN, !is_visible) {
                    self.mark(component, Flags::REBUILD);
                }
            }
        }
        Ok(())
    }

    /// Sets what a user's shader reads as `instance_data` on a static or skeletal mesh, or on all of those that an actor
    /// has. It starts as zero.
    pub fn set_instance_data(&mut self, object: impl Into<Object>, data: Vec4) -> Result<(), WorldError> {
        let mut outcome = Err(WorldError::WrongComponent("static or skeletal mesh"));
        let mut set = |world: &mut Self, component: u32| {
            let state = world.classes.render_state(world.components[component].value);
            if let Some(RenderState::StaticMesh(_) | RenderState::SkeletalMesh(_)) = state {
                **world.links_mut(component).instance_data.get_or_insert_default() = data;
                world.mark(component, Flags::TOUCHED);
                outcome = Ok(());
            }
        };
        match object.into() {
            Object::Actor(actor) => self.live_actor(actor).map(|actor| self.for_each_component(actor, &mut set))?,
            component => self.live_component(component).map(|component| set(self, component))?,
        }
        outcome
    }

    #[inline]
    fn send_instance_data(&self, writer: &mut Writer, component: u32) -> Result<(), CommandError> {
        let slot = &self.components[component];
        let data = self.links.get(slot.links as usize).and_then(|links| links.instance_data.as_deref());
        data.filter(|_| slot.proxy_kind.is_some())
            .map_or(Ok(()), |&data| writer.set_instance_data(slot.proxy, 0, &[data]))
    }

    /// A component's link to its proxy.
    pub fn scene_data(&self, component: impl Into<Object>) -> Result<SceneData, WorldError> {
        let component = self.placed(component.into())?;
        let slot = &self.components[component];
        Ok(SceneData {
            primitive_id: self.component_id(component),
            proxy: slot.proxy_kind.map(|_| slot.proxy),
            last_in_view: self.scene.as_ref().and_then(|link| link.watched.get(&component)?.0),
        })
    }

    /// Starts or stops keeping a mesh component's [`SceneData::last_in_view`]. It costs a little each frame.
    pub fn watch_visibility(&mut self, component: impl Into<Object>, watch: bool) -> Result<(), WorldError> {
        let component = self.live_component(component.into())?;
        let link = self.scene.as_mut().ok_or(WorldError::NoScene)?;
        self.components[component].flags.set(Flags::WATCHED, watch);
        if watch {
            link.watched.entry(component).or_default();
        } else {
            link.unwatched.extend(link.watched.remove(&component).and_then(|(_, proxy)| proxy));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn mark(&mut self, component: u32, dirty: Flags) {
        if let Some(link) = &mut self.scene {
            link.mark(component, &mut self.components[component].flags, dirty);
        }
    }

    /// Queues the add. The proxy is built from the values that the component has when the frame ends.
    #[inline]
    pub(super) fn create_render_state(&mut self, component: u32) {
        if self.scene.is_some() && self.classes.render_state(self.components[component].value).is_some() {
            self.log_component(component, "create_render_state");
            self.mark(component, Flags::REBUILD);
        }
    }

    #[inline(always)]
    pub(super) fn destroy_render_state(&mut self, component: u32) {
        let slot = &mut self.components[component];
        if let (Some(kind), Some(link)) = (slot.proxy_kind.take(), &mut self.scene) {
            link.removed.push((slot.proxy, self.classes.primitive_key(slot.value, kind)));
        }
    }

    /// Updates a registered component's proxy in place if it can, and else replaces it. Returns whether it added a
    /// primitive.
    #[inline(never)]
    fn send_changes(
        &mut self,
        link: &mut SceneLink,
        writer: &mut Writer,
        component: u32,
        dirty: Flags,
        transform: Affine3A,
    ) -> Result<bool, CommandError> {
        let is_led = self.components[component].links != NONE && self.take_leaders_pose(link, component);
        let is_hidden = self.is_hidden(component);
        let slot = &mut self.components[component];
        let old_key = slot.proxy_kind.map_or(NONE, |kind| self.classes.primitive_key(slot.value, kind));
        let mut state = self.classes.render_state(slot.value);
        if let Some(RenderState::Particles(particles)) = state.take_if(|_| is_hidden) {
            particles.take_burst();
        }
        let (kind, changes) = state.as_mut().map_or((None, Changes::NONE), RenderState::take_changes);
        let led_pose = is_led.then(|| Pose { joints: &link.joints, morph_weights: &link.morph_weights });

        if let Some(old_kind) = slot.proxy_kind {
            let has_same_assets =
                |state: &RenderState<'_>| state.assets().is_none_or(|assets| link.mesh_handles.is_of(old_key, assets));
            let is_replaced = dirty.has(Flags::REBUILD) || (old_kind == ProxyKind::Points && dirty.has(Flags::TOUCHED));
            let is_kept = kind == Some(old_kind) && !is_replaced && !changes.has(Changes::RENDER_STATE);
            if let Some(state) = state.as_mut().filter(|state| is_kept && has_same_assets(state)) {
                let moved = if dirty.has(Flags::MOVED) { writer.set_transform(slot.proxy, transform) } else { Ok(()) };
                return moved.and(update_in_place(writer, slot.proxy, state, changes, dirty, led_pose)).map(|()| false);
            }
            slot.proxy_kind = None;
            link.mesh_handles.release(old_key);
            writer.remove(slot.proxy)?;
        }
        let (Some(mut state), Some(kind)) = (state, kind) else { return Ok(false) };

        let primitive_key = state.assets().map_or(NONE, |assets| link.mesh_handles.acquire(writer, assets));
        let (scene, mesh_handles) = (link.id, &mut link.mesh_handles);
        let added = match &state {
            RenderState::StaticMesh(mesh) => mesh_handles
                .static_template(writer, scene, primitive_key, mesh.options())
                .and_then(|template| writer.add_from_template(template, transform.into())),
            RenderState::InstancedMesh(mesh) => {
                writer.add_instanced(scene, mesh_handles.primitive(primitive_key, *mesh.options()), transform, &[])
            }
            RenderState::SkeletalMesh(mesh) => writer.add_skeletal(
                scene,
                mesh_handles.primitive(primitive_key, *mesh.options()),
                transform,
                led_pose.unwrap_or(mesh.pose()),
            ),
            RenderState::Particles(particles) => {
                let primitive = mesh_handles.primitive(primitive_key, *particles.options());
                writer.add_emitter(scene, primitive, particles.emitter(), transform)
            }
            RenderState::Decal(decal) => writer.add_decal(scene, decal, transform),
            RenderState::Points(cloud) => writer.add_point_cloud(scene, &cloud.style, transform),
            RenderState::Light(light) => writer.add_light(scene, light, transform),
        };
        slot.flags.set(Flags::REFUSED, added.is_err());
        let proxy = added.inspect_err(|_| mesh_handles.release(primitive_key))?;
        (slot.proxy, slot.proxy_kind) = (proxy, Some(kind));
        let filled = match &mut state {
            RenderState::InstancedMesh(mesh) => mesh.send_all(writer, proxy),
            RenderState::Particles(particles) => particles.send_burst(writer, proxy),
            RenderState::Points(cloud) => cloud.pieces.iter().try_for_each(|piece| writer.append_points(proxy, piece)),
            _ => Ok(()),
        };
        if kind.has_mesh() {
            self.classes.set_primitive_key(slot.value, primitive_key);
        }
        let step = match kind {
            ProxyKind::Light => "add_light",
            ProxyKind::Decal => "add_decal",
            _ => "add_primitive",
        };
        self.log_component(component, step);
        filled.map(|()| kind.has_mesh())
    }

    /// If the component is a skeletal mesh that follows its parent's animator, puts that pose in the link.
    fn take_leaders_pose(&mut self, link: &mut SceneLink, component: u32) -> bool {
        let Some(parent) = self.parent_at(component) else { return false };
        let Some(RenderState::SkeletalMesh(mesh)) = self.classes.render_state(self.components[component].value) else {
            return false;
        };
        let Some((skin, node)) = mesh.leader().cloned() else { return false };
        let Some(animator) = self.classes.get::<Animator>(self.components[parent].value) else { return false };
        link.joints.clear();
        link.morph_weights.clear();
        if let Some(skin) = skin {
            link.joints.extend(animator.joint_matrices(&skin));
        }
        link.morph_weights.extend(animator.morph_weights(node));
        true
    }

    fn send_watches(&self, link: &mut SceneLink, writer: &mut Writer) {
        // A proxy that is gone, or is a light's, has nothing to watch.
        link.unwatched.drain(..).for_each(|proxy| _ = writer.watch_visibility(proxy, false));
        for (&component, (last_in_view, watched)) in &mut link.watched {
            let slot = &self.components[component];
            let proxy = slot.proxy_kind.map(|_| slot.proxy);
            *last_in_view = watched.and_then(|proxy| writer.last_in_view(proxy)).or(*last_in_view);
            if let Some(proxy) = proxy.filter(|_| *watched != proxy) {
                _ = writer.watch_visibility(proxy, true);
            }
            *watched = proxy;
        }
    }
}

fn update_in_place(
    writer: &mut Writer,
    proxy: ProxyId,
    state: &mut RenderState<'_>,
    changes: Changes,
    dirty: Flags,
    led_pose: Option<Pose<'_>>,
) -> Result<(), CommandError> {
    let tinted = match state.appearance().filter(|_| changes.has(Changes::TINT)) {
        Some(appearance) => writer.set_tint(proxy, appearance.options().tint.into()),
        None => Ok(()),
    };
    tinted.and(match state {
        RenderState::Light(light) if dirty.has(Flags::TOUCHED) => writer.set_light(proxy, light),
        RenderState::Decal(decal) if dirty.has(Flags::TOUCHED) => writer.set_decal(proxy, decal),
        RenderState::Particles(particles) => {
            let is_changed = changes.has(Changes::EMITTER);
            let changed = if is_changed { writer.set_emitter(proxy, particles.emitter()) } else { Ok(()) };
            changed.and(particles.send_burst(writer, proxy))
        }
        RenderState::InstancedMesh(mesh) => mesh.send_edits(writer, proxy),
        RenderState::SkeletalMesh(mesh) if changes.has(Changes::POSE) || dirty.has(Flags::POSED) => {
            writer.set_pose(proxy, led_pose.unwrap_or(mesh.pose()))
        }
        _ => Ok(()),
    })
}
