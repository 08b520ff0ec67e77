//! How much memory a file will take, estimated from sizes and headers before any of it is allocated.

use std::fmt::Display;

use super::{
    Result,
    document::Document,
    files::Files,
    json,
    limits::{ImportLimits, check},
    meshopt,
};
use crate::asset::Part;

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
