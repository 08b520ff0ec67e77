//! The calls of a scene that add and change what is in it.

use std::{ops::Range, sync::Arc};

use proscenium::{
    animation::Playback,
    asset::{Decal, Emitter, Light, LightShape, Shadow, Transform, Vertices},
    command::Instance,
    embed::{self, ObjectError, ObjectId},
    glam::{DMat4, DVec3, Quat, Vec3, Vec4},
};
use pyo3::prelude::*;

use crate::{
    arrays::{Array, NewArray, Settings, apply, copied, new_array, rows},
    assets::{Material, Mesh, Texture},
    errors::value_error,
    group::{Members, note},
    model::Model,
    scene::Scene,
    stage::Stage,
};

/// A light's kind, colour, intensity, range and cone, and whether it casts shadows.
type LightValues = (String, [f32; 3], f32, f32, [f32; 2], bool);

/// A group's id, then the first of some of its members and the one after the last.
pub type Selection = (u32, usize, usize);

/// Sets a field of some members: each from a value of its own, or all from one.
fn assign<Member, Value: Copy>(
    members: &mut [Member],
    changed: &mut Range<usize>,
    range: Range<usize>,
    values: &[Value],
    set: impl Fn(&mut Member, Value),
) {
    match *values {
        [value] => members[range.clone()].iter_mut().for_each(|member| set(member, value)),
        _ => members[range.clone()].iter_mut().zip(values).for_each(|(member, &value)| set(member, value)),
    }
    note(changed, range);
}

fn light_of((kind, color, intensity, range, [first, second], casts_shadow): LightValues) -> Light {
    let light = match &*kind {
        "sun" => Light::directional(color.into(), intensity),
        "spot" => Light::spot(color.into(), intensity, first, second).with_range(range),
        "rect" => Light::rect(color.into(), intensity, first, second).with_range(range),
        _ => Light::point(color.into(), intensity).with_range(range),
    };
    if casts_shadow { light.with_shadow(Shadow::default()) } else { light }
}

/// From the start and the end of each segment, and a colour for each or none.
fn strokes_of(segments: &Array<'_, f32>, colors: Option<Array<'_, f32>>) -> PyResult<Vec<Instance>> {
    let tints = copied::<_, Vec4>(colors)?.into_iter().chain(std::iter::repeat(Vec4::ONE));
    let segments = rows::<_, [Vec3; 2]>(segments)?.iter().zip(tints);
    Ok(segments.map(|(&[from, to], tint)| Instance::segment(from, to).with_tint(tint)).collect())
}

impl Scene {
    pub fn add_object(&self, py: Python<'_>, add: impl FnOnce(&mut embed::Scene) -> ObjectId) -> PyResult<u32> {
        self.with(py, |stage| {
            let object = add(&mut stage.scene);
            stage.add(Members::Objects(vec![object], DVec3::ZERO), 1)
        })
    }

    fn noting_sun(&self, py: Python<'_>, light: Light) -> PyResult<Light> {
        self.with(py, |stage| {
            stage.has_sun_shadows |= light.shape == LightShape::Directional && light.shadow.is_some();
            Ok(light)
        })
    }

    /// Moves clips on by the time that has passed.
    fn apply_time(&self, py: Python<'_>) -> PyResult<()> {
        let has_passed = self.with(py, |stage| Ok(stage.unsent_seconds != 0.0))?;
        if has_passed { self.without_gil(py, Stage::catch_up) } else { Ok(()) }
    }

    /// Calls `edit` for each of these members of a group of objects, with its place among them.
    pub fn edit_objects(
        &self,
        py: Python<'_>,
        (group, start, end): Selection,
        mut edit: impl FnMut(&mut embed::Scene, ObjectId, usize) -> Result<(), ObjectError>,
    ) -> PyResult<()> {
        self.with(py, |stage| {
            let (group, scene) = stage.edit(group)?;
            group.settle(scene)?;
            let objects = group.objects().get(start..end).ok_or_else(|| value_error("it is only a mesh"))?;
            objects.iter().enumerate().try_for_each(|(index, &object)| edit(scene, object, index)).map_err(value_error)
        })
    }
}

#[pymethods]
impl Scene {
    fn add_meshes(&self, py: Python<'_>, mesh: &Mesh, material: &Material, count: usize) -> PyResult<u32> {
        let (mesh, material) = (mesh.0.clone(), material.identity.clone());
        self.with(py, |stage| {
            stage.add(
                Members::Meshes { mesh, material, proxies: Vec::new(), is_restyled: true, style: Box::default() },
                count,
            )
        })
    }

    fn add_models(&self, py: Python<'_>, model: &Model, count: usize, material: Option<&Material>) -> PyResult<u32> {
        let placed = model.with_material(material);
        self.with(py, |stage| {
            let objects = (0..count).map(|_| stage.scene.add_model(&placed, Transform::IDENTITY)).collect();
            stage.add(Members::Objects(objects, model.0.origin), count)
        })
    }

