//! A scene that is being built and drawn.

use std::{fmt::Write, sync::Arc};

use proscenium::{
    asset::{Light, Material, Mesh, Shadow, Transform},
    command::{Background, Image, Primitive, ProxyId, SceneId, View, Writer},
    glam::{UVec2, Vec3},
    render::Renderer,
};

use crate::props::Props;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
pub type Script = fn(&mut Stage<'_>) -> Result;

pub const SIZE: UVec2 = UVec2::new(96, 72);

pub enum Shot {
    Picture(Image),
    /// A line for each pixel of an id image.
    Hits(String),
}

pub struct Stage<'a> {
    pub renderer: &'a mut Renderer,
    pub props: &'a Props,
    pub scene: SceneId,
    pub view: View,
    shots: Vec<Shot>,
}

impl<'a> Stage<'a> {
    /// Runs a script in a scene of its own.
    pub fn run(renderer: &'a mut Renderer, props: &'a Props, script: Script) -> Result<Vec<Shot>> {
        let scene = renderer.writer().create_scene();
        let mut view = View::new(scene, SIZE, Transform::from_xyz(2.5, 2.5, 4.5).looking_at(Vec3::Y * 0.5));
        (view.ambient, view.background) = (Vec3::new(0.1, 0.12, 0.15), Background::Color(Vec3::new(0.02, 0.03, 0.06)));
        let mut stage = Self { renderer, props, scene, view, shots: Vec::new() };
        script(&mut stage)?;
        stage.renderer.writer().destroy_scene(scene)?;
        Ok(stage.shots)
    }

    pub fn writer(&mut self) -> &mut Writer {
        self.renderer.writer()
    }

    pub fn primitive(&mut self, mesh: &Arc<Mesh>, material: Material) -> Primitive {
        Primitive::new(self.writer().add_mesh(mesh), &[self.writer().add_material(material)])
    }

    pub fn add(&mut self, mesh: &Arc<Mesh>, material: Material, at: Transform) -> Result<ProxyId> {
        let primitive = self.primitive(mesh, material);
        Ok(self.renderer.writer().add(self.scene, &primitive, at)?)
    }

    pub fn light(&mut self, light: Light, from: Vec3) -> Result<ProxyId> {
        let at = Transform::from_translation(from).looking_at(Vec3::ZERO);
        Ok(self.renderer.writer().add_light(self.scene, &light, at)?)
    }

    /// Adds a floor and a sun that casts shadows.
    pub fn ground(&mut self) -> Result {
        self.add(&self.props.floor, Material::new(Vec3::splat(0.6)), Transform::IDENTITY)?;
        let sun = Light::directional(Vec3::new(1.0, 0.95, 0.85), 2.5).with_shadow(shadow(3));
        self.light(sun, Vec3::new(-3.0, 5.0, 2.0)).map(drop)
    }

    /// Adds the ground, with a cube and a ball on it.
    pub fn still_life(&mut self) -> Result<[ProxyId; 2]> {
        self.ground()?;
        let gold = Material::new(Vec3::new(1.0, 0.7, 0.3)).with_metallic(0.9).with_roughness(0.35);
        Ok([
            self.add(&self.props.cube, Material::new(Vec3::new(0.8, 0.1, 0.1)), Transform::from_xyz(-0.9, 0.5, 0.0))?,
            self.add(&self.props.ball, gold, Transform::from_xyz(0.8, 0.7, 0.2))?,
        ])
    }

    /// Adds the ground and an environment, then draws a large ball of one material in front of a cube.
    pub fn show_material(&mut self, edit: impl FnOnce(&mut Material, &Props)) -> Result {
        let mut material = Material::new(Vec3::new(0.7, 0.5, 0.4));
        edit(&mut material, self.props);
        self.ground()?;
        self.add(&self.props.cube, Material::new(Vec3::Y), Transform::from_xyz(-1.2, 0.5, -2.0))?;
        self.add(&self.props.ball, material, Transform::from_xyz(0.3, 1.0, 0.5).with_scale(Vec3::splat(1.8)))?;
        self.view.environment = Some(self.props.sky.clone());
        self.shoot()
    }

    pub fn shoot(&mut self) -> Result {
        self.shots.push(Shot::Picture(self.renderer.read_pixels(&self.view)?));
        Ok(())
    }

    /// Handles differ from run to run, so each proxy is numbered by its first pixel.
    pub fn shoot_ids(&mut self, see_through: bool) -> Result {
        let request = self.renderer.writer().read_ids(&self.view, see_through)?;
        let (ids, mut proxies, mut text) = (self.renderer.wait_for(request)?, Vec::new(), String::new());
        for pixel in (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| (x, y))) {
            let hit = ids.hit(pixel).map(|hit| {
                proxies.extend((!proxies.contains(&hit.proxy)).then_some(hit.proxy));
                (proxies.iter().position(|&proxy| proxy == hit.proxy), hit.instance, hit.depth, hit.position)
            });
            writeln!(text, "{hit:?}")?;
        }
        let request = self.renderer.writer().pick(&self.view, SIZE / 2, see_through)?;
        writeln!(text, "{:?}", self.renderer.wait_for(request)?.map(|hit| hit.position))?;
        self.shots.push(Shot::Hits(text));
        Ok(())
    }
}

/// Small, so that a software adapter draws it quickly. No field has its default.
pub fn shadow(cascades: u32) -> Shadow {
    let mut shadow = Shadow::default();
    (shadow.resolution, shadow.cascades, shadow.distance, shadow.normal_bias) = (512, cascades, 20.0, 1.5);
    shadow
}
