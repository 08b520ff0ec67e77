//! The mouse and the keys that move the camera. Flying is an orbit whose target moves along.

use std::collections::HashSet;

use anyhow::Result;
use proscenium::{
    embed::Orbit,
    glam::{UVec2, Vec2, Vec3},
    input::{Button, Event, Key},
};

use crate::show::Show;

/// A press that moves no more pixels than this is a click.
const CLICK_SLACK: f32 = 4.0;

const WAYS: [(char, Vec3); 6] =
    [('w', Vec3::NEG_Z), ('s', Vec3::Z), ('a', Vec3::NEG_X), ('d', Vec3::X), ('q', Vec3::NEG_Y), ('e', Vec3::Y)];

pub fn is_move(event: Event) -> bool {
    WAYS.iter().any(|&(key, _)| event == Event::Key(Key::Character(key), true))
}

pub struct Camera {
    pub home: Orbit,
    pub flies: bool,
    pub cursor: Option<Vec2>,
    /// With the pixels that it has been dragged.
    held: Option<(Button, f32)>,
    keys: HashSet<Key>,
}

impl Camera {
    pub fn new(home: Orbit) -> Self {
        Self { home, flies: false, cursor: None, held: None, keys: HashSet::new() }
    }

    pub fn holds(&self, key: Key) -> bool {
        self.keys.contains(&key)
    }

    /// `is_ours` says that neither the panels nor a tool have a claim on the event.
    pub fn handle(&mut self, event: Event, is_ours: bool, show: &mut Show, size: UVec2) -> Result<()> {
        match event {
            Event::CursorMoved(cursor) => {
                let drag = cursor - self.cursor.replace(cursor).unwrap_or(cursor);
                let Some((button, dragged)) = &mut self.held else { return Ok(()) };
                *dragged += drag.length();
                if *dragged > CLICK_SLACK || show.set.camera.is_none() {
                    let (pans, fov) =
                        (*button != Button::Left || (self.keys.contains(&Key::Shift) && !self.flies), show.look.fov);
                    let (orbit, drag) = (take_over(show)?, drag / size.y.max(1) as f32);
                    match (pans, self.flies) {
                        (true, _) => orbit.pan(drag, fov.to_radians()),
                        (false, false) => orbit.rotate(drag),
                        (false, true) => around_the_eye(orbit, |orbit| orbit.rotate(drag * 0.35)),
                    }
                }
            }
            Event::Button(button, true) if is_ours => self.held = Some((button, 0.0)),
            Event::Button(_, false) => self.held = None,
            Event::Scrolled(notches) if is_ours && self.flies => {
                around_the_eye(take_over(show)?, |orbit| orbit.zoom(-notches))
            }
            Event::Scrolled(notches) if is_ours => take_over(show)?.zoom(notches),
            Event::Key(key, true) if is_ours => _ = self.keys.insert(key),
            Event::Key(key, false) => _ = self.keys.remove(&key),
            Event::FocusLost => (self.held, self.keys) = Default::default(),
            _ => {}
        }
        Ok(())
    }

    /// Returns whether a key is moving it. The speed follows the orbit's radius, and so suits a scene of any size.
    pub fn advance(&self, show: &mut Show, seconds: f32) -> Result<bool> {
        let held = WAYS.iter().filter(|(key, _)| self.keys.contains(&Key::Character(*key)));
        let Some(way) = held.map(|(_, way)| *way).sum::<Vec3>().try_normalize() else { return Ok(false) };
        let (orbit, haste) = (take_over(show)?, if self.keys.contains(&Key::Shift) { 2.0 } else { 0.5 });
        let way = orbit.transform().rotation * way.with_y(0.0) + orbit.upright * Vec3::Y * way.y;
        orbit.target += way * orbit.radius * haste * seconds;
        Ok(true)
    }
}

fn around_the_eye(orbit: &mut Orbit, change: impl FnOnce(&mut Orbit)) {
    let eye = orbit.transform().translation;
    change(orbit);
    orbit.target += eye - orbit.transform().translation;
}

/// The orbit, which starts from where the file's camera is if that was in use.
pub fn take_over(show: &mut Show) -> Result<&mut Orbit> {
    if show.set.camera.is_some() {
        let own = show.camera(UVec2::ONE)?.world_from_view;
        let (eye, back) = (Vec3::from(own.translation), Vec3::from(own.z_axis).normalize_or(Vec3::Z));
        let radius = eye.distance(show.set.bounds.center()).max(show.set.bounds.radius() * 0.1);
        let orbit = &mut show.set.orbit;
        let level = orbit.upright.inverse() * back;
        (orbit.target, orbit.radius) = (eye - back * radius, radius);
        (orbit.theta, orbit.phi) = (level.x.atan2(level.z), level.y.clamp(-1.0, 1.0).acos());
        show.set.camera = None;
    }
    Ok(&mut show.set.orbit)
}
