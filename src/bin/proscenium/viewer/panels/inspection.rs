//! Views, sections, parts, colours by a field, and measuring.

use anyhow::Result;
use proscenium::{
    asset::{ColorMap, PartKind},
    command::Cut,
    egui::{Button, Slider, Ui},
    embed::{GizmoMode, Side},
    glam::DVec3,
};

use crate::{
    inspection::field_names,
    inspection_args::{DRAWINGS, Section},
    show::Show,
    viewer::{
        keys::Action,
        state::State,
        theme::{self, choice, heading, long_slider, slider},
    },
};

const AXES: [&str; 3] = ["X", "Y", "Z"];
const GIZMOS: &[(&str, GizmoMode)] =
    &[("move", GizmoMode::Move), ("turn", GizmoMode::Turn), ("scale", GizmoMode::Scale)];

pub fn show(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) -> Result<()> {
    show_view(ui, &mut state.show, actions);
    // Parts that have been moved may lie well outside the bounds.
    show_sections(ui, &mut state.show, if state.handling.moved.is_empty() { 1.01 } else { 3.0 });
    if !state.show.is_demo {
        show_parts(ui, state)?;
        show_colors(ui, &mut state.show);
    }
    show_ruler(ui, state, actions);
    Ok(())
}

/// A choice from a table, or none.
fn optional<T: Copy + PartialEq>(ui: &mut Ui, name: &str, value: &mut Option<T>, none: &str, table: &[(&str, T)]) {
    let choices = [(none.into(), None)].into_iter().chain(table.iter().map(|&(name, one)| (name.into(), Some(one))));
    *value = choice(ui, name, value, choices).unwrap_or(*value);
}

fn show_view(ui: &mut Ui, show: &mut Show, actions: &mut Vec<Action>) {
    let settings = &mut show.look.inspection;
    heading(ui, "View");
    ui.horizontal_wrapped(|ui| {
        actions.extend(
            Side::ALL.iter().filter(|(name, _)| ui.button(*name).clicked()).map(|&(_, side)| Action::LookFrom(side)),
        )
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.orthographic, "Orthographic");
        ui.checkbox(&mut settings.grid, "Grid");
        ui.checkbox(&mut settings.names, "Names");
    });
    optional(ui, "Edges", &mut settings.edges, "off", DRAWINGS);
}

fn show_sections(ui: &mut Ui, Show { look, set, .. }: &mut Show, margin: f64) {
    let (middle, half) = (
        set.origin + set.bounds.center().as_dvec3(),
        (set.bounds.max - set.bounds.min).max(Default::default()).as_dvec3() / 2.0,
    );
    let (sections, reach) = (&mut look.inspection.sections, half * (margin + f64::from(look.inspection.explode)));
    heading(ui, "Sections");
    ui.horizontal(|ui| {
        let planes = (0..3).map(|axis| {
            // It opens the side that faces the camera.
            let normal =
                DVec3::AXES[axis] * f64::from((set.orbit.transform().translation - set.orbit.target)[axis].signum());
            (AXES[axis], Section::Plane { normal, offset: normal.dot(middle) })
        });
        let boxes = [
            ("Box", Section::Box { min: middle - half * 0.6, max: middle + half * 0.6, is_hole: false }),
            ("Corner", Section::Box { min: middle, max: middle + reach, is_hole: true }),
        ];
        for (name, section) in planes.chain(boxes) {
            let has_room = sections.len() < Cut::LIMIT;
            sections.extend(
                ui.add_enabled(has_room, Button::new(name))
                    .on_hover_text("Adds a section")
                    .clicked()
                    .then_some(section),
            );
        }
    });
    let mut number = 0;
    sections.retain_mut(|section| {
        number += 1;
        ui.push_id(number, |ui| show_section(ui, section, middle, reach)).inner
    });
}

