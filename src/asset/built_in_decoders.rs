use super::{
    decoders::{Decoders, FeatureDecoders, job},
    shader::write_findings,
};

/// The WGSL compiler, and those decoders that this build has the features for.
#[derive(Clone, Copy, Debug, Default)]
pub struct BuiltInDecoders;

impl Decoders for BuiltInDecoders {
    fn decode(&self, job: &[u32], file: &[u8]) -> Result<Vec<u8>, String> {
        match job {
            [job::SHADER] => Ok(write_findings(&String::from_utf8_lossy(file)).into()),
            _ => FeatureDecoders.decode(job, file),
        }
    }
}
