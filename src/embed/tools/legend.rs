//! The key to a colour scale, in the bottom right corner.

use glam::Vec2;

use super::painter::{Painter, SHADOW, WHITE};
use crate::asset::{ColorMap, ColorScale, color::srgb_from_linear};

/// Of the bar, and from the picture's corner, in points.
const SIZE: Vec2 = Vec2::new(14.0, 180.0);
const INSET: f32 = 16.0;
const MOST_CATEGORIES: f32 = 20.0;

/// A bar of a scale's colours, with numbers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Legend {
    /// What stands above it, such as a quantity and its unit.
    pub title: String,
    /// Of [categories](ColorMap::Categories), it shows the first 20 whole numbers in the range.
    pub scale: ColorScale,
    /// Added to the numbers that it shows: for values that are kept as differences from a large one. The default is 0.
    pub offset: f64,
}

impl Legend {
    /// With no offset.
    pub fn new(title: impl Into<String>, scale: &ColorScale) -> Self {
        Self { title: title.into(), scale: scale.clone(), offset: 0.0 }
    }

    pub(super) fn paint(&self, painter: &mut Painter<'_>) {
        let corner = (painter.size.as_vec2() - INSET * painter.scale).round();
        let size = (SIZE * painter.scale).min(Vec2::new(f32::MAX, corner.y * 0.6)).round().max(Vec2::ONE);
        let ([mut bottom, mut top], is_categories) = (self.scale.range, self.scale.map() == ColorMap::Categories);
        if is_categories {
            (bottom, top) = (bottom.round() - 0.5, top.round().min(bottom.round() + MOST_CATEGORIES - 1.0) + 0.5);
        }
        painter.rectangle(corner - size - 1.0, corner + 1.0, SHADOW);
        for row in (0..size.y as u32).map(|row| row as f32) {
            let color = self.scale.color_of(bottom + (top - bottom) * (row + 0.5) / size.y).map(srgb_from_linear);
            let color = (color.extend(1.0) * 255.0).round().as_u8vec4().into();
            painter.rectangle(corner - Vec2::new(size.x, row + 1.0), corner - Vec2::Y * row, color);
        }
        let most_ticks = (size.y / painter.scale / if is_categories { 14.0 } else { 28.0 }).max(1.0);
        let step = round_step((top - bottom).abs() / most_ticks).max(if is_categories { 1.0 } else { 0.0 });
        let (step, offset) = (f64::from(step), self.offset);
        let first = ((f64::from(bottom.min(top)) + offset) / step).ceil();
        let ticks = (0..64)
            .map(|tick| ((first + f64::from(tick)) * step - offset) as f32)
            .take_while(|&value| value <= bottom.max(top));
        // The ends are named too, and a round number that would touch one is left out.
        let height_of =
            |value: f32| if top == bottom { size.y / 2.0 } else { (value - bottom) / (top - bottom) * size.y };
        let room = if is_categories { 0.0 } else { 14.0 * painter.scale };
        let ticks = ticks.filter(|&value| (room..=size.y - room).contains(&height_of(value)));
        for value in ticks.chain([bottom, top].into_iter().filter(|_| !is_categories)) {
            let at = corner - Vec2::new(size.x, height_of(value));
            painter.line(at, at - Vec2::X * 4.0 * painter.scale, 1.0, WHITE);
            painter.text(
                &number(f64::from(value) + offset, step / 10.0),
                at - Vec2::X * 4.0 * painter.scale,
                Vec2::new(1.0, 0.5),
                WHITE,
            );
        }
        painter.text(&self.title, corner - Vec2::new(-3.0, size.y + 8.0 * painter.scale), Vec2::ONE, WHITE);
    }
}

/// The next of 1, 2 and 5 times a power of ten.
fn round_step(least: f32) -> f32 {
    let decade = 10f32.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|factor| factor * decade).into_iter().find(|&step| step >= least).unwrap_or(10.0 * decade)
}

/// With the digits that show a step of this size, and no trailing zeros.
pub(super) fn number(value: f64, step: f64) -> String {
    let step = if step.is_normal() { step } else { (value.abs() / 1e4).max(1e-30) };
    if value.abs() < step / 2.0 {
        return "0".into();
    }
    let is_plain = value.abs() >= 1e-4 && (value.abs() < 1e7 || step < 1e3);
    let exponent = if is_plain { 0.0 } else { value.abs().log10().floor() };
    let decimals = (exponent - (step.log10() + 1e-6).floor()).clamp(0.0, 9.0) as usize;
    let digits = format!("{:.decimals$}", value / 10f64.powf(exponent));
    let digits = if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    if is_plain { digits.into() } else { format!("{digits}e{exponent}") }
}
