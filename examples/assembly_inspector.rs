//! An assembly inspector in egui, at survey coordinates with Z up. It opens the file that it is given, or shows a pump.
//!
//! Click or Shift-drag to select, and drag the handles to move. See `docs/inspection.md`.

use std::{error::Error, f32::consts::TAU, sync::Arc};

use eframe::egui::{self, Slider};
use proscenium::{
    asset::*,
    command::{Cut, Edges, Grid},
    embed::{Gizmo, GizmoMode, ObjectId, Orbit, Panel, PartId, Ruler, Scene},
    glam::{DVec3, Quat, Vec2, Vec3},
    import::load_model,
    render::Renderer,
};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Easting, northing and height, in metres.
const SITE: DVec3 = DVec3::new(512_340.0, 5_403_210.0, 230.0);

fn pump() -> Outcome<Model> {
    let ring = |inner: f32, outer: f32, height: f32| {
        let corners = [(inner, 0.0), (outer, 0.0), (outer, height), (inner, height), (inner, 0.0)].map(Vec2::from);
        // Each corner is there twice, which makes it sharp.
        Mesh::new(shapes::lathe(&corners.windows(2).flatten().copied().collect::<Vec<_>>(), 48))
    };
    let [steel, brass, blue] = [0xb4_b8_be, 0xd8_a0_38, 0x2f_6f_c0].map(|rgb| Arc::new(Material::new(color::hex(rgb))));
    let mut parts = vec![
        ("Base".to_owned(), ring(0.0, 0.7, 0.1)?, &steel, Vec3::ZERO),
        ("Housing".into(), ring(0.42, 0.5, 0.8)?, &blue, Vec3::Y * 0.1),
        ("Cover".into(), ring(0.08, 0.55, 0.08)?, &blue, Vec3::Y * 0.9),
        ("Shaft".into(), ring(0.0, 0.07, 1.2)?, &steel, Vec3::Y * 0.1),
        ("Impeller".into(), ring(0.07, 0.38, 0.15)?, &brass, Vec3::Y * 0.3),
    ];
    let (bolt, around) =
        (ring(0.0, 0.04, 0.06)?, |turns: f32| Quat::from_rotation_y(turns * TAU) * Vec3::new(0.6, 0.1, 0.0));
    parts.extend((1..=6).map(|number| (format!("Bolt {number}"), bolt.clone(), &brass, around(number as f32 / 6.0))));
    let nodes = parts.iter().map(|(name, .., at)| Node::new(name, None, Transform::from_translation(*at)));
    let meshes = parts.iter().map(|(_, mesh, material, _)| MeshPart::new(mesh.clone(), [Arc::clone(material)]));
    let meshes = meshes.enumerate().map(|(node, mesh)| Part::new(node, PartKind::Mesh(mesh)));
    Ok(Model::new(Skeleton::new(nodes.collect())?, meshes.collect()))
}

struct App {
    renderer: Renderer,
    scene: Scene,
    panel: Panel,
    font: Font,
    assembly: ObjectId,
    labels: ObjectId,
    bounds: Aabb,
    selected: Vec<PartId>,
    mode: GizmoMode,
    /// How much is cut away, from 0 to 1.
    section: f32,
    explosion: f32,
}

impl App {
    fn new(context: &eframe::CreationContext<'_>) -> Outcome<Self> {
        let state = context.wgpu_render_state.as_ref().ok_or("eframe is not on wgpu")?;
        let mut renderer = Renderer::for_device(&state.device, &state.queue, &Default::default())?;
        let model = match std::env::args_os().nth(1) {
            Some(file) => load_model(file, &Default::default())?.model,
            None => pump()?,
        };
        let mut scene = Scene::new(renderer.writer());
        let assembly =
            scene.add_model(&model, Transform::IDENTITY.with_rotation(Quat::from_rotation_arc(model.up, Vec3::Z)));
        let labels = scene.add_labels([]);
        scene.set_origin(assembly, SITE)?;
        scene.set_origin(labels, SITE)?;

        let (mut panel, bounds) = (Panel::new(state, renderer.writer()), scene.bounds_from(SITE));
        (panel.orbit.upright, panel.orbit.target) = (Orbit::Z_UP, bounds.center());
        panel.orbit.fit(bounds, 0.65, 1.0);
        (panel.tools.has_axis_cube, panel.selects_by_rectangle, panel.picks_see_through) = (true, true, false);
        let (font, selected, mode) = Default::default();
        Ok(Self {
            renderer,
            scene,
            panel,
            font,
            assembly,
            labels,
            bounds,
            selected,
            mode,
            section: 0.0,
            explosion: 0.0,
        })
    }

