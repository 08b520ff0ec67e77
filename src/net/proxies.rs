//! A client's copies of the server's actors.

use glam::{Quat, Vec3, Vec4};

use super::{
    Net, Replication, Role,
    message::{Encoded, NetId, Open, Ownership, take, take_fields},
    proxy_table::Proxies,
    replication::Movement,
};
use crate::{
    asset::Transform,
    class::SpawnClass,
    world::{ActorId, Hook, World},
};

/// A replicated move is spread over this many seconds: three updates, so that one may be lost unseen.
const SMOOTHING_SECONDS: f32 = 0.1;

/// A longer one, in metres, is a teleport.
const LONGEST_SMOOTHED: f32 = 10.0;

fn proxies(world: &mut World) -> Option<&mut Proxies> {
    world.resource_mut::<Net>().proxies()
}

impl Ownership {
    fn apply(self, own: &mut Replication) {
        own.is_owned = self.is_owned;
        own.role = if self.is_autonomous { Role::AutonomousProxy } else { Role::SimulatedProxy };
    }
}

/// An actor that this machine is to have.
pub(super) struct Opening {
    pub id: NetId,
    pub class: &'static str,
    pub at: Transform,
    pub ownership: Ownership,
    pub version: u32,
}

/// Like the next five, it returns `None` if the message makes no sense.
pub(super) fn open(world: &mut World, open: &Open, mut bytes: &[u8]) -> Option<()> {
    let &(class, _) = world.resource_mut::<Net>().client.as_ref()?.classes.get(usize::from(open.class))?;
    let (rotation, scale) =
        (Quat::from_vec4(open.rotation.map_or(Vec4::W, Vec4::from)), open.scale.map_or(Vec3::ONE, Vec3::from));
    let at = Transform { translation: open.translation.into(), rotation, scale };
    let opening = Opening { id: open.actor, class, at, ownership: open.ownership, version: open.version };
    open_as(world, opening, &take_fields(&mut bytes)?)
}

pub(super) fn open_as(world: &mut World, open: Opening, fields: &[(usize, Encoded)]) -> Option<()> {
    let (id, existing) = (open.id, open.id.actor(world));
    let actor = match existing {
        Some(actor) => Some(actor).filter(|&actor| !world.has_authority(actor)),
        // Its level was unloaded while the message was on its way.
        None if id.placement().is_some() => None,
        None => {
            let spawn = SpawnClass::new(open.class).at(open.at).deferred().with(|own: &mut Replication| {
                own.id = id;
                open.ownership.apply(own);
            });
            let actor = world.spawn_class(spawn).ok()?;
            world.resource_mut::<Net>().spawned.insert(id, actor);
            Some(actor)
        }
    };
    let Some(actor) = actor.filter(|&actor| world.is_alive(actor)) else { return Some(()) };
    set_ownership(world, id, open.ownership);
    proxies(world)?.open.entry(id).or_default().version = open.version;
    let changed = apply(world, (id, actor), fields)?;
    if existing.is_some() {
        announce(world, actor, changed);
    } else {
        world.part_mut::<Replication>(actor)?.unannounced = changed;
        _ = world.finish_spawning(actor);
    }
    snap(world, actor);
    for holder in proxies(world)?.named_by.get(&id).cloned().unwrap_or_default() {
        let held = proxies(world)?.open.get(&holder).into_iter().flat_map(|proxy| &proxy.references);
        let fields: Vec<_> = held
            .filter(|(_, value)| value.actors.contains(&id))
            .map(|(&index, value)| (index, value.clone()))
            .collect();
        if let Some(actor) = holder.actor(world) {
            let changed = apply(world, (holder, actor), &fields)?;
            announce(world, actor, changed);
        }
    }
    Some(())
}

pub(super) fn update(world: &mut World, version: u32, mut bytes: &[u8]) -> Option<()> {
    while !bytes.is_empty() {
        let (id, fields) = (take::<NetId>(&mut bytes)?, take_fields(&mut bytes)?);
        let newer = proxies(world)?.open.get_mut(&id).filter(|proxy| proxy.version < version);
        if newer.map(|proxy| proxy.version = version).is_some() {
            set_fields(world, id, &fields)?;
        }
    }
    Some(())
}

/// Does nothing to an actor that is not open.
pub(super) fn set_fields(world: &mut World, id: NetId, fields: &[(usize, Encoded)]) -> Option<()> {
    let is_open = proxies(world)?.open.contains_key(&id);
    if let Some(actor) = id.actor(world).filter(|_| is_open) {
        let changed = apply(world, (id, actor), fields)?;
        announce(world, actor, changed);
    }
    Some(())
}

/// Applies an actor's last values. There is no time left to smooth its move.
pub(super) fn finish(world: &mut World, id: NetId, mut bytes: &[u8]) -> Option<()> {
    let fields = take_fields(&mut bytes)?;
    let is_open = proxies(world)?.open.get_mut(&id).map(|proxy| proxy.version = u32::MAX).is_some();
    if let Some(actor) = id.actor(world).filter(|_| is_open) {
        let changed = apply(world, (id, actor), &fields)?;
        announce(world, actor, changed);
        snap(world, actor);
    }
    Some(())
}

