//! A trooper's crosshair, health, stamina and rounds.

use proscenium::{
    egui::{self, Color32, Rect, Stroke, StrokeKind, Ui, vec2},
    gameplay::{HudId, MatchState},
    world::World,
};

use super::{
    fighter::{FULL_HEALTH, Fighter},
    rifle::{MAGAZINE, rifle_mut},
    sprint::Sprint,
};
use crate::game::drawing::{GOLD, PLATE, caption};

/// A hit is marked, and a wound shown, for this many seconds.
const MARK_SECONDS: f64 = 0.2;
const WOUND_SECONDS: f64 = 0.5;

pub fn show(ui: &mut Ui, world: &mut World, hud: HudId) {
    if world.game_state().and_then(|state| state.get(world)?.match_state()) != Some(MatchState::InProgress) {
        return;
    }
    let (screen, now, player) = (ui.max_rect(), world.time(), hud.controller(world));
    let Some(pawn) = player.and_then(|player| player.pawn(world)) else {
        if player.is_some_and(|player| player.spectator_pawn(world).is_none()) {
            caption(ui, screen.center(), "You are down", screen.height() / 16.0, Color32::WHITE);
        }
        return;
    };
    let Some((rifle, fighter)) = rifle_mut(world, pawn).cloned().zip(world.actor::<Fighter>(pawn.actor())) else {
        return;
    };
    let wound = fighter.hurt_at.map_or(0.0, |then| (1.0 - (now - then) / WOUND_SECONDS).max(0.0) as f32);
    ui.painter().rect_stroke(
        screen,
        0,
        Stroke::new(screen.height() / 20.0, Color32::RED.gamma_multiply(0.5 * wound)),
        StrokeKind::Inside,
    );

    draw_spokes(ui, vec2(1.0, 0.0), 5.0..12.0, Color32::WHITE);
    if let Some((_, is_kill)) = rifle.last_hit.filter(|(then, _)| now - then < MARK_SECONDS) {
        draw_spokes(ui, vec2(0.7, 0.7), 9.0..20.0, if is_kill { Color32::RED } else { GOLD });
    }

    let rounds = if pawn.special_move(world) == Some("Reload") {
        "Reloading".into()
    } else {
        format!("Rounds {}", MAGAZINE - rifle.spent)
    };
    let bars = [
        (rounds, 1.0 - rifle.spent as f32 / MAGAZINE as f32, Color32::from_rgb(190, 140, 30)),
        (
            "Stamina".into(),
            pawn.extension::<Sprint>(world).map_or(0.0, |own| own.stamina),
            Color32::from_rgb(50, 120, 200),
        ),
        (
            format!("Health {}", fighter.health),
            fighter.health as f32 / FULL_HEALTH as f32,
            Color32::from_rgb(50, 160, 80),
        ),
    ];
    for (row, (label, share, color)) in (0u8..).zip(bars) {
        let bar =
            Rect::from_min_size(screen.right_bottom() - vec2(196.0, 66.0 + 26.0 * f32::from(row)), vec2(180.0, 20.0));
        ui.painter().rect_filled(bar, 4, PLATE);
        ui.painter().rect_filled(bar.with_max_x(bar.left() + bar.width() * share), 4, color);
        caption(ui, bar.center(), &label, 14.0, Color32::WHITE);
    }
}

/// Four lines around the middle of the screen, the first in this direction.
fn draw_spokes(ui: &Ui, first: egui::Vec2, reach: std::ops::Range<f32>, color: Color32) {
    for way in [first, first.rot90(), -first, -first.rot90()] {
        let ends = [reach.start, reach.end].map(|distance| ui.max_rect().center() + way * distance);
        ui.painter().line_segment(ends, Stroke::new(4.0, PLATE));
        ui.painter().line_segment(ends, Stroke::new(2.0, color));
    }
}
