//! A small stage to test on, and ways of looking at pictures.

use std::{
    path::Path,
    process::{Command, Output},
    sync::Arc,
};

use proscenium::{
    asset::{Material, Mesh, Projection, Transform, color, shapes},
    command::{FrameStats, Image, Primitive, ProxyId, SceneId, ToneMapping, View, Writer},
    glam::{Vec2, Vec3},
    render::{Backend, Culling, Renderer, RendererOptions},
    world::World,
};

pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

pub const CULLINGS: [Culling; 3] = [Culling::Cpu, Culling::Gpu, Culling::Off];

pub fn options(edit: impl FnOnce(&mut RendererOptions)) -> RendererOptions {
    let mut options = RendererOptions::default();
    edit(&mut options);
    options
}

/// A renderer and a world, seen flat from +Z: the view is 8 m square, at 8 pixels a metre.
pub struct Rig {
    pub renderer: Renderer,
    pub world: World,
    pub scene: SceneId,
    pub view: View,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    /// For tests that count, and look at no pixel.
    pub fn noop() -> Self {
        Self::with(|options| options.backend = Backend::Noop)
    }

    pub fn with(edit: impl FnOnce(&mut RendererOptions)) -> Self {
        let mut renderer = Renderer::new(&options(edit)).expect("the tests need a graphics adapter");
        // `scripts/test-web` plays these in a browser.
        if let Some(folder) =
            std::env::var_os("PROSCENIUM_CAPTURES").filter(|_| renderer.adapter().backend != Backend::Noop)
        {
            let name = std::thread::current().name().unwrap_or("thread").replace("::", "-");
            let new_file =
                |number| std::fs::File::create_new(Path::new(&folder).join(format!("{name}-{number}.capture"))).ok();
            renderer.record((0..1000).find_map(new_file).expect("PROSCENIUM_CAPTURES must be a folder")).unwrap();
        }
        Self::on(renderer)
    }

    pub fn on(mut renderer: Renderer) -> Self {
        let world = World::new(renderer.writer());
        let scene = world.scene().unwrap();
        let mut view = View::new(scene, (64, 64), Transform::from_xyz(0.0, 0.0, 10.0));
        view.projection = Projection::Orthographic { height: 8.0, near: 0.0, far: 20.0 };
        (view.tone_mapping, view.msaa, view.shadows) = (ToneMapping::None, false, false);
        Self { renderer, world, scene, view }
    }

    pub fn writer(&mut self) -> &mut Writer {
        self.renderer.writer()
    }

    pub fn look_from(&mut self, eye: Vec3, target: Vec3) {
        self.view.world_from_view = Transform::from_translation(eye).looking_at(target).into();
        self.view.projection = Projection::default();
    }

    pub fn primitive(&mut self, mesh: &Arc<Mesh>, material: impl Into<Arc<Material>>) -> Primitive {
        Primitive::new(self.writer().add_mesh(mesh), &[self.writer().add_material(material)])
    }

    pub fn add(&mut self, primitive: &Primitive, transform: Transform) -> ProxyId {
        self.renderer.writer().add(self.scene, primitive, transform).unwrap()
    }

    pub fn show(&mut self, mesh: &Arc<Mesh>, material: Material, transform: Transform) -> ProxyId {
        let primitive = self.primitive(mesh, material);
        self.add(&primitive, transform)
    }

    /// Ends a frame that is drawn, and waits for it.
    pub fn frame(&mut self) -> FrameStats {
        self.world.send_render_updates(self.renderer.writer());
        self.renderer.writer().draw(&self.view).unwrap();
        self.renderer.flush().unwrap();
        *self.renderer.stats()
    }

    #[track_caller]
    pub fn picture(&mut self) -> Image {
        self.world.send_render_updates(self.renderer.writer());
        self.renderer.read_pixels(&self.view).unwrap()
    }

    /// The colours at these points of the flat view.
    pub fn colors<const N: usize>(&mut self, points: [(f32, f32); N]) -> [[u8; 3]; N] {
        let picture = self.picture();
        points.map(|(x, y)| color_at(&picture, x, y))
    }

    pub fn middle(&mut self) -> [u8; 3] {
        self.colors([(0.0, 0.0)])[0]
    }
}

pub fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

