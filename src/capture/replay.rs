//! A file into a writer. It goes through the writer's own calls, so a capture can do nothing that a program could not.

use std::{
    hash::Hash,
    io::{BufReader, Read, Seek, SeekFrom},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{
    CaptureError,
    chunks::{self, HEADER_BYTES, Kind, Next},
    codec::{Decoder, Result},
    commands::{Command, Look},
};
use crate::command::*;

/// What comes after a capture's last whole frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Its end.
    Complete,
    /// Nothing more: the recording, or a copy of it, was interrupted.
    CutShort,
    /// Bytes that fail their checksum.
    Damaged,
}

/// A capture that is being played. Each recorded picture is a frame.
pub struct Replay<File> {
    file: BufReader<File>,
    frame_count: u64,
    ending: Ending,
    frame_bytes: u64,
    played: Played,
}

/// What the frames so far have made, by the recorded program's handles.
#[derive(Default)]
struct Played {
    frames: u64,
    decoder: Decoder,
    looks: Vec<Look>,
    scenes: FxHashMap<SceneId, SceneId>,
    meshes: FxHashMap<MeshId, MeshId>,
    materials: FxHashMap<MaterialId, MaterialId>,
    proxies: FxHashMap<ProxyId, ProxyId>,
    viewports: FxHashMap<ViewportId, Viewport>,
    /// The latest view of each viewport that has not been drawn since, in order.
    due: Vec<(ViewportId, View)>,
}

impl<File: Read + Seek> Replay<File> {
    /// Reads the file through once, to check it and count its frames. One frame, with the assets that are new in it, may
    /// unpack to 16 GiB.
    pub fn new(file: File) -> Result<Self> {
        Self::with_limit(file, 16 << 30)
    }

    /// The same, with another limit on a frame.
    pub fn with_limit(file: File, frame_bytes: u64) -> Result<Self> {
        let (mut file, mut frame_count) = (BufReader::new(file), 0);
        file.rewind()?;
        chunks::read_header(&mut file)?;
        let ending = loop {
            match chunks::read(&mut file, frame_bytes)? {
                Next::Chunk(chunk) if chunk.kind == Kind::End => break Ending::Complete,
                Next::Chunk(chunk) => frame_count += u64::from(chunk.kind == Kind::Frame),
                Next::CutShort => break Ending::CutShort,
                Next::Damaged => break Ending::Damaged,
            }
        };
        file.seek(SeekFrom::Start(HEADER_BYTES))?;
        Ok(Self { file, frame_count, ending, frame_bytes, played: Played::default() })
    }

    /// How many frames can be played.
    pub fn frame_count(&self) -> u64 {
        self.frame_count
    }

    /// What comes after them.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// How many have been played.
    pub fn frame(&self) -> u64 {
        self.played.frames
    }

    /// Writes the next frame's changes, and returns its view, to draw or to read. `None` after the last.
    pub fn next_frame(&mut self, writer: &mut Writer) -> Result<Option<View>> {
        let Some(view) = self.skip_frame(writer)? else { return Ok(None) };
        let Played { due, viewports, .. } = &mut self.played;
        due.drain(..).try_for_each(|(id, view)| viewports.get(&id).map_or(Ok(()), |own| writer.draw_to(own, &view)))?;
        Ok(Some(view))
    }

    /// The same, but the recorded viewports are not drawn until the next frame that is not skipped.
    pub fn skip_frame(&mut self, writer: &mut Writer) -> Result<Option<View>> {
        let played = &mut self.played;
        while played.frames < self.frame_count {
            if played.decoder.is_empty() {
                let Next::Chunk(chunk) = chunks::read(&mut self.file, self.frame_bytes)? else {
                    return Err(CaptureError::damaged("it has fewer frames than it says"));
                };
                played.decoder.load(chunk.commands()?);
                continue;
            }
            match played.decoder.get()? {
                Command::Show(view) => {
                    played.frames += 1;
                    return played.own_view(view).map(Some);
                }
                command => played.run(command, writer)?,
            }
        }
        Ok(None)
    }