/// Returns whether it stays.
fn show_section(ui: &mut Ui, section: &mut Section, middle: DVec3, reach: DVec3) -> bool {
    let mut along = |name: &str, value: &mut f64, way: DVec3| {
        let (middle, reach) = (way.dot(middle), way.abs().dot(reach));
        long_slider(ui, name, value, [middle - reach, middle + reach]);
    };
    match section {
        Section::Plane { normal, offset } => {
            // The slider shows a coordinate, whichever side is cut.
            let axis = (0..3).find(|&axis| normal[axis].abs() == 1.0);
            let sign = axis.map_or(1.0, |axis| normal[axis]);
            let mut place = *offset * sign;
            along(axis.map_or("Plane", |axis| AXES[axis]), &mut place, *normal * sign);
            *offset = place * sign;
        }
        Section::Box { min, max, .. } => (0..3).for_each(|axis| {
            along(&format!("{} from", AXES[axis]), &mut min[axis], DVec3::AXES[axis]);
            along(&format!("{} to", AXES[axis]), &mut max[axis], DVec3::AXES[axis]);
        }),
    }
    theme::row(ui, "", |ui| {
        match (ui.button("Flip").clicked(), section) {
            (true, Section::Plane { normal, offset }) => (*normal, *offset) = (-*normal, -*offset),
            (true, Section::Box { is_hole, .. }) => *is_hole ^= true,
            (false, _) => {}
        }
        !ui.button("Remove").clicked()
    })
}

fn show_parts(ui: &mut Ui, state: &mut State) -> Result<()> {
    heading(ui, "Parts");
    slider(ui, "Explode", Slider::new(&mut state.show.look.inspection.explode, 0.0..=3.0).max_decimals(2));
    let (is_isolated, handling) = (state.handling.isolated.is_some(), &mut state.handling);
    let (is_toggled, is_restyled) = theme::row(ui, "Selection", |ui| {
        let button =
            ui.add_enabled(is_isolated || state.selection.is_some(), Button::new("Isolate").selected(is_isolated));
        (button.on_hover_text("L").clicked(), ui.checkbox(&mut handling.ghosts_others, "Ghosts").changed())
    });
    optional(ui, "Gizmo", &mut handling.gizmo_mode, "off", GIZMOS);
    if !handling.moved.is_empty() && theme::row(ui, "", |ui| ui.button("Put back").clicked()) {
        state.put_back()?;
    }
    match (is_toggled, is_restyled) {
        (true, _) => state.toggle_isolation(),
        (_, true) => state.apply_all_hiding(),
        _ => Ok(()),
    }
}

fn show_colors(ui: &mut Ui, Show { look, set, coloring, .. }: &mut Show) {
    let settings = &mut look.inspection;
    heading(ui, "Colours");
    let fields =
        field_names(&set.players).into_iter().map(|name| (theme::named(name, "Field", 0), Some(name.to_owned())));
    if let Some(name) =
        choice(ui, "Field", &settings.color_by, [("as in the file".into(), None)].into_iter().chain(fields))
    {
        (settings.color_by, settings.range) = (name, None);
    }
    if let Some(legend) = coloring.legend.as_ref().filter(|legend| Some(&legend.title) == settings.color_by.as_ref()) {
        let maps = ColorMap::ALL.iter().map(|&(name, map)| (name.into(), map));
        settings.color_map = choice(ui, "Map", &legend.scale.map(), maps).or(settings.color_map);
        let ([mut from, mut to], whole) = (settings.range.unwrap_or(coloring.whole_range), coloring.whole_range);
        if long_slider(ui, "From", &mut from, whole) | long_slider(ui, "To", &mut to, whole) {
            settings.range = Some([from, to]);
        }
    }
    if set.players.iter().flat_map(|player| player.model().parts()).any(|part| matches!(part.kind, PartKind::Points(_)))
    {
        slider(ui, "Point size", Slider::new(&mut settings.point_size, 1.0..=16.0).max_decimals(1));
    }
}

fn show_ruler(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let ruler = state.handling.tools.ruler.as_ref();
    heading(ui, "Measure");
    let button = ui.add(Button::new("Between two clicks").selected(ruler.is_some()));
    actions.extend(button.on_hover_text("M").clicked().then_some(Action::Measure));
    let mut coordinates = |name: &str, point: DVec3| {
        (0..3).for_each(|axis| theme::fact(ui, &format!("{name} {}", AXES[axis]), format!("{:.4}", point[axis])))
    };
    match ruler.map(|ruler| &ruler.points[..]) {
        Some(&[from, to]) => coordinates("Along", to - from),
        Some(&[from]) => coordinates("From", from + state.show.set.origin),
        Some(_) => {}
        None => state.handling.picked.into_iter().for_each(|point| coordinates("Clicked", point)),
    }
}