    fn add_light(&self, py: Python<'_>, light: LightValues) -> PyResult<u32> {
        let light = self.noting_sun(py, light_of(light))?;
        self.add_object(py, |scene| scene.add_light(light, Transform::IDENTITY))
    }

    fn add_strokes(&self, py: Python<'_>, width: f32) -> PyResult<u32> {
        self.add_object(py, |scene| scene.add_strokes(Vec::new(), Vec3::ONE, width))
    }

    fn add_emitter(&self, py: Python<'_>, material: &Material, mesh: Option<&Mesh>) -> PyResult<u32> {
        self.add_object(py, |scene| {
            let emitter = scene.add_emitter(Emitter::default(), material.identity.clone(), Transform::IDENTITY);
            // It has just been added, and has a mesh.
            mesh.into_iter().for_each(|mesh| _ = scene.set_mesh(emitter, &mesh.0, material.identity.clone()));
            emitter
        })
    }

    fn add_decal(&self, py: Python<'_>) -> PyResult<u32> {
        self.add_object(py, |scene| scene.add_decal(Decal::default(), Transform::IDENTITY))
    }

    fn remove(&self, py: Python<'_>, group: u32) -> PyResult<()> {
        self.with(py, |stage| stage.remove(group))
    }

    fn set_mesh(&self, py: Python<'_>, group: u32, new_mesh: &Mesh, new_material: &Material) -> PyResult<()> {
        self.with(py, |stage| {
            if let Members::Meshes { mesh, material, is_restyled, style, .. } = &mut stage.edit(group)?.0.members {
                if !Arc::ptr_eq(mesh, &new_mesh.0) {
                    style.drop_vertex_field();
                }
                (*mesh, *material, *is_restyled) = (new_mesh.0.clone(), new_material.identity.clone(), true);
            }
            Ok(())
        })
    }

    /// Sets one field of some members. `proscenium/objects.py` lists the fields' shapes.
    fn set(&self, py: Python<'_>, members: Selection, field: &str, values: Array<'_, f64>) -> PyResult<()> {
        let (group, start, end) = members;
        self.with(py, |stage| {
            let (group, range) = (stage.edit(group)?.0, start..end);
            let (looks, restyled) = (&mut group.looks[..], &mut group.restyled);
            let vector = |numbers: [f64; 4]| Vec4::from(numbers.map(|number| number as f32));
            match field {
                "position" => {
                    assign(&mut group.positions, &mut group.moved, range, rows(&values)?, |own, new| *own = new)
                }
                "rotation" => assign(&mut group.rotations, &mut group.turned, range, rows(&values)?, |own, new| {
                    *own = Quat::from_vec4(vector(new))
                }),
                "scale" => assign(&mut group.scales, &mut group.turned, range, rows(&values)?, |own, new: DVec3| {
                    *own = new.as_vec3()
                }),
                "color" => assign(looks, restyled, range, rows(&values)?, |look, new| look.tint = vector(new)),
                "class_id" => assign(looks, restyled, range, rows(&values)?, |look, new: f64| {
                    look.segmentation.class_id = new as u32
                }),
                "env" => assign(looks, restyled, range, rows(&values)?, |look, new: f64| look.partition = new as u32),
                "visible" => {
                    assign(looks, restyled, range, rows(&values)?, |look, new: f64| look.is_visible = new != 0.0)
                }
                _ => unreachable!("there is no field {field}"),
            }
            Ok(())
        })
    }

