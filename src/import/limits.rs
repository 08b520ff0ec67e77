//! How much a file may ask for.

use std::fmt::Display;

use super::{Fault, Result};
use crate::asset::Skeleton;

/// The most that a load takes on. The defaults are far past ordinary files; lower them for files from strangers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportLimits {
    /// Of any one file. The default is 4 GiB, the most that a GLB can be.
    pub file_bytes: u64,
    /// Numbers, strings, lists and objects in the JSON. The default is 50 million.
    pub json_values: u64,
    /// The default is 2 million.
    pub nodes: u64,
    /// Nodes from a root to a leaf. The default is 100,000.
    pub node_depth: u64,
    /// Of one picture's texels. The default is 1 GiB, which is 16,384 × 16,384 at 8 bits. A model's picture past it is
    /// a warning and a placeholder.
    pub image_bytes: u64,
    /// Of all buffers, pictures, meshes, instances and clips once they are unpacked, each as often as it is used. The
    /// default is 16 GiB.
    pub decoded_bytes: u64,
}

impl Default for ImportLimits {
    fn default() -> Self {
        Self {
            file_bytes: 4 << 30,
            json_values: 50_000_000,
            nodes: 2_000_000,
            node_depth: 100_000,
            image_bytes: 1 << 30,
            decoded_bytes: 16 << 30,
        }
    }
}

pub(super) fn check(what: impl Display, found: u64, limit: u64) -> Result<()> {
    if found <= limit { Ok(()) } else { Err(Fault::PastLimit { what: what.to_string(), found, limit }) }
}

/// By the commas and openings outside strings.
pub(super) fn check_json(text: &str, limits: &ImportLimits) -> Result<()> {
    if text.len() as u64 <= limits.json_values {
        return Ok(());
    }
    let (mut values, mut is_in_string, mut is_escaped) = (0, false, false);
    for byte in text.bytes() {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        values += u64::from(!is_in_string && matches!(byte, b',' | b'[' | b'{'));
    }
    check("values in its JSON", values, limits.json_values)
}

pub(super) fn check_depth(skeleton: &Skeleton, limits: &ImportLimits) -> Result<()> {
    let mut depths = vec![0; skeleton.nodes().len()];
    for &node in skeleton.parents_first() {
        depths[node] = skeleton.nodes()[node].parent.map_or(0, |parent| depths[parent]) + 1;
    }
    check("levels of nodes", depths.into_iter().max().unwrap_or(0), limits.node_depth)
}
