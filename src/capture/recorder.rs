//! Packets into a file. The render thread encodes each, and a thread of the recorder's own compresses and writes it.

use std::{
    io::{self, Write},
    thread::JoinHandle,
};

use crossbeam_channel::Sender;
use rustc_hash::FxHashMap;

use super::{
    chunks::{self, Kind},
    codec::{Encoder, Stored},
    commands::{Command, Look},
};
use crate::command::{FramePacket, Template};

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
        let out = &mut self.encoder;
        Command::ForgetAssets(out.take_dropped()).put(out);
        put_adds(packet, out);
        put_updates(packet, out);
        let kind = put_views(packet, out);
        put(out, &packet.released_meshes, |&mesh| Command::ReleaseMesh(mesh));
        put(out, &packet.released_materials, |&material| Command::ReleaseMaterial(material));
        put(out, &packet.destroyed_scenes, |&scene| Command::DestroyScene(scene));
        self.chunks.send((kind, std::mem::take(&mut out.bytes))).or_else(|_| self.finish())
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
    rows.into_iter().for_each(|row| command(row).put(out));
}

fn put_adds(packet: &FramePacket, out: &mut Encoder) {
    put(out, &packet.new_scenes, |&scene| Command::CreateScene(scene));
    put(out, &packet.new_meshes, |(id, mesh)| Command::AddMesh(*id, mesh.clone()));
    put(out, &packet.new_materials, |(id, material)| Command::AddMaterial(*id, material.clone()));
    put(out, &packet.removes, |&proxy| Command::Remove(proxy));
    let look = |template @ &Template { scene, kind, mesh, options, .. }: &Template| Look {
        scene,
        kind,
        mesh,
        materials: packet.materials(template).into(),
        options,
    };
    Command::Looks(packet.templates.iter().map(look).collect()).put(out);
    put(out, &packet.primitive_adds, |add| Command::Add(add.proxy, add.template, add.transform));
    put(out, &packet.light_adds, |add| Command::AddLight(add.proxy, add.scene, add.light, add.transform));
}

fn put_updates(packet: &FramePacket, out: &mut Encoder) {
    put(out, &packet.restyles, |&(proxy, look)| Command::Restyle(proxy, look));
    put(out, &packet.transforms, |&(proxy, transform)| Command::Move(proxy, transform));
    put(out, &packet.layers, |&(proxy, layers)| Command::Layers(proxy, layers));
    put(out, &packet.tints, |&(proxy, tint)| Command::Tint(proxy, tint));
    put(out, &packet.lights, |&(proxy, light)| Command::Light(proxy, light));
    put(out, &packet.poses, |(proxy, update)| {
        let pose = packet.pose(update);
        Command::Pose { proxy: *proxy, joints: pose.joints.into(), morph_weights: pose.morph_weights.into() }
    });
    put(out, &packet.instances, |&((proxy, index), instance)| Command::Instance { proxy, index, instance });
    // Only a proxy's last count holds.
    let counts: FxHashMap<_, _> = packet.instance_counts.iter().copied().collect();
    let last = packet.instance_counts.iter().filter(|(proxy, count)| counts[proxy] == *count);
    put(out, last, |&(proxy, count)| Command::Truncate { proxy, count });
}

/// A frame's picture is the last one that was read, or else the window's, or else the last viewport's.
fn put_views(packet: &FramePacket, out: &mut Encoder) -> Kind {
    put(out, &packet.new_viewports, |&(viewport, format)| Command::CreateViewport(viewport, format));
    put(out, &packet.closed_viewports, |&viewport| Command::CloseViewport(viewport));
    put(out, &packet.draws, |(viewport, view)| Command::DrawTo(*viewport, view.clone()));
    let read = packet.reads.iter().rfind(|read| read.ids.is_none()).map(|read| &read.view);
    let shown = read.or(packet.view.as_ref()).or(packet.draws.last().map(|(_, view)| view));
    let shown = shown.filter(|view| view.size.min_element() > 0);
    put(out, shown, |view| Command::Show(view.clone()));
    if shown.is_some() { Kind::Frame } else { Kind::Changes }
}
