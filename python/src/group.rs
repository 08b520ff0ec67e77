//! What one call added: any number of copies of one thing. A change is only noted, and is sent with the next picture.

use std::{ops::Range, sync::Arc};

use proscenium::{
    asset::{Aabb, Material, Mesh, Transform},
    command::{CommandError, Primitive, ProxyId, Segmentation, Writer},
    embed::{self, ObjectId},
    glam::{Affine3, Affine3A, DVec3, Mat3, Quat, Vec3, Vec4},
};
use pyo3::PyResult;

use crate::{
    errors::value_error,
    extents::{Corners, MeshBounds},
    mesh_style::MeshStyle,
};

/// Within this many metres of its origin, a position is good to 8 µm in single precision.
const REACH: f64 = 256.0;

pub enum Members {
    /// Bare proxies, which are the quickest to move. They are made when the group is first sent.
    Meshes { mesh: Arc<Mesh>, material: Arc<Material>, proxies: Vec<ProxyId>, is_restyled: bool, style: Box<MeshStyle> },
    /// With the point of the file's coordinates that a model was moved from.
    Objects(Vec<ObjectId>, DVec3),
}

/// All of a member but its place.
#[derive(Clone, Copy)]
pub struct Look {
    pub tint: Vec4,
    pub segmentation: Segmentation,
    pub partition: u32,
    pub is_visible: bool,
}

pub struct Group {
    pub members: Members,
    pub positions: Vec<DVec3>,
    pub rotations: Vec<Quat>,
    pub scales: Vec<Vec3>,
    pub looks: Vec<Look>,
    /// The rotations times the scales.
    axes: Vec<Mat3>,
    /// What each member's transform is measured from. It is empty while all are zero.
    origins: Vec<DVec3>,
    /// The members whose positions, axes and looks have not been sent.
    pub moved: Range<usize>,
    pub turned: Range<usize>,
    pub restyled: Range<usize>,
}

/// Widens a range of changed members to take in another.
pub fn note(changed: &mut Range<usize>, more: Range<usize>) {
    if changed.start == changed.end {
        *changed = more;
    } else if more.start != more.end {
        *changed = changed.start.min(more.start)..changed.end.max(more.end);
    }
}

impl Group {
    /// They start hidden, so that no other thread draws them before they are placed.
    pub fn new(members: Members, count: usize, first_id: u32) -> Self {
        let look = |id| Look {
            tint: Vec4::ONE,
            segmentation: Segmentation { id, class_id: 0 },
            partition: 0,
            is_visible: false,
        };
        Self {
            members,
            positions: vec![DVec3::ZERO; count],
            rotations: vec![Quat::IDENTITY; count],
            scales: vec![Vec3::ONE; count],
            looks: (first_id..).take(count).map(look).collect(),
            axes: vec![Mat3::IDENTITY; count],
            origins: Vec::new(),
            moved: 0..count,
            turned: 0..0,
            restyled: 0..count,
        }
    }

    pub fn objects(&self) -> &[ObjectId] {
        if let Members::Objects(objects, _) = &self.members { objects } else { &[] }
    }

    /// Rounds points of an object to single precision. While it has none, it first takes an origin near them.
    pub fn localize(&mut self, points: &[DVec3], is_empty: bool) -> Vec<Vec3> {
        let Members::Objects(_, origin) = &mut self.members else { return Vec::new() };
        if let Some(first) = points.iter().find(|point| point.is_finite()).filter(|_| is_empty) {
            // Heights stay as they are, so that the field `z` is the caller's own.
            *origin = origin_for(first.with_z(if first.z.abs() < 1e4 { 0.0 } else { first.z }));
            self.moved = 0..1;
        }
        points.iter().map(|point| (point - *origin).as_vec3()).collect()
    }

    /// Hands a model's, light's or stroke's changes to the scene of objects, which keeps them until its update.
    pub fn settle(&mut self, scene: &mut embed::Scene) -> PyResult<()> {
        let Members::Objects(objects, model_origin) = &self.members else { return Ok(()) };
        note(&mut self.moved, std::mem::take(&mut self.turned));
        for index in std::mem::take(&mut self.moved) {
            let (rotation, scale) = (self.rotations[index], self.scales[index]);
            let position = self.positions[index] + rotation.as_dquat().normalize() * (*model_origin * scale.as_dvec3());
            let origin = origin_for(position);
            let transform = Transform { translation: (position - origin).as_vec3(), rotation, scale };
            scene
                .set_origin(objects[index], origin)
                .and(scene.set_transform(objects[index], transform))
                .map_err(value_error)?;
        }
        for index in std::mem::take(&mut self.restyled) {
            let (object, Look { tint, segmentation, partition, is_visible }) = (objects[index], self.looks[index]);
            let tagged = scene.set_segmentation(object, segmentation).and(scene.set_partition(object, partition));
            tagged
                .and(scene.set_tint(object, tint))
                .and(scene.set_layers(object, is_visible.into()))
                .map_err(value_error)?;
        }
        Ok(())
    }

