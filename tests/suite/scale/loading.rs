use std::{
    collections::HashMap,
    io::Cursor,
    sync::Arc,
    time::{Duration, Instant},
};

use proscenium::{
    asset::{Environment, Lods, Material, Mesh, PartKind, Section, Topology, Transform, shapes},
    capture::Replay,
    command::{Background, CommandError, Cut, DebugView, Primitive},
    glam::{Affine3A, DVec3, Vec2, Vec3},
    import::{LodMaker, load_model},
    render::Culling,
};

use crate::{
    embedding::{Host, draw},
    hitches::{frames_until_complete, hurried},
    support::*,
};

fn ball(segments: u32) -> Arc<Mesh> {
    Mesh::new(shapes::sphere(2.0, segments)).unwrap()
}

fn lods_of(mesh: &Arc<Mesh>) -> Arc<Lods> {
    let (mut maker, started) = (LodMaker::start([cube(), mesh.clone(), mesh.clone()]), Instant::now());
    let mut made = Vec::new();
    while !maker.is_done() {
        assert!(started.elapsed() < Duration::from_secs(80), "they never arrive");
        made.extend(maker.take());
        std::thread::sleep(Duration::from_millis(1));
    }
    let [(own, lods)] = &made[..] else { panic!("{} meshes got levels", made.len()) };
    assert!(Arc::ptr_eq(own, mesh));
    lods.clone()
}

#[test]
fn levels_of_detail_that_come_late_are_drawn_and_recorded() {
    let (mesh, folder) = (ball(64), tempfile::tempdir().unwrap());
    let lods = lods_of(&mesh);
    assert!(lods.count() >= 4);
    for culling in [Culling::Cpu, Culling::Gpu] {
        let mut rig = Rig::with(|options| options.culling = culling);
        rig.view.debug = Some(DebugView::Lod);
        let mut primitive = rig.primitive(&mesh, unlit(WHITE));
        rig.add(&primitive, at(-2.0, 0.0).with_scale(Vec3::splat(0.5)));
        primitive.options.forced_lod = Some(1);
        rig.add(&primitive, at(2.0, 0.0).with_scale(Vec3::splat(0.5)));
        let points = [(-2.0, 0.0), (2.0, 0.0)];
        let [full, forced] = rig.colors(points);
        assert!(full == forced && full != BLACK);

        rig.writer().update_lods(&mesh, lods.clone()).unwrap();
        rig.view.lod_scale = 0.01;
        let [coarse, forced] = rig.colors(points);
        assert!(coarse != full && coarse != forced && forced[2] > forced[0] + 50, "{coarse:?} {forced:?}");

        let file = folder.path().join("capture");
        rig.renderer.record(std::fs::File::create(&file).unwrap()).unwrap();
        let picture = rig.picture();
        rig.renderer.stop_recording().unwrap();
        let (mut other, mut replay) =
            (Rig::new().renderer, Replay::new(Cursor::new(std::fs::read(file).unwrap())).unwrap());
        let view = replay.next_frame(other.writer()).unwrap().unwrap();
        assert!(other.read_pixels(&view).unwrap() == picture);
    }
    let refusal = Rig::noop().writer().update_lods(&cube(), lods);
    assert_eq!(refusal, Err(CommandError::BadUpdate("the levels of detail are for another mesh")));
}

