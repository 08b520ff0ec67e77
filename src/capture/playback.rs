//! Commands into a writer. They go through the writer's own calls, so a capture can do nothing that a program could not.

use std::{hash::Hash, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    CaptureError,
    command::{AddTemplate, Command},
    error::Result,
    input::Input,
};
use crate::command::*;

/// What the frames so far have made, by the recorded program's handles.
#[derive(Default)]
pub(super) struct Playback {
    pub input: Input,
    templates: Vec<AddTemplate>,
    scenes: FxHashMap<SceneId, SceneId>,
    meshes: FxHashMap<MeshId, MeshId>,
    materials: FxHashMap<MaterialId, MaterialId>,
    proxies: FxHashMap<ProxyId, ProxyId>,
    viewports: FxHashMap<ViewportId, Viewport>,
    /// The latest view of each viewport that has not been drawn since, in order.
    due: Vec<(ViewportId, View)>,
    /// The current packet's window view and reads, besides its picture.
    window: Option<View>,
    reads: Vec<(View, Subject)>,
}

fn own<Id: Copy + Eq + Hash>(ids: &FxHashMap<Id, Id>, recorded: Id) -> Result<Id> {
    ids.get(&recorded).copied().ok_or_else(|| CaptureError::damaged("a command names what was never made"))
}

impl Playback {
    pub fn start_packet(&mut self, commands: Vec<u8>) {
        self.input.load(commands);
        self.window = None;
        self.reads.clear();
    }

    /// Asks for the recorded views besides the frame's picture. The answers of reads are dropped.
    pub fn draw_other_views(&mut self, writer: &mut Writer) -> Result<()> {
        for (id, view) in self.due.drain(..) {
            self.viewports.get(&id).map_or(Ok(()), |own| writer.draw_to(own, &view))?;
        }
        self.window.take().map_or(Ok(()), |view| writer.draw(&view))?;
        for (view, subject) in self.reads.drain(..) {
            match subject {
                Subject::Pixels => writer.read_pixels(&view).map(drop),
                Subject::Ids(Region { origin, size, has_see_through }) => {
                    let last = origin.saturating_add(size.saturating_sub(glam::UVec2::ONE));
                    writer.read_ids_in(&view, [origin, last], has_see_through).map(drop)
                }
                Subject::Sensors(read) => match &read.lidar {
                    Some(lidar) => writer.scan(&view, lidar, &read.sensors, read.outputs).map(drop),
                    None => writer.read_cameras(&view, &read.sensors, read.outputs).map(drop),
                },
            }?;
        }
        Ok(())
    }

    /// Removes all that it has added.
    pub fn clear(&mut self, writer: &mut Writer) -> Result<()> {
        let Self { scenes, meshes, materials, .. } = std::mem::take(self);
        scenes.into_values().try_for_each(|scene| writer.destroy_scene(scene))?;
        meshes.into_values().try_for_each(|mesh| writer.release_mesh(mesh))?;
        Ok(materials.into_values().try_for_each(|material| writer.release_material(material))?)
    }

