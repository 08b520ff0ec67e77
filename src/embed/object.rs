//! One object of a [`Scene`](super::Scene).

use std::{ops::Range, sync::Arc};

use glam::{Affine3A, DVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    ObjectId, PartStyle,
    piece::{Inherited, Piece, SendContext},
};
use crate::{
    animation::{Animator, Change, Controls},
    asset::{Aabb, ColorScale, Content, Material, Model, Robot, Transform},
    command::{CommandError, Instance, Segmentation},
};

#[derive(Debug)]
pub(super) struct Object {
    pub transform: Transform,
    pub origin: DVec3,
    pub tint: Vec4,
    pub layers: u8,
    pub segmentation: Segmentation,
    pub partition: u32,
    pub pieces: Vec<Piece>,
    /// For its first instances, and those of them that have not been sent.
    pub data: Vec<Vec4>,
    pub edited_data: Range<usize>,
    pub animator: Option<Box<Animator>>,
    pub robot: Option<Arc<Robot>>,
    /// Whether it has a pose, or its pieces have shifts, that have not been sent.
    pub is_posed: bool,
    controls: Option<Box<Controls>>,
    /// Of a trail: its last point, and the index of its next segment.
    pub trail: Option<(Vec3, usize)>,
    pub is_listed: bool,
    /// Of its nodes, and under `None`, of the whole.
    pub styles: FxHashMap<Option<usize>, PartStyle>,
    pub has_new_styles: bool,
    /// What shows its field, if it is coloured by that.
    pub color_scale: Option<ColorScale>,
    pub field_material: Option<Arc<Material>>,
    /// Whether its meshes are copies of its own, with a field on their vertices.
    pub has_vertex_field: bool,
    sent_transform: Option<Transform>,
}

impl Object {
    pub fn new(pieces: Vec<Piece>, transform: Transform) -> Self {
        Self {
            transform,
            origin: DVec3::ZERO,
            tint: Vec4::ONE,
            layers: 1,
            segmentation: Segmentation::default(),
            partition: 0,
            pieces,
            data: Vec::new(),
            edited_data: 0..0,
            animator: None,
            robot: None,
            is_posed: false,
            controls: None,
            trail: None,
            is_listed: false,
            styles: FxHashMap::default(),
            has_new_styles: false,
            color_scale: None,
            field_material: None,
            has_vertex_field: false,
            sent_transform: None,
        }
    }

    pub fn of_model(model: &Model, transform: Transform) -> Self {
        let pieces = model.parts().iter().map(|part| {
            let content = model.content_of(part, true);
            let instances = match &content {
                Content::InstancedMesh(mesh) => Some(mesh.instances.iter().copied().map(Instance::new).collect()),
                _ => None,
            };
            Piece::new(content, Some(part.node), instances)
        });
        Self {
            animator: Some(Box::new(Animator::new(&model.skeleton))),
            robot: model.robot.clone(),
            controls: Controls::of(model).map(Box::new),
            ..Self::new(pieces.collect(), transform)
        }
    }

    /// Its transform, measured from a point of the world in place of its own origin.
    pub fn place_from(&self, point: DVec3) -> Affine3A {
        let translation = (self.origin - point + self.transform.translation.as_dvec3()).as_vec3();
        Transform { translation, ..self.transform }.into()
    }

    /// Around some of its pieces as of its last pose, measured from a point of the world.
    pub fn bounds_from(&self, point: DVec3, is_wanted: impl Fn(&Piece) -> bool) -> Aabb {
        let pieces = self.pieces.iter().filter(|piece| piece.is_shown && is_wanted(piece));
        pieces
            .map(|piece| piece.bounds(self.place_from(point), self.animator.as_deref()))
            .fold(Aabb::EMPTY, Aabb::union)
    }

    /// Gives each piece the style that its node has or inherits.
    fn pass_styles_down(&mut self) {
        let whole = PartStyle { material: self.field_material.clone(), ..PartStyle::default() };
        let whole = whole.passed_to(self.styles.get(&None));
        let skeleton = self.animator.as_deref().map(Animator::skeleton);
        let mut of_nodes = vec![whole.clone(); skeleton.map_or(0, |skeleton| skeleton.nodes().len())];
        for &node in skeleton.iter().flat_map(|skeleton| skeleton.parents_first()) {
            let parent = skeleton.and_then(|skeleton| skeleton.nodes()[node].parent);
            of_nodes[node] = parent.map_or(&whole, |parent| &of_nodes[parent]).passed_to(self.styles.get(&Some(node)));
        }
        for piece in &mut self.pieces {
            piece.set_style(piece.node.and_then(|node| of_nodes.get(node)).unwrap_or(&whole));
        }
    }

    /// Sends all that has changed. A piece that is refused is skipped, and the first refusal returned.
    pub fn send(&mut self, id: ObjectId, context: &mut SendContext<'_>) -> Result<(), CommandError> {
        let is_posed = self.animator.as_deref_mut().is_some_and(Animator::update) | std::mem::take(&mut self.is_posed);
        if let (Some(controls), Some(animator)) = (&mut self.controls, &self.animator) {
            // No clip animates the width of a stroke, so the writer refuses none.
            let update_material = |material: &_, values| _ = context.writer.update_material(material, values);
            controls.update(animator, update_material, |index, change| {
                let piece = &mut self.pieces[index];
                match (change, &mut piece.content) {
                    (Change::Shown(is_shown), _) => piece.is_shown = is_shown,
                    (Change::Materials(materials), content) => {
                        if let Some(mesh) = content.mesh_mut() {
                            (mesh.materials, piece.is_restyled) = (materials.into(), true);
                        }
                    }
                    (Change::Light(light), Content::Light(own)) => (*own, piece.is_retuned) = (light, true),
                    _ => {}
                }
            });
        }
        if std::mem::take(&mut self.has_new_styles) {
            self.pass_styles_down();
        }
        let is_moved = self.sent_transform.replace(self.transform) != Some(self.transform);
        let inherited = Inherited {
            id,
            animator: self.animator.as_deref(),
            transform: self.transform.into(),
            is_posed,
            is_moved: is_moved || is_posed,
            origin: self.origin,
            tint: self.tint,
            layers: self.layers,
            segmentation: self.segmentation,
            partition: self.partition,
            data: &self.data,
            edited_data: std::mem::take(&mut self.edited_data),
        };
        // A refused piece does not hold back the others.
        self.pieces.iter_mut().map(|piece| piece.send(&inherited, context)).fold(Ok(()), Result::and)
    }
}
