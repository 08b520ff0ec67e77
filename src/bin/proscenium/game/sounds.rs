use std::{f32::consts::TAU, sync::Arc};

use anyhow::Result;
use proscenium::asset::Sound;

const SAMPLE_RATE: u32 = 22_050;

#[derive(Clone)]
pub struct Sounds {
    pub chime: Arc<Sound>,
    pub thud: Arc<Sound>,
    pub hum: Arc<Sound>,
    pub beep: Arc<Sound>,
    pub fanfare: Arc<Sound>,
    pub shot: Arc<Sound>,
}

impl Sounds {
    pub fn new() -> Result<Self> {
        let sound = |seconds: f32, wave: fn(f32) -> f32| {
            let count = (seconds * SAMPLE_RATE as f32) as u32;
            Sound::new(SAMPLE_RATE, (0..count).map(|sample| wave(sample as f32 / SAMPLE_RATE as f32)).collect())
        };
        Ok(Self {
            chime: sound(0.5, |time| {
                0.4 * (TAU * if time < 0.08 { 875.0 } else { 1312.5 } * time).sin() * (-9.0 * time).exp()
            })?,
            thud: sound(0.25, |time| 0.6 * (TAU * (110.0 - 140.0 * time) * time).sin() * (-20.0 * time).exp())?,
            beep: sound(0.15, |time| 0.3 * (TAU * 660.0 * time).sin() * (1.0 - time / 0.15))?,
            // A major chord, one note after another.
            fanfare: sound(1.8, |time| {
                let notes = [523.3, 659.3, 784.0, 1046.5].into_iter().zip([0.0, 0.14, 0.28, 0.42]);
                let sounding = notes.map(|(hertz, start)| (hertz, time - start)).filter(|(_, age)| *age > 0.0);
                sounding.map(|(hertz, age)| 0.18 * (TAU * hertz * age).sin() * (-3.0 * age).exp()).sum()
            })?,
            shot: sound(0.16, |time| {
                0.35 * (TAU * (1500.0 - 4200.0 * time) * time).sin().powi(3) * (-24.0 * time).exp()
            })?,
            // Whole waves, so that it loops without a click.
            hum: sound(1.0, |time| 0.1 * ((TAU * 110.0 * time).sin() + (TAU * 166.0 * time).sin()))?,
        })
    }
}