    pub fn run(&mut self, command: Command, writer: &mut Writer) -> Result<()> {
        match command {
            Command::ForgetAssets(numbers) => numbers.iter().for_each(|number| _ = self.input.assets.remove(number)),
            Command::CreateScene(scene) => _ = self.scenes.insert(scene, writer.create_scene()),
            Command::AddMesh(id, mesh) => _ = self.meshes.insert(id, writer.add_mesh(&mesh)),
            Command::AddMaterial(id, material) => _ = self.materials.insert(id, writer.add_material(material)),
            Command::UpdateMaterial(material, values) => writer.update_material(&material, *values)?,
            Command::UpdateTexture(texture, TextureRegion { origin, size, rgba }) => {
                writer.update_texture(&texture, origin, size, rgba)?
            }
            Command::UpdateMesh(mesh, vertices) => writer.update_mesh(&mesh, vertices)?,
            Command::UpdateLods(mesh, lods) => writer.update_lods(&mesh, lods)?,
            Command::Remove(proxy) => self.proxies.remove(&proxy).map_or(Ok(()), |own| writer.remove(own))?,
            Command::Templates(templates) => self.templates = templates,
            Command::Add(proxy, template, at) => {
                let Some((scene, kind, primitive)) = self.own_template(template)? else { return Ok(()) };
                let added = match kind {
                    ProxyKind::SkeletalMesh => writer.add_skeletal(scene, &primitive, at, Pose::default()),
                    ProxyKind::InstancedMesh => writer.add_instanced(scene, &primitive, at, &[]),
                    ProxyKind::Emitter => writer.add_emitter(scene, &primitive, &Default::default(), at),
                    _ => writer.add(scene, &primitive, at),
                };
                self.proxies.insert(proxy, added?);
            }
            Command::AddLight(proxy, scene, light, at) => {
                _ = self.proxies.insert(proxy, writer.add_light(own(&self.scenes, scene)?, &light, at)?)
            }
            Command::Restyle(proxy, template) => {
                let Some((.., primitive)) = self.own_template(template)? else { return Ok(()) };
                self.update(proxy, |own| writer.set_primitive(own, &primitive))?;
            }
            Command::Move(proxy, to) => self.update(proxy, |own| writer.set_transform(own, to))?,
            Command::Origin(proxy, origin) => self.update(proxy, |own| writer.set_origin(own, origin))?,
            Command::Layers(proxy, layers) => self.update(proxy, |own| writer.set_layers(own, layers))?,
            Command::Partition { proxy, partition } => {
                self.update(proxy, |own| writer.set_partition(own, partition))?
            }
            Command::Segmentation(proxy, segmentation) => {
                self.update(proxy, |own| writer.set_segmentation(own, segmentation))?
            }
            Command::Tint(proxy, tint) => self.update(proxy, |own| writer.set_tint(own, tint.into()))?,
            Command::Light(proxy, light) => self.update(proxy, |own| writer.set_light(own, &light))?,
            Command::Pose { proxy, joints, morph_weights } => {
                self.update(proxy, |own| writer.set_pose(own, Pose { joints: &joints, morph_weights: &morph_weights }))?
            }
            Command::Instance { proxy, index, instance } => {
                self.update(proxy, |own| writer.set_instances(own, index as usize, &[instance]))?
            }
            Command::Truncate { proxy, count } => {
                self.update(proxy, |own| writer.truncate_instances(own, count as usize))?
            }
            Command::InstanceData { proxy, index, data } => {
                self.update(proxy, |own| writer.set_instance_data(own, index as usize, &[data]))?
            }
            Command::AddDecal(proxy, scene, decal, at) => {
                _ = self.proxies.insert(proxy, writer.add_decal(own(&self.scenes, scene)?, &decal, at)?)
            }
            Command::Decal(proxy, decal) => self.update(proxy, |own| writer.set_decal(own, &decal))?,
            Command::AddUnbatched(proxy, scene, kind, at) => {
                let added = match (own(&self.scenes, scene)?, kind) {
                    (scene, ProxyKind::Points) => writer.add_point_cloud(scene, &Default::default(), at),
                    (scene, _) => writer.add_labels(scene, [], at),
                };
                self.proxies.insert(proxy, added?);
            }
            Command::PointStyle(proxy, style) => self.update(proxy, |own| writer.set_point_style(own, &style))?,
            Command::AppendPoints(proxy, points) => self.update(proxy, |own| writer.append_points(own, &points))?,
            Command::Text(proxy, labels) => self.update(proxy, |own| writer.set_labels(own, labels))?,
            Command::Time(scene, seconds) => writer.set_time(own(&self.scenes, scene)?, seconds)?,
            Command::Emitter(proxy, emitter) => self.update(proxy, |own| writer.set_emitter(own, &emitter))?,
            Command::SpawnHistory(proxy, history) => {
                self.update(proxy, |own| writer.set_spawn_history(own, history))?
            }
            Command::Burst { proxy, count } => self.update(proxy, |own| writer.burst(own, count))?,
            Command::TextureSource(texture, id) => {
                writer.set_texture_source(&texture, id.and_then(|id| self.viewports.get(&id)))?
            }
            Command::CreateViewport(id, format) => _ = self.viewports.insert(id, writer.create_viewport(format)),
            Command::CloseViewport(id) => _ = self.viewports.remove(&id),
            Command::DrawTo(id, view) => {
                self.due.retain(|(listed, _)| *listed != id);
                self.due.push((id, self.own_view(view)?));
            }
            Command::Draw(view) => self.window = Some(self.own_view(view)?),
            Command::Read(view, ids) => {
                self.reads.push((self.own_view(view)?, ids.map_or(Subject::Pixels, Subject::Ids)))
            }
            Command::ReadSensors(view, read) => self.reads.push((self.own_view(view)?, Subject::Sensors(read))),
            Command::Show(_) => {}
            Command::ReleaseMesh(id) => self.meshes.remove(&id).map_or(Ok(()), |own| writer.release_mesh(own))?,
            Command::ReleaseMaterial(id) => {
                self.materials.remove(&id).map_or(Ok(()), |own| writer.release_material(own))?
            }
            Command::DestroyScene(id) => {
                let Some(scene) = self.scenes.remove(&id) else { return Ok(()) };
                self.due.retain(|(_, view)| view.scene != scene);
                writer.destroy_scene(scene)?;
            }
        }
        Ok(())
    }

    /// A proxy may have been removed later in its frame, and removes come first.
    fn update(
        &self,
        proxy: ProxyId,
        update: impl FnOnce(ProxyId) -> std::result::Result<(), CommandError>,
    ) -> Result<()> {
        Ok(self.proxies.get(&proxy).map_or(Ok(()), |&own| update(own))?)
    }

    /// `None` if its mesh was too large for the recorded device, before the recording began.
    fn own_template(&self, index: u32) -> Result<Option<(SceneId, ProxyKind, Primitive)>> {
        let template =
            self.templates.get(index as usize).ok_or_else(|| CaptureError::damaged("an add has no template"))?;
        let Some(&mesh) = self.meshes.get(&template.mesh) else { return Ok(None) };
        let materials = template.materials.iter().map(|&id| own(&self.materials, id)).collect::<Result<_>>()?;
        Ok(Some((
            own(&self.scenes, template.scene)?,
            template.kind,
            Primitive { mesh, materials, options: template.options },
        )))
    }

    pub fn own_view(&self, mut view: View) -> Result<View> {
        view.scene = own(&self.scenes, view.scene)?;
        if let Some(outline) = &mut view.outline {
            outline.proxies = outline.proxies.iter().filter_map(|proxy| self.proxies.get(proxy).copied()).collect();
        }
        if let Some(overlay) = &mut view.overlay {
            Arc::make_mut(overlay).sheets.retain_mut(|sheet| match &mut sheet.picture {
                Picture::Viewport(id) => self.viewports.get(id).map(|own| *id = *own.0).is_some(),
                _ => true,
            });
        }
        Ok(view)
    }
}
