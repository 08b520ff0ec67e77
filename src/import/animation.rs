use std::{collections::hash_map::Entry, sync::Arc};

use rustc_hash::FxHashMap;

use super::{Document, Fault, Result, error::look_up};
use crate::asset::{Channel, Clip, Interpolation, Property};

pub(super) fn convert_all(document: &Document<'_>) -> Result<Vec<Arc<Clip>>> {
    let mut shared_times = FxHashMap::<usize, Arc<[f32]>>::default();
    let mut clips = Vec::new();
    for (index, animation) in document.json.animations.iter().enumerate() {
        let mut channels = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let place = format!("animations[{index}].channels[{number}]");
            let (property, width) = match channel.target.path.as_str() {
                "translation" => (Property::Translation, 3),
                "rotation" => (Property::Rotation, 4),
                "scale" => (Property::Scale, 3),
                "weights" => (Property::MorphWeights, 1),
                other => {
                    document.warn(format!("animations[{index}]: channels that animate {other:?} are skipped"));
                    continue;
                }
            };
            // The specification has a channel without a node ignored.
            let Some(node) = channel.target.node else { continue };
            look_up(&document.json.nodes, "nodes", node, &place)?;
            let sampler = look_up(&animation.samplers, "samplers", channel.sampler, &place)?;
            let interpolation = match sampler.interpolation.as_deref() {
                None | Some("LINEAR") => Interpolation::Linear,
                Some("STEP") => Interpolation::Step,
                Some("CUBICSPLINE") => Interpolation::CubicSpline,
                Some(other) => return Err(Fault::at(place, format_args!("{other:?} is not an interpolation"))),
            };
            let times = match shared_times.entry(sampler.input) {
                Entry::Occupied(times) => times.get().clone(),
                Entry::Vacant(times) => times.insert(document.read::<f32>(sampler.input, &place)?.into()).clone(),
            };
            let values = document.numbers(sampler.output, width, &place, |value| value as f32)?;
            // One bad channel is no reason to refuse the whole model.
            match Channel::new(node, property, interpolation, times, values) {
                Ok(channel) => channels.push(channel),
                Err(error) => document.warn(format!("{place}: {error}; it is skipped")),
            }
        }
        clips.push(Clip::new(animation.name.clone().unwrap_or_default(), channels));
    }
    Ok(clips)
}
