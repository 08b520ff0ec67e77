//! How the picture is made: what the flags set, and the viewer's panel changes.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use proscenium::{
    asset::{self, ColorLut, Environment, color},
    command::{AutoExposure, Background, Cut, DepthOfField, Fog, Lighting, PathTracing, ToneMapping, View},
    glam::{Quat, Vec3},
    import::{load_color_lut, load_environment_with_warnings},
};

use crate::{
    args::{Antialiasing, Debug, LookArgs, Quality},
    demo,
    inspection_args::Inspection,
    shaders::Shaders,
};

/// An environment, or none, by the name that the user knows.
#[derive(Clone)]
pub struct Sky {
    #[cfg(feature = "window")]
    pub name: String,
    pub light: Option<Arc<Environment>>,
    /// Those that have not been shown yet.
    pub warnings: Vec<String>,
}

impl Sky {
    /// `studio`, `none` or a file.
    pub fn load(name: &Path) -> Result<Self> {
        let (light, warnings) = match name.to_str() {
            Some("studio") => (Some(Environment::studio()), Vec::new()),
            Some("none") => (None, Vec::new()),
            _ => load_environment_with_warnings(name, &Default::default())
                .map(|(light, warnings)| (Some(light), warnings))?,
        };
        Ok(Self {
            #[cfg(feature = "window")]
            name: name.file_name().unwrap_or_default().display().to_string(),
            light,
            warnings: warnings.iter().map(|warning| format!("{}: {warning}", name.display())).collect(),
        })
    }
}

impl PartialEq for Sky {
    fn eq(&self, other: &Self) -> bool {
        self.light.as_ref().map(Arc::as_ptr) == other.light.as_ref().map(Arc::as_ptr)
    }
}

/// With +Y up. The world's own sky component cannot be turned to another up.
#[derive(Clone)]
pub struct PhysicalSky {
    pub sky: asset::Sky,
    environment: Arc<Environment>,
}

impl PartialEq for PhysicalSky {
    fn eq(&self, other: &Self) -> bool {
        self.sky == other.sky
    }
}

/// A colour table, which equals only itself.
#[derive(Clone)]
pub struct Grading(Arc<ColorLut>);

impl PartialEq for Grading {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq)]
pub struct Look {
    pub sky: Sky,
    /// Around the world's up, in degrees.
    pub sky_turn: f32,
    pub background: Background,
    pub exposure: f32,
    pub tone_mapping: ToneMapping,
    pub bloom: f32,
    /// In degrees.
    pub fov: f32,
    pub quality: Quality,
    /// With `None`, these two are what the quality needs.
    pub lighting: Option<Lighting>,
    pub antialiasing: Option<Antialiasing>,
    pub path_tracing: PathTracing,
    pub occludes: bool,
    pub debug: Option<Debug>,
    /// It takes the place of `sky`.
    pub physical_sky: Option<PhysicalSky>,
    pub fog: Option<Fog>,
    pub depth_of_field: Option<DepthOfField>,
    pub exposes_itself: bool,
    pub grading: Option<Grading>,
    pub shaders: Shaders,
    pub inspection: Inspection,
}

pub fn backdrop() -> Background {
    Background::Color(color::hex(0x3c_3f_44))
}

