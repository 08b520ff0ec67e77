//! What users stored with a release still opens whole. `tests/fixtures/README.md` says how the files were made.

#[path = "../pictures/visit.rs"]
mod visit;

use std::{fs::File, path::PathBuf};

use proscenium::{
    asset::Projection,
    capture::{Ending, Replay},
    class::ActorInfo,
    command::DebugView,
    engine::Config,
    gameplay::{Bindings, WorldSettings},
    glam::Vec3,
    render::Renderer,
    world::{Camera, Collider, Query},
};
use visit::{Exhibit, visit};

use crate::support::*;

fn stored(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures/release-1", name].iter().collect()
}

#[test]
fn a_capture_of_every_command_and_asset_plays_with_its_pictures() {
    let (mut renderer, strip) = (Rig::new().renderer, read_png(stored("scenes.png")));
    let mut replay = Replay::new(File::open(stored("scenes.capture")).unwrap()).unwrap();
    let expected = strip.chunks(96 * 72 * 4);
    assert_eq!((replay.frame_count() as usize, replay.ending()), (expected.len(), Ending::Complete));
    for (frame, expected) in expected.enumerate() {
        let view = replay.next_frame(renderer.writer()).unwrap().unwrap();
        // The release estimated a still's bounced light and left its edges jagged. It is path-traced now.
        let (tolerance, most) = match view.debug {
            _ if view.accumulation.is_some() => (24, 0.1),
            // It shows the renderer's own grid, which is finer now.
            Some(DebugView::LightClusters) => (64, 0.15),
            _ => (6, 0.004),
        };
        let differing = share_differing(&renderer.read_pixels(&view).unwrap().rgba, expected, tolerance);
        assert!(differing < most, "{differing} of frame {frame} differs");
    }
    assert_eq!(renderer.take_errors(), []);
}

#[test]
fn a_config_with_every_key_reads_the_same() {
    let mut expected = Config::load(stored("project/project.toml")).unwrap();
    let (classes, net) = (&expected.classes, expected.net);
    assert_eq!((&*expected.default_map, expected.transition_map.as_deref()), ("Museum#Door", Some("Cellar")));
    assert_eq!((expected.maps.take(), expected.streaming_budget), (Some(stored("project/maps")), 77));
    assert_eq!(
        [&classes.engine, &classes.game_instance, &classes.viewport_client],
        ["MuseumEngine", "MuseumInstance", "MuseumViewport"]
    );
    assert_eq!(
        [&classes.local_player, &classes.world_settings, &classes.default_mode],
        ["Visitor", "MuseumSettings", "Closed"]
    );
    assert_eq!((net.update_rate, net.bytes_per_second, net.timeout), (25.0, 31_000, 7.5));
    assert_eq!((net.client_message_bytes, net.server_call_bytes), (2100, 52_000));
    let mut input = Bindings::default();
    input.bind_action("Menu", ["Escape".parse().unwrap()]);
    input.bind_action("Roll", ["Q", "MouseRight", "PadEast"].map(|name| name.parse().unwrap()));
    input.bind_axis("Zoom", [("F3", -0.5), ("Wheel", 2.0)].map(|(name, factor)| (name.parse().unwrap(), factor)));
    assert_eq!(expected.input, input);
}

#[test]
fn a_map_with_every_key_loads_with_its_picture() {
    let (mut engine, picture) = visit(&stored("project")).unwrap();
    assert!(share_differing(&picture.rgba, &read_png(stored("museum.png")), 6) < 0.004);

    let world = engine.world_mut();
    let settings = world.find_component::<WorldSettings>(world.actors_of_class("MuseumSettings").next().unwrap());
    let settings = world.component::<WorldSettings>(settings.unwrap()).unwrap();
    assert_eq!((settings.gravity, settings.kill_y, world.actors_of_class("Tour").count()), (7.5, -12.0, 1));
    let exhibits = world.actors_of_class("Exhibit").map(|actor| world.actor::<Exhibit>(actor).unwrap());
    assert_eq!(
        exhibits.map(|exhibit| (&*exhibit.caption, exhibit.year)).collect::<Vec<_>>(),
        [("Gate", 0), ("", 1851)]
    );
    let tagged =
        |tag| world.actors_of_class("Actor").find(|&actor| world.component::<ActorInfo>(actor).unwrap().tag == tag);
    let camera = world.find_component::<Camera>(tagged("Overview").unwrap()).unwrap();
    assert!(matches!(world.component::<Camera>(camera).unwrap().projection, Projection::Perspective { .. }));
    let gate = world.find_component::<Collider>(world.actors_of_class("Exhibit").next().unwrap()).unwrap();
    assert!(world.component::<Collider>(gate).unwrap().is_trigger);

    // A triangle mesh, a hull, a hidden box, a box without collision, and a simulated crate.
    let blocks = [-4.0, -2.0, 0.0, 2.0, 4.0].map(|x| {
        world.cast_ray(Vec3::new(x, 0.5, -1.0), Vec3::new(x, 0.5, -3.0), Query::default()).map(|hit| hit.actor)
    });
    assert_eq!(blocks.map(|hit| hit.is_some()), [true, true, true, false, true]);
    let body = world.find_component::<Collider>(blocks[4].unwrap()).unwrap();
    assert_eq!(world.component::<Collider>(body).unwrap().mass, Some(15.0));
}

#[test]
fn that_capture_recorded_anew_in_the_current_version_gives_the_same_pictures() {
    let (folder, mut renderer) = (tempfile::tempdir().unwrap(), Rig::new().renderer);
    let copy = folder.path().join("copy");
    let play = |renderer: &mut Renderer, file: &PathBuf| {
        let mut replay = Replay::new(File::open(file).unwrap()).unwrap();
        let next = || replay.next_frame(renderer.writer()).unwrap().map(|view| renderer.read_pixels(&view).unwrap());
        std::iter::from_fn(next).collect::<Vec<_>>()
    };
    renderer.record(File::create(&copy).unwrap()).unwrap();
    let pictures = play(&mut renderer, &stored("scenes.capture"));
    renderer.stop_recording().unwrap();
    assert!(pictures.len() > 60 && play(&mut renderer, &copy) == pictures);
}
