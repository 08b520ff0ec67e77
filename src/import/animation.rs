use std::{collections::hash_map::Entry, sync::Arc};

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::{
    Fault, Result,
    document::Document,
    error::look_up,
    json,
    material::Converted,
    mend,
    pointer::{Animated, Pointers, node_property},
};
use crate::asset::{Channel, Clip, Interpolation, Model, Property};

pub(super) fn convert_all(
    document: &Document<'_>,
    materials: &[Converted],
    model: &mut Model,
    shifts: &[DVec3],
) -> Result<Vec<Arc<Clip>>> {
    let mut pointers = Pointers { document, materials, model, known: FxHashMap::default() };
    let mut shared_times = FxHashMap::<usize, Arc<[f32]>>::default();
    let mut clips = Vec::new();
    for (index, animation) in document.json.animations.iter().enumerate() {
        let mut channels = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let place = format!("animations[{index}].channels[{number}]");
            match convert_channel(animation, channel, &place, &mut pointers, &mut shared_times, shifts) {
                Ok(converted) => channels.extend(converted),
                // One bad channel is no reason to refuse the whole model.
                Err(Fault::Invalid { place, why }) => document.warn(format!("{place}: {why}; the channel is skipped")),
                Err(fault) => return Err(fault),
            }
        }
        let events = animation.extras.as_object().into_iter().flatten();
        let events = events.filter_map(|(key, time)| Some((time.as_f64()? as f32, key.strip_prefix("event_")?.into())));
        clips.push(Clip::with_events(animation.name.clone().unwrap_or_default(), channels, events.collect()));
    }
    Ok(clips)
}

/// One for each node that it animates.
fn convert_channel<'a>(
    animation: &json::Animation,
    channel: &'a json::Channel,
    place: &str,
    pointers: &mut Pointers<'a>,
    shared_times: &mut FxHashMap<usize, Arc<[f32]>>,
    shifts: &[DVec3],
) -> Result<Vec<Channel>> {
    let document = pointers.document;
    let (path, pointer) = (&channel.target.path, &channel.target.extensions.pointer.pointer);
    let animated = match channel.target.node {
        _ if path == "pointer" => pointers.resolve(pointer),
        Some(node) => {
            look_up(&document.json.nodes, "nodes", node, place)?;
            node_property(path).map(|property| Animated::Nodes(vec![node], property))
        }
        // The specification has a channel without a node ignored.
        None => return Ok(Vec::new()),
    };
    let Some(animated) = animated else {
        let clip = place.split('.').next().unwrap_or(place);
        let what = if path == "pointer" { pointer } else { path };
        document.warn(format!("{clip}: channels that animate {what:?} are skipped"));
        return Ok(Vec::new());
    };
    let sampler = look_up(&animation.samplers, "samplers", channel.sampler, place)?;
    let interpolation = match sampler.interpolation.as_deref().map(str::to_uppercase).as_deref() {
        None | Some("LINEAR") => Interpolation::Linear,
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::CubicSpline,
        Some(other) => return Err(Fault::at(place, format_args!("{other:?} is not an interpolation"))),
    };
    let mut times = match shared_times.entry(sampler.input) {
        Entry::Occupied(times) => times.get().clone(),
        Entry::Vacant(times) => times.insert(document.read::<f32>(sampler.input, place)?.into()).clone(),
    };
    let (nodes, property, controls, factor) = match animated {
        Animated::Nodes(nodes, property) => (nodes, property, None, 1.0),
        Animated::Values(values, factor) => (vec![0], Property::MorphWeights, Some(values), factor),
    };
    let width = match property {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        Property::MorphWeights => document.width(sampler.output, place)?,
    };
    let mut values = document.numbers(sampler.output, width, place, |value| value as f32 * factor)?;
    if let (Property::Translation, Some(&shift)) = (property, nodes.first().and_then(|&node| shifts.get(node))) {
        shift_keys(&mut values, interpolation, shift);
    }
    if let Some((kept_times, kept_values)) = mend::keys(&times, &values) {
        document.warn(format!("{place}: keys that are not finite are left out, and the rest are put in order"));
        (times, values) = (kept_times.into(), kept_values);
    }
    let channel = Channel::new(0, property, interpolation, times, values).map_err(|error| Fault::at(place, error))?;
    Ok(nodes.into_iter().map(|node| Channel { node, controls: controls.clone(), ..channel.clone() }).collect())
}

/// Moves a translation channel along with its recentred node.
fn shift_keys(values: &mut [f32], interpolation: Interpolation, shift: DVec3) {
    // A spline's values stand between their tangents.
    let (first, step) = if interpolation == Interpolation::CubicSpline { (1, 3) } else { (0, 1) };
    for value in values.as_chunks_mut().0.iter_mut().skip(first).step_by(step) {
        *value = (Vec3::from(*value).as_dvec3() + shift).as_vec3().into();
    }
}
