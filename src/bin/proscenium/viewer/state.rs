//! What the viewer shows, and the things that keys and panels do to it.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use anyhow::Result;
use proscenium::{
    animation::{Animator, Playback},
    asset::{Aabb, Model},
    command::Writer,
    embed::{GizmoMode, Tools},
    glam::{DVec3, UVec2, Vec3},
    world::EndPlayReason,
};

use super::{
    camera::Camera,
    detail::Detail,
    messages::Messages,
    opening::{First, Opening, OpeningSky, Purpose, Watch, is_environment},
    swarm::Swarm,
    tree::Tree,
};
use crate::{
    args::LookArgs,
    loaded::{Loaded, Player},
    look::Look,
    shaders::ShaderFile,
    show::{Show, Subject, aspect},
};

pub fn title(files: &[PathBuf]) -> String {
    let name = files.first().and_then(|file| file.file_name());
    name.map_or("Proscenium".into(), |name| format!("{} - Proscenium", name.display()))
}

/// A player, and a row of its tree.
pub type Place = (usize, usize);

#[derive(Default)]
pub struct Handling {
    pub tools: Tools,
    pub gizmo_mode: Option<GizmoMode>,
    /// What a rectangle has selected besides the first.
    pub also_selected: Vec<Place>,
    /// The players and parts that stay as they are, while the others are hidden or ghosted.
    pub isolated: Option<HashSet<(usize, usize)>>,
    pub ghosts_others: bool,
    /// Where the last click landed, in the files' coordinates.
    pub picked: Option<DVec3>,
    /// The nodes that the gizmo has moved.
    pub moved: HashSet<Place>,
}

pub struct State {
    pub show: Show,
    /// One for each player.
    pub trees: Vec<Tree>,
    pub selection: Option<Place>,
    /// Whether the tree is yet to scroll to it.
    pub reveals_selection: bool,
    pub handling: Handling,
    pub detail: Detail,
    pub camera: Camera,
    pub swarm: Option<Swarm>,
    pub fade_seconds: f32,
    pub messages: Messages,
    /// Of the scene's picture.
    pub size: UVec2,
    pub opening: Option<Opening>,
    pub opening_sky: Option<OpeningSky>,
    args: LookArgs,
    watch: Watch,
    sky_watch: Watch,
    shader_watch: Watch,
}

impl State {
    pub fn new(writer: &mut Writer, first: First, look: Look, args: &LookArgs, size: UVec2) -> Result<Self> {
        let own_args = if first.opening.is_some() { args.for_other_files() } else { args.clone() };
        let show = first.subject.stage(
            writer,
            &own_args,
            Look { inspection: own_args.inspection.clone(), ..look },
            true,
            size,
        )?;
        Ok(Self {
            trees: show.set.players.iter().map(|player| Tree::new(player.model())).collect(),
            selection: None,
            reveals_selection: false,
            handling: Handling::default(),
            detail: Detail::start(&show.set.players),
            camera: Camera::new(show.set.orbit),
            swarm: show.is_demo.then(Swarm::new).transpose()?,
            fade_seconds: 0.25,
            messages: Messages::default(),
            size,
            opening: first.opening,
            opening_sky: None,
            args: args.for_other_files(),
            watch: first.watch,
            sky_watch: Watch::new(args.env.iter().filter(|file| is_environment(file)).cloned().collect()),
            shader_watch: Watch::new(show.look.shaders.files.iter().map(|file| file.path.clone()).collect()),
            show,
        })
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.show.set.players.iter().map(|player| player.loaded.file.clone()).collect()
    }

