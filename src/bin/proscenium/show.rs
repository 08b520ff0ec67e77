//! A world and a camera on it, as the window and `render` both want them.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use proscenium::{
    animation::Animator,
    asset::{Projection, Transform},
    command::{Image, Lighting, Overlay, View, Writer},
    embed::{Legend, Tools},
    glam::{Affine3A, UVec2},
    render::Renderer,
    world::{ActorId, EndPlayReason, Spawn, World},
};

use crate::{
    args::{Debug, LookArgs, Quality},
    demo,
    inspection::{self, Coloring, Names},
    inspection_args::{Drawing, Inspection},
    loaded,
    loaded::{Loaded, Player},
    look::{self, Look, PhysicalSky},
    model_show, output,
    set::Set,
};

/// A traced picture reports its progress after about this many paths on a software adapter.
const PATHS_A_STEP: u32 = 1 << 19;

/// A still with temporal antialiasing has one for each of its places in the pixel.
const TEMPORAL_FRAMES: u32 = 9;

pub enum Subject {
    Demo,
    Models(Vec<Loaded>),
}

pub struct Show {
    pub world: World,
    pub set: Set,
    pub look: Look,
    pub is_demo: bool,
    /// Where the camera was when the frustum was frozen.
    frozen: Option<Affine3A>,
    /// Added to the world's time, it gives the shaders'.
    time_offset: f64,
    /// The revision of the shaders that the meshes have, and the models that were there to get them.
    shaded: Option<(u64, Vec<ActorId>)>,
    /// The same for how they are exploded and coloured.
    inspected: Option<(Inspection, Vec<ActorId>)>,
    pub coloring: Coloring,
    names: Names,
}

impl Subject {
    /// With no files, it is the demo.
    pub fn load(files: &[PathBuf], args: &LookArgs) -> Result<Self> {
        let load = |file: &PathBuf| {
            let makes_lods = args.debug == Some(Debug::View(proscenium::command::DebugView::Lod));
            Loaded::new(file, loaded::import(file, &args.folders, makes_lods)?, args)
        };
        Ok(if files.is_empty() { Self::Demo } else { Self::Models(files.iter().map(load).collect::<Result<_>>()?) })
    }

    /// A live show loops its clips, and is framed around their whole sweep.
    pub fn stage(self, writer: &mut Writer, args: &LookArgs, look: Look, is_live: bool, size: UVec2) -> Result<Show> {
        let (mut world, is_demo) = (World::new(writer), matches!(self, Self::Demo));
        let built = match self {
            Self::Demo => demo::build(&mut world, args.time, args.camera.as_deref()).map(|orbit| Set {
                origin: Default::default(),
                orbit,
                bounds: demo::BOUNDS,
                camera: None,
                players: Vec::new(),
            }),
            Self::Models(models) => model_show::build(&mut world, models, args, is_live),
        };
        let mut set = match built.and_then(|set| Coloring::check(&set.players, &look.inspection).map(|()| set)) {
            Ok(set) => set,
            Err(error) => {
                world.tear_down(EndPlayReason::Quit, Some(writer));
                return Err(error);
            }
        };
        let framed = if look.inspection.explode > 0.0 && !is_demo {
            inspection::explode(&mut world, &set.players, look.inspection.explode)?
        } else {
            set.bounds
        };
        args.side.into_iter().for_each(|side| set.orbit.look_from(side));
        set.orbit.target = if is_demo { set.orbit.target } else { framed.center() };
        set.orbit.target = args.target.map_or(set.orbit.target, |target| (target - set.origin).as_vec3());
        match args.orbit {
            Some(orbit) => {
                (set.orbit.theta, set.orbit.phi, set.orbit.radius) =
                    (orbit.x.to_radians(), orbit.y.to_radians(), orbit.z)
            }
            None if is_demo => {}
            None => set.orbit.fit(framed, look.fov.to_radians(), aspect(size)),
        }
        if let Some(PhysicalSky { sky, .. }) = &look.physical_sky {
            let aim = Transform::IDENTITY.looking_along(set.orbit.upright * -sky.sun_direction);
            world.spawn(Spawn::component(sky.sun()).at(aim))?;
        }
        let time_offset = f64::from(args.time.unwrap_or(0.0)) - world.time();
        Ok(Show {
            world,
            set,
            look,
            is_demo,
            frozen: None,
            time_offset,
            shaded: None,
            inspected: None,
            coloring: Coloring::default(),
            names: Names::default(),
        })
    }
}