    fn get<'py>(&self, py: Python<'py>, members: Selection, field: &str) -> PyResult<NewArray<'py, f64>> {
        let (group, start, end) = members;
        self.with(py, |stage| {
            let group = stage.group(group)?;
            let looks = group.looks[start..end].iter();
            Ok(match field {
                "position" => new_array(py, group.positions[start..end].to_vec()),
                "rotation" => new_array(py, group.rotations[start..end].iter().map(|turn| turn.as_dquat()).collect()),
                "scale" => new_array(py, group.scales[start..end].iter().map(|scale| scale.as_dvec3()).collect()),
                "color" => new_array(py, looks.map(|look| look.tint.as_dvec4()).collect()),
                "class_id" => new_array(py, looks.map(|look| f64::from(look.segmentation.class_id)).collect()),
                "env" => new_array(py, looks.map(|look| f64::from(look.partition)).collect()),
                "visible" => new_array(py, looks.map(|look| f64::from(u8::from(look.is_visible))).collect()),
                _ => unreachable!("there is no field {field}"),
            })
        })
    }

    fn set_light(&self, py: Python<'_>, members: Selection, light: LightValues) -> PyResult<()> {
        let light = self.noting_sun(py, light_of(light))?;
        self.edit_objects(py, members, |scene, object, _| scene.set_light(object, light))
    }

    fn set_strokes(
        &self,
        py: Python<'_>,
        members: Selection,
        segments: Array<'_, f32>,
        colors: Option<Array<'_, f32>>,
    ) -> PyResult<()> {
        let mut strokes = strokes_of(&segments, colors)?;
        self.edit_objects(py, members, |scene, object, _| scene.set_instances(object, std::mem::take(&mut strokes)))
    }

    fn set_emitter(&self, py: Python<'_>, members: Selection, settings: Settings) -> PyResult<()> {
        let mut emitter = Emitter::default();
        apply(&mut emitter, &settings)?;
        self.edit_objects(py, members, |scene, object, _| scene.set_emitter(object, emitter.clone()))?;
        // A value that is out of range is found only now.
        self.without_gil(py, Stage::catch_up)
    }

    fn burst(&self, py: Python<'_>, members: Selection, count: u32) -> PyResult<()> {
        self.edit_objects(py, members, |scene, object, _| scene.burst(object, count))
    }

    fn set_decal(&self, py: Python<'_>, members: Selection, material: &Material, settings: Settings) -> PyResult<()> {
        let mut decal = Decal::from(&material.values);
        apply(&mut decal, &settings)?;
        self.edit_objects(py, members, |scene, object, _| scene.set_decal(object, decal.clone()))?;
        self.without_gil(py, Stage::catch_up)
    }

    /// With a row of values for each member.
    fn set_joints(&self, py: Python<'_>, members: Selection, values: Array<'_, f32>) -> PyResult<()> {
        let values = rows::<_, f32>(&values)?;
        let count = values.len() / (members.2 - members.1).max(1);
        self.edit_objects(py, members, |scene, object, index| {
            scene.set_joints(object, &values[index * count..][..count])
        })
    }

    /// Holds a node at a place in its parent, given by rows.
    fn pose_node(&self, py: Python<'_>, members: Selection, name: &str, pose: [f64; 16]) -> PyResult<()> {
        let (scale, rotation, translation) =
            DMat4::from_cols_array(&pose).transpose().as_mat4().to_scale_rotation_translation();
        let transform = Transform { translation, rotation, scale };
        self.edit_objects(py, members, |scene, object, _| scene.pose(scene.joint(object, name)?, transform))
    }

    /// Each member's `world_from_node`, by rows.
    fn locate<'py>(&self, py: Python<'py>, members: Selection, name: &str) -> PyResult<NewArray<'py, f64>> {
        self.apply_time(py)?;
        let mut poses = Vec::new();
        self.edit_objects(py, members, |scene, object, _| {
            scene.locate(scene.joint(object, name)?).map(|pose| poses.push(DMat4::from(pose).transpose()))
        })?;
        Ok(new_array(py, poses))
    }

    /// Plays a model's clip from a time, at a speed, and perhaps in a loop. With none, it stops.
    fn play(
        &self,
        py: Python<'_>,
        members: Selection,
        model: &Model,
        clip: Option<(usize, f32, f32, bool)>,
        fade: f32,
    ) -> PyResult<()> {
        // Time that has passed must not count for the new clip.
        self.apply_time(py)?;
        let playback = clip.map(|(index, time, speed, loops)| {
            let start = if loops { Playback::looping } else { Playback::once };
            start(&model.0.model.clips[index]).starting_at(time).with_speed(speed)
        });
        self.edit_objects(py, members, |scene, object, _| {
            let animator = scene.animator(object)?;
            match playback.clone() {
                Some(playback) => {
                    animator.cross_fade(playback, fade).map_err(|_| ObjectError::WrongKind("this model"))?
                }
                None => animator.stop(),
            }
            Ok(())
        })
    }

    fn update_material(&self, py: Python<'_>, material: &Material) -> PyResult<()> {
        self.with(py, |stage| {
            stage.scene.update_material(&material.identity, material.values.clone()).map_err(value_error)
        })
    }

    fn update_texture(&self, py: Python<'_>, texture: &Texture, rgba: Array<'_, u8>) -> PyResult<()> {
        let (texture, rgba) = (&texture.0.texture, rows(&rgba)?.to_vec());
        self.with(py, |stage| stage.scene.update_texture(texture, (0, 0), texture.size(), rgba).map_err(value_error))
    }

    /// With its positions, normals, UVs and colours.
    fn update_mesh(&self, py: Python<'_>, mesh: &Mesh, attributes: [Option<Array<'_, f32>>; 4]) -> PyResult<()> {
        let [positions, normals, uvs, colors] = attributes;
        let mut vertices = Vertices::new(copied(positions)?, copied(normals)?);
        (vertices.uvs[0], vertices.colors) = (copied(uvs)?, copied(colors)?);
        self.with(py, |stage| {
            if !vertices.positions.is_empty() {
                stage.mesh_bounds.update(&mesh.0, &vertices.positions);
                stage.extents.clear();
            }
            let vertices = Arc::new(vertices);
            let copies = stage.groups.values().filter_map(|group| match &group.members {
                Members::Meshes { mesh: own, style, .. } if Arc::ptr_eq(own, &mesh.0) => style.field_mesh.as_ref(),
                _ => None,
            });
            copies
                .chain([&mesh.0])
                .try_for_each(|mesh| stage.scene.update_mesh(mesh, vertices.clone()))
                .map_err(value_error)
        })
    }
}
