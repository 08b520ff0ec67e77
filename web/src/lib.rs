//! The half of the npm package that runs on the render thread: it applies the page's packets, and draws.
//!
//! `js/native.d.ts` has these calls as TypeScript sees them.

#![cfg(target_family = "wasm")]

mod answers;
mod assets;
mod decoders;
mod loading;
mod look;
mod objects;
mod packet;

use js_sys::{Array, Function};
use proscenium::{
    command::SceneError,
    embed::Scene,
    render::{Renderer, RendererOptions},
    wgpu::{Device, SurfaceTarget},
};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::{
    answers::{answer, to_js},
    assets::Assets,
    loading::Loaded,
    look::Look,
    objects::Objects,
    packet::{Arrays, Command, Id, Packet, Result},
};

/// After a panic no promise of this module settles, so this is the only sign of one.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(report: Function) {
    std::panic::set_hook(Box::new(move |panic| _ = report.call1(&JsValue::NULL, &panic.to_string().into())));
}

#[wasm_bindgen]
pub struct Engine {
    renderer: Renderer,
    assets: Assets,
    objects: Objects,
    look: Look,
    /// The one that the last report knew of.
    device: Device,
}

#[wasm_bindgen]
impl Engine {
    pub async fn start(canvas: JsValue) -> Result<Engine, JsError> {
        let options = RendererOptions::default();
        let mut renderer = match canvas.dyn_into() {
            Ok(canvas) => Renderer::for_canvas(SurfaceTarget::OffscreenCanvas(canvas), &options).await?,
            Err(_) => Renderer::new_async(&options).await?,
        };
        let objects = Objects::new(Scene::new(renderer.writer()));
        Ok(Self {
            device: renderer.device().clone(),
            renderer,
            assets: Assets::default(),
            look: Look::new(&objects),
            objects,
        })
    }

    /// Calls back when the present device is lost. The next packet replaces it.
    #[wasm_bindgen(js_name = onDeviceLost)]
    pub fn on_device_lost(&self, call: Function) {
        self.renderer.device().set_device_lost_callback(move |_, _| _ = call.call0(&JsValue::NULL));
    }

    pub fn keep(&mut self, id: Id, loaded: Loaded) {
        self.assets.insert(id, loaded.asset);
    }

    /// Returns the packet's report, and its request's answer. An error means that the renderer cannot go on.
    pub async fn run(&mut self, packet: Vec<u8>) -> Result<Array, JsError> {
        let (packet, arrays) = Packet::read(&packet).map_err(|error| JsError::new(&error.to_string()))?;
        let mut outcomes: Vec<_> = packet.commands.into_iter().map(|command| self.obey(command, arrays)).collect();
        outcomes.extend(packet.columns.into_iter().map(|(field, rows)| self.objects.set_column(field, rows, arrays)));
        outcomes.push(self.advance(packet.seconds));
        if let Some(camera) = &packet.camera {
            let view = self.look.view_from(camera, &mut self.objects);
            outcomes.push(self.renderer.writer().draw(&view).map_err(Into::into));
        }
        let answer = match packet.request {
            Some(request) => answer(request, &mut self.renderer, &self.look, &mut self.objects).await,
            None => self.renderer.end_frame_async().await.map(|()| JsValue::NULL).map_err(Into::into),
        };
        // A request that was refused has not ended the frame.
        if answer.is_err() {
            self.renderer.end_frame_async().await?;
        }
        let answer = answer.map_err(|error| outcomes.push(Err(error))).unwrap_or_default();

        let mut errors: Vec<_> = outcomes.into_iter().filter_map(Result::err).map(|error| error.to_string()).collect();
        let mut warnings = Vec::new();
        for error in self.renderer.take_errors() {
            let is_mistake = matches!(error, SceneError::ShaderRefused { .. });
            if is_mistake { &mut errors } else { &mut warnings }.push(error.to_string());
        }
        errors.dedup();
        let has_new_device = std::mem::replace(&mut self.device, self.renderer.device().clone()) != self.device;
        let is_incomplete = self.renderer.stats().is_incomplete;
        let report = json!({ "errors": errors, "warnings": warnings, "isIncomplete": is_incomplete, "hasNewDevice": has_new_device });
        Ok(Array::of2(&to_js(&report), &answer))
    }

    /// Frees the device's memory now, and not when the collector comes to it.
    pub fn close(self) {
        // The renderer may hold a mapped buffer, which it could not let go of afterwards.
        let device = self.renderer.device().clone();
        drop(self);
        device.destroy();
    }
}

impl Engine {
    fn advance(&mut self, seconds: f32) -> Result<()> {
        Ok(self.objects.scene.update(self.renderer.writer(), seconds)?)
    }

    fn obey(&mut self, command: Command, arrays: Arrays<'_>) -> Result<()> {
        let Self { assets, objects, look, .. } = self;
        match command {
            Command::Mesh(id, shape) => {
                objects.forget_extent();
                assets.set_mesh(&mut objects.scene, id, shape, arrays)?
            }
            Command::Texture(id, pixels) => assets.set_texture(&mut objects.scene, id, pixels, arrays)?,
            Command::Shader(id, values) => assets.set_shader(id, values)?,
            Command::Material(id, values) => assets.set_material(&mut objects.scene, id, values)?,
            Command::Release(id) => assets.release(id),
            Command::Add(rows) => {
                let add = |[first, count, thing, material]: [Id; 4]| {
                    look.has_lights |= assets.has_lights(thing);
                    objects.add(assets, first..first + count, thing, material)
                };
                arrays.rows(rows).map(add).fold(Ok(()), Result::and)?
            }
            Command::Remove(rows) => {
                arrays.rows(rows).for_each(|[first, count]: [Id; 2]| objects.remove(first..first + count))
            }
            Command::Light(id, values) => {
                look.has_lights = true;
                objects.set_light(id, values)?
            }
            Command::Strokes(id, ends, colors, width) => objects.add_strokes(id, [ends, colors], width, arrays)?,
            Command::Restyle(id, mesh, material) => objects.restyle(assets, id, mesh, material)?,
            Command::Variant(id, variant) => objects.set_variant(id, variant)?,
            Command::Play(id, clip) => objects.play(id, clip)?,
            Command::Configure(settings) => look.configure(&settings)?,
            Command::Environment(lighting) => look.set_environment(assets, lighting)?,
            Command::Effects(shaders) => look.set_effects(assets, &shaders)?,
            Command::Advance(seconds) => self.advance(seconds)?,
        }
        Ok(())
    }
}
