//! The writer's commands for point clouds and text labels.

use std::sync::Arc;

use glam::Affine3A;

use super::{
    CommandError, ProxyId, ProxyKind, SceneId, UnbatchedAdd, Writer,
    checks::{check_point_style, check_text_labels, check_transform},
};
use crate::asset::{PointStyle, Points, TextLabel};

impl Writer {
    /// Adds a point cloud, which has no points until they are [appended](Self::append_points).
    ///
    /// A view draws about as many points as it has pixels, whatever the clouds hold, and only those are on the GPU.
    /// [`View::lod_scale`](super::View::lod_scale) asks for more or fewer.
    pub fn add_point_cloud(
        &mut self,
        scene: SceneId,
        style: &PointStyle,
        transform: impl Into<Affine3A>,
    ) -> Result<ProxyId, CommandError> {
        check_point_style(style)?;
        let proxy = self.add_unbatched(scene, ProxyKind::Points, transform.into())?;
        self.set_point_style(proxy, style).map(|()| proxy)
    }

    /// Adds points to a cloud. They are shared, not copied. A [hit](super::Hit::instance) numbers them on from those before.
    pub fn append_points(&mut self, proxy: ProxyId, points: &Arc<Points>) -> Result<(), CommandError> {
        let count = self.count_of(proxy, ProxyKind::Points)?.checked_add(points.len() as u32);
        self.counts[proxy.0.slot()] = count.ok_or(CommandError::BadNumber("cloud (at most 4294967295 points)"))?;
        self.packet.point_appends.push((proxy, points.clone()));
        Ok(())
    }

    /// Changes how a cloud is drawn. Only another field makes it upload points.
    pub fn set_point_style(&mut self, proxy: ProxyId, style: &PointStyle) -> Result<(), CommandError> {
        self.check_kind(proxy, ProxyKind::Points)?;
        check_point_style(style)?;
        self.packet.point_styles.push((proxy, style.clone()));
        Ok(())
    }

    /// Adds a set of text labels. All the labels that a view shows are one draw.
    pub fn add_labels(
        &mut self,
        scene: SceneId,
        labels: impl Into<Arc<[TextLabel]>>,
        transform: impl Into<Affine3A>,
    ) -> Result<ProxyId, CommandError> {
        let labels = labels.into();
        check_text_labels(&labels)?;
        let proxy = self.add_unbatched(scene, ProxyKind::Labels, transform.into())?;
        self.packet.text_labels.push((proxy, labels));
        Ok(proxy)
    }

    /// Replaces all the labels of a set.
    pub fn set_labels(&mut self, proxy: ProxyId, labels: impl Into<Arc<[TextLabel]>>) -> Result<(), CommandError> {
        let labels = labels.into();
        self.check_kind(proxy, ProxyKind::Labels)?;
        check_text_labels(&labels)?;
        self.packet.text_labels.push((proxy, labels));
        Ok(())
    }

    fn add_unbatched(&mut self, scene: SceneId, kind: ProxyKind, transform: Affine3A) -> Result<ProxyId, CommandError> {
        let transform = transform.into();
        check_transform(&transform)?;
        self.scenes.get(scene.0).ok_or(CommandError::StaleHandle("scene"))?;
        let proxy = self.mint(scene, kind);
        self.packet.unbatched_adds.push(UnbatchedAdd { proxy, scene, kind, transform });
        Ok(proxy)
    }
}
