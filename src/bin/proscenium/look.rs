//! How the picture is made: what the flags set, and the viewer's panel changes.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use proscenium::{
    asset::{Environment, color},
    command::{Background, ToneMapping, View},
    import::load_environment_with_warnings,
};

use crate::{
    args::{Debug, LookArgs, Quality},
    demo,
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

#[derive(Clone, PartialEq)]
pub struct Look {
    pub sky: Sky,
    /// Around +Y, in degrees.
    pub sky_turn: f32,
    pub background: Background,
    pub exposure: f32,
    pub tone_mapping: ToneMapping,
    pub bloom: f32,
    /// In degrees.
    pub fov: f32,
    pub quality: Quality,
    pub occludes: bool,
    pub debug: Option<Debug>,
}

pub fn backdrop() -> Background {
    Background::Color(color::hex(0x3c_3f_44))
}

impl Look {
    pub fn new(args: &LookArgs, is_demo: bool, occludes: bool) -> Result<Self> {
        let sky = match args.env.as_deref() {
            None if is_demo => Sky {
                #[cfg(feature = "window")]
                name: "sundown".into(),
                light: Some(demo::sky()?),
                warnings: Vec::new(),
            },
            name => Sky::load(name.unwrap_or("studio".as_ref()))?,
        };
        Ok(Self {
            sky,
            sky_turn: 0.0,
            background: args.background.unwrap_or(if is_demo { Background::Environment } else { backdrop() }),
            exposure: args.exposure,
            tone_mapping: args.tonemap,
            bloom: args.bloom.unwrap_or(if is_demo { 0.1 } else { 0.0 }),
            fov: args.fov,
            quality: args.quality.unwrap_or_default(),
            occludes,
            debug: args.debug,
        })
    }

    /// `occlusion_radius` suits the size of the scene.
    pub fn apply(&self, view: &mut View, occlusion_radius: f32) {
        (view.environment, view.background) = (self.sky.light.clone(), self.background);
        view.environment_rotation = proscenium::glam::Quat::from_rotation_y(self.sky_turn.to_radians());
        (view.exposure, view.tone_mapping, view.bloom) = (self.exposure, self.tone_mapping, self.bloom);
        view.occlusion_culling = self.occludes;
        view.debug = if let Some(Debug::View(debug)) = self.debug { Some(debug) } else { None };
        match self.quality {
            Quality::Fast => (view.msaa, view.shadow_detail, view.lod_scale) = (false, 0.5, 0.5),
            Quality::Default | Quality::Best => {
                (view.ambient_occlusion, view.refraction_layers) = (occlusion_radius, 2)
            }
        }
    }
}
