use std::sync::Arc;

use super::AssetError;

/// A sound of one channel.
pub struct Sound {
    sample_rate: u32,
    samples: Vec<f32>,
}

impl Sound {
    /// Takes samples from -1 to 1, this many to a second.
    pub fn new(sample_rate: u32, samples: Vec<f32>) -> Result<Arc<Self>, AssetError> {
        if sample_rate == 0 || samples.is_empty() {
            return Err(AssetError::Empty("the sound"));
        }
        AssetError::check_finite("sample", samples.iter().map(|sample| sample.is_finite()))?;
        Ok(Arc::new(Self { sample_rate, samples }))
    }

    /// Samples to a second.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// The samples.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }
}

impl std::fmt::Debug for Sound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Sound({} samples at {} Hz)", self.samples.len(), self.sample_rate)
    }
}
