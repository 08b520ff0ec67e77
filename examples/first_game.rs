//! A game with a mode, a character and a special move. WASD walks, the arrows look, Space jumps and Q rolls.

use std::{error::Error, sync::Arc};

use proscenium::{
    animation::Montage, app, asset::*, class::Classes, engine::*, gameplay::*, glam::Vec3, import, level::*, world::*,
};

#[derive(Clone, Default)]
struct Playground;
impl Actor for Playground {}
impl GameMode for Playground {
    fn post_login(this: &mut ThisActor<'_, Self>, player: ControllerId) {
        BaseMode::post_login(this, player);
        player.set_control_rotation(this.world, 0.0, -0.3);
    }
}

#[derive(Clone, Default)]
struct Hero;
impl Actor for Hero {}
impl Pawn for Hero {
    fn landed(this: &mut ThisActor<'_, Self>, floor: Impact) {
        this.world.print(format_args!("Landed at a height of {:.1} m.", floor.point.y));
    }
}

struct Roll(Montage);
impl SpecialMove for Roll {
    fn montage(&self) -> Option<&Montage> {
        Some(&self.0)
    }
}

fn yard() -> Map {
    let block = |size, color, y, z| Placement::block(size, Material::new(color)).at(Transform::from_xyz(0.0, y, z));
    Map::default()
        .set("mode", "Playground")
        .with(block(Vec3::new(30.0, 1.0, 30.0), Vec3::new(0.05, 0.3, 0.05), -0.5, 0.0))
        .with(block(Vec3::new(4.0, 0.7, 4.0), Vec3::new(0.6, 0.03, 0.03), 0.35, -9.0))
        .with(Placement::of_class("PlayerStart"))
}

fn project() -> Result<Project, Box<dyn Error + Send + Sync>> {
    let robot =
        Arc::new(import::load_gltf_bytes("robot", include_bytes!("../assets/robot.glb"), &Default::default())?.model);
    let roll =
        Montage::with_root_motion(robot.clip("Roll").ok_or("no clip")?, robot.skeleton.find("Root").ok_or("no root")?);
    let classes = move |classes: &mut Classes| {
        let robot = robot.clone();
        classes
            .mode::<Playground>("Playground", "BaseMode")
            .defaults(|mode: &mut BaseMode| mode.pawn_class = Some("Hero"));
        classes
            .pawn::<Hero>("Hero", "Character")
            .defaults(|mesh: &mut CharacterMesh| mesh.model = Some(robot))
            .component(SpringArm::new(4.0), Transform::from_xyz(0.0, 1.5, 0.0))
            .special_move("Roll", Roll(roll.clone()));
    };
    let mut config = Config::new("Yard");
    config.input.bind_action("Roll", ["KeyQ".parse()?]);
    Ok(Project::new(config).with_module(("Game", classes)).with_map("Yard", yard))
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut window = app::WindowOptions::new("First game");
    (window.size, window.is_size_scaled) = ((640, 480).into(), true);
    app::play(&window, Launch::default(), project)
}
