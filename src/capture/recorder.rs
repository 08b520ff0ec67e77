//! Packets into a file. The render thread encodes each, and a thread of the recorder's own compresses and writes it.

use std::{
    io::{self, Write},
    thread::JoinHandle,
};

use crossbeam_channel::Sender;
use rustc_hash::FxHashMap;

use super::{
    chunks::{self, Kind},
    command::{AddTemplate, Command},
    v2::{Encoder, write_command},
};
use crate::{
    asset::Material,
    command::{AssetUpdate, FramePacket, Read, Subject, Template, View},
};

/// A disk that falls this many packets behind holds the frames back.
const MOST_WAITING: usize = 4;

pub(crate) struct Recorder {
    encoder: Encoder,
    chunks: Sender<(Kind, Vec<u8>)>,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Recorder {
    pub fn start(mut file: impl Write + Send + 'static) -> io::Result<Self> {
        chunks::write_header(&mut file)?;
        let (chunks, waiting) = crossbeam_channel::bounded::<(Kind, Vec<u8>)>(MOST_WAITING);
        let thread = std::thread::Builder::new().name("capture".into()).spawn(move || {
            for (kind, commands) in waiting.iter().take_while(|(kind, _)| *kind != Kind::End) {
                chunks::write(&mut file, kind, &commands)?;
            }
            chunks::write(&mut file, Kind::End, &[])
        })?;
        Ok(Self { encoder: Encoder::default(), chunks, thread: Some(thread) })
    }

    /// The error, once the file has failed.
    pub fn record(&mut self, packet: &FramePacket) -> io::Result<()> {
        let _span = tracing::info_span!("record").entered();
        let kind = put_packet(packet, &mut self.encoder);
        self.chunks.send((kind, std::mem::take(&mut self.encoder.bytes))).or_else(|_| self.finish())
    }

    pub fn finish(&mut self) -> io::Result<()> {
        _ = self.chunks.send((Kind::End, Vec::new()));
        let joined = self.thread.take().map_or(Ok(Ok(())), JoinHandle::join);
        joined.unwrap_or_else(|_| Err(io::Error::other("its writer panicked")))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.finish();
    }
}

fn put<Row>(out: &mut Encoder, rows: impl IntoIterator<Item = Row>, command: impl Fn(Row) -> Command) {
    rows.into_iter().for_each(|row| write_command(&command(row), out));
}

fn first_camera(Read { view, subject, .. }: &Read) -> Option<View> {
    let Subject::Sensors(read) = subject else { return None };
    let sensor = read.sensors.first().filter(|_| read.lidar.is_none())?;
    let (origin, world_from_view) = (sensor.position, glam::Affine3A::from_quat(sensor.rotation));
    Some(View { origin, world_from_view, projection: sensor.projection, partition: sensor.partition, ..view.clone() })
}

fn put_packet(packet: &FramePacket, out: &mut Encoder) -> Kind {
    // Every field is named, so a new column does not compile until it is recorded.
    let FramePacket {
        new_scenes,
        asset_updates,
        new_meshes,
        new_materials,
        removes,
        templates,
        primitive_adds,
        light_adds,
        restyles,
        transforms,
        origins,
        layers,
        partitions,
        segmentations,
        tints,
        lights,
        poses,
        instances,
        instance_counts,
        instance_data,
        scene_times,
        texture_sources,
        decal_adds,
        decals,
        emitters,
        spawn_histories,
        bursts,
        unbatched_adds,
        point_styles,
        point_appends,
        text_labels,
        new_viewports,
        closed_viewports,
        draws,
        reads,
        view,
        released_meshes,
        released_materials,
        destroyed_scenes,
        // These are reached through the templates and the poses.
        material_lists: _,
        joints: _,
        morph_weights: _,
        // These change no picture.
        watches: _,
        frame: _,
        waits_for_device: _,
        has_frame_lag: _,
        feedback: _,
        roomy_frames: _,
    } = packet;
    write_command(&Command::ForgetAssets(out.take_dropped()), out);
    put(out, new_scenes, |&scene| Command::CreateScene(scene));
    put(out, scene_times, |&(scene, seconds)| Command::Time(scene, seconds));
    put(out, asset_updates, |update| match update {
        AssetUpdate::Material(material, values) => {
            Command::UpdateMaterial(material.clone(), Material::clone(values).into())
        }
        AssetUpdate::Texture(texture, region) => Command::UpdateTexture(texture.clone(), region.clone()),
        AssetUpdate::Lods(mesh, lods) => Command::UpdateLods(mesh.clone(), lods.clone()),
        AssetUpdate::Mesh(mesh, update) => Command::UpdateMesh(mesh.clone(), update.vertices.clone()),
    });
    put(out, new_meshes, |(id, mesh)| Command::AddMesh(*id, mesh.clone()));
    put(out, new_materials, |(id, material)| Command::AddMaterial(*id, material.clone()));
    put(out, removes, |&proxy| Command::Remove(proxy));
    let template = |template @ &Template { scene, kind, mesh, options, .. }: &Template| AddTemplate {
        scene,
        kind,
        mesh,
        materials: packet.materials(template).into(),
        options,
    };
    write_command(&Command::Templates(templates.iter().map(template).collect()), out);
    put(out, primitive_adds, |add| Command::Add(add.proxy, add.template, add.transform));
    put(out, light_adds, |add| Command::AddLight(add.proxy, add.scene, add.light, add.transform));
    put(out, decal_adds, |add| Command::AddDecal(add.proxy, add.scene, add.decal.clone(), add.transform));

    put(out, unbatched_adds, |add| Command::AddUnbatched(add.proxy, add.scene, add.kind, add.transform));
    put(out, restyles, |&(proxy, template)| Command::Restyle(proxy, template));
    put(out, transforms, |&(proxy, transform)| Command::Move(proxy, transform));
    put(out, origins, |&(proxy, origin)| Command::Origin(proxy, origin));
    put(out, layers, |&(proxy, layers)| Command::Layers(proxy, layers));
    put(out, partitions, |&(proxy, partition)| Command::Partition { proxy, partition });
    put(out, segmentations, |&(proxy, segmentation)| Command::Segmentation(proxy, segmentation));
    put(out, tints, |&(proxy, tint)| Command::Tint(proxy, tint));
    put(out, lights, |&(proxy, light)| Command::Light(proxy, light));
    put(out, poses, |(proxy, update)| {
        let pose = packet.pose(update);
        Command::Pose { proxy: *proxy, joints: pose.joints.into(), morph_weights: pose.morph_weights.into() }
    });
    put(out, instances, |&((proxy, index), instance)| Command::Instance { proxy, index, instance });
    put(out, instance_data, |&((proxy, index), data)| Command::InstanceData { proxy, index, data });
    // Only a proxy's last count holds.
    let counts: FxHashMap<_, _> = instance_counts.iter().copied().collect();
    let last = instance_counts.iter().filter(|(proxy, count)| counts[proxy] == *count);
    put(out, last, |&(proxy, count)| Command::Truncate { proxy, count });
    put(out, decals, |(proxy, decal)| Command::Decal(*proxy, decal.clone()));
    put(out, emitters, |(proxy, emitter)| Command::Emitter(*proxy, emitter.clone()));
    put(out, spawn_histories, |(proxy, history)| Command::SpawnHistory(*proxy, history.clone()));
    put(out, bursts, |&(proxy, count)| Command::Burst { proxy, count });

    put(out, point_styles, |(proxy, style)| Command::PointStyle(*proxy, style.clone()));
    put(out, point_appends, |(proxy, points)| Command::AppendPoints(*proxy, points.clone()));
    put(out, text_labels, |(proxy, labels)| Command::Text(*proxy, labels.to_vec()));
    put(out, new_viewports, |&(viewport, format)| Command::CreateViewport(viewport, format));
    put(out, texture_sources, |(texture, viewport)| Command::TextureSource(texture.clone(), *viewport));
    put(out, closed_viewports, |&viewport| Command::CloseViewport(viewport));
    put(out, draws, |(viewport, view)| Command::DrawTo(*viewport, view.clone()));
    // A frame's picture is the last one that was read, or else the window's, or else the last viewport's, or else a
    // sensor's.
    let shown_read = reads.iter().rfind(|read| matches!(read.subject, Subject::Pixels));
    put(out, view.iter().filter(|_| shown_read.is_some()), |view| Command::Draw(view.clone()));
    let other_reads = reads.iter().filter(|&read| shown_read.is_none_or(|shown| !std::ptr::eq(shown, read)));
    put(out, other_reads, |Read { view, subject, .. }| match subject {
        Subject::Pixels => Command::Read(view.clone(), None),
        Subject::Ids(region) => Command::Read(view.clone(), Some(*region)),
        Subject::Sensors(read) => Command::ReadSensors(view.clone(), read.clone()),
    });
    let shown = shown_read.map(|read| &read.view).or(view.as_ref()).or(draws.last().map(|(_, view)| view));
    let first_camera = reads.iter().rev().find_map(first_camera);
    let shown = shown.or(first_camera.as_ref()).filter(|view| view.size.min_element() > 0);
    put(out, shown, |view| Command::Show(view.clone()));

    put(out, released_meshes, |&mesh| Command::ReleaseMesh(mesh));
    put(out, released_materials, |&material| Command::ReleaseMaterial(material));
    put(out, destroyed_scenes, |&scene| Command::DestroyScene(scene));
    if shown.is_some() { Kind::Frame } else { Kind::Changes }
}