/// Returns the mask of those that changed.
fn apply(world: &mut World, (id, actor): (NetId, ActorId), fields: &[(usize, Encoded)]) -> Option<u128> {
    let (schema, mut changed) = (world.part::<Replication>(actor)?.schema.clone(), 0);
    for (index, value) in fields {
        let applied = schema.fields.get(*index)?.access.apply(world, actor, value);
        changed |= u128::from(applied.or(proxies(world)?.skips_bad_values.then_some(false))?) << index;
        proxies(world)?.note(id, *index, value);
    }
    Some(changed)
}

pub(super) fn set_ownership(world: &mut World, id: NetId, ownership: Ownership) {
    if let Some(own) = id.actor(world).and_then(|actor| world.part_mut::<Replication>(actor)) {
        ownership.apply(own);
    }
}

fn announce(world: &mut World, actor: ActorId, changed: u128) {
    let Some(schema) = world.part::<Replication>(actor).map(|own| own.schema.clone()) else { return };
    let fields = schema.fields.iter().enumerate().filter(|(index, _)| changed >> index & 1 == 1);
    fields.flat_map(|(_, field)| &field.on_rep).for_each(|hook| hook(world, actor));
}

pub(super) fn base_hooks(world: &mut World, actor: ActorId, hook: Hook) {
    if let (Hook::PostInitializeComponents, Some(own)) = (hook, world.part_mut::<Replication>(actor)) {
        let changed = std::mem::take(&mut own.unannounced);
        announce(world, actor, changed);
        snap(world, actor);
    }
}

pub(super) fn adopt_owner(world: &mut World, actor: ActorId) {
    let owner = world.part::<Replication>(actor).and_then(|own| own.owner).filter(|&owner| world.is_alive(owner));
    // Two updates that crossed may make a cycle for a moment.
    _ = world.set_owner(actor, owner);
}

pub(super) fn adopt_movement(world: &mut World, actor: ActorId) {
    let Some(movement) = world.part::<Replication>(actor).and_then(|own| own.movement) else { return };
    let node = movement.node_in(world);
    if movement.node.is_some() {
        proxies(world).map(|proxies| proxies.on_nodes.insert(actor));
    }
    let is_reattached = !is_attached_as(world, actor, &movement);
    let attached = match (movement.parent, node) {
        _ if !is_reattached => Ok(()),
        (_, Some((animator, node))) => world.attach_to_node(actor, animator, node),
        (Some(parent), None) => world.attach(actor, parent),
        (None, None) => world.detach(actor),
    };
    // It stays where it is until its parent has arrived.
    let (Ok(()), Ok(now), target) = (attached, world.transform(actor), movement.transform()) else { return };
    proxies(world).map(|proxies| proxies.moving.insert(actor, (target, SMOOTHING_SECONDS)));
    if is_reattached || now.translation.distance(target.translation) > LONGEST_SMOOTHED {
        snap(world, actor);
    }
}

fn is_attached_as(world: &World, actor: ActorId, movement: &Movement) -> bool {
    let parent = world.parent(actor).and_then(|parent| world.actor_of(parent));
    (parent, world.node_mount(actor).map(|(node, _)| node)) == (movement.parent, movement.node_in(world))
}

fn follow_nodes(world: &mut World) {
    let Some(mut on_nodes) = proxies(world).map(|proxies| std::mem::take(&mut proxies.on_nodes)) else { return };
    on_nodes.retain(|&actor| {
        let movement = world.part::<Replication>(actor).and_then(|own| own.movement);
        let Some(movement) = movement.filter(|movement| movement.node.is_some()) else { return false };
        if !is_attached_as(world, actor, &movement) {
            adopt_movement(world, actor);
        }
        true
    });
    proxies(world).into_iter().for_each(|proxies| proxies.on_nodes = std::mem::take(&mut on_nodes));
}

pub(super) fn snap(world: &mut World, actor: ActorId) {
    if let Some((target, _)) = proxies(world).and_then(|proxies| proxies.moving.remove(&actor)) {
        _ = world.set_transform(actor, target);
    }
}

pub(super) fn smooth(world: &mut World, seconds: f32) {
    follow_nodes(world);
    let Some(mut moving) = proxies(world).map(|proxies| std::mem::take(&mut proxies.moving)) else { return };
    moving.retain(|&actor, (target, left)| {
        let Ok(now) = world.transform(actor) else { return false };
        _ = world.set_transform(actor, if seconds < *left { now.lerp(target, seconds / *left) } else { *target });
        *left -= seconds;
        *left > 0.0
    });
    proxies(world).into_iter().for_each(|proxies| proxies.moving = std::mem::take(&mut moving));
}