#[test]
fn a_solid_is_capped_when_only_some_of_its_sections_get_late_levels() {
    let wall = (0..=200).map(|ring| Vec2::new(2.0, ring as f32 / 100.0 - 1.0));
    let profile: Vec<_> = [Vec2::NEG_Y].into_iter().chain(wall).chain([Vec2::Y]).collect();
    let mut data = shapes::lathe(&profile, 32);
    // The can's bottom is too small a section to simplify, so its indices stay in the mesh's own buffer.
    let is_bottom = |corners: &&[u32]| corners.iter().all(|&index| data.positions[index as usize].y == -1.0);
    let (bottom, rest): (Vec<_>, Vec<_>) = data.indices.chunks(3).partition(is_bottom);
    let (split, end) = (rest.len() as u32 * 3, data.indices.len() as u32);
    data.indices = [rest.concat(), bottom.concat()].concat();
    data.sections = [0..split, split..end].map(|indices| Section::new(indices, Topology::Triangles)).into();
    let (mesh, mut rig) = (Mesh::new(data).unwrap(), Rig::new());
    let mut primitive = rig.primitive(&mesh, unlit(RED));
    primitive.options.forced_lod = Some(1);
    rig.add(&primitive, Transform::from(Affine3A::from_rotation_x(90f32.to_radians())));
    rig.view.cuts = vec![Cut::plane(DVec3::ZERO, Vec3::Z)];
    let whole = count_of(&rig.picture(), RED);
    rig.writer().update_lods(&mesh, lods_of(&mesh)).unwrap();
    assert!(whole > 100 && count_of(&rig.picture(), RED).abs_diff(whole) * 50 < whole);
}

#[test]
fn a_section_that_ends_in_part_of_a_triangle_gets_levels() {
    let mut data = shapes::sphere(2.0, 32);
    data.indices.push(0);
    data.sections = vec![Section::new(0..data.indices.len() as u32, Topology::Triangles)];
    assert!(lods_of(&Mesh::new(data).unwrap()).count() > 0);
}

#[test]
fn a_mesh_that_is_simplified_in_patches_gets_no_cracks() {
    const RINGS: usize = 300;
    const SIDES: usize = 150;
    let mut torus = String::new();
    for (ring, side) in (0..RINGS * SIDES).map(|i| (i / SIDES, i % SIDES)) {
        let [around, across] =
            [(ring, RINGS), (side, SIDES)].map(|(at, of)| at as f32 / of as f32 * std::f32::consts::TAU);
        let point = (Vec3::X * 3.0 + Vec3::X.rotate_z(across)).rotate_y(around);
        torus += &format!("v {} {} {}\n", point.x, point.y, point.z);
    }
    for (ring, side) in (0..RINGS * SIDES).map(|i| (i / SIDES, i % SIDES)) {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(r, s)| (ring + r) % RINGS * SIDES + (side + s) % SIDES + 1);
        torus += &format!("s 1\nf {a} {b} {c} {d}\n");
    }
    let file = tempfile::Builder::new().suffix(".obj").tempfile().unwrap();
    std::fs::write(&file, torus).unwrap();
    let model = load_model(file.path(), &Default::default()).unwrap().model;
    let PartKind::Mesh(part) = &model.parts()[0].kind else { panic!("it is no mesh") };
    let data = part.mesh.data();
    assert_eq!((part.mesh.triangle_count(), data.lods.len()), (2 * RINGS * SIDES, 7));

    let mut finer = data.sections[0].indices.len();
    for range in data.lods.iter().map(|lod| lod.sections[0].clone()) {
        assert!(range.len() * 100 < std::mem::replace(&mut finer, range.len()) * 55);
        // On a closed surface, each edge is used as often one way as the other.
        let mut balance = HashMap::<_, i32>::new();
        for &[a, b, c] in data.indices[range.start as usize..range.end as usize].as_chunks().0 {
            for edge in [[a, b], [b, c], [c, a]] {
                let [from, to] = edge.map(|vertex| data.positions[vertex as usize].to_array().map(f32::to_bits));
                *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
            }
        }
        assert!(balance.values().all(|&uses| uses == 0));
    }
}

/// A square with so many unused vertices that it takes over 50 MiB.
fn heavy_square() -> Arc<Mesh> {
    let mut data = shapes::quad((4.0, 4.0).into());
    (data.normals, data.tangents, data.uvs) = Default::default();
    data.positions.resize(1_100_000, Vec3::ZERO);
    Mesh::new(data).unwrap()
}