    /// Writes bare proxies' changes.
    pub fn send(&mut self, scene: &embed::Scene, writer: &mut Writer) -> Result<(), CommandError> {
        let Members::Meshes { mesh, material, proxies, is_restyled, style } = &mut self.members else { return Ok(()) };
        for index in self.turned.clone() {
            self.axes[index] = Mat3::from_quat(self.rotations[index]) * Mat3::from_diagonal(self.scales[index]);
        }
        note(&mut self.moved, std::mem::take(&mut self.turned));
        if std::mem::take(is_restyled) {
            let mesh = writer.add_mesh(style.field_mesh.as_ref().unwrap_or(mesh));
            let material = writer.add_material(style.field_material.as_ref().unwrap_or(material).clone());
            let mut primitive = Primitive::new(mesh, &[material]);
            let options = &mut primitive.options;
            (options.is_ghost, options.cut_groups) =
                (style.ghost.is_some(), style.cut_groups.unwrap_or(options.cut_groups));
            proxies.iter().try_for_each(|&proxy| writer.set_primitive(proxy, &primitive))?;
            let places = self.axes.iter().zip(&self.positions).skip(proxies.len());
            let places: Vec<_> =
                places.map(|(&axes, position)| Affine3A::from_mat3_translation(axes, position.as_vec3())).collect();
            proxies.append(&mut writer.add_batch(scene.id(), &primitive, &places)?);
            writer.release_mesh(mesh).and(writer.release_material(material))?;
            self.restyled = 0..proxies.len();
        }

        let (moved, mut rebased) = (std::mem::take(&mut self.moved), Vec::new());
        let (count, origins) = (proxies.len(), &mut self.origins);
        let members = proxies[moved.clone()].iter().zip(&self.positions[moved.clone()]).zip(&self.axes[moved.clone()]);
        writer.set_packed_transforms(moved.zip(members).map(|(index, ((&proxy, &position), axes))| {
            let mut offset = origins.get(index).map_or(position, |origin| position - origin);
            if !is_within_reach(offset) {
                origins.resize(count, DVec3::ZERO);
                origins[index] = origin_for(position);
                rebased.push((proxy, origins[index]));
                offset = position - origins[index];
            }
            (proxy, packed(axes, offset.as_vec3()))
        }))?;
        rebased.into_iter().try_for_each(|(proxy, origin)| writer.set_origin(proxy, origin))?;
        for index in std::mem::take(&mut self.restyled) {
            let (proxy, Look { tint, segmentation, partition, is_visible }) = (proxies[index], self.looks[index]);
            writer.set_segmentation(proxy, segmentation).and(writer.set_partition(proxy, partition))?;
            writer.set_tint(proxy, tint.with_w(tint.w * style.ghost.unwrap_or(1.0)))?;
            writer.set_layers(proxy, is_visible.into())?;
        }
        for (&proxy, value) in proxies.iter().zip(std::mem::take(&mut style.unsent_values)) {
            writer.set_instance_field(proxy, 0, &[value])?;
        }
        Ok(())
    }

    /// Each visible member's partition and box. Call it after both of the above.
    pub fn boxes(&self, scene: &embed::Scene, meshes: &MeshBounds) -> impl Iterator<Item = (u32, Corners)> {
        (0..self.looks.len()).filter(|&index| self.looks[index].is_visible).filter_map(move |index| {
            let (bounds, offset) = match &self.members {
                Members::Meshes { mesh, .. } => (
                    Aabb::around(meshes.of(mesh).corners().map(|corner| self.axes[index] * corner)),
                    self.positions[index],
                ),
                Members::Objects(objects, own_origin) => {
                    let origin = origin_for(self.positions[index] + own_origin);
                    (scene.part_bounds(objects[index], origin).ok()?, origin)
                }
            };
            let corners = [bounds.min, bounds.max].map(|corner| corner.as_dvec3() + offset);
            (!bounds.is_empty()).then_some((self.looks[index].partition, corners))
        })
    }

    pub fn remove(self, scene: &mut embed::Scene, writer: &mut Writer) -> PyResult<()> {
        match self.members {
            Members::Meshes { proxies, .. } => writer.remove_batch(&proxies).map_err(value_error),
            Members::Objects(objects, _) => {
                objects.into_iter().try_for_each(|object| scene.remove(object)).map_err(value_error)
            }
        }
    }
}

/// It is put together in whole vectors, as the writer reads it. Smaller stores would stall those loads.
#[inline]
fn packed(axes: &Mat3, translation: Vec3) -> Affine3 {
    let numbers: &[f32; 9] = axes.as_ref();
    let last = Vec4::new(numbers[8], translation.x, translation.y, translation.z);
    bytemuck::cast([Vec4::from_slice(numbers), Vec4::from_slice(&numbers[4..]), last])
}

#[inline]
fn is_within_reach(offset: DVec3) -> bool {
    offset.abs().cmplt(DVec3::splat(REACH)).all()
}

/// Zero if that will do, since origins cost a little.
fn origin_for(position: DVec3) -> DVec3 {
    if is_within_reach(position) { DVec3::ZERO } else { position.round() }
}
