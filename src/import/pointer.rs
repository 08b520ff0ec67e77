//! KHR_animation_pointer: what a channel's pointer names.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;

use super::{document::Document, material::Converted, material_fields, material_fields::numbers, scene};
use crate::asset::{Control, Light, LightShape, Material, Model, Projection, Property, Target};

#[derive(Clone)]
pub(super) enum Animated {
    Nodes(Vec<usize>, Property),
    /// These of the pose's values, set to the keys' values times a factor.
    Values(Range<usize>, f32),
}

pub(super) struct Pointers<'a> {
    pub document: &'a Document<'a>,
    pub materials: &'a [Converted],
    pub model: &'a mut Model,
    pub known: FxHashMap<&'a str, Option<Animated>>,
}

pub(super) fn node_property(name: &str) -> Option<Property> {
    Some(match name {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::MorphWeights,
        _ => return None,
    })
}

impl<'a> Pointers<'a> {
    /// Gives the model a control for it, if it needs one. `None` if it names nothing that can be animated.
    pub fn resolve(&mut self, pointer: &'a str) -> Option<Animated> {
        if !self.known.contains_key(pointer) {
            let animated = self.add(pointer);
            self.known.insert(pointer, animated);
        }
        self.known[pointer].clone()
    }

    fn add(&mut self, pointer: &str) -> Option<Animated> {
        let json = &self.document.json;
        let (list, rest) = pointer
            .strip_prefix("/extensions/KHR_lights_punctual")
            .unwrap_or(pointer)
            .strip_prefix('/')?
            .split_once('/')?;
        let (index, path) = rest.split_at(rest.find('/')?);
        let index: usize = index.parse().ok()?;
        let (target, rest) = match list {
            "nodes" => {
                let node = self.model.skeleton.nodes().get(index)?;
                if let Some(weight) = path.strip_prefix("/weights/") {
                    let at = self.model.skeleton.weight_range(index).nth(weight.parse().ok()?)?;
                    return Some(Animated::Values(at..at + 1, 1.0));
                }
                if path != "/extensions/KHR_node_visibility/visible" {
                    return Some(Animated::Nodes(vec![index], node_property(&path[1..])?));
                }
                (Target::Visibility(index), vec![f32::from(!node.is_hidden)])
            }
            "meshes" if path == "/weights" => {
                let follows =
                    |node: &usize| json.nodes[*node].mesh == Some(index) && json.nodes[*node].weights.is_empty();
                return Some(Animated::Nodes((0..json.nodes.len()).filter(follows).collect(), Property::MorphWeights));
            }
            "materials" => {
                let (material, field) =
                    (&self.materials[..json.materials.len()].get(index)?.material, material_fields::field_at(path)?);
                (Target::Material(material.clone(), field), field.of(&mut Material::clone(material)).to_vec())
            }
            "lights" => {
                let (mut light, field) =
                    (scene::convert_light(json.extensions.lights.lights.get(index)?).ok()?, light_field(path)?);
                let nodes =
                    (0..json.nodes.len()).filter(|&node| json.nodes[node].extensions.light.light == Some(index));
                (Target::Light(nodes.collect(), field), field(&mut light).to_vec())
            }
            "cameras" => {
                let (mut lens, field) = (self.model.cameras.get(index)?.1, lens_field(path)?);
                (Target::Camera(index, field), field(&mut lens).to_vec())
            }
            _ => return None,
        };
        let values = Arc::get_mut(&mut self.model.skeleton)?.add_control_values(&rest);
        self.model.controls.push(Control { values: values.clone(), target });
        // The file has half the height.
        Some(Animated::Values(values, if path == "/orthographic/ymag" { 2.0 } else { 1.0 }))
    }
}

fn light_field(path: &str) -> Option<fn(&mut Light) -> &mut [f32]> {
    Some(match path {
        "/color" => |light| numbers(&mut light.color),
        "/intensity" => |light| numbers(&mut light.intensity),
        "/range" => |light| numbers(&mut light.range),
        "/spot/innerConeAngle" => |light| match &mut light.shape {
            LightShape::Spot { inner_angle, .. } => numbers(inner_angle),
            _ => &mut [],
        },
        "/spot/outerConeAngle" => |light| match &mut light.shape {
            LightShape::Spot { outer_angle, .. } => numbers(outer_angle),
            _ => &mut [],
        },
        _ => return None,
    })
}

fn lens_field(path: &str) -> Option<fn(&mut Projection) -> &mut [f32]> {
    use Projection::{Orthographic, Perspective, Pinhole};
    Some(match path.rsplit('/').next()? {
        "yfov" | "ymag" => |lens| match lens {
            Perspective { vertical_fov: size, .. } | Orthographic { height: size, .. } => numbers(size),
            Pinhole { .. } => &mut [],
        },
        "znear" => |(Perspective { near, .. } | Orthographic { near, .. } | Pinhole { near, .. })| numbers(near),
        "zfar" => |(Perspective { far, .. } | Orthographic { far, .. } | Pinhole { far, .. })| numbers(far),
        // A lens's width follows from the view.
        "xmag" | "aspectRatio" => |_| &mut [],
        _ => return None,
    })
}
