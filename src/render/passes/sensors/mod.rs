//! The passes that only sensors need.

pub mod boxes;
pub mod channels;
pub mod coverage;
pub mod resample;