    /// Removes all that it has added, and goes back to before the first frame.
    pub fn rewind(&mut self, writer: &mut Writer) -> Result<()> {
        let Played { scenes, meshes, materials, .. } = std::mem::take(&mut self.played);
        scenes.into_values().try_for_each(|scene| writer.destroy_scene(scene))?;
        meshes.into_values().try_for_each(|mesh| writer.release_mesh(mesh))?;
        materials.into_values().try_for_each(|material| writer.release_material(material))?;
        Ok(self.file.seek(SeekFrom::Start(HEADER_BYTES)).map(drop)?)
    }
}

impl<File> std::fmt::Debug for Replay<File> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Replay(at {} of {})", self.played.frames, self.frame_count)
    }
}

fn own<Id: Copy + Eq + Hash>(ids: &FxHashMap<Id, Id>, recorded: Id) -> Result<Id> {
    ids.get(&recorded).copied().ok_or_else(|| CaptureError::damaged("a command names what was never made"))
}

impl Played {
    fn run(&mut self, command: Command, writer: &mut Writer) -> Result<()> {
        match command {
            Command::ForgetAssets(numbers) => numbers.iter().for_each(|number| _ = self.decoder.assets.remove(number)),
            Command::CreateScene(scene) => _ = self.scenes.insert(scene, writer.create_scene()),
            Command::AddMesh(id, mesh) => _ = self.meshes.insert(id, writer.add_mesh(&mesh)),
            Command::AddMaterial(id, material) => _ = self.materials.insert(id, writer.add_material(material)),
            Command::Remove(proxy) => self.proxies.remove(&proxy).map_or(Ok(()), |own| writer.remove(own))?,
            Command::Looks(looks) => self.looks = looks,
            Command::Add(proxy, look, at) => {
                let Some((scene, kind, primitive)) = self.own_look(look)? else { return Ok(()) };
                let added = match kind {
                    ProxyKind::SkeletalMesh => writer.add_skeletal(scene, &primitive, at, Pose::default()),
                    ProxyKind::InstancedMesh => writer.add_instanced(scene, &primitive, at, &[]),
                    _ => writer.add(scene, &primitive, at),
                };
                self.proxies.insert(proxy, added?);
            }
            Command::AddLight(proxy, scene, light, at) => {
                _ = self.proxies.insert(proxy, writer.add_light(own(&self.scenes, scene)?, &light, at)?)
            }
            Command::Restyle(proxy, look) => {
                let Some((.., primitive)) = self.own_look(look)? else { return Ok(()) };
                self.update(proxy, |own| writer.set_primitive(own, &primitive))?;
            }
            Command::Move(proxy, to) => self.update(proxy, |own| writer.set_transform(own, to))?,
            Command::Layers(proxy, layers) => self.update(proxy, |own| writer.set_layers(own, layers))?,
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
            Command::CreateViewport(id, format) => _ = self.viewports.insert(id, writer.create_viewport(format)),
            Command::CloseViewport(id) => _ = self.viewports.remove(&id),
            Command::DrawTo(id, view) => {
                self.due.retain(|(listed, _)| *listed != id);
                self.due.push((id, self.own_view(view)?));
            }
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
    fn own_look(&self, index: u32) -> Result<Option<(SceneId, ProxyKind, Primitive)>> {
        let look = self.looks.get(index as usize).ok_or_else(|| CaptureError::damaged("an add has no look"))?;
        let Some(&mesh) = self.meshes.get(&look.mesh) else { return Ok(None) };
        let materials = look.materials.iter().map(|&id| own(&self.materials, id)).collect::<Result<_>>()?;
        Ok(Some((own(&self.scenes, look.scene)?, look.kind, Primitive { mesh, materials, options: look.options })))
    }

    fn own_view(&self, mut view: View) -> Result<View> {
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