pub fn square(side: f32) -> Arc<Mesh> {
    Mesh::new(shapes::quad(Vec2::splat(side))).unwrap()
}

pub fn cube() -> Arc<Mesh> {
    Mesh::new(shapes::cuboid(Vec3::ONE)).unwrap()
}

pub fn unlit(rgb: [u8; 3]) -> Material {
    Material::unlit(color::hex(u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]])))
}

pub fn pixel(image: &Image, x: u32, y: u32) -> [u8; 4] {
    image.rgba.as_chunks().0[(y * image.width + x) as usize]
}

/// At a point of [`Rig`]'s flat view, in metres.
pub fn color_at(image: &Image, x: f32, y: f32) -> [u8; 3] {
    let [r, g, b, _] =
        pixel(image, ((x / 8.0 + 0.5) * image.width as f32) as u32, ((0.5 - y / 8.0) * image.height as f32) as u32);
    [r, g, b]
}

pub fn count_of(image: &Image, rgb: [u8; 3]) -> usize {
    image.rgba.chunks(4).filter(|pixel| pixel[..3] == rgb).count()
}

pub fn encoded(linear: f32) -> u8 {
    (color::srgb_from_linear(linear.min(1.0)) * 255.0).round() as u8
}

#[track_caller]
pub fn assert_near(found: [u8; 3], expected: [u8; 3], tolerance: u8) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance),
        "{found:?} is not within {tolerance} of {expected:?}"
    );
}

/// The share of pixels that differ by more than `tolerance` in some channel.
pub fn share_differing(a: &[u8], b: &[u8], tolerance: u8) -> f64 {
    assert_eq!(a.len(), b.len());
    let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance);
    a.chunks(4).zip(b.chunks(4)).filter(differs).count() as f64 / (a.len() / 4) as f64
}

/// The program, in this folder and with no display.
pub fn program(folder: &Path) -> Command {
    let mut command = Command::new(program_file());
    command.current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// Returns its standard output.
#[track_caller]
pub fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn read_png(path: impl AsRef<Path>) -> image::RgbaImage {
    image::open(path).unwrap().into_rgba8()
}

/// The left, top, right and bottom of the pixels of a colour.
pub fn box_around(picture: &image::RgbaImage, is_wanted: impl Fn([u8; 3]) -> bool) -> Option<[u32; 4]> {
    let wanted = picture.enumerate_pixels().filter(|(.., pixel)| is_wanted([pixel[0], pixel[1], pixel[2]]));
    wanted.map(|(x, y, _)| [x, y, x, y]).reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

pub fn count_where(picture: &image::RgbaImage, is_wanted: impl Fn([u8; 3]) -> bool) -> usize {
    picture.pixels().filter(|pixel| is_wanted([pixel[0], pixel[1], pixel[2]])).count()
}

/// How many pixels are far stronger in this channel than in the other two.
#[cfg(target_os = "linux")]
pub fn count_tinted(picture: &image::RgbaImage, channel: usize) -> usize {
    count_where(picture, |rgb| rgb[channel] > 100 && (1..3).all(|step| rgb[(channel + step) % 3] < rgb[channel] / 2))
}

/// Runs the calling test anew in a process of its own, after this line of shell, and returns whether this is that process.
#[cfg(target_os = "linux")]
pub fn is_own_process(before: &str) -> bool {
    const INSIDE: &str = "PROSCENIUM_TEST_IS_ALONE";
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    let mut again = Command::new("sh");
    again.args(["-c", &format!("{before} && exec \"$@\""), "sh"]).arg(std::env::current_exe().unwrap());
    again.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]).env(INSIDE, "1");
    assert!(succeeded(again.output().unwrap()).contains("1 passed"));
    false
}

/// With `PROSCENIUM_PROGRAM`, another build is tested in place of this one: `scripts/test-windows` gives the one for Windows.
pub fn program_file() -> std::ffi::OsString {
    std::env::var_os("PROSCENIUM_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_proscenium").into())
}

/// A process that ends with its test.
pub struct Owned(pub std::process::Child);

impl Drop for Owned {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Every file in a folder and in its subfolders.
pub fn files_under(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

pub fn text_under(folder: &std::path::Path) -> String {
    files_under(folder).into_iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
}
