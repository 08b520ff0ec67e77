//! The program's demo in a page: a `World` and a `Renderer`, as any Rust program has them in a browser.

#![cfg(target_family = "wasm")]

#[path = "../../src/bin/proscenium/demo/mod.rs"]
pub mod demo;

use std::sync::Arc;

use proscenium::{
    asset::{Environment, Projection},
    command::{Background, View},
    embed::Orbit,
    glam::Vec2,
    render::{Renderer, RendererOptions},
    wgpu::SurfaceTarget,
    world::World,
};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

#[wasm_bindgen]
pub struct Demo {
    renderer: Renderer,
    world: World,
    orbit: Orbit,
    sky: Arc<Environment>,
}

#[wasm_bindgen]
impl Demo {
    pub async fn start(canvas: HtmlCanvasElement) -> Result<Demo, JsError> {
        let mut renderer = Renderer::for_canvas(SurfaceTarget::Canvas(canvas), &RendererOptions::default()).await?;
        let mut world = World::new(renderer.writer());
        let built = demo::build(&mut world, None, None).and_then(|orbit| Ok((orbit, demo::sky()?)));
        let (orbit, sky) = built.map_err(|error| JsError::new(&error.to_string()))?;
        Ok(Self { renderer, world, orbit, sky })
    }

    /// By a drag in view heights, and notches of a wheel.
    pub fn steer(&mut self, right: f32, down: f32, notches: f32) {
        self.orbit.rotate(Vec2::new(right, down));
        self.orbit.zoom(notches);
    }

    pub async fn frame(&mut self, seconds: f32, width: u32, height: u32) -> Result<(), JsError> {
        self.world.tick(seconds);
        self.world.send_render_updates(self.renderer.writer());

        let mut view = View::new(self.world.scene()?, (width, height), self.orbit.transform());
        view.projection = Projection::perspective(45f32.to_radians(), 0.1);
        self.world.apply_view_components(&mut view);
        (view.environment, view.background) = (Some(self.sky.clone()), Background::Environment);
        (view.bloom, view.ambient_occlusion, view.local_shadows) = (demo::BLOOM, 1.0, false);
        (view.see_through_shadows, view.refraction_layers) = (true, 2);
        self.renderer.writer().draw(&view)?;
        Ok(self.renderer.end_frame_async().await?)
    }
}
