//! glTF files as something to show.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use proscenium::{
    animation::{Animator, Playback, posed_bounds},
    asset::{Aabb, LightShape, Model, PartKind, Shadow, Transform},
    embed::Orbit,
    import::{Import, ImportOptions, Loading},
    world::{ActorId, Camera, ComponentId, World},
};

use crate::{args::LookArgs, output, show::Set};

pub fn import(file: &Path, root: Option<&Path>, makes_lods: bool) -> Result<Import> {
    let mut options = ImportOptions::default();
    // Exporters write `../textures/a.png`.
    options.root = Some(root.map_or_else(|| file.with_file_name(".."), Into::into));
    options.lods = makes_lods;
    let (loading, progress) = (Loading::start(file, &options), output::Progress::new("Loading"));
    while loading.progress() < 1.0 && progress.is_seen() {
        progress.show(loading.progress());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Ok(loading.finish()?)
}

pub fn load(file: &Path, look: &LookArgs, makes_lods: bool) -> Result<Model> {
    let import = import(file, look.root.as_deref(), makes_lods)?;
    let mut model = import.model;
    if let Some(asked) = &look.scene {
        model.scene = choose("scene", asked, model.scenes.iter().map(|scene| &*scene.name))
            .with_context(|| file.display().to_string())?;
    }
    if let Some(asked) = &look.variant {
        let variant = choose("variant", asked, model.variants.iter().map(String::as_str))
            .with_context(|| file.display().to_string())?;
        model.choose_variant(Some(variant));
    }
    import.warnings.iter().for_each(|warning| output::note(format_args!("warning: {}: {warning}", file.display())));
    // glTF says nothing of shadows, and a light without them looks wrong.
    for part in model.scenes.iter_mut().flat_map(|scene| &mut scene.parts) {
        if let PartKind::Light(light) = &mut part.kind {
            light.shadow = Some(Shadow::default());
        }
    }
    Ok(model)
}

/// Whether it has a directional light, and whether it has another kind.
pub fn kinds_of_light(model: &Model) -> [bool; 2] {
    [true, false].map(|is_directional| model.parts().iter().any(|part| matches!(part.kind, PartKind::Light(light) if (light.shape == LightShape::Directional) == is_directional)))
}

/// Spawns the models where their files put them. `--camera` and `--animation` are looked for in the first.
pub fn build(world: &mut World, models: &[(PathBuf, Model)], look: &LookArgs, is_live: bool) -> Result<Set> {
    let (mut bounds, mut camera, mut players) = (Aabb::EMPTY, None, Vec::new());
    for (index, (file, model)) in models.iter().enumerate() {
        let mut spawn = || -> Result<()> {
            let actor = world.spawn_model(model, Transform::IDENTITY)?;
            let clip = match look.animation.as_ref().filter(|_| index == 0) {
                Some(asked) => {
                    Some(&model.clips[choose("animation", asked, model.clips.iter().map(|clip| clip.name()))?])
                }
                None => model.clips.first().filter(|_| is_live || look.time.is_some()),
            };
            let animator = world.component_mut::<Animator>(actor)?;
            if let Some(clip) = clip {
                let playback = if is_live { Playback::looping(clip) } else { Playback::once(clip) };
                animator.play(playback.starting_at(look.time.unwrap_or(0.0)))?;
                animator.update();
            }
            bounds = bounds.union(if is_live {
                swept_bounds(model, animator.clone())
            } else {
                posed_bounds(model, animator)
            });
            if let Some(asked) = look.camera.as_ref().filter(|_| index == 0) {
                camera = Some(find_camera(world, actor, model, asked)?);
            }
            players.push((actor, model.clips.clone()));
            Ok(())
        };
        spawn().with_context(|| file.display().to_string())?;
    }
    let orbit = Orbit::new(bounds.center(), 30f32.to_radians(), 72f32.to_radians(), 1.0);
    Ok(Set { orbit, bounds, camera, players })
}

/// Around several moments of the clip that is playing, so that the model does not walk out of the frame.
fn swept_bounds(model: &Model, mut animator: Animator) -> Aabb {
    const MOMENTS: u32 = 8;
    let mut bounds = posed_bounds(model, &animator);
    if let Some(duration) = animator.playback().map(|playback| playback.clip.duration()) {
        for _ in 1..MOMENTS {
            animator.advance(duration / MOMENTS as f32);
            animator.update();
            bounds = bounds.union(posed_bounds(model, &animator));
        }
    }
    bounds
}

fn find_camera(world: &World, actor: ActorId, model: &Model, asked: &str) -> Result<ComponentId> {
    let placed = model
        .parts()
        .iter()
        .filter_map(|part| if let PartKind::Camera(camera) = part.kind { Some((camera, part.node)) } else { None });
    // People know a camera by its node's name as often as by its own.
    let place = match placed.clone().position(|(_, node)| model.skeleton.nodes()[node].name == asked) {
        Some(place) => Some(place),
        None => {
            let chosen = choose("camera", asked, model.cameras.iter().map(|(name, _)| &**name))?;
            placed.clone().position(|(camera, _)| camera == chosen)
        }
    };
    let mut components = world.components(actor).filter(|&component| world.component::<Camera>(component).is_ok());
    place.and_then(|place| components.nth(place)).with_context(|| format!("the camera {asked:?} is not in the scene"))
}

/// By name, then by index, then by name in any letter case.
fn choose<'a>(what: &str, asked: &str, names: impl Iterator<Item = &'a str>) -> Result<usize> {
    let names: Vec<_> = names.collect();
    let by_index = || asked.parse().ok().filter(|&index| index < names.len());
    let by_any_case = || names.iter().position(|name| name.to_lowercase() == asked.to_lowercase());
    names.iter().position(|name| *name == asked).or_else(by_index).or_else(by_any_case).ok_or_else(|| {
        let choices: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index} {name:?}")).collect();
        anyhow!(
            "there is no {what} {asked:?}; it has {}",
            if choices.is_empty() { "none".into() } else { choices.join(", ") }
        )
    })
}
