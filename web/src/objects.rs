//! The page's objects, as objects of an `embed::Scene`.

use std::{ops::Range, rc::Rc, sync::Arc};

use proscenium::{
    animation::Playback,
    asset::{Light, Material, Mesh, Model, Shadow, Transform},
    command::{Instance, Segmentation},
    embed::{ObjectId, Scene},
    glam::{DQuat, DVec3, DVec4, Vec3, Vec4},
    import::Import,
};
use rustc_hash::FxHashMap;

use crate::{
    assets::Assets,
    packet::{Arrays, Clip, Field, Id, LightShape, LightValues, Result, Span},
};

/// Within this many metres of its origin, a position is good to 8 µm in single precision.
const REACH: f64 = 256.0;

struct Object {
    own: ObjectId,
    position: DVec3,
    /// Its translation is not used.
    transform: Transform,
    tint: Vec4,
    is_visible: bool,
    segmentation: Segmentation,
    /// Of a model: its file, and the material that takes the place of its own.
    file: Option<(Rc<Import>, Option<Arc<Material>>)>,
}

impl Object {
    fn send_place(&self, scene: &mut Scene) -> Result<()> {
        let mut position = self.position;
        if let Some((import, _)) = &self.file {
            position += self.transform.rotation.as_dquat() * (import.origin * self.transform.scale.as_dvec3());
        }
        // Origins cost a little, so zero is kept where it will do.
        let origin = if position.abs().max_element() < REACH { DVec3::ZERO } else { position.round() };
        scene.set_origin(self.own, origin)?;
        Ok(scene.set_transform(self.own, Transform { translation: (position - origin).as_vec3(), ..self.transform })?)
    }

    fn send_look(&self, scene: &mut Scene) -> Result<()> {
        scene.set_tint(self.own, self.tint)?;
        scene.set_segmentation(self.own, self.segmentation)?;
        Ok(scene.set_layers(self.own, self.is_visible.into())?)
    }
}

pub struct Objects {
    pub scene: Scene,
    all: FxHashMap<Id, Object>,
    ids: FxHashMap<ObjectId, Id>,
    /// Around all of them, until one is added, moved or removed.
    extent: Option<Option<[DVec3; 2]>>,
}

impl Objects {
    pub fn new(scene: Scene) -> Self {
        Self { scene, all: FxHashMap::default(), ids: FxHashMap::default(), extent: None }
    }

    pub fn id_of(&self, own: ObjectId) -> Option<Id> {
        self.ids.get(&own).copied()
    }

    fn get(&self, id: Id) -> Result<&Object> {
        Ok(self.all.get(&id).ok_or("an object could not be added")?)
    }

    fn insert(&mut self, id: Id, own: ObjectId, file: Option<(Rc<Import>, Option<Arc<Material>>)>) -> Result<()> {
        let (position, transform, segmentation) = (DVec3::ZERO, Transform::IDENTITY, Segmentation { id, class_id: 0 });
        let object = Object { own, position, transform, tint: Vec4::ONE, is_visible: true, segmentation, file };
        object.send_place(&mut self.scene).and(object.send_look(&mut self.scene))?;
        self.all.insert(id, object);
        self.ids.insert(own, id);
        self.extent = None;
        Ok(())
    }

    pub fn add(&mut self, assets: &Assets, ids: Range<Id>, thing: Id, material: Id) -> Result<()> {
        let material = assets.find::<Arc<Material>>(material);
        let Some(import) = assets.find::<Rc<Import>>(thing) else {
            let (mesh, material) = (assets.get::<Arc<Mesh>>(thing)?, material.ok_or("a mesh has no material")?);
            return ids.into_iter().try_for_each(|id| {
                let own = self.scene.add_mesh(mesh, material.clone(), Transform::IDENTITY);
                self.insert(id, own, None)
            });
        };
        let model = dressed(import, None, material);
        ids.into_iter().try_for_each(|id| {
            let own = self.scene.add_model(&model, Transform::IDENTITY);
            self.insert(id, own, Some((import.clone(), material.cloned())))
        })
    }

    pub fn remove(&mut self, ids: Range<Id>) {
        for object in ids.filter_map(|id| self.all.remove(&id)) {
            self.ids.remove(&object.own);
            _ = self.scene.remove(object.own);
        }
        self.extent = None;
    }

    pub fn set_light(
        &mut self,
        id: Id,
        LightValues { shape, color, intensity, range, shadows }: LightValues,
    ) -> Result<()> {
        let (color, range) = (color.into(), range.unwrap_or(f32::INFINITY));
        let light = match shape {
            LightShape::Sun => Light::directional(color, intensity),
            LightShape::Point => Light::point(color, intensity).with_range(range),
            LightShape::Spot(angle) => {
                Light::spot(color, intensity, angle.to_radians() * 0.8, angle.to_radians()).with_range(range)
            }
            LightShape::Rect(width, height) => Light::rect(color, intensity, width, height).with_range(range),
        };
        let light = if shadows { light.with_shadow(Shadow::default()) } else { light };
        match self.all.get(&id) {
            Some(object) => Ok(self.scene.set_light(object.own, light)?),
            None => {
                let own = self.scene.add_light(light, Transform::IDENTITY);
                self.insert(id, own, None)
            }
        }
    }

