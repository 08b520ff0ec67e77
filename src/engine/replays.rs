//! A replay in the place of a server: its maps, and its pace.

use super::load;
use crate::{asset::Transform, gameplay::Url, net::Net, world::World};

/// Plays a frame of the replay, if there is one. Returns the seconds that the world is to tick by.
pub(super) fn update(world: &mut World, seconds: f32) -> f32 {
    if world.resource_mut::<Net>().has_next_replay() {
        load::leave_game(world);
        world.resource_mut::<Net>().begin_next_replay();
    }
    let Some((passed, map, unknown_classes)) = Net::advance_replay(world, seconds) else { return seconds };
    for class in unknown_classes {
        world.warn_once(format!("the replay has actors of the class {class:?}, which this game does not replicate"));
    }
    if let Some(Err(reason)) = map.map(|map| enter(world, map)) {
        world.resource_mut::<Net>().end_replay();
        load::fail(world, reason, true);
        return seconds;
    }
    world.fly_free_camera(seconds);
    passed
}

fn enter(world: &mut World, map: String) -> Result<(), String> {
    let camera = world.local_controller(0).and_then(|own| own.camera(world)).filter(|_| world.map_name() == Some(&map));
    let camera = camera.and_then(|camera| world.world_transform(camera).ok()).map(Transform::from);
    let mut url = Url::default();
    url.map = map;
    load::load_map_then(world, &url, true, |world| {
        Net::spawn_recorded(world);
        world.spawn_free_camera(camera);
    })
}
