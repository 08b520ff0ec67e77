//! A view's picture, or the host's own texture, in a material.

use std::sync::Arc;

use proscenium::{
    asset::{AlphaMode, ColorSpace, Light, Texture, Transform},
    command::{Background, PixelFormat, View},
    glam::Vec3,
    render::{Culling, RenderError},
    wgpu::{self, util::DeviceExt},
};

use super::*;
use crate::{
    embedding::Host,
    shading::{light, matte},
};

/// Shows a screen that is blue until it is given a source.
fn add_screen(rig: &mut Rig) -> Arc<Texture> {
    let (texture, mut material) = (Texture::new(1, 1, vec![0, 0, 255, 255], ColorSpace::Srgb).unwrap(), unlit(WHITE));
    material.base_color_texture = Some(texture.clone().into());
    rig.show(&square(4.0), material, at(0.0, 0.0));
    texture
}

const CORNERS: [(f32, f32); 2] = [(-1.0, 1.0), (1.0, -1.0)];

#[test]
fn a_screen_shows_another_view_in_the_same_frame() {
    let mut rig = Rig::new();
    let (screen, studio) = (add_screen(&mut rig), rig.writer().create_scene());
    let primitive = rig.primitive(&square(4.0), unlit([200, 100, 50]));
    let actor = rig.writer().add(studio, &primitive, at(-2.0, 2.0)).unwrap();
    let mut camera = View::clone(&rig.view);
    (camera.scene, camera.background) = (studio, Background::Color(Vec3::Y));
    let viewport = rig.writer().create_viewport(PixelFormat::Rgba8Unorm);
    rig.writer().set_texture_source(&screen, Some(&viewport)).unwrap();
    assert_eq!(rig.colors(CORNERS), [BLUE; 2]);

    rig.writer().draw_to(&viewport, &camera).unwrap();
    assert_eq!(rig.colors(CORNERS), [[200, 100, 50], GREEN]);
    camera.size *= 2;
    rig.writer().set_transform(actor, at(2.0, -2.0)).and(rig.writer().draw_to(&viewport, &camera)).unwrap();
    assert_eq!(rig.colors(CORNERS), [GREEN, [200, 100, 50]]);

    // A view may see its own picture.
    rig.renderer.writer().draw_to(&viewport, &rig.view).unwrap();
    assert_eq!(rig.colors([(-0.5, 0.5), (1.5, 1.5)]), [GREEN, BLACK]);
    rig.writer().set_texture_source(&screen, None).unwrap();
    assert_eq!((rig.colors(CORNERS), rig.renderer.take_errors()), ([BLUE; 2], vec![]));
}

#[test]
fn a_screen_follows_the_hosts_texture() {
    let host = Host::new(false);
    let mut rig = host.rig(Culling::Auto);
    let screen = add_screen(&mut rig);
    let texture = |format, usage, texels: &[u8]| {
        let size = wgpu::Extent3d { width: 1, height: 1, depth_or_array_layers: 1 };
        let dimension = wgpu::TextureDimension::D2;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension,
            format,
            usage,
            view_formats: &[],
        };
        host.device.create_texture_with_data(&host.queue, &descriptor, Default::default(), texels)
    };
    let video = texture(wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureUsages::TEXTURE_BINDING, &[50, 100, 200, 255]);
    rig.renderer.set_host_texture(&screen, Some(&video.create_view(&Default::default()))).unwrap();
    assert_near(rig.middle(), [200, 100, 50], 1);
    host.queue.write_texture(video.as_image_copy(), &[0, 255, 0, 255], Default::default(), video.size());
    assert_eq!(rig.middle(), GREEN);

    let integers = texture(wgpu::TextureFormat::R32Uint, wgpu::TextureUsages::TEXTURE_BINDING, &[0; 4]);
    let unbindable = texture(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::RENDER_ATTACHMENT, &[0; 4]);
    for unfit in [integers, unbindable] {
        let outcome = rig.renderer.set_host_texture(&screen, Some(&unfit.create_view(&Default::default())));
        assert!(matches!(outcome, Err(RenderError::HostTexture(_))), "{outcome:?}");
    }
    assert_eq!(rig.middle(), GREEN);
    rig.renderer.set_host_texture(&screen, None).unwrap();
    assert_eq!(rig.middle(), BLUE);
}

#[test]
fn the_shadow_of_a_masked_screen_follows_its_picture() {
    let mut rig = Rig::new();
    rig.view.shadows = true;
    rig.show(&square(8.0), matte(), Transform::from_xyz(0.0, 0.0, -3.0));
    let sun = Light::directional(Vec3::ONE, 3.0).with_shadow(Default::default());
    light(&mut rig, sun, Transform::IDENTITY.looking_along(Vec3::new(1.0, 0.0, -1.0)));
    let (texture, mut screen) = (Texture::new(1, 1, vec![255; 4], ColorSpace::Srgb).unwrap(), unlit(WHITE));
    (screen.base_color_texture, screen.alpha_mode) = (Some(texture.clone().into()), AlphaMode::Mask(0.5));
    rig.show(&square(2.0), screen, at(-2.0, 0.0));
    let (viewport, mut camera) = (rig.writer().create_viewport(PixelFormat::Rgba8Unorm), rig.view.clone());
    camera.scene = rig.writer().create_scene();
    rig.writer().set_texture_source(&texture, Some(&viewport)).unwrap();
    for (background, is_shadowed) in [(Background::Color(Vec3::ONE), true), (Background::Transparent, false)] {
        camera.background = background;
        rig.writer().draw_to(&viewport, &camera).unwrap();
        assert_eq!(rig.colors([(1.0, 0.0)])[0] == BLACK, is_shadowed);
    }
}
