//! What the pointer does in a window besides moving the camera: selecting, the gizmo, the ruler and the axis cube.

use std::sync::{Mutex, MutexGuard, PoisonError};

use proscenium::{
    command::{Outline, ProxyId, View},
    embed::{self, Gizmo, GizmoMode, Orbit, PointerInput},
    glam::{DAffine3, Vec2, Vec3},
};
use pyo3::prelude::*;

use crate::{
    errors::{render_error, value_error},
    group::{Members, note},
    parts::part_of,
    picking::{NamedHit, named},
    scene::Scene,
    stage::Stage,
};

/// An object's id, and one of its nodes.
type Selected = (u32, Option<usize>);

#[derive(Default)]
pub struct ToolState {
    tools: embed::Tools,
    mode: Option<GizmoMode>,
    selection: Vec<Selected>,
    /// The last that was shown.
    view: Option<View>,
}

#[pyclass(frozen)]
#[derive(Default)]
pub struct Tools(Mutex<ToolState>);

/// What some events have done.
#[derive(Default, IntoPyObject)]
struct Outcome {
    /// Whether a tool had the pointer.
    is_taken: bool,
    selected: Option<Vec<NamedHit>>,
    /// Where the axis cube is to take the camera, from its target.
    side: Option<[f32; 3]>,
}

impl Tools {
    pub fn state(&self) -> MutexGuard<'_, ToolState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Tools {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn set(&self, axis_cube: bool, ruler: bool, gizmo: Option<&str>, selection: Vec<Selected>, scale: f32) {
        let state = &mut *self.state();
        state.mode = gizmo.map(|name| match name {
            "turn" => GizmoMode::Turn,
            "scale" => GizmoMode::Scale,
            _ => GizmoMode::Move,
        });
        (state.tools.has_axis_cube, state.tools.scale, state.selection) = (axis_cube, scale, selection);
        state.tools.ruler = ruler.then(|| state.tools.ruler.take().unwrap_or_default());
    }

    fn ruler_points(&self) -> Vec<[f64; 3]> {
        self.state().tools.ruler.iter().flat_map(|ruler| &ruler.points).map(|point| point.to_array()).collect()
    }

    /// Each event has one of the kinds that `window.rs` lists, and a pixel.
    fn handle(&self, py: Python<'_>, scene: &Scene, events: Vec<(String, [f32; 2])>) -> PyResult<Outcome> {
        scene.without_gil(py, |stage| {
            let (ToolState { tools, selection, view, .. }, mut outcome) = (&mut *self.state(), Outcome::default());
            let Some(view) = view else { return Ok(outcome) };
            let mut orbit = Orbit::new(Vec3::ZERO, 0.1, 0.1, 1.0);
            let before = orbit;
            for (kind, pixel) in events {
                let input = match (&*kind, Vec2::from(pixel)) {
                    ("press", pixel) => PointerInput::Pressed(pixel),
                    ("select", pixel) => PointerInput::PressedToSelect(pixel),
                    ("release", _) => PointerInput::Released,
                    (_, pixel) => PointerInput::Moved(pixel),
                };
                outcome.is_taken |= tools.has_pointer();
                tools.handle(input, stage.renderer.writer(), view, &mut orbit).map_err(value_error)?;
            }
            if tools.is_waiting() {
                stage.renderer.flush().map_err(render_error)?;
            }
            let events = tools.take_events();
            for (&selected, step) in selection.iter().zip(events.moved.into_iter().cycle()) {
                move_by(stage, selected, step)?;
            }
            outcome.selected = events.selected.or(events.picked.map(Vec::from_iter)).map(|hits| named(stage, &hits));
            outcome.side = (orbit != before).then(|| orbit.transform().translation.into());
            Ok(outcome)
        })
    }
}

impl ToolState {
    /// Adds the outline and the tools to a view that is about to be shown.
    pub fn paint(&mut self, stage: &Stage, view: &mut View) {
        let (mut parts, mut proxies, mut pivot) = (Vec::new(), Vec::<ProxyId>::new(), None);
        // What has been removed is passed over.
        for (node, (first, index)) in
            self.selection.iter().filter_map(|&(id, node)| Some((node, stage.member(id).ok()?)))
        {
            let group = &stage.groups[&first];
            match &group.members {
                Members::Meshes { proxies: own, .. } => proxies.extend(own.get(index)),
                Members::Objects(objects, _) => parts.extend(part_of(&stage.scene, objects[index], node).ok()),
            }
            pivot = pivot.or_else(|| {
                parts.first().map_or(Some((group.positions[index], group.rotations[index])), |&part| {
                    stage.scene.pivot(part).ok()
                })
            });
        }
        proxies.extend(stage.scene.outline_parts(parts).proxies.iter());
        view.outline = (!proxies.is_empty()).then(|| Outline::new(proxies));
        if !self.tools.has_pointer() {
            self.tools.gizmo = self.mode.zip(pivot).map(|(mode, pivot)| Gizmo::new(mode, pivot));
        }
        self.tools.legend.clone_from(&stage.key.legend);
        self.tools.paint(view);
        self.view = Some(view.clone());
    }
}

fn move_by(stage: &mut Stage, (id, node): Selected, step: DAffine3) -> PyResult<()> {
    let Ok((first, index)) = stage.member(id) else { return Ok(()) };
    let (group, scene) = stage.edit(first)?;
    if let Some(&object) = group.objects().get(index).filter(|_| node.is_some()) {
        return part_of(scene, object, node).and_then(|part| scene.move_part(part, step)).map_err(value_error);
    }
    let place = DAffine3::from_scale_rotation_translation(
        group.scales[index].into(),
        group.rotations[index].as_dquat().normalize(),
        group.positions[index],
    );
    let (scale, rotation, position) = (step * place).to_scale_rotation_translation();
    if rotation.is_finite() {
        (group.scales[index], group.rotations[index], group.positions[index]) =
            (scale.as_vec3(), rotation.normalize().as_quat(), position);
        note(&mut group.turned, index..index + 1);
    }
    Ok(())
}