impl Look {
    pub fn new(args: &LookArgs, is_demo: bool, occludes: bool) -> Result<Self> {
        ensure!(args.inspection.sections.len() <= Cut::LIMIT, "--section can be given up to {} times", Cut::LIMIT);
        let sky = match args.env.as_deref() {
            None if is_demo => Sky {
                #[cfg(feature = "window")]
                name: "sundown".into(),
                light: Some(demo::sky()?),
                warnings: Vec::new(),
            },
            name => Sky::load(name.unwrap_or("studio".as_ref()))?,
        };
        let effects = &args.effects;
        let physical_sky = effects.sky.map(|(elevation, azimuth)| {
            let turn = Quat::from_rotation_y(azimuth.unwrap_or(-20.0).to_radians())
                * Quat::from_rotation_x(-elevation.to_radians());
            let sky = asset::Sky::new(turn * Vec3::Z);
            sky.environment().map(|environment| PhysicalSky { sky, environment })
        });
        let physical_sky = physical_sky.transpose()?;
        let fog = effects.fog.map(|(density, thickness)| {
            let mut fog = Fog::default();
            (fog.density, fog.thickness) = (density, thickness.map_or(fog.thickness, |thickness| thickness.max(1e-6)));
            fog
        });
        let mut path_tracing = PathTracing::default();
        (path_tracing.samples, path_tracing.denoise) = (args.samples, args.denoise);
        let shows_sky = is_demo || physical_sky.is_some();
        Ok(Self {
            sky,
            sky_turn: 0.0,
            background: args.background.unwrap_or(if shows_sky { Background::Environment } else { backdrop() }),
            exposure: args.exposure,
            tone_mapping: args.tonemap,
            bloom: args.bloom.unwrap_or(if is_demo { demo::BLOOM } else { 0.0 }),
            fov: args.fov,
            quality: args.quality.unwrap_or_default(),
            lighting: args.lighting,
            antialiasing: args.antialiasing,
            path_tracing,
            occludes,
            debug: args.debug,
            physical_sky,
            fog,
            depth_of_field: effects
                .focus
                .map(|(distance, aperture)| DepthOfField::new(distance, aperture.unwrap_or(distance / 30.0))),
            exposes_itself: effects.auto_exposure,
            grading: effects
                .lut
                .as_ref()
                .map(|file| load_color_lut(file, &Default::default()))
                .transpose()?
                .map(Grading),
            shaders: Shaders::load(effects)?,
            inspection: args.inspection.clone(),
        })
    }

    pub fn lighting(&self) -> Lighting {
        self.lighting.unwrap_or(if self.quality == Quality::Best { Lighting::Traced } else { Lighting::Direct })
    }

    pub fn antialiasing(&self) -> Antialiasing {
        self.antialiasing.unwrap_or(if self.quality == Quality::Fast { Antialiasing::None } else { Antialiasing::Msaa })
    }

    /// `upright` turns +Y to the world's up. `detail_size` suits the scene: it is the radius of ambient
    /// occlusion, and the spacing of probes.
    pub fn apply(&self, view: &mut View, upright: Quat, detail_size: f32) {
        (view.environment, view.environment_rotation) = match &self.physical_sky {
            Some(sky) => (Some(sky.environment.clone()), upright),
            None => (self.sky.light.clone(), upright * Quat::from_rotation_y(self.sky_turn.to_radians())),
        };
        (view.background, view.fog, view.depth_of_field) =
            (self.background, self.fog.or(view.fog), self.depth_of_field);
        view.auto_exposure = self.exposes_itself.then(|| {
            // A still scene is drawn only once, so there is no time to adapt in.
            let mut exposure = AutoExposure::default();
            exposure.adaptation_time = 0.0;
            exposure
        });
        view.color_grading = self.grading.as_ref().map(|grading| grading.0.clone());
        view.effects.extend(self.shaders.effects());
        (view.exposure, view.tone_mapping, view.bloom) = (self.exposure, self.tone_mapping, self.bloom);
        (view.lighting, view.path_tracing, view.occlusion_culling) =
            (self.lighting(), self.path_tracing, self.occludes);
        view.debug = if let Some(Debug::View(debug)) = self.debug { Some(debug) } else { None };
        view.probe_spacing = detail_size.clamp(1e-6, 1e6);
        if self.quality == Quality::Best
            && view.lighting == Lighting::Traced
            && view.size.max_element() <= 1024
            && self.path_tracing.samples >= 4
        {
            // Light that is far past white leaves an edge jagged, unless the samples are averaged after tone mapping.
            (view.supersampling, view.path_tracing.samples) = (2, self.path_tracing.samples.div_ceil(4));
        }
        let can_be_temporal = self.debug.is_none() && view.lighting != Lighting::Traced;
        view.temporal_antialiasing = self.antialiasing() == Antialiasing::Temporal && can_be_temporal;
        view.msaa = self.antialiasing() != Antialiasing::None && !view.temporal_antialiasing;
        view.see_through_shadows = self.quality != Quality::Fast;
        match self.quality {
            Quality::Fast => (view.shadow_detail, view.lod_scale) = (0.5, 0.5),
            Quality::Default | Quality::Best => (view.ambient_occlusion, view.refraction_layers) = (detail_size, 2),
        }
    }
}
