//! Models as something to show.

use anyhow::{Context, Result};
use proscenium::{
    animation::{Animator, Playback},
    asset::{Aabb, Model, PartKind},
    embed::Orbit,
    glam::{Quat, Vec3},
    world::World,
};

use crate::{
    args::LookArgs,
    loaded::{Loaded, Player, choose},
    set::Set,
};

/// Spawns the models where their files put them. `--camera` and `--animation` are looked for in the first, which
/// also says which way is up.
pub fn build(world: &mut World, models: Vec<Loaded>, args: &LookArgs, is_live: bool) -> Result<Set> {
    let (mut bounds, mut camera, mut players) = (Aabb::EMPTY, None, Vec::new());
    let origin = models.first().map(|first| first.origin).unwrap_or_default();
    let up = args.up.or(models.first().map(|first| first.model.up)).unwrap_or(Vec3::Y);
    for (index, loaded) in models.into_iter().enumerate() {
        let name = loaded.file.display().to_string();
        let spawn = || -> Result<()> {
            let player = Player::spawn(world, loaded, origin)?;
            let clips = &player.model().clips;
            let clip = match args.animation.as_ref().filter(|_| index == 0) {
                Some(asked) => Some(&clips[choose("animation", asked, clips.iter().map(|clip| clip.name()))?]),
                None => clips.first().filter(|_| is_live || args.time.is_some()),
            };
            if let Some(clip) = clip {
                let playback = if is_live { Playback::looping(clip) } else { Playback::once(clip) };
                let animator = world.component_mut::<Animator>(player.actor)?;
                animator.play(playback.starting_at(args.time.unwrap_or(0.0)))?;
                animator.update();
            }
            bounds = bounds.union(player.bounds(world, is_live)?);
            if let Some(asked) = args.camera.as_ref().filter(|_| index == 0) {
                camera = Some((0, find_camera(player.model(), asked)?));
            }
            players.push(player);
            Ok(())
        };
        spawn().context(name)?;
    }
    let mut orbit = Orbit::new(bounds.center(), 30f32.to_radians(), 72f32.to_radians(), 1.0);
    orbit.upright = Quat::from_rotation_arc(Vec3::Y, up);
    Ok(Set { origin, orbit, bounds, camera, players })
}

/// Each camera of the shown scene: its part, its node, and its index among the model's.
pub fn cameras(model: &Model) -> impl Iterator<Item = (usize, usize, usize)> {
    model.parts().iter().enumerate().filter_map(|(index, part)| match part.kind {
        PartKind::Camera(camera) => Some((index, part.node, camera)),
        _ => None,
    })
}

/// Returns its part.
fn find_camera(model: &Model, asked: &str) -> Result<usize> {
    // People know a camera by its node's name as often as by its own.
    let found = match cameras(model).find(|&(_, node, _)| model.skeleton.nodes()[node].name == asked) {
        Some(found) => Some(found),
        None => {
            let chosen = choose("camera", asked, model.cameras.iter().map(|(name, _)| &**name))?;
            cameras(model).find(|&(.., camera)| camera == chosen)
        }
    };
    found.map(|(part, ..)| part).with_context(|| format!("the camera {asked:?} is not in the scene"))
}