    pub fn add_strokes(&mut self, id: Id, [ends, colors]: [Span; 2], width: f32, arrays: Arrays<'_>) -> Result<()> {
        let tints = arrays.rows::<Vec4>(colors).chain(std::iter::repeat(Vec4::ONE));
        let segments = arrays.rows::<[Vec3; 2]>(ends).zip(tints);
        let segments = segments.map(|([from, to], tint)| Instance::segment(from, to).with_tint(tint)).collect();
        let own = self.scene.add_strokes(segments, Vec3::ONE, width);
        self.insert(id, own, None)
    }

    pub fn restyle(&mut self, assets: &Assets, id: Id, mesh: Id, material: Id) -> Result<()> {
        self.extent = None;
        Ok(self.scene.set_mesh(self.get(id)?.own, assets.get(mesh)?, assets.get::<Arc<Material>>(material)?.clone())?)
    }

    /// The model is added anew. The renderer keeps its meshes, and its clip goes on.
    pub fn set_variant(&mut self, id: Id, variant: Option<usize>) -> Result<()> {
        let object = self.all.get_mut(&id).ok_or("an object could not be added")?;
        let (import, material) = object.file.as_ref().ok_or("only a model has variants")?;
        let animator = self.scene.animator(object.own)?.clone();
        self.scene.remove(object.own)?;
        self.ids.remove(&object.own);
        object.own = self.scene.add_model(&dressed(import, variant, material.as_ref()), Transform::IDENTITY);
        self.ids.insert(object.own, id);
        *self.scene.animator(object.own)? = animator;
        object.send_place(&mut self.scene).and(object.send_look(&mut self.scene))
    }

    pub fn play(&mut self, id: Id, clip: Option<Clip>) -> Result<()> {
        let object = self.all.get(&id).ok_or("an object could not be added")?;
        let (import, _) = object.file.as_ref().ok_or("only a model has clips")?;
        let animator = self.scene.animator(object.own)?;
        self.extent = None;
        let Some(Clip { index, time, speed, r#loop, fade }) = clip else {
            animator.stop();
            return Ok(());
        };
        let start = if r#loop { Playback::looping } else { Playback::once };
        Ok(animator.cross_fade(start(&import.model.clips[index]).starting_at(time).with_speed(speed), fade)?)
    }

    pub fn set_column(&mut self, field: Field, rows: Span, arrays: Arrays<'_>) -> Result<()> {
        let (place, look) = (Object::send_place, Object::send_look);
        match field {
            Field::Position => self.set(arrays.rows(rows), place, |object, new| object.position = new),
            Field::Rotation => self.set(arrays.rows(rows), place, |object, new: DQuat| {
                object.transform.rotation = new.normalize().as_quat()
            }),
            Field::Scale => {
                self.set(arrays.rows(rows), place, |object, new: DVec3| object.transform.scale = new.as_vec3())
            }
            Field::Color => self.set(arrays.rows(rows), look, |object, new: DVec4| object.tint = new.as_vec4()),
            Field::Visible => self.set(arrays.rows(rows), look, |object, new: f64| object.is_visible = new != 0.0),
            Field::ClassId => {
                self.set(arrays.rows(rows), look, |object, new: f64| object.segmentation.class_id = new as u32)
            }
        }
    }

    /// A refused value does not hold back the others.
    fn set<T: Copy>(
        &mut self,
        rows: impl Iterator<Item = Row<T>>,
        send: impl Fn(&Object, &mut Scene) -> Result<()>,
        change: impl Fn(&mut Object, T),
    ) -> Result<()> {
        self.extent = None;
        let mut outcome = Ok(());
        for Row { id, value } in rows {
            if let Some(object) = self.all.get_mut(&(id as Id)) {
                change(object, value);
                outcome = outcome.and(send(object, &mut self.scene));
            }
        }
        outcome
    }

    /// The least and the greatest corner of the box around all that is shown, as of the last update.
    pub fn bounds(&mut self) -> Option<[DVec3; 2]> {
        let rough = self.scene.bounds();
        // Far out, single precision finds only where to measure from.
        let origin = Some(rough.center().as_dvec3().round()).filter(|center| center.abs().max_element() >= REACH);
        let bounds = origin.map_or(rough, |origin| self.scene.bounds_from(origin));
        let corners = [bounds.min, bounds.max].map(|corner| corner.as_dvec3() + origin.unwrap_or_default());
        *self.extent.insert((!rough.is_empty()).then_some(corners))
    }

    /// The same, but clips do not change it.
    pub fn extent(&mut self) -> Option<[DVec3; 2]> {
        self.extent.unwrap_or_else(|| self.bounds())
    }

    pub fn forget_extent(&mut self) {
        self.extent = None;
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
struct Row<T> {
    id: f64,
    value: T,
}

fn dressed(import: &Import, variant: Option<usize>, material: Option<&Arc<Material>>) -> Model {
    let mut model = import.model.clone();
    model.choose_variant(variant);
    if let Some(material) = material {
        model.set_material(material);
    }
    model
}