    pub fn open(&mut self, files: &[PathBuf]) {
        let (mut skies, models): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| is_environment(file));
        self.opening_sky = skies.pop().map(OpeningSky::start).or(self.opening_sky.take());
        if !models.is_empty() {
            self.opening = Some(Opening::start(models, self.args.clone(), Purpose::Open));
        }
    }

    /// Starts to reload what has changed on disk. Returns whether anything is loading, or a shader has changed.
    pub fn watch_files(&mut self) -> bool {
        if self.opening.is_none() && self.watch.has_changed() {
            self.opening = Some(Opening::start(self.files(), self.args.clone(), Purpose::Reload));
        }
        if self.opening_sky.is_none() && self.sky_watch.has_changed() {
            self.opening_sky = self.sky_watch.first_file().cloned().map(OpeningSky::start);
        }
        let has_new_shaders = self.shader_watch.has_changed();
        if has_new_shaders {
            self.reload_shaders();
        }
        has_new_shaders || self.opening.is_some() || self.opening_sky.is_some()
    }

    /// A file with a mistake keeps its last good shader, and the mistake shows until it is mended.
    fn reload_shaders(&mut self) {
        let shaders = &mut self.show.look.shaders;
        shaders.revision += 1;
        match shaders.files.iter_mut().map(ShaderFile::reload).reduce(Result::and) {
            Some(Err(error)) => self.messages.fail(&error),
            _ => {
                self.messages = Messages::default();
                self.messages.tell("Reloaded the shaders".into());
            }
        }
    }

    /// Shows what has arrived, and returns whether that was models. After a failure the old scene stays.
    pub fn finish_opening(&mut self, writer: &mut Writer) -> Result<bool> {
        match self.opening_sky.take_if(|sky| sky.is_done()).map(OpeningSky::finish) {
            Some(Ok(_)) if self.show.look.physical_sky.is_some() => {
                self.messages.fail(&anyhow::anyhow!("an environment map cannot be shown together with --sky"))
            }
            Some(Ok((sky, watch))) => (self.show.look.sky, self.sky_watch) = (sky, watch),
            Some(Err(error)) => self.messages.fail(&error),
            None => {}
        }
        let Some(mut opening) = self.opening.take_if(|opening| opening.is_done()) else { return Ok(false) };
        let shown = opening.finish().and_then(|models| match opening.purpose {
            Purpose::Reload => models.into_iter().enumerate().try_for_each(|(index, new)| self.reload(index, new)),
            _ => self.replace(writer, models, &opening.args),
        });
        match shown {
            Err(error) if opening.purpose == Purpose::Start => return Err(error),
            Err(error) => self.messages.fail(&error),
            Ok(()) => {
                (self.watch, self.messages) = (opening.watch, Messages::default());
                self.detail = Detail::start(&self.show.set.players);
                let mistake = self.show.look.shaders.files.iter().find_map(|file| file.clone().reload().err());
                mistake.into_iter().for_each(|error| self.messages.fail(&error));
            }
        }
        Ok(true)
    }

    fn replace(&mut self, writer: &mut Writer, models: Vec<Loaded>, args: &LookArgs) -> Result<()> {
        let mut look = self.show.look.clone();
        if self.show.is_demo {
            // The shaders stay as they are now, whatever their files hold.
            let mut args = self.args.clone();
            (args.effects.material, args.effects.effect, args.effects.param, args.effects.texture) = Default::default();
            let usual = Look::new(&args, false, look.occludes)?;
            let sky = if self.sky_watch.first_file().is_some() { look.sky } else { usual.sky };
            look = Look {
                sky,
                quality: look.quality,
                lighting: look.lighting,
                antialiasing: look.antialiasing,
                shaders: look.shaders,
                ..usual
            };
        }
        look.inspection = if args.inspection == self.args.inspection {
            look.inspection.for_other_files()
        } else {
            args.inspection.clone()
        };
        let show = Subject::Models(models).stage(writer, args, look, true, self.size)?;
        std::mem::replace(&mut self.show, show).world.tear_down(EndPlayReason::LevelTransition, Some(writer));
        self.trees = self.show.set.players.iter().map(|player| Tree::new(player.model())).collect();
        (self.selection, self.swarm, self.camera.home) = (None, None, self.show.set.orbit);
        self.handling = Handling::default();
        Ok(())
    }

    fn reload(&mut self, index: usize, mut new: Loaded) -> Result<()> {
        let old = &self.show.set.players[index].loaded;
        new.variant = old.variant.filter(|&variant| variant < new.model.variants.len());
        if old.model.scenes.len() == new.model.scenes.len() {
            new.model.scene = old.model.scene;
        }
        self.respawn(index, new)
    }

    /// Puts another model, or another scene or variant, in a player's place. The camera stays, and so do the clip, the
    /// selection and what is hidden, as far as the new one has the same.
    pub fn respawn(&mut self, index: usize, new: Loaded) -> Result<()> {
        let (playing, Show { world, set, .. }) = (self.playing(index), &mut self.show);
        let player = Player::spawn(world, new, set.origin)?;
        let (old, tree) = (std::mem::replace(&mut set.players[index], player), Tree::new(set.players[index].model()));
        let (new, old_tree) = (&set.players[index], std::mem::replace(&mut self.trees[index], tree));
        world.destroy(old.actor);
        let clips = &new.model().clips;
        let playback = match playing {
            Some((clip, mut playback)) => clips.get(clip).or(clips.first()).map(|clip| {
                playback.clip = clip.clone();
                playback
            }),
            None => clips.first().filter(|_| old.model().clips.is_empty()).map(Playback::looping),
        };
        let animator = world.component_mut::<Animator>(new.actor)?;
        playback.map(|playback| animator.play(playback)).transpose()?;
        animator.update();

        let name = |model: &Model, node: usize| model.skeleton.nodes()[node].name.clone();
        let rows = &mut self.trees[index].rows;
        let is_same = rows.len() == old_tree.rows.len()
            && rows.iter().zip(&old_tree.rows).all(|(a, b)| name(new.model(), a.node) == name(old.model(), b.node));
        let camera_part = |part| crate::model_show::cameras(new.model()).any(|camera| camera.0 == part);
        set.camera.take_if(|&mut (player, part)| player == index && !camera_part(part));
        self.selection.take_if(|&mut (player, _)| player == index && !is_same);
        let handling = &mut self.handling;
        handling.moved.retain(|&(player, _)| player != index);
        if !is_same {
            (handling.also_selected, handling.isolated) = (Vec::new(), None);
        }
        let bounds = set.players.iter().map(|player| player.bounds(world, true)).collect::<Result<Vec<_>>>()?;
        set.bounds = bounds.into_iter().fold(Aabb::EMPTY, Aabb::union);
        self.camera.home.target = set.bounds.center();
        self.camera.home.fit(set.bounds, self.show.look.fov.to_radians(), aspect(self.size));
        if is_same {
            for (row, old) in rows.iter_mut().zip(&old_tree.rows) {
                (row.is_folded, row.is_hidden) = (old.is_folded, old.is_hidden);
            }
        }
        self.apply_all_hiding()
    }

    /// The index of a player's clip, and how it is played.
    pub fn playing(&self, player: usize) -> Option<(usize, Playback)> {
        let player = &self.show.set.players[player];
        let playback = self.show.world.component::<Animator>(player.actor).ok()?.playback()?;
        Some((player.model().clips.iter().position(|clip| Arc::ptr_eq(clip, &playback.clip))?, playback.clone()))
    }

    pub fn is_animated(&self) -> bool {
        let Show { world, set, is_demo, look, .. } = &self.show;
        let plays = |player: &Player| world.component::<Animator>(player.actor).is_ok_and(Animator::is_playing);
        !world.is_paused() && (*is_demo || look.shaders.are_animated() || set.players.iter().any(plays))
    }

    pub fn animator(&mut self, player: usize) -> Result<&mut Animator> {
        Ok(self.show.world.component_mut(self.show.set.players[player].actor)?)
    }

    /// With `None`, it returns to the rest pose.
    pub fn play(&mut self, player: usize, clip: Option<usize>) -> Result<()> {
        let Some(clip) = clip else { return self.animator(player).map(Animator::stop) };
        let speed = self.playing(player).map_or(1.0, |(_, playback)| playback.speed);
        let playback = Playback::looping(&self.show.set.players[player].model().clips[clip]).with_speed(speed);
        let seconds = if self.show.world.is_paused() { 0.0 } else { self.fade_seconds };
        Ok(self.animator(player)?.cross_fade(playback, seconds)?)
    }

    pub fn play_next_clips(&mut self) -> Result<()> {
        for player in 0..self.trees.len() {
            let next = self.playing(player).map_or(0, |(clip, _)| clip + 1);
            self.play(player, next.checked_rem(self.show.set.players[player].model().clips.len()))?;
        }
        Ok(())
    }

    /// Frames the selection, or with none, goes home.
    pub fn frame(&mut self) -> Result<()> {
        self.show.set.camera = None;
        let Some((index, row)) = self.selection else {
            self.show.set.orbit = self.camera.home;
            return Ok(());
        };
        let (player, tree) = (&self.show.set.players[index], &self.trees[index]);
        let (animator, bounds) = (self.show.world.component::<Animator>(player.actor)?, self.selection_bounds()?);
        let orbit = &mut self.show.set.orbit;
        if bounds.radius() > 0.0 {
            orbit.target = bounds.center();
            orbit.fit(bounds, self.show.look.fov.to_radians(), aspect(self.size));
        } else if let Some(node) = animator.model_from_node(tree.rows[row].node) {
            orbit.target = Vec3::from(node.translation) + player.offset;
        }
        Ok(())
    }
}
