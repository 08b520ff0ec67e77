//! A world and a camera on it, as the window and `render` both want them.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use anyhow::Result;
use proscenium::{
    asset::{Aabb, Clip, Environment, Model, Projection, color},
    command::{Accumulation, Background, Image, View, Writer},
    embed::Orbit,
    glam::UVec2,
    import::load_environment,
    render::Renderer,
    world::{ActorId, ComponentId, World},
};

use crate::{
    args::{LookArgs, Quality},
    demo, model_show, output,
};

/// What is to be shown, loaded before any window opens, so that a bad file is one message and nothing more.
pub struct Subject {
    /// With none, it is the demo.
    pub models: Vec<(PathBuf, Model)>,
    environment: Option<Arc<Environment>>,
    is_live: bool,
}

/// What a subject puts in the world.
pub struct Set {
    pub orbit: Orbit,
    /// Around all that matters, in the pose at the start.
    pub bounds: Aabb,
    /// A camera of the file's, in place of the orbit.
    pub camera: Option<ComponentId>,
    /// Each model's actor and clips.
    pub players: Vec<(ActorId, Vec<Arc<Clip>>)>,
}

pub struct Show {
    pub world: World,
    pub set: Set,
    pub fov: f32,
    view: View,
    is_demo: bool,
    quality: Quality,
    reported: HashSet<String>,
}

impl Subject {
    /// A live subject is for a window: it plays its clips, and its meshes get levels of detail.
    pub fn load(files: &[PathBuf], look: &LookArgs, is_live: bool) -> Result<Self> {
        let models = files
            .iter()
            .map(|file| Ok((file.clone(), model_show::load(file, look, is_live)?)))
            .collect::<Result<_>>()?;
        let environment = match look.env.as_deref() {
            None if files.is_empty() => Some(demo::sky()?),
            None => Some(Environment::studio()),
            Some(name) if name.as_os_str() == "studio" => Some(Environment::studio()),
            Some(name) if name.as_os_str() == "none" => None,
            Some(file) => Some(load_environment(file)?),
        };
        Ok(Self { models, environment, is_live })
    }

    pub fn stage(
        self,
        writer: &mut Writer,
        look: &LookArgs,
        quality: Quality,
        occludes: bool,
        size: UVec2,
    ) -> Result<Show> {
        let mut world = World::new(writer);
        let is_demo = self.models.is_empty();
        let mut set = if is_demo {
            demo::build(&mut world, look.time)?
        } else {
            model_show::build(&mut world, &self.models, look, self.is_live)?
        };
        let fov = look.fov.to_radians();
        set.orbit.target = look.target.unwrap_or(set.orbit.target);
        match look.orbit {
            Some(orbit) => {
                (set.orbit.theta, set.orbit.phi, set.orbit.radius) =
                    (orbit.x.to_radians(), orbit.y.to_radians(), orbit.z)
            }
            None if is_demo => {}
            None => set.orbit.fit(set.bounds, fov, size.x.max(1) as f32 / size.y.max(1) as f32),
        }

        let mut view = View::new(world.scene()?, size, set.orbit.transform());
        let backdrop = if is_demo { Background::Environment } else { Background::Color(color::hex(0x3c_3f_44)) };
        view.background = look.background.unwrap_or(backdrop);
        (view.environment, view.exposure, view.tone_mapping) = (self.environment, look.exposure, look.tonemap);
        let has_light = |kind: usize| self.models.iter().any(|(_, model)| model_show::kinds_of_light(model)[kind]);
        (view.shadows, view.local_shadows) = (is_demo || has_light(0) || has_light(1), has_light(1));
        view.bloom = look.bloom.unwrap_or(if is_demo { 0.1 } else { 0.0 });
        if quality != Quality::Fast {
            (view.ambient_occlusion, view.refraction_layers) =
                (if is_demo { 1.0 } else { set.bounds.radius() / 4.0 }, 2);
        }
        view.occlusion_culling = occludes;
        match quality {
            Quality::Fast => (view.msaa, view.shadow_detail, view.lod_scale) = (false, 0.5, 0.5),
            Quality::Default => {}
            Quality::Best => {
                // As many times the size as keeps it near 2K.
                view.supersampling = (2048 / size.max_element().max(1)).clamp(1, 3);
                (view.shadow_detail, view.lod_scale, view.refraction_layers) = (2.0, f32::INFINITY, 8);
            }
        }
        Ok(Show { world, set, fov, view, is_demo, quality, reported: HashSet::new() })
    }
}

impl Show {
    /// Sends the world's changes, and returns the view of them.
    pub fn finish_frame(&mut self, renderer: &mut Renderer, size: UVec2) -> Result<View> {
        self.world.send_render_updates(renderer.writer());
        let Set { orbit, bounds, camera, .. } = &self.set;
        let mut view = View::clone(&self.view);
        view.size = size;
        if let Some(camera) = *camera {
            let own = self.world.view(camera, size)?;
            (view.world_from_view, view.projection) = (own.world_from_view, own.projection);
        } else {
            view.world_from_view = orbit.transform().into();
            // Reversed depth allows it far nearer, but GL's depth is not reversed in the end.
            let scale = [orbit.radius, bounds.radius() * 2.0].into_iter().filter(|&scale| scale > 0.0).reduce(f32::min);
            view.projection = Projection::perspective(self.fov, scale.unwrap_or(1.0) / 100.0);
        }
        if !self.is_demo && bounds.radius() > 0.0 {
            // With room for an animation to move in.
            let (distance, reach) =
                (bounds.center().distance(view.world_from_view.translation.into()), bounds.radius() * 1.5);
            view.shadow_range = Some(distance - reach..distance + reach).filter(|range| range.start < range.end);
        }
        Ok(view)
    }

    /// The scene as it stands, with the time that the quality asks for.
    pub fn capture(&mut self, renderer: &mut Renderer, size: UVec2) -> Result<Image> {
        const SAMPLES: u32 = 8;
        let mut view = self.finish_frame(renderer, size)?;
        if self.quality != Quality::Best {
            return Ok(renderer.capture(&view)?);
        }
        let progress = output::Progress::new("Rendering");
        view.msaa = view.supersampling == 1;
        let mut sample = |sample: u32| {
            progress.show(sample as f32 / SAMPLES as f32);
            view.accumulation = Some(Accumulation::new(sample, self.set.bounds));
            renderer.capture(&view)
        };
        (0..SAMPLES - 1).try_for_each(|early| sample(early).map(drop))?;
        Ok(sample(SAMPLES - 1)?)
    }

    /// Prints what either thread had to skip, each thing once.
    pub fn report(&mut self, renderer: &mut Renderer) {
        let skipped = self.world.take_warnings().into_iter().map(|warning| warning.to_string());
        for warning in skipped.chain(renderer.take_errors().into_iter().map(|error| error.to_string())) {
            if self.reported.insert(warning.clone()) {
                output::note(format_args!("warning: {warning}"));
            }
        }
    }
}
