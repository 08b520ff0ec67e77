//! Point clouds and text labels in a [`Scene`].

use std::sync::Arc;

use super::{ObjectError, ObjectId, Scene, object::Object, piece::Piece};
use crate::{
    asset::{Content, PointCloud, PointStyle, Points, TextLabel, Transform},
    command::checks::{check_point_style, check_text_labels},
};

const NO_CLOUD: ObjectError = ObjectError::WrongKind("a point cloud, or a model with one");

fn clouds_of(object: &mut Object) -> impl Iterator<Item = (&mut PointCloud, &mut bool)> {
    object.pieces.iter_mut().filter_map(|piece| match &mut piece.content {
        Content::Points(cloud) => Some((cloud, &mut piece.is_retuned)),
        _ => None,
    })
}

impl Scene {
    /// Adds a point cloud: see [`Writer::add_point_cloud`](crate::command::Writer::add_point_cloud).
    pub fn add_point_cloud(&mut self, mut cloud: PointCloud, transform: Transform) -> ObjectId {
        if !self.accepts(check_point_style(&cloud.style)) {
            cloud.style = PointStyle::default();
        }
        self.insert(Object::new(vec![Piece::new(Content::Points(cloud), None, None)], transform))
    }

    /// An object's cloud, or the first of a model's.
    pub fn point_cloud(&self, object: ObjectId) -> Result<&PointCloud, ObjectError> {
        let mut contents = self.object_with(object.into())?.pieces.iter().map(|piece| &piece.content);
        contents
            .find_map(|content| if let Content::Points(cloud) = content { Some(cloud) } else { None })
            .ok_or(NO_CLOUD)
    }

    /// Adds points to that cloud.
    pub fn append_points(&mut self, object: ObjectId, points: Arc<Points>) -> Result<(), ObjectError> {
        clouds_of(self.edit(object)?).next().map(|(cloud, _)| cloud.pieces.push(points)).ok_or(NO_CLOUD)
    }

    /// Changes how all of an object's clouds are drawn.
    pub fn set_point_style(&mut self, object: ObjectId, style: &PointStyle) -> Result<(), ObjectError> {
        self.point_cloud(object)?;
        self.edit_if(check_point_style(style), object, |object| {
            clouds_of(object).for_each(|(cloud, is_retuned)| (cloud.style, *is_retuned) = (style.clone(), true));
        })
    }

    /// Adds a set of text labels.
    pub fn add_labels(&mut self, labels: impl Into<Arc<[TextLabel]>>) -> ObjectId {
        let labels = Some(labels.into()).filter(|labels| self.accepts(check_text_labels(labels))).unwrap_or_default();
        self.insert(Object::new(vec![Piece::new(Content::Text(labels), None, None)], Transform::IDENTITY))
    }

    /// Replaces all the labels of a set.
    pub fn set_labels(&mut self, object: ObjectId, labels: impl Into<Arc<[TextLabel]>>) -> Result<(), ObjectError> {
        let labels = labels.into();
        self.only_piece(object, "a set of labels", |piece| matches!(piece.content, Content::Text(_)))?;
        self.edit_if(check_text_labels(&labels), object, |object| {
            (object.pieces[0].content, object.pieces[0].is_retuned) = (Content::Text(labels), true);
        })
    }
}
