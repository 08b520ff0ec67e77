use std::{f32::consts::TAU, sync::Arc};

use anyhow::Result;
use proscenium::asset::Sound;

const SAMPLE_RATE: u32 = 22_050;

#[derive(Clone)]
pub struct Sounds {
    pub chime: Arc<Sound>,
    pub thud: Arc<Sound>,
    pub hum: Arc<Sound>,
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
            // Whole waves, so that it loops without a click.
            hum: sound(1.0, |time| 0.1 * ((TAU * 110.0 * time).sin() + (TAU * 166.0 * time).sin()))?,
        })
    }
}
