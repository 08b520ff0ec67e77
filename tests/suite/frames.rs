//! What views share, what each keeps for itself, and what is freed.

use proscenium::{
    asset::{ColorSpace, Light, Material, Shadow, Texture, Transform},
    command::{Background, FrameStats, Overlay, PixelFormat, SceneError, View},
    glam::Vec3,
    render::Renderer,
    wgpu,
};

use crate::support::*;

fn shadowed(mut rig: Rig) -> Rig {
    rig.show(&cube(), Material::new(Vec3::X), at(0.0, 0.0));
    let sun = Light::directional(Vec3::ONE, 3.0).with_shadow(Shadow::default());
    rig.renderer.writer().add_light(rig.scene, &sun, Transform::IDENTITY).unwrap();
    rig.view.shadows = true;
    rig
}

fn camera(rig: &Rig, x: f32, size: u32) -> View {
    View::new(rig.scene, (size, size), Transform::from_xyz(x, 2.0, 5.0).looking_at(Vec3::ZERO))
}

fn read(rig: &mut Rig, view: &View) -> FrameStats {
    rig.renderer.read_pixels(view).unwrap();
    *rig.renderer.stats()
}

#[test]
fn cameras_that_are_read_in_turn_each_keep_their_shadow_maps() {
    for count in [2, 3, 8] {
        let mut rig = shadowed(Rig::noop());
        let cameras: Vec<_> = (0..count).map(|index| camera(&rig, index as f32, 32 + index % 2 * 16)).collect();
        let rounds: Vec<u64> =
            (0..4).map(|_| cameras.iter().map(|view| read(&mut rig, view).shadow_maps_drawn).sum()).collect();
        assert_eq!((rounds[0], rounds[2], rounds[3]), (u64::from(count) * 4, 0, 0), "{count} cameras");
    }
}

#[test]
fn a_still_camera_keeps_its_shadow_maps_beside_a_moving_one() {
    let mut rig = shadowed(Rig::noop());
    let still = camera(&rig, -3.0, 32);
    for step in 0..6 {
        let moving = camera(&rig, step as f32, 32);
        let drawn = [&still, &moving].map(|view| read(&mut rig, view).shadow_maps_drawn);
        assert!(step < 2 || drawn == [0, 4], "{drawn:?} in step {step}");
    }
}

#[test]
fn a_camera_that_changes_its_size_holds_one_set_of_targets() {
    let mut rig = shadowed(Rig::noop());
    let [first, .., last] = [40, 41, 42, 43, 44, 45].map(|size| {
        let view = camera(&rig, 0.0, size);
        read(&mut rig, &view).target_bytes / u64::from(size * size)
    });
    assert!(first > 0 && first == last, "{first} and {last} bytes a pixel");
}

#[test]
fn viewports_of_one_size_share_their_targets_which_go_with_the_last_of_them() {
    let mut rig = shadowed(Rig::noop());
    let (view, mut viewports, mut bytes) = (camera(&rig, 0.0, 64), Vec::new(), Vec::new());
    for _ in 0..3 {
        viewports.push(rig.writer().create_viewport(PixelFormat::Rgba8Unorm));
        viewports.iter().for_each(|viewport| rig.renderer.writer().draw_to(viewport, &view).unwrap());
        rig.renderer.flush().unwrap();
        bytes.push(rig.renderer.stats().target_bytes);
    }
    assert!(bytes[0] > 0 && bytes == [bytes[0]; 3], "{bytes:?}");
    drop(viewports);
    rig.renderer.flush().unwrap();
    assert_eq!(rig.renderer.stats().target_bytes, 0);
}

#[test]
fn a_pass_that_is_off_or_unread_holds_no_target_and_draws_nothing() {
    let mut rig = shadowed(Rig::noop());
    let plain = rig.frame();
    (rig.view.bloom, rig.view.ambient_occlusion) = (0.1, 1.0);
    assert!(rig.frame().target_bytes > plain.target_bytes * 2);
    (rig.view.bloom, rig.view.ambient_occlusion) = (0.0, 0.0);
    assert_eq!(rig.frame().target_bytes, plain.target_bytes);

    // An overlay on a plain background reads no pass, although these are all on.
    (rig.view.bloom, rig.view.ambient_occlusion, rig.view.layers) = (0.1, 1.0, 0);
    (rig.view.overlay, rig.view.background) = (Some(Overlay::default().into()), Background::Color(Vec3::X));
    let unread = rig.frame();
    assert_eq!((unread.target_bytes, unread.draws, unread.shadow_maps_drawn), (64 * 64 * 4, 0, 0));
}

#[test]
fn pipelines_are_freed_a_while_after_their_last_user() {
    let mut rig = shadowed(Rig::noop());
    let idle = |rig: &mut Rig| (0..=600).map(|_| rig.frame().pipelines).last().unwrap();
    let plain = idle(&mut rig);
    let pane = rig.show(&square(1.0), unlit(BLUE).blended(0.5), at(0.0, 0.0));
    rig.view.bloom = 0.1;
    let more = idle(&mut rig);
    assert!(more > plain + 2, "{plain} and {more}");

    rig.writer().remove(pane).unwrap();
    rig.view.bloom = 0.0;
    assert!(rig.frame().pipelines >= more);
    let pane = rig.show(&square(1.0), unlit(BLUE).blended(0.5), at(0.0, 0.0));
    rig.view.bloom = 0.1;
    assert_eq!(rig.frame().pipelines_built, 0, "a surface and a setting that come back soon compile nothing");
    rig.writer().remove(pane).unwrap();
    rig.view.bloom = 0.0;
    assert_eq!(idle(&mut rig), plain);
}

#[test]
fn a_pipeline_that_the_device_refuses_takes_only_its_own_draws_with_it() {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    // Enough for a plain surface, and too few for one with texture maps.
    let required_limits = wgpu::Limits { max_inter_stage_shader_variables: 4, ..Default::default() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let mut rig = Rig::on(Renderer::for_device(&device, &queue, &Default::default()).unwrap());
    let mut mapped = Material::default().with_emissive(Vec3::ONE);
    mapped.emissive_texture = Some(Texture::new(1, 1, vec![255; 4], ColorSpace::Srgb).unwrap().into());
    rig.show(&square(2.0), mapped, at(-2.0, 0.0));
    rig.show(&square(2.0), unlit(GREEN), at(2.0, 0.0));

    assert_eq!(rig.colors([(-2.0, 0.0), (2.0, 0.0)]), [BLACK, GREEN]);
    let errors = rig.renderer.take_errors();
    assert!(
        matches!(&errors[..], [SceneError::PipelineFailed { shader, .. }] if shader.contains("mesh")),
        "{errors:?}"
    );
    assert_eq!((rig.colors([(2.0, 0.0)]), rig.renderer.take_errors()), ([GREEN], vec![]));
}
