//! The HUD of all maps: the scoreboard, names, and what the round has to say.

use proscenium::{
    class::Classes,
    egui::{self, Align, Color32, Layout, RichText, Ui},
    gameplay::{CursorMode, Hud, HudId, MatchState, PawnId},
    glam::Vec3,
    net::NetMode,
    world::{Actor, ThisActor, World},
};

use super::{
    drawing::{GOLD, PLATE, caption, on_screen, plate, swatch},
    outpost,
    profile::standings,
    props::Portal,
    replay_bar::ReplayBar,
    rounds::RoundState,
};

const HERO_KEYS: &str = "WASD move · mouse or arrows look · Space jump · C crouch · Q roll · Shift slide · E mantle · Esc menu · F1 console";
const TROOPER_KEYS: &str =
    "WASD move · mouse or arrows aim · click or F fire · R reload · Shift sprint · Space jump · Esc menu";

#[derive(Clone, Default)]
struct SampleHud {
    is_shooter: bool,
}

impl Actor for SampleHud {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        let (hud, is_shooter, world) = (this.as_hud(), this.is_shooter, &mut *this.world);
        world.set_cursor_mode(if is_shooter { CursorMode::Captured } else { CursorMode::OnClick });
        hud.add_widget(world, "names", show_names);
        if is_shooter {
            hud.add_widget(world, "trooper", outpost::show_hud);
        }
        hud.add_widget(world, "scores", show_scores);
        hud.add_widget(world, "progress", show_progress);
        hud.add_widget(world, "announcement", show_announcement);
        if world.replay().is_some() {
            return hud.add_widget(world, "replay", ReplayBar::default());
        }
        let keys = RichText::new(if is_shooter { TROOPER_KEYS } else { HERO_KEYS }).small().color(Color32::WHITE);
        hud.add_widget(world, "keys", move |ui: &mut Ui, _: &mut World, _| {
            ui.with_layout(Layout::bottom_up(Align::Min), |ui| plate(ui, |ui| ui.label(keys.clone())));
        });
    }
}

impl Hud for SampleHud {}

fn show_scores(ui: &mut Ui, world: &mut World, _: HudId) {
    let (rows, is_round) = (standings(world), RoundState::of(world).is_some());
    let has_past = rows.iter().any(|(.., profile)| profile.points > 0);
    let columns = [
        ("", true),
        ("Score", is_round),
        ("Total", has_past),
        ("Wins", has_past),
        ("Ping", world.net_mode() != NetMode::Standalone),
    ];
    let table = |ui: &mut Ui| {
        let mut row = |cells: [String; 5], size: f32, color: Color32| {
            let shown = cells.into_iter().zip(columns).filter(|(_, (_, is_shown))| *is_shown);
            shown.for_each(|(text, _)| _ = ui.label(RichText::new(text).size(size).color(color)));
            ui.end_row();
        };
        if columns[1..].iter().any(|(_, is_shown)| *is_shown) {
            row(columns.map(|(title, _)| title.into()), 11.0, Color32::LIGHT_GRAY);
        }
        for (_, state, profile) in rows.iter().take(10) {
            let ping = if state.is_bot { "bot".into() } else { format!("{} ms", state.ping) };
            let [score, total, wins] =
                [state.score, profile.points + state.score, profile.wins as i32].map(|count| count.to_string());
            row([state.name.clone(), score, total, wins, ping], 15.0, swatch(profile.hue));
        }
    };
    if !rows.is_empty() {
        plate(ui, |ui| {
            egui::Grid::new("scores").min_col_width(0.0).min_row_height(0.0).spacing([12.0, 2.0]).show(ui, table)
        });
    }
}

/// Over the other players, and on the portals.
fn show_names(ui: &mut Ui, world: &mut World, hud: HudId) {
    let own = hud.controller(world).and_then(|own| own.pawn(world));
    let size = (ui.max_rect().height() / 45.0).max(9.0);
    for actor in world.actors() {
        let name = PawnId::of(world, actor)
            .filter(|&pawn| Some(pawn) != own)
            .and_then(|pawn| pawn.player_state(world)?.get(world));
        let above = |height: f32| on_screen(ui, world, hud, world.position(actor).ok()? + Vec3::Y * height);
        if let Some(state) = name
            && let Some(at) = above(1.8)
        {
            caption(ui, at, &state.name, size, Color32::WHITE);
        } else if let Some(portal) = world.actor::<Portal>(actor)
            && let Some(at) = above(0.8)
        {
            caption(ui, at, &portal.destination, 1.6 * size, Color32::WHITE);
            caption(ui, at + egui::vec2(0.0, 1.5 * size), &portal.motto, size, Color32::WHITE);
        }
    }
}

fn show_progress(ui: &mut Ui, world: &mut World, _: HudId) {
    let text = match RoundState::of(world) {
        _ if world.is_travelling() => "Travelling…".into(),
        _ if world.is_paused() => "Paused".into(),
        Some(round) if !round.progress.is_empty() => round.progress.clone(),
        None if world.actors_of_class("Portal").next().is_some() => "Pick a colour, then take a portal".into(),
        _ => return,
    };
    let text = ui.painter().layout(text, egui::FontId::proportional(17.0), Color32::WHITE, ui.max_rect().width() / 2.5);
    let area = egui::Align2::RIGHT_TOP.anchor_size(ui.max_rect().right_top() + egui::vec2(-16.0, 16.0), text.size());
    ui.painter().rect_filled(area.expand(8.0), 6, PLATE);
    ui.painter().galley(area.min, text, Color32::WHITE);
}

/// The goal with the countdown, the start, and the result.
fn show_announcement(ui: &mut Ui, world: &mut World, hud: HudId) {
    let Some((round, state)) =
        RoundState::of(world).zip(world.game_state().and_then(|state| state.get(world)?.match_state()))
    else {
        return;
    };
    let (screen, age) = (ui.max_rect(), (world.time() - round.changed_at) as f32);
    let own = hud.controller(world).and_then(|own| own.player_state(world));
    let (headline, detail, color) = match state {
        MatchState::WaitingToStart => (round.countdown.to_string(), &*round.goal, Color32::WHITE),
        MatchState::InProgress if age < 1.0 => ("Go!".into(), &*round.goal, Color32::WHITE),
        MatchState::WaitingPostMatch if own.is_some_and(|own| round.winners.contains(&own)) => {
            ("Victory!".into(), &*round.result, GOLD)
        }
        MatchState::WaitingPostMatch => (round.result.clone(), "Back to the lobby in a moment", Color32::WHITE),
        _ => return,
    };
    // The band opens from its middle.
    let opened = if state == MatchState::WaitingPostMatch { (age * 4.0).min(1.0) } else { 1.0 };
    let (middle, unit) = (screen.lerp_inside(egui::vec2(0.5, 0.3)), screen.height().min(screen.width() / 1.5) / 20.0);
    ui.painter().rect_filled(
        egui::Rect::from_center_size(middle, egui::vec2(screen.width() * opened, 3.8 * unit)),
        0,
        PLATE,
    );
    caption(ui, middle - egui::vec2(0.0, 0.55 * unit), &headline, 2.0 * unit, color.gamma_multiply(opened));
    caption(ui, middle + egui::vec2(0.0, 1.15 * unit), detail, 0.7 * unit, Color32::WHITE.gamma_multiply(opened));
}

pub fn register(classes: &mut Classes) {
    classes.hud::<SampleHud>("SampleHud", "Hud");
    classes.variant("ShooterHud", "SampleHud").defaults(|own: &mut SampleHud| own.is_shooter = true);
}
