//! How much a file may ask for. It is reckoned from sizes and headers, before the memory is taken.

use std::fmt::Display;

use super::{Document, Fault, Result, files::Files, json, meshopt};
use crate::asset::{Part, Skeleton};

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

/// Bytes that the load is reckoned to take so far.
pub(super) struct Tally {
    bytes: u64,
    limit: u64,
}

/// What a vertex takes without its morph targets and influences, and what each of those adds.
const VERTEX_BYTES: u64 = 72;
const TARGET_BYTES: u64 = 36;
const INFLUENCE_BYTES: u64 = 24;
const INSTANCE_BYTES: u64 = 64;

impl Tally {
    /// Of all but the pictures' texels.
    pub fn of(json: &json::Root, files: &Files, limits: &ImportLimits) -> Result<Self> {
        check("nodes", json.nodes.len() as u64, limits.nodes)?;
        let mut own = Self { bytes: 0, limit: limits.decoded_bytes };
        for (index, uri) in
            json.buffers.iter().enumerate().filter_map(|(index, buffer)| Some((index, buffer.uri.as_ref()?)))
        {
            own.add(format_args!("buffers[{index}]"), [files.size_of(uri)])?;
        }
        for (index, packed) in
            json.buffer_views.iter().enumerate().filter_map(|(index, view)| Some((index, view.extensions.get()?)))
        {
            own.add(format_args!("bufferViews[{index}]"), [meshopt::believable_bytes(packed) as u64])?;
        }
        // An accessor that claims more than its view holds gets an error of its own.
        let count = |accessor: usize| {
            let Some(accessor) = json.accessors.get(accessor) else { return 0 };
            let view = accessor.buffer_view.and_then(|view| json.buffer_views.get(view));
            accessor.count.min(view.map_or(u32::MAX as usize, |view| view.byte_length)) as u64
        };
        let mut targets = Vec::with_capacity(json.meshes.len());
        for (index, mesh) in json.meshes.iter().enumerate() {
            // A mesh's sections all get the targets and influences of the one with most.
            let most = |of: fn(&json::Primitive) -> usize| mesh.primitives.iter().map(of).max().unwrap_or(0) as u64;
            let sets = most(|one| one.attributes.keys().filter(|name| name.starts_with("JOINTS_")).count());
            targets.push(most(|one| one.targets.len()));
            let (place, vertex) = (
                format_args!("meshes[{index}]"),
                VERTEX_BYTES + targets[index] * TARGET_BYTES + sets * INFLUENCE_BYTES,
            );
            for primitive in &mesh.primitives {
                own.add(place, [primitive.attributes.get("POSITION").map_or(0, |&accessor| count(accessor)), vertex])?;
                own.add(place, [primitive.indices.map_or(0, count), 4])?;
                own.add(place, [json.extensions.variants.variants.len() as u64, 16])?;
            }
        }
        for (index, node) in json.nodes.iter().enumerate() {
            let (place, instances) = (format_args!("nodes[{index}]"), node.extensions.instancing.attributes.values());
            own.add(place, [instances.map(|&accessor| count(accessor)).max().unwrap_or(0), INSTANCE_BYTES])?;
            own.add(place, [node.mesh.and_then(|mesh| targets.get(mesh)).copied().unwrap_or(0), 4])?;
        }
        own.add("scenes", [json.scenes.len() as u64, json.nodes.len() as u64, size_of::<Part>() as u64])?;
        for (index, skin) in json.skins.iter().enumerate() {
            own.add(format_args!("skins[{index}]"), [skin.inverse_bind_matrices.map_or(0, count), 64])?;
        }
        for (index, clip) in json.animations.iter().enumerate() {
            for sampler in clip.channels.iter().filter_map(|channel| clip.samplers.get(channel.sampler)) {
                own.add(format_args!("animations[{index}]"), [count(sampler.output), 16])?;
            }
        }
        Ok(own)
    }

    /// With their mipmaps. One that is past its own limit is never decoded.
    pub fn add_images(mut self, document: &Document<'_>) -> Result<()> {
        (0..document.json.images.len()).try_for_each(|index| {
            let bytes = document.image_bytes(index).filter(|&bytes| bytes <= document.limits.image_bytes);
            self.add(format_args!("images[{index}]"), [bytes.unwrap_or(0) / 3, 4])
        })
    }

    fn add<const N: usize>(&mut self, place: impl Display, factors: [u64; N]) -> Result<()> {
        self.bytes = self.bytes.saturating_add(factors.into_iter().fold(1, u64::saturating_mul));
        check(format_args!("bytes when unpacked as far as {place}"), self.bytes, self.limit)
    }
}
