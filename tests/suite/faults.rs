//! A device that is lost, or out of memory.

use proscenium::{
    asset::{ColorSpace, Light, Material, Mesh, MeshData, Texture, Topology},
    command::{Instance, PixelFormat, Pose, ProxyId, SceneError},
    glam::{Affine3, Vec3},
    render::{Backend, Culling, RenderError, Threading},
};

use crate::{
    animation::two_joint_strip,
    embedding::{Host, draw, light_a_cube},
    support::*,
    threads::{end_drawn_frame, windowed},
};

fn textured(side: u32, rgba: [u8; 4]) -> Material {
    let mut material = unlit(WHITE);
    let texels = rgba.repeat((side * side) as usize);
    material.base_color_texture = Some(Texture::new(side, side, texels, ColorSpace::Srgb).unwrap().into());
    material
}

/// Every kind of proxy. Returns a static one.
fn furnish(rig: &mut Rig) -> ProxyId {
    light_a_cube(rig);
    let (scene, strip, tile) =
        (rig.scene, rig.primitive(&two_joint_strip(), unlit(GREEN)), rig.primitive(&square(0.4), unlit(BLUE)));
    let joints = [Affine3::from_translation(Vec3::X * -1.5); 2];
    rig.writer().add_skeletal(scene, &strip, at(0.0, 0.0), Pose::new(&joints, &[])).unwrap();
    rig.writer().add_instanced(scene, &tile, at(0.0, -1.0), &[0.0, 1.0].map(|x| Instance::new(at(x, 0.0)))).unwrap();
    rig.writer().add_light(scene, &Light::point(Vec3::ONE, 3.0), at(1.0, 1.0)).unwrap();
    rig.show(&square(1.0), textured(4, [255, 0, 255, 255]), at(1.5, 1.0))
}

#[track_caller]
fn assert_lost_once(rig: &mut Rig) {
    let errors = rig.renderer.take_errors();
    assert!(matches!(errors[..], [SceneError::DeviceLost(_)]), "{errors:?}");
}

// WIN-8
#[test]
fn a_lost_device_is_replaced_with_the_same_picture_and_handles_until_it_keeps_happening() {
    for (threading, culling) in [(Threading::Threaded, Culling::Cpu), (Threading::Inline, Culling::Gpu)] {
        let mut rig = Rig::with(|options| (options.threading, options.culling) = (threading, culling));
        let proxy = furnish(&mut rig);
        let before = rig.picture();
        rig.renderer.device().destroy();
        assert!(rig.picture() == before);
        assert_lost_once(&mut rig);

        // With a change, a new asset and a read on their way.
        rig.writer().set_transform(proxy, at(-1.0, 1.5)).unwrap();
        end_drawn_frame(&mut rig).unwrap();
        rig.renderer.device().destroy();
        rig.show(&square(0.5), textured(64, [255, 255, 0, 255]), at(1.5, 1.0));
        let request = rig.renderer.writer().read_pixels(&rig.view).unwrap();
        (0..3).for_each(|_| end_drawn_frame(&mut rig).unwrap());
        let during = rig.renderer.wait_for(request).unwrap();
        assert_lost_once(&mut rig);
        assert!(during != before && during == rig.picture());
        assert!(during.rgba.chunks(4).any(|rgba| rgba[0].min(rgba[1]) > 240 && rgba[2] < 100));

        rig.renderer.device().destroy();
        rig.picture();
        rig.renderer.device().destroy();
        let error = rig.renderer.read_pixels(&rig.view).unwrap_err().to_string();
        assert!(error.contains("lost 4 times") && rig.renderer.end_frame().is_err(), "{error}");
    }
}

// WIN-8
#[test]
fn a_swapchain_is_given_its_last_picture_again_on_the_new_device() {
    let (mut rig, screen) = windowed(|options| options.backend = Backend::Auto);
    furnish(&mut rig);
    rig.frame();
    rig.renderer.device().destroy();
    rig.renderer.flush().unwrap();
    assert_lost_once(&mut rig);
    assert_eq!(Some(screen.get()).map(|screen| (screen.presented, screen.released)), Some((2, 1)));
}

