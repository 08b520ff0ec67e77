//! What can be set: clips, morph weights, variants, scenes and cameras; the light and the picture; the demo's swarm.

use anyhow::Result;
use clap::ValueEnum;
use proscenium::{
    animation::Animator,
    asset::PartKind,
    command::Background,
    egui::{Slider, Ui},
};

use crate::{
    args::{ANTIALIASINGS, DEBUG_VIEWS, LIGHTINGS, Quality, TONE_MAPPINGS},
    look,
    look::{Look, Sky},
    model_show::cameras,
    viewer::{
        state::State,
        swarm::{MOST_FIREFLIES, MOST_SPARKS, Swarm},
        theme,
        theme::{choice, heading, named, slider},
    },
};

/// Without a selection, only this many nodes' morph targets are listed.
const MOST_MORPHED: usize = 4;

pub fn show(ui: &mut Ui, state: &mut State) -> Result<()> {
    super::shaders::show(ui, &mut state.show.look.shaders);
    // With several files, the selected one's.
    if let Some(player) = state.selection.map(|(player, _)| player).or((!state.trees.is_empty()).then_some(0)) {
        show_clips(ui, state, player)?;
        show_contents(ui, state, player)?;
        show_look(ui, &mut state.show.look)?;
        return show_morphs(ui, state, player);
    }
    show_look(ui, &mut state.show.look)
}

fn indexed<'a>(none: Option<&str>, what: &str, names: impl Iterator<Item = &'a str>) -> Vec<(String, Option<usize>)> {
    let listed = names.enumerate().map(|(index, name)| (named(name, what, index), Some(index)));
    none.map(|none| (none.into(), None)).into_iter().chain(listed).collect()
}

fn show_clips(ui: &mut Ui, state: &mut State, player: usize) -> Result<()> {
    let (clips, playing) = (&state.show.set.players[player].model().clips, state.playing(player));
    if clips.is_empty() {
        return Ok(());
    }
    heading(ui, "Animation");
    let choices = indexed(Some("Rest pose"), "Clip", clips.iter().map(|clip| clip.name()));
    if let Some(clip) = choice(ui, "Clip", &playing.as_ref().map(|(clip, _)| *clip), choices) {
        return state.play(player, clip);
    }
    let Some((_, mut playback)) = playing else { return Ok(()) };
    let (duration, mut is_paused) = (playback.clip.duration(), state.show.world.is_paused());
    let is_scrubbed =
        slider(ui, "Time", Slider::new(&mut playback.time, 0.0..=duration).suffix(" s").fixed_decimals(2));
    let mut has_changed =
        slider(ui, "Speed", Slider::new(&mut playback.speed, -2.0..=2.0).suffix("×").fixed_decimals(2));
    slider(ui, "Cross-fade", Slider::new(&mut state.fade_seconds, 0.0..=2.0).suffix(" s").fixed_decimals(2));
    theme::row(ui, "", |ui| {
        is_paused ^= ui.button(if is_paused { "Play" } else { "Pause" }).clicked();
        has_changed |= ui.checkbox(&mut playback.looping, "Loop").changed();
    });
    state.show.world.set_paused(is_paused || is_scrubbed);
    if is_scrubbed || has_changed {
        // The very end of a loop is its start.
        playback.time = playback.time.min(duration * 0.9999);
        state.animator(player)?.play(playback)?;
    }
    Ok(())
}

fn show_contents(ui: &mut Ui, state: &mut State, player: usize) -> Result<()> {
    let loaded = &state.show.set.players[player].loaded;
    let (model, mut scene, mut variant) = (&loaded.model, None, None);
    let own_cameras: Vec<_> = cameras(model).collect();
    if model.scenes.len() > 1 || !model.variants.is_empty() || !own_cameras.is_empty() {
        heading(ui, "File");
    }
    if model.scenes.len() > 1 {
        scene = choice(
            ui,
            "Scene",
            &Some(model.scene),
            indexed(None, "Scene", model.scenes.iter().map(|scene| &*scene.name)),
        )
        .flatten();
    }
    if !model.variants.is_empty() {
        variant = choice(
            ui,
            "Variant",
            &loaded.variant,
            indexed(Some("Default"), "Variant", model.variants.iter().map(|name| &**name)),
        );
    }
    if !own_cameras.is_empty() {
        let listed = own_cameras.into_iter().map(|(part, node, camera)| {
            let name = Some(&model.skeleton.nodes()[node].name)
                .filter(|name| !name.is_empty())
                .unwrap_or(&model.cameras[camera].0);
            (named(name, "Camera", camera), Some((player, part)))
        });
        let now = state.show.set.camera;
        state.show.set.camera =
            choice(ui, "Camera", &now, [("Free".into(), None)].into_iter().chain(listed)).unwrap_or(now);
    }
    if scene.is_some() || variant.is_some() {
        let mut new = loaded.clone();
        (new.model.scene, new.variant) = (scene.unwrap_or(model.scene), variant.unwrap_or(loaded.variant));
        state.respawn(player, new)?;
        if scene.is_some() {
            state.frame()?;
        }
    }
    Ok(())
}

