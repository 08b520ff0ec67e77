//! The co-op shooter: troopers hold a fort against waves of raiders.

mod art;
mod autopilot;
mod fighter;
mod hud;
mod mode;
mod raider;
mod rifle;
mod sprint;
mod trooper;

use std::rc::Rc;

pub use art::Art;
pub use autopilot::fight;
pub use hud::show as show_hud;
use proscenium::class::Classes;

pub fn register(classes: &mut Classes, art: &Rc<Art>) {
    fighter::register(classes, art);
    trooper::register(classes, art);
    raider::register(classes, art);
    autopilot::register(classes);
    mode::register(classes);
}