/// Makes a rasterised view a still at the best quality.
pub fn refine(view: &mut View) {
    // As many times the size as keeps it near 2K.
    view.supersampling = (2048 / view.size.max_element().max(1)).clamp(1, 3);
    (view.shadow_detail, view.lod_scale, view.refraction_layers) = (2.0, f32::INFINITY, 8);
}

pub fn aspect(size: UVec2) -> f32 {
    size.x.max(1) as f32 / size.y.max(1) as f32
}

impl Show {
    pub fn camera(&self, size: UVec2) -> Result<View> {
        let Set { orbit, bounds, camera, players, .. } = &self.set;
        if let Some((player, part)) = *camera {
            return Ok(self.world.view(players[player].parts[part], size)?);
        }
        let mut view = View::new(self.world.scene()?, size, orbit.transform());
        // Reversed depth allows it far nearer, but GL's depth is not reversed in the end.
        let scale = [orbit.radius, bounds.radius() * 2.0].into_iter().filter(|&scale| scale > 0.0).reduce(f32::min);
        view.projection = Projection::perspective(self.look.fov.to_radians(), scale.unwrap_or(1.0) / 100.0);
        if self.look.inspection.orthographic {
            let (height, reach) = (
                2.0 * orbit.radius * (self.look.fov.to_radians() / 2.0).tan(),
                (orbit.radius + bounds.radius()) * 20.0,
            );
            view.projection = Projection::Orthographic { height: height.max(1e-9), near: -reach, far: reach.max(1e-9) };
        }
        self.world.apply_view_components(&mut view);
        Ok(view)
    }

    /// Sends the world's changes, and returns the view of them.
    pub fn finish_frame(&mut self, writer: &mut Writer, size: UVec2) -> Result<View> {
        self.world.send_render_updates(writer);
        self.follow_shaders(writer)?;
        self.follow_inspection(writer)?;
        self.follow_freezing(size)?;
        let (mut view, bounds) = (self.camera(size)?, self.set.bounds);
        view.time = Some((self.world.time() + self.time_offset) as f32);
        self.look.apply(&mut view, self.set.orbit.upright, if self.is_demo { 1.0 } else { bounds.radius() / 4.0 });
        self.look.inspection.apply(&mut view, &self.set, self.look.background != look::backdrop());
        let has = |kind: fn(&Player) -> bool| self.set.players.iter().any(kind);
        view.local_shadows = has(|player| player.has_local_light);
        view.shadows =
            self.is_demo || self.look.physical_sky.is_some() || view.local_shadows || has(|player| player.has_sun);
        if !self.is_demo && bounds.radius() > 0.0 {
            // With room for an animation to move in.
            let (distance, reach) = (
                bounds.center().distance(view.world_from_view.translation.into()),
                bounds.radius() * (1.5 + self.look.inspection.explode),
            );
            view.shadow_range = Some(distance - reach..distance + reach).filter(|range| range.start < range.end);
        }
        view.culled_from = self.frozen;
        if self.look.debug == Some(Debug::Skeleton) {
            view.overlay = Some(Arc::new(skeletons(&self.world, &view)));
        }
        Ok(view)
    }

    /// It comes after the world's changes, since a model gets its own copies of animated materials with those.
    fn follow_shaders(&mut self, writer: &mut Writer) -> Result<()> {
        let (revision, models) = (self.look.shaders.revision, self.set.players.iter().map(|player| player.actor));
        if self
            .shaded
            .as_ref()
            .is_none_or(|(old, shaded)| *old != revision || !models.clone().eq(shaded.iter().copied()))
        {
            self.shaded = Some((revision, models.collect()));
            self.look.shaders.apply_to_meshes(&mut self.world)?;
            self.world.send_render_updates(writer);
        }
        Ok(())
    }

    fn follow_inspection(&mut self, writer: &mut Writer) -> Result<()> {
        let (now, players) = (&self.look.inspection, &self.set.players);
        let models: Vec<_> = players.iter().map(|player| player.actor).collect();
        let old = self.inspected.as_ref().filter(|(_, old)| *old == models).map(|(old, _)| old);
        let is_exploded = old.map_or(0.0, |old| old.explode) != now.explode;
        let is_recolored = old.is_none_or(|old| !old.has_colors_of(now));
        if is_exploded {
            inspection::explode(&mut self.world, players, now.explode)?;
        }
        if is_recolored {
            self.coloring.update(&mut self.world, players, now, old.is_none())?;
        }
        if is_exploded || is_recolored {
            self.world.send_render_updates(writer);
        }
        self.inspected = Some((now.clone(), models));
        self.names.update(&self.world, if now.names { players } else { &[] }, writer)
    }