#[test]
fn a_large_mesh_arrives_within_a_budget_a_frame_but_replaces_another_at_once() {
    let host = Host::new(false);
    let (mut rig, viewport) = hurried(&host, Culling::Auto);
    rig.show(&square(1.0), unlit(BLUE), Transform::from_xyz(3.0, 3.0, 0.0));
    frames_until_complete(&mut rig, &viewport);
    let (without, primitive) = (host.read(&rig, &viewport), rig.primitive(&square(1.0), unlit(RED)));

    let (first, material) = (rig.writer().add_mesh(&heavy_square()), rig.writer().add_material(unlit(RED)));
    let proxy = rig.add(&Primitive::new(first, &[material]), at(0.0, 0.0));
    rig.writer().release_mesh(first).unwrap();
    draw(&mut rig, &viewport);
    rig.renderer.end_frame().unwrap();
    assert!(rig.renderer.stats().is_incomplete && host.read(&rig, &viewport) == without);
    let frames = [vec![*rig.renderer.stats()], frames_until_complete(&mut rig, &viewport)].concat();
    assert!(frames.len() >= 3 && frames.iter().all(|frame| frame.scene_upload_bytes < 20 << 20), "{frames:#?}");
    let whole = host.read(&rig, &viewport);
    assert_eq!(whole.chunks(4).filter(|pixel| pixel[..3] == RED).count(), 32 * 32);

    let second = rig.primitive(&heavy_square(), unlit(RED));
    rig.writer().set_primitive(proxy, &second).unwrap();
    assert!(frames_until_complete(&mut rig, &viewport).len() == 1 && host.read(&rig, &viewport) == whole);

    // A frame that is read waits.
    rig.writer().set_primitive(proxy, &primitive).unwrap();
    rig.show(&heavy_square(), unlit(GREEN), Transform::from_xyz(0.0, 0.0, 1.0));
    assert_eq!(rig.middle(), GREEN);
}

#[test]
fn a_view_keeps_its_environment_while_a_large_one_arrives() {
    let host = Host::new(false);
    let (mut rig, viewport) = hurried(&host, Culling::Auto);
    let even = |height: u32, radiance| {
        Environment::new(2 * height, height, vec![radiance; (2 * height * height) as usize]).ok()
    };
    (rig.view.background, rig.view.environment) = (Background::Environment, even(8, Vec3::X));
    assert_eq!(frames_until_complete(&mut rig, &viewport).len(), 1);

    rig.view.environment = even(1200, Vec3::Y);
    draw(&mut rig, &viewport);
    rig.renderer.end_frame().unwrap();
    assert!(rig.renderer.stats().is_incomplete && host.read(&rig, &viewport)[..3] == RED);
    let frames = frames_until_complete(&mut rig, &viewport);
    assert!(frames.len() >= 2 && frames.iter().all(|frame| frame.upload_bytes < 17 << 20));
    assert_eq!(host.read(&rig, &viewport)[..3], GREEN);

    // One that is replaced before it has arrived holds up no other.
    for radiance in [Vec3::X, Vec3::Z] {
        rig.view.environment = even(400, radiance);
        draw(&mut rig, &viewport);
        rig.renderer.end_frame().unwrap();
    }
    assert_eq!(host.read(&rig, &viewport)[..3], BLUE);
}

#[test]
fn pipelines_are_kept_in_a_file_and_a_damaged_one_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let run = || {
        let mut rig = Rig::with(|options| options.pipeline_cache = Some(folder.path().join("new")));
        rig.show(&cube(), Material::unlit(Vec3::X), at(0.0, 0.0));
        assert_eq!(rig.middle(), RED);
        drop(rig);
        let [file] = &files_under(folder.path())[..] else { panic!("there is not one file") };
        (file.clone(), std::fs::read(file).unwrap())
    };
    let (file, first) = run();
    assert!(!first.is_empty() && run().1.len() >= first.len());
    std::fs::write(&file, "no cache").unwrap();
    assert_eq!(run().1[..8], first[..8]);
}
