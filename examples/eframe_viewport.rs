//! Two egui panels on one scene. Click a robot in either to select it in both.

use std::error::Error;

use eframe::egui;
use proscenium::{
    animation::Playback,
    asset::{Projection, Transform},
    command::Background,
    embed::{self, ObjectId, Orbit, Panel, Scene},
    glam::Vec3,
    import,
    render::Renderer,
};

struct App {
    renderer: Renderer,
    scene: Scene,
    panels: [Panel; 2],
    selected: Option<ObjectId>,
}

impl App {
    fn new(context: &eframe::CreationContext<'_>) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let state = context.wgpu_render_state.as_ref().ok_or("eframe is not on wgpu")?;
        let mut renderer = Renderer::for_device(&state.device, &state.queue, &Default::default())?;
        let mut scene = Scene::new(renderer.writer());
        let model =
            import::load_gltf_bytes("robot.glb", include_bytes!("../assets/robot.glb"), &Default::default())?.model;
        for (x, color) in [(-1.0, Vec3::X), (0.0, Vec3::Y), (1.0, Vec3::Z)] {
            let robot = scene.add_model(&model, Transform::from_xyz(x, 0.0, 0.0));
            scene.set_tint(robot, color.extend(1.0))?;
            scene.animator(robot)?.play(Playback::looping(&model.clips[0]))?;
        }
        scene.add_strokes(embed::grid(0.5, 4), Vec3::splat(0.2), 1.0);
        let mut panels = [(); 2].map(|()| Panel::new(state, renderer.writer()));
        panels[0].orbit = Orbit::new(Vec3::Y * 0.8, 0.3, 1.3, 6.0);
        panels[1].orbit = Orbit::new(Vec3::ZERO, 0.0, 0.0, 6.0);
        Ok(Self { renderer, scene, panels, selected: None })
    }

    fn show_panel(&mut self, ui: &mut egui::Ui, index: usize) -> Result<(), Box<dyn Error>> {
        let mut view = self.scene.view((0, 0), &self.panels[index].orbit);
        view.outline = Some(self.scene.outline(self.selected));
        if index == 1 {
            view.projection = Projection::Orthographic { height: 1.0, near: 0.0, far: 1.0 };
            view.background = Background::Color(Vec3::splat(0.5));
        }
        let shown = self.panels[index].show(ui, &mut self.renderer, view)?;
        if let Some(hit) = shown.picked {
            self.selected = hit.and_then(|hit| self.scene.object_of(hit.proxy));
        }
        let head =
            self.selected.and_then(|robot| self.scene.world_from_joint(self.scene.joint(robot, "Head").ok()?).ok());
        if let Some(at) = head.and_then(|head| shown.screen_position(head.transform_point3(Vec3::Y * 0.5))) {
            ui.painter().text(at, egui::Align2::CENTER_BOTTOM, "selected", Default::default(), egui::Color32::WHITE);
        }
        Ok(())
    }

    fn show(&mut self, ui: &mut egui::Ui) -> Result<(), Box<dyn Error>> {
        self.scene.update(self.renderer.writer(), ui.input(|input| input.stable_dt))?;
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.columns(2, |columns| (0..2).try_for_each(|index| self.show_panel(&mut columns[index], index)))?;
        Ok(self.renderer.end_frame()?)
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui).expect("the frame is drawn");
    }
}

fn main() -> eframe::Result {
    let viewport = egui::ViewportBuilder::default().with_inner_size([640.0, 400.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("Viewports", options, Box::new(|context| Ok(Box::new(App::new(context)?))))
}