    fn show_controls(&mut self, ui: &mut egui::Ui) -> Outcome {
        ui.add(Slider::new(&mut self.section, 0.0..=1.0).text("Section"));
        if ui.add(Slider::new(&mut self.explosion, 0.0..=2.0).text("Explode")).changed() {
            self.scene.explode(self.assembly, self.explosion)?;
        }
        ui.horizontal(|ui| {
            for mode in [GizmoMode::Move, GizmoMode::Turn, GizmoMode::Scale] {
                ui.selectable_value(&mut self.mode, mode, format!("{mode:?}"));
            }
            let ruler = &mut self.panel.tools.ruler;
            if ui.selectable_label(ruler.is_some(), "Measure").clicked() {
                *ruler = ruler.take().xor(Some(Ruler::default()));
            }
        });
        ui.separator();
        egui::ScrollArea::vertical()
            .show(ui, |ui| self.scene.parts(self.assembly)?.try_for_each(|part| self.show_part(ui, part)))
            .inner
    }

    fn show_part(&mut self, ui: &mut egui::Ui, part: PartId) -> Outcome {
        let (mut style, name) = (self.scene.style(part)?, self.scene.part_name(part)?);
        let (mut is_shown, mut is_ghost) = (!style.is_hidden, style.ghost.is_some());
        let row = ui.horizontal(|ui| {
            let has_changed =
                ui.checkbox(&mut is_shown, ()).changed() | ui.toggle_value(&mut is_ghost, "Ghost").changed();
            if ui.selectable_label(self.selected.contains(&part), name).clicked() {
                self.selected = vec![part];
            }
            has_changed
        });
        (style.is_hidden, style.ghost) = (!is_shown, is_ghost.then_some(0.2));
        if row.inner { Ok(self.scene.set_style(part, style)?) } else { Ok(()) }
    }

    /// Each selected part's name, and where it is on the site.
    fn label_selection(&mut self) -> Outcome {
        let mut labels = Vec::new();
        for &part in &self.selected {
            let (DVec3 { x, y, z }, bounds) = (self.scene.pivot(part)?.0, self.scene.part_bounds(part, SITE)?);
            let text = self.font.shape(&format!("{}\nE {x:.3}\nN {y:.3}\nH {z:.3}", self.scene.part_name(part)?));
            let mut label = TextLabel::new(text, bounds.max);
            label.anchor = Vec2::Y;
            labels.extend((!bounds.is_empty()).then_some(label));
        }
        Ok(self.scene.set_labels(self.labels, labels)?)
    }

    fn show_view(&mut self, ui: &mut egui::Ui) -> Outcome {
        self.label_selection()?;
        self.scene.update(self.renderer.writer(), 0.0)?;
        if !self.panel.tools.has_pointer() {
            let pivot = self.selected.first().map(|&part| self.scene.pivot(part)).transpose()?;
            // A part is scaled along its own axes, and moved and turned along the site's.
            let axes = |own| if self.mode == GizmoMode::Scale { own } else { Quat::IDENTITY };
            self.panel.tools.gizmo = pivot.map(|(middle, own)| Gizmo::new(self.mode, (middle, axes(own))));
        }
        let (mut view, mut grid) = (self.scene.view((0, 0), &self.panel.orbit), Grid::default());
        (grid.position, grid.rotation) = (SITE + DVec3::Z * f64::from(self.bounds.min.z), Orbit::Z_UP);
        (view.origin, view.edges, view.grid) = (SITE, Some(Edges::default()), Some(grid));
        view.outline = Some(self.scene.outline_parts(self.selected.iter().copied()));
        let point = SITE + self.bounds.min.lerp(self.bounds.max, self.section).as_dvec3();
        view.cuts.extend((self.section > 0.0).then(|| Cut::plane(point, Vec3::NEG_Y)));

        let shown = self.panel.show(ui, &mut self.renderer, view)?;
        if let Some(hits) = shown.selected.or(shown.picked.map(Vec::from_iter)) {
            self.selected = hits.iter().filter_map(|hit| self.scene.part_of(hit.proxy)).collect();
        }
        if let Some(step) = shown.moved {
            self.selected.iter().try_for_each(|&part| self.scene.move_part(part, step))?;
        }
        Ok(self.renderer.end_frame()?)
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let controls = egui::Panel::left("controls").exact_size(240.0).show(ui, |ui| self.show_controls(ui));
        controls.inner.and_then(|()| self.show_view(ui)).expect("the frame is drawn");
    }
}

fn main() -> eframe::Result {
    let viewport = egui::ViewportBuilder::default().with_inner_size([900.0, 600.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("Assembly inspector", options, Box::new(|context| Ok(Box::new(App::new(context)?))))
}