    /// The camera steps back and aside from a frustum that has just been frozen, since from inside there is no change.
    fn follow_freezing(&mut self, size: UVec2) -> Result<()> {
        if self.look.debug != Some(Debug::Frustum) {
            self.frozen = None;
        } else if self.frozen.is_none() {
            self.frozen = Some(self.camera(size)?.world_from_view);
            let orbit = &mut self.set.orbit;
            (orbit.theta, orbit.phi, orbit.radius) = (orbit.theta + 0.6, orbit.phi.min(0.9), orbit.radius * 2.6);
            self.set.camera = None;
        }
        Ok(())
    }

    /// None for a drawing, which has no colours.
    pub fn legend(&self) -> Option<Legend> {
        self.coloring.legend.clone().filter(|_| self.look.inspection.edges != Some(Drawing::HiddenLine))
    }

    /// Whether a still is rasterised with more care than a frame in motion.
    pub fn is_refined(&self) -> bool {
        self.look.quality == Quality::Best && self.look.lighting() != Lighting::Traced && self.look.debug.is_none()
    }

    /// The scene as it stands, with the time that the quality asks for. `progress` hears the share that is done.
    pub fn picture(&mut self, renderer: &mut Renderer, size: UVec2, progress: impl Fn(f32)) -> Result<Image> {
        let mut view = self.finish_frame(renderer.writer(), size)?;
        let mut tools = Tools::default();
        (tools.legend, tools.scale) = (self.legend(), (size.y as f32 / 720.0).max(1.0));
        tools.paint(&mut view);
        if self.is_refined() {
            refine(&mut view);
        }
        if view.lighting == Lighting::Traced && self.look.debug.is_none() {
            let paths = if renderer.adapter().is_software { PATHS_A_STEP } else { PATHS_A_STEP * 32 };
            let drawn = (size * view.supersampling).max(UVec2::ONE);
            let (wanted, step) = (view.path_tracing.samples, (paths / drawn.x / drawn.y).max(1));
            let mut early = view.clone();
            // Each read goes on from the samples of the last.
            for samples in (step..wanted).step_by(step as usize) {
                (early.path_tracing.samples, early.path_tracing.denoise) = (samples, false);
                renderer.read_pixels(&early)?;
                progress(samples as f32 / wanted as f32);
            }
        } else if view.temporal_antialiasing {
            for frame in 1..TEMPORAL_FRAMES {
                renderer.read_pixels(&view)?;
                progress(frame as f32 / TEMPORAL_FRAMES as f32);
            }
        }
        Ok(renderer.read_pixels(&view)?)
    }

    /// Passes on what either thread had to skip.
    pub fn report(&mut self, renderer: &mut Renderer, warnings: &mut output::Warnings) {
        self.set
            .players
            .iter_mut()
            .flat_map(|player| player.loaded.warnings.drain(..))
            .for_each(|one| warnings.add(one));
        self.look.sky.warnings.drain(..).for_each(|warning| warnings.add(warning));
        self.world.take_warnings().into_iter().for_each(|warning| warnings.add(warning));
        renderer.take_errors().into_iter().for_each(|error| warnings.add(error));
    }
}

/// A dot on each animator's nodes, and a line from each to its parent.
fn skeletons(world: &World, view: &View) -> Overlay {
    let (mut bones, mut joints) = (Vec::new(), Vec::new());
    for component in world.actors().flat_map(|actor| world.components(actor)) {
        let (Ok(animator), Ok(at)) = (world.component::<Animator>(component), world.world_transform(component)) else {
            continue;
        };
        let place = |node| Some(at.transform_point3(animator.model_from_node(node)?.translation.into()));
        for (index, node) in animator.skeleton().nodes().iter().enumerate() {
            joints.extend(place(index).map(|joint| [joint; 2]));
            bones.extend(node.parent.and_then(place).zip(place(index)).map(<[_; 2]>::from));
        }
    }
    let (mut overlay, width) = (Overlay::default(), (view.size.y as f32 / 400.0).max(1.0));
    overlay.add_lines(view, bones, [40, 220, 255, 255], width);
    overlay.add_lines(view, joints, [255; 4], width * 2.5);
    overlay
}