fn show_morphs(ui: &mut Ui, state: &mut State, index: usize) -> Result<()> {
    let (player, tree) = (&state.show.set.players[index], &state.trees[index]);
    let animator = state.show.world.component::<Animator>(player.actor)?;
    let branch = state.selection.map_or(0..tree.rows.len(), |(_, row)| tree.branch(row));
    let morphed = tree.parts_in(branch).map(|part| &player.model().parts()[part]).filter_map(|part| match &part.kind {
        PartKind::Mesh(mesh) if !animator.morph_weights(part.node).is_empty() => Some((part.node, mesh)),
        _ => None,
    });
    let mut change = None;
    for (place, (node, mesh)) in morphed.enumerate().take(MOST_MORPHED + 1) {
        if place == MOST_MORPHED {
            theme::note(ui, "Select a node to see the others' morph targets.");
            break;
        }
        heading(ui, "Morph targets");
        let mut weights = animator.morph_weights(node).to_vec();
        ui.push_id(node, |ui| {
            theme::fact(ui, "Node", named(&player.model().skeleton.nodes()[node].name, "Mesh", node));
            let mut has_changed = false;
            for (target, weight) in weights.iter_mut().enumerate() {
                let name = named(mesh.morph_names.get(target).map_or("", |name| name), "Target", target);
                has_changed |= slider(ui, &name, Slider::new(weight, 0.0..=1.0).max_decimals(2));
            }
            if theme::row(ui, "", |ui| {
                ui.button("Reset").on_hover_text("Gives them back to the file and its clips").clicked()
            }) {
                change = Some((node, Vec::new()));
            } else if has_changed {
                change = Some((node, weights));
            }
        });
    }
    change.map_or(Ok(()), |(node, weights)| Ok(state.animator(index)?.pose_morph_weights(node, &weights)?))
}

fn show_look(ui: &mut Ui, look: &mut Look) -> Result<()> {
    heading(ui, "Light");
    if look.physical_sky.is_none() {
        let own = Some(look.sky.name.as_str()).filter(|name| !["studio", "none"].contains(name));
        let names = own.into_iter().chain(["studio", "none"]).map(|name| (name.to_owned(), name.to_owned()));
        if let Some(name) = choice(ui, "Environment", &look.sky.name, names) {
            look.sky = Sky::load(name.as_ref())?;
        }
        slider(ui, "Turn", Slider::new(&mut look.sky_turn, -180.0..=180.0).suffix("°").max_decimals(0));
    }
    let mut shows_sky = look.background == Background::Environment;
    if theme::row(ui, "", |ui| ui.checkbox(&mut shows_sky, "As the background").changed()) {
        look.background = if shows_sky { Background::Environment } else { look::backdrop() };
    }
    slider(ui, "Exposure", Slider::new(&mut look.exposure, 0.001..=100.0).logarithmic(true).max_decimals(3));

    heading(ui, "Picture");
    let curves = TONE_MAPPINGS.iter().map(|&(name, curve)| (name.into(), curve));
    look.tone_mapping = choice(ui, "Tone mapping", &look.tone_mapping, curves).unwrap_or(look.tone_mapping);
    slider(ui, "Bloom", Slider::new(&mut look.bloom, 0.0..=0.5).max_decimals(2));
    slider(ui, "Field of view", Slider::new(&mut look.fov, 5.0..=120.0).suffix("°").max_decimals(0));
    let qualities =
        Quality::value_variants().iter().filter_map(|&one| Some((one.to_possible_value()?.get_name().into(), one)));
    look.quality = choice(ui, "Quality", &look.quality, qualities).unwrap_or(look.quality);
    let lightings = LIGHTINGS.iter().map(|&(name, lighting)| (name.into(), lighting));
    look.lighting = choice(ui, "Lighting", &look.lighting(), lightings).or(look.lighting);
    let kinds = ANTIALIASINGS.iter().map(|&(name, kind)| (name.into(), kind));
    look.antialiasing = choice(ui, "Antialiasing", &look.antialiasing(), kinds).or(look.antialiasing);
    let views =
        [("off".into(), None)].into_iter().chain(DEBUG_VIEWS.iter().map(|&(name, view)| (name.into(), Some(view))));
    look.debug = choice(ui, "Debug view", &look.debug, views).unwrap_or(look.debug);
    Ok(())
}

pub fn show_swarm(ui: &mut Ui, swarm: &mut Swarm) {
    heading(ui, "Two threads");
    theme::note(ui, "The game thread ticks actors, and writes what changed into one packet a frame.");
    theme::note(
        ui,
        "The render thread owns a proxy for each mesh and light. It applies the packet, uploads the changes, and draws, while the game is a frame ahead.",
    );
    heading(ui, "Add proxies");
    theme::note(ui, "Each is an actor of its own. Watch the timeline and the packet below.");
    fn counted(count: &mut usize, most: usize) -> Slider<'_> {
        Slider::new(count, 0..=most).logarithmic(true).custom_formatter(|value, _| theme::count(value as u64))
    }
    slider(ui, "Sparks", counted(&mut swarm.wanted.sparks, MOST_SPARKS));
    slider(ui, "That move", Slider::new(&mut swarm.wanted.moving_percent, 0..=100).suffix("%"));
    slider(ui, "Lights", counted(&mut swarm.wanted.fireflies, MOST_FIREFLIES));
    heading(ui, "Your own files");
    theme::note(ui, "Drop a model or an .hdr file on the window, or press O.");
}