// WIN-8
#[test]
fn a_host_that_has_lost_its_device_lends_another() {
    let first = Host::new(true);
    let mut rig = first.rig(Culling::Auto);
    let proxy = furnish(&mut rig);
    let viewport = rig.writer().create_viewport(PixelFormat::Rgba8Unorm);
    draw(&mut rig, &viewport);
    let before = rig.picture();

    // It may say so before we have noticed, or after.
    let second = Host::new(false);
    first.device.destroy();
    rig.renderer.set_device(&second.device, &second.queue).unwrap();
    assert!(second.read(&rig, &viewport) == before.rgba);

    second.device.destroy();
    rig.writer().remove(proxy).unwrap();
    let request = rig.renderer.writer().read_pixels(&rig.view).unwrap();
    assert!(matches!(rig.renderer.read_pixels(&rig.view), Err(RenderError::DeviceLost)));
    (0..5).for_each(|_| end_drawn_frame(&mut rig).unwrap());
    assert_lost_once(&mut rig);
    let third = Host::new(false);
    rig.renderer.set_device(&third.device, &third.queue).unwrap();
    let after = rig.renderer.wait_for(request).unwrap();
    assert!(after != before && third.read(&rig, &viewport) == after.rgba);
}

// SCENE-4
#[test]
fn bounds_that_overflow_hold_up_no_frame_and_hide_nothing_else() {
    for culling in CULLINGS {
        let mut rig = Rig::with(|options| options.culling = culling);
        rig.show(&square(1.0), unlit(GREEN), at(0.0, 0.0));
        let (scene, vast) = (rig.scene, at(0.0, 0.0).with_scale(Vec3::splat(1e14)));
        for far in [1e14, 3e38] {
            let dot = Mesh::new(MeshData::new(Topology::Points, vec![Vec3::splat(far)], vec![0])).unwrap();
            let dot = rig.primitive(&dot, unlit(RED));
            let proxy = rig.add(&dot, vast);
            rig.writer().add_instanced(scene, &dot, vast, &[Instance::new(vast); 3000]).unwrap();
            assert_eq!(rig.middle(), GREEN);
            rig.writer().set_transform(proxy, at(1.0, 0.0).with_scale(vast.scale)).unwrap();
            assert_eq!(rig.middle(), GREEN);
        }
    }
}

/// A software device's memory is the process's, so a cap on that is a full GPU.
#[test]
#[cfg(target_os = "linux")]
fn running_out_of_device_memory_is_an_error_that_leaves_the_scene_usable() {
    if !is_own_process("ulimit -v 4194304") {
        return;
    }
    let mut rig = Rig::with(|options| options.adapter = Some("llvmpipe".into()));
    let proxy = furnish(&mut rig);
    let before = rig.picture();
    let mut canvas = textured(8192, [0, 0, 255, 255]);
    canvas.double_sided = true;
    let crowd = Mesh::new(MeshData::new(Topology::Points, vec![Vec3::ZERO; 7_000_000], vec![0])).unwrap();
    let mut ballast = Vec::from_iter(std::iter::from_fn(|| {
        let mut piece = Vec::<u8>::new();
        piece.try_reserve_exact(40 << 20).ok().map(|()| piece)
    }));
    ballast.truncate(ballast.len() - 5);

    let added = [rig.show(&square(1.0), canvas, at(-1.5, 1.0)), rig.show(&crowd, unlit(RED), at(0.0, 0.0))];
    assert!(rig.picture() != before);
    assert_eq!(rig.renderer.take_errors(), ["a mesh", "a texture"].map(SceneError::OutOfMemory));
    rig.writer().remove_batch(&added).unwrap();

    let mut huge = rig.view.clone();
    huge.size = (8192, 8192).into();
    assert!(matches!(rig.renderer.read_pixels(&huge), Err(RenderError::OutOfMemory)));
    assert!(rig.renderer.take_errors().contains(&SceneError::OutOfMemory("a frame")));
    let request = rig.writer().read_pixels(&huge).unwrap();
    rig.renderer.end_frame().unwrap();
    assert!(matches!(rig.renderer.collect(request), Err(RenderError::OutOfMemory)));
    assert!(rig.picture() == before);
    rig.writer().remove(proxy).unwrap();
    assert!(rig.picture() != before);
}
