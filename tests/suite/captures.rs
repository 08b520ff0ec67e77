//! Recording frames, and playing them again.

use std::{
    io::{self, Cursor, Write},
    sync::{Arc, Mutex},
};

use proscenium::{
    asset::*,
    capture::{Ending, Replay},
    command::*,
    glam::{Affine3, UVec2, Vec3, Vec4},
    render::{Backend, Renderer, Threading},
};

use crate::{
    gltf_file::{File, write},
    support::*,
};

/// A file in memory, on a disk with only so much room.
#[derive(Clone)]
pub struct Disk(Arc<Mutex<Vec<u8>>>, usize);

impl Disk {
    pub fn new() -> Self {
        Self(Arc::default(), usize::MAX)
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut file = self.0.lock().unwrap();
        if file.len() + bytes.len() > self.1 { Err(io::Error::other("no room")) } else { file.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

const FRAMES: usize = 6;

/// Uses every command and kind of asset, and starts to record before this frame. Returns each frame's picture.
fn perform(rig: &mut Rig, disk: &Disk, recorded_from: usize) -> Vec<Image> {
    let mut pictures = Vec::new();
    let mut frame = |rig: &mut Rig| {
        if pictures.len() == recorded_from {
            rig.renderer.record(disk.clone()).unwrap();
        }
        pictures.push(rig.picture());
    };
    let scene = rig.scene;
    rig.view.environment = Environment::from_fn(4, |towards| towards.abs() * 0.3).ok();
    let mut painted = Material::new(Vec3::ONE);
    painted.base_color_texture =
        Some(Texture::new(2, 1, vec![255, 0, 0, 255, 0, 255, 0, 255], ColorSpace::Srgb).unwrap().into());
    painted.clearcoat.strength = 0.5;
    let (mut bendy, joint) = (shapes::quad([1.5; 2].into()), |x| [Affine3::from_translation(Vec3::X * x)]);
    bendy.influences = vec![vec![Influences { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }; 4]];
    bendy.morph_targets = vec![MorphTarget::default(); 2];
    bendy.morph_targets[1].positions = vec![Vec3::Y; 4];
    let [painted, blue, bendy, spent] = [
        (square(2.0), painted),
        (square(0.6), unlit(BLUE).blended(0.8)),
        (Mesh::new(bendy).unwrap(), unlit(WHITE)),
        (cube(), Material::new(Vec3::X)),
    ]
    .map(|(mesh, material)| {
        let (mesh, material) = (rig.writer().add_mesh(&mesh), rig.writer().add_material(material));
        (Primitive::new(mesh, &[material]), mesh, material)
    });
    let (moved, doomed) = (rig.add(&painted.0, at(-2.0, 2.0)), rig.add(&painted.0, at(2.0, 2.0)));
    let hidden = rig.add(&spent.0, at(0.0, 0.0));
    rig.add(&spent.0, at(3.0, 0.0));
    let writer = rig.writer();
    writer.release_mesh(spent.1).and(writer.release_material(spent.2)).unwrap();
    let row: Vec<_> = (0..5).map(|x| Instance::new(at(x as f32, 0.0))).collect();
    let many = writer.add_instanced(scene, &blue.0, at(-3.0, -3.0), &row).unwrap();
    let posed = writer.add_skeletal(scene, &bendy.0, at(-3.0, -1.5), Pose::new(&joint(1.0), &[0.0, 0.5])).unwrap();
    let lamp =
        writer.add_light(scene, &Light::spot(Vec3::ONE, 30.0, 0.5, 1.0), Transform::from_xyz(0.0, 1.0, 3.0)).unwrap();
    let (viewport, other) = (writer.create_viewport(PixelFormat::Rgba8Unorm), writer.create_scene());
    writer.set_tint(many, Vec4::new(1.0, 1.0, 0.5, 1.0)).and(writer.set_layers(hidden, 0)).unwrap();
    frame(rig);

    let writer = rig.writer();
    writer
        .set_transform(moved, at(-1.0, 2.5))
        .and(writer.set_transform(doomed, at(0.0, 0.0)))
        .and(writer.remove(doomed))
        .unwrap();
    writer.truncate_instances(many, 2).and(writer.set_instances(many, 2, &[Instance::new(at(6.0, 0.0))])).unwrap();
    frame(rig);

    let writer = rig.writer();
    writer.set_pose(posed, Pose::new(&joint(2.5), &[])).and(writer.set_layers(hidden, 1)).unwrap();
    writer.set_light(lamp, &Light::point(Vec3::new(1.0, 0.5, 1.0), 20.0)).and(writer.destroy_scene(other)).unwrap();
    rig.renderer.flush().unwrap();
    frame(rig);

    rig.add(&painted.0, at(2.5, 2.5));
    rig.writer().set_primitive(hidden, &blue.0).unwrap();
    rig.view.outline = Some(Outline::new([moved]));
    frame(rig);

    let mut overlay = Overlay::default();
    rig.renderer.writer().draw_to(&viewport, &rig.view).unwrap();
    overlay.add_viewport(&viewport, [UVec2::splat(44), UVec2::splat(64)]);
    overlay.add_lines(&rig.view, [[Vec3::NEG_ONE, Vec3::ONE]], [255, 0, 255, 255], 2.0);
    rig.view.overlay = Some(overlay.into());
    frame(rig);

    drop(viewport);
    (rig.view.overlay, rig.view.debug) = (None, Some(DebugView::Uvs));
    frame(rig);
    rig.renderer.stop_recording().unwrap();
    pictures
}

pub fn play(renderer: &mut Renderer, replay: &mut Replay<Cursor<&[u8]>>) -> Vec<Image> {
    std::iter::from_fn(|| {
        replay.next_frame(renderer.writer()).unwrap().map(|view| renderer.read_pixels(&view).unwrap())
    })
    .collect()
}

#[test]
fn a_replay_has_the_same_pixels_from_whichever_frame_recording_began_and_rewinds_to_nothing() {
    let mut player = Rig::with(|options| options.threading = Threading::Inline).renderer;
    for first in [0, 1, 2, 4] {
        let disk = Disk::new();
        let pictures = perform(&mut Rig::new(), &disk, first);
        assert!(pictures.windows(2).all(|pair| pair[0] != pair[1]));
        let bytes = disk.bytes();
        let mut replay = Replay::new(Cursor::new(&bytes[..])).unwrap();
        assert_eq!((replay.frame_count() as usize, replay.ending()), (FRAMES - first, Ending::Complete));
        for _ in 0..2 {
            assert_eq!(play(&mut player, &mut replay), pictures[first..], "from {first}");
            replay.rewind(player.writer()).unwrap();
            player.flush().unwrap();
            let FrameStats { instance_slots, lights, meshes, materials, viewports, .. } = *player.stats();
            assert_eq!([instance_slots, lights, meshes, materials, viewports], [0; 5]);
        }
    }
}

const FIXTURE: &[u8] = include_bytes!("../fixtures/version-1.capture");

/// The fixture is never made anew: every later release must play it.
#[test]
fn a_capture_of_version_1_plays() {
    let pictures = play(&mut Rig::new().renderer, &mut Replay::new(Cursor::new(FIXTURE)).unwrap());
    let expected = image::load_from_memory(include_bytes!("../fixtures/version-1.png")).unwrap().into_rgba8();
    assert_eq!(pictures.len(), FRAMES);
    for (picture, expected) in pictures.iter().zip(expected.chunks(64 * 64 * 4)) {
        assert!(share_differing(&picture.rgba, expected, 12) < 0.004);
    }
}

#[test]
fn a_capture_that_is_cut_short_or_damaged_plays_its_whole_frames_and_says_so() {
    let (mut renderer, mut counts) = (Rig::noop().renderer, Vec::new());
    for length in (16..FIXTURE.len()).step_by(23) {
        let mut replay = Replay::new(Cursor::new(&FIXTURE[..length])).unwrap();
        let played = play(&mut renderer, &mut replay).len();
        assert_eq!((played as u64, replay.ending()), (replay.frame_count(), Ending::CutShort));
        replay.rewind(renderer.writer()).unwrap();
        counts.push(played);
    }
    counts.dedup();
    assert_eq!(counts, Vec::from_iter(0..=FRAMES));

    let changed = |at: usize| {
        let mut bytes = FIXTURE.to_vec();
        bytes[at] ^= 2;
        Replay::new(Cursor::new(bytes))
    };
    let damaged = changed(FIXTURE.len() - 60).unwrap();
    assert_eq!((damaged.frame_count() as usize, damaged.ending()), (FRAMES - 1, Ending::Damaged));
    assert_eq!(changed(1).unwrap_err().to_string(), "it is not a capture");
    assert!(changed(12).unwrap_err().to_string().contains("of version 3, and this program reads up to 2"));
}

/// The kind and the commands of each chunk, as `docs/captures.md` describes them.
pub fn unpack(file: &[u8]) -> Vec<(u64, Vec<u8>)> {
    let (mut chunks, mut rest) = (Vec::new(), &file[16..]);
    while let Some((head, body)) = rest.split_first_chunk::<24>() {
        let [kind, length, packed] = std::array::from_fn(|field| u64::from_le_bytes(head.as_chunks().0[field]));
        chunks.push((kind, lz4_flex::block::decompress(&body[..packed as usize], length as usize).unwrap()));
        rest = &body[packed as usize + 4..];
    }
    chunks
}

fn pack(version: u32, chunks: &[(u64, Vec<u8>)]) -> Cursor<Vec<u8>> {
    let mut file = [&FIXTURE[..12], &version.to_le_bytes()].concat();
    for (kind, commands) in chunks {
        let packed = lz4_flex::block::compress(commands);
        let chunk =
            [[*kind, commands.len() as u64, packed.len() as u64].map(u64::to_le_bytes).concat(), packed].concat();
        file.extend([&chunk[..], &crc32fast::hash(&chunk).to_le_bytes()].concat());
    }
    Cursor::new(file)
}

#[test]
fn a_field_that_is_left_out_has_its_default_and_an_unknown_or_missing_one_is_named() {
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let (scene, identity) = ([7; 8], floats(&Affine3::IDENTITY.to_cols_array()));
    // The commands that create a scene and show a view of it, with the view's scene, size, camera and lens.
    let start = [&[1][..], &scene, &[19, 1], &scene, &[2, 4, 0, 0, 0, 2, 0, 0, 0, 3], &identity].concat();
    let lens = [vec![4, 0], floats(&[1.0, 0.1, 9.0])].concat();
    let play = |fields: &[u8]| {
        let file = pack(2, &[(1, [&start, fields, &[0]].concat()), (2, Vec::new())]);
        Replay::new(file).unwrap().next_frame(Rig::noop().writer()).map_err(|error| error.to_string())
    };
    let view = play(&[&lens[..], &[19], &floats(&[0.25])].concat()).unwrap().unwrap();
    assert_eq!((view.size, view.bloom, view.exposure, view.msaa), (UVec2::new(4, 2), 0.25, 1.0, true));
    assert!(play(&[&lens[..], &[200]].concat()).unwrap_err().contains("a View field with the tag 200"));
    assert_eq!(play(&[]).unwrap_err(), "it is damaged: a View has no projection");
}

#[test]
fn every_view_and_read_of_a_frame_is_played() {
    let (mut rig, disk) = (Rig::new(), Disk::new());
    rig.show(&square(3.3), unlit(RED), at(0.0, 0.0).with_rotation(proscenium::glam::Quat::from_rotation_z(0.3)));
    rig.renderer.record(disk.clone()).unwrap();
    let samples = [0, 1, 2].map(|sample| {
        let mut view = rig.view.clone();
        view.accumulation = Some(Accumulation::new(sample, Aabb::around([Vec3::NEG_ONE, Vec3::ONE])));
        view
    });
    rig.writer().draw(&samples[0]).unwrap();
    drop((rig.writer().read_pixels(&samples[1]).unwrap(), rig.writer().pick(&samples[0], (3, 3), true).unwrap()));
    let picture = rig.renderer.read_pixels(&samples[2]).unwrap();
    rig.renderer.stop_recording().unwrap();

    let (bytes, mut player) = (disk.bytes(), Rig::new().renderer);
    assert_eq!(play(&mut player, &mut Replay::new(Cursor::new(&bytes[..])).unwrap()), [picture]);
    assert_eq!(player.stats().views_drawn, 3);
}

#[test]
fn commands_that_are_wrong_under_a_right_checksum_are_an_error_and_never_a_panic() {
    let disk = Disk::new();
    perform(&mut Rig::noop(), &disk, 0);
    damage_commands(1, &unpack(FIXTURE), 1500);
    damage_commands(2, &unpack(&disk.bytes()), 1500);
}

pub fn damage_commands(version: u32, chunks: &[(u64, Vec<u8>)], rounds: usize) {
    let (mut random, mut renderer, mut refused) = (fastrand::Rng::with_seed(8), Rig::noop().renderer, 0);
    for _ in 0..rounds {
        let mut chunks = chunks.to_vec();
        let victim = random.usize(..chunks.len() - 1);
        let at = random.usize(..chunks[victim].1.len());
        chunks[victim].1[at] = [0, 1, 127, 255, random.u8(..)][random.usize(..5)];
        let mut replay = Replay::new(pack(version, &chunks)).unwrap();
        assert_eq!(replay.ending(), Ending::Complete);
        while let Ok(Some(mut view)) = replay.next_frame(renderer.writer()).inspect_err(|_| refused += 1) {
            view.size = view.size.min(UVec2::splat(64));
            _ = renderer.writer().draw(&view);
            renderer.end_frame().unwrap();
        }
        replay.rewind(renderer.writer()).unwrap();
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&refused), "{refused}");
}

#[test]
fn a_full_disk_ends_the_capture_with_its_reason_and_the_frames_go_on() {
    let (mut rig, disk) = (Rig::noop(), Disk(Arc::default(), 1000));
    rig.renderer.record(disk.clone()).unwrap();
    assert!((0..40).all(|_| rig.frame().views_drawn == 1));
    assert_eq!(rig.renderer.take_errors(), [SceneError::RecordingFailed("no room".into())]);
    assert_eq!(rig.renderer.stop_recording().unwrap_err().to_string(), "no room");
    assert!(Replay::new(Cursor::new(disk.bytes())).unwrap().frame_count() > 0);
}

#[test]
fn threading_and_frame_lag_switch_while_the_scene_and_its_recording_go_on() {
    let (mut rig, disk) = (Rig::new(), Disk::new());
    let proxy = rig.show(&square(1.0), unlit(RED), at(0.0, 0.0));
    rig.renderer.record(disk.clone()).unwrap();
    for (x, threading, lags) in
        [(1.0, Threading::Inline, true), (2.0, Threading::Threaded, false), (3.0, Threading::Threaded, true)]
    {
        rig.renderer.end_frame().and(rig.renderer.set_threading(threading)).unwrap();
        rig.renderer.set_frame_lag(lags);
        let frame = rig.writer().frame();
        rig.writer().set_transform(proxy, at(x, 0.0)).unwrap();
        rig.renderer.end_frame().unwrap();
        assert_eq!(frame - rig.renderer.stats().frame, u64::from(x == 3.0));
        assert_eq!(rig.colors([(x, 0.0), (x - 1.0, 0.0)]), [RED, BLACK]);
    }
    drop(rig);
    let replay = Replay::new(Cursor::new(disk.bytes())).unwrap();
    assert_eq!((replay.frame_count(), replay.ending()), (3, Ending::Complete));
}

#[test]
fn the_program_records_sequences_stills_and_games_and_replays_them_without_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| program(folder.path()).args(line.split(' ')).output().unwrap();
    let picture = |name: &str| read_png(folder.path().join(name));
    write(folder.path(), "model.glb", File::square().sliding().glb());
    succeeded(run("render model.glb --size 48x32 --fps 4 -o clip##.png --record clip"));
    succeeded(run("render model.glb --size 48x32 --turntable 8 -o turn.png"));
    succeeded(run("render model.glb --size 16x16 --quality best -o still.png --record still"));
    succeeded(run("play Arena --headless --size 160x90 --frames 4 --screenshot game.png --record game"));
    std::fs::remove_file(folder.path().join("model.glb")).unwrap();
    assert!(picture("clip01.png") != picture("clip02.png") && picture("turn-0001.png") != picture("turn-0008.png"));
    assert!(!folder.path().join("clip05.png").exists() && !folder.path().join("turn-0009.png").exists());
    for (line, same) in
        [("clip", "clip04.png"), ("clip --frame 2", "clip02.png"), ("still", "still.png"), ("game", "game.png")]
    {
        succeeded(run(&format!("replay {line} -o again.png")));
        assert!(picture("again.png") == picture(same), "{line}");
    }
    let report: serde_json::Value = serde_json::from_str(&succeeded(run("replay clip --json"))).unwrap();
    assert!(report["frames"] == 4 && report["render_ms_median"].as_f64() > Some(0.0));

    let whole = std::fs::read(folder.path().join("clip")).unwrap();
    write(folder.path(), "cut", &whole[..whole.len() - 60]);
    let said =
        |line: &str| Some(run(line)).map(|done| (done.status.code(), String::from_utf8(done.stderr).unwrap())).unwrap();
    let (status, text) = said("replay cut -o again.png");
    assert!(status == Some(0) && text.contains("cut: it is cut short, and plays up to frame 3"), "{text}");
    assert!(picture("again.png") == picture("clip03.png"));
    assert_eq!(said("replay clip --frame 9 -o again.png"), (Some(1), "error: clip: its last frame is 4\n".into()));
    assert_eq!(said("replay again.png"), (Some(1), "error: again.png: it is not a capture\n".into()));
}

#[test]
fn cut_outs_dispersion_and_a_shadows_near_plane_are_kept() {
    let (mut rig, disk) = (Rig::new(), Disk::new());
    rig.renderer.record(disk.clone()).unwrap();
    let stripes = Texture::new(64, 64, [0, 255, 0, 255, 255, 0, 0, 0].repeat(64 * 32), ColorSpace::Srgb).unwrap();
    let (mut card, mut prism, mut shadow) = (unlit(WHITE).blended(1.0), Material::default(), Shadow::default());
    card.base_color_texture = Some(stripes.for_alpha_mode(AlphaMode::Blend).into());
    (prism.roughness, prism.transmission.strength) = (0.0, 1.0);
    (prism.transmission.thickness, prism.transmission.dispersion) = (2.0, 10.0);
    (shadow.near, rig.view.shadows, rig.view.local_shadows) = (1.0, true, true);
    rig.show(&square(2.0), card, at(-3.0, 3.0));
    rig.show(&square(4.0), Material::new(Vec3::ONE), Transform::from_xyz(-2.0, 0.0, -3.0));
    rig.show(&square(4.0), prism, at(0.0, 0.0).with_rotation(proscenium::glam::Quat::from_rotation_y(0.8)));
    let lamp = Transform::from_xyz(-2.0, -3.0, 0.0);
    rig.show(&cube(), unlit(WHITE), lamp);
    rig.renderer.writer().add_light(rig.scene, &Light::point(Vec3::ONE, 60.0).with_shadow(shadow), lamp).unwrap();
    let recorded = rig.picture();
    rig.renderer.stop_recording().unwrap();

    let view = Replay::new(Cursor::new(disk.bytes())).unwrap().next_frame(rig.writer());
    assert!(rig.renderer.read_pixels(&view.unwrap().unwrap()).unwrap() == recorded);
}

#[test]
fn area_lights_see_through_shadows_and_temporal_antialiasing_are_kept_and_play_on_opengl() {
    let (mut rig, disk) = (Rig::new(), Disk::new());
    rig.show(&square(8.0), Material::new(Vec3::ONE), Transform::from_xyz(0.0, 0.0, -1.0));
    let pane = rig.show(&square(2.0), unlit(RED).blended(0.5), at(0.0, 0.0));
    let panel = Light::rect(Vec3::ONE, 15.0, 6.0, 0.5).with_shadow(Shadow::default());
    let turned = Transform::from_xyz(0.0, 0.0, 1.0).with_rotation(proscenium::glam::Quat::from_rotation_z(1.0));
    rig.renderer.writer().add_light(rig.scene, &panel, turned).unwrap();
    rig.frame();
    // The recording starts from a snapshot, which must keep the panel's turn.
    rig.renderer.record(disk.clone()).unwrap();
    (rig.view.shadows, rig.view.see_through_shadows, rig.view.temporal_antialiasing) = (true, true, true);
    let recorded = [0.0, 0.1, 0.2, 0.3].map(|x| (rig.writer().set_transform(pane, at(x, x)).unwrap(), rig.picture()).1);
    rig.renderer.stop_recording().unwrap();

    for (backend, tolerance) in [(Backend::Vulkan, 0), (Backend::Gl, 4)] {
        let mut renderer = Rig::with(|options| options.backend = backend).renderer;
        let played = play(&mut renderer, &mut Replay::new(Cursor::new(&disk.bytes()[..])).unwrap());
        let differing = share_differing(&played.last().unwrap().rgba, &recorded[3].rgba, tolerance);
        assert!(differing < 0.005 && renderer.take_errors().is_empty(), "{backend:?}: {differing}");
    }
}
