//! The selected node: its place, and its mesh, materials and textures, light or camera.

use std::sync::Arc;

use proscenium::{
    animation::Animator,
    asset::{Light, LightShape, Material, MeshPart, PartKind, Projection, Texture, Transform},
    egui::{self, Ui},
    glam::{UVec2, Vec3},
};

use crate::viewer::{
    detail::Detail,
    state::{Place, State},
    theme::{self, count, fact},
};

/// In points; it has twice as many texels.
const THUMBNAIL: u32 = 44;

/// Those of the textures that the last frame showed.
#[derive(Default)]
pub struct Thumbnails {
    old: Vec<(Arc<Texture>, egui::TextureHandle)>,
    shown: Vec<(Arc<Texture>, egui::TextureHandle)>,
}

impl Thumbnails {
    fn of(&mut self, ui: &Ui, texture: &Arc<Texture>) -> Option<egui::TextureId> {
        let known = self.old.iter().chain(&self.shown).find(|(own, _)| Arc::ptr_eq(own, texture));
        let handle = match known {
            Some((_, handle)) => handle.clone(),
            None => {
                let (size, rgba) = texture.preview(THUMBNAIL * 2)?;
                let image = egui::ColorImage::from_rgba_unmultiplied([size.x as usize, size.y as usize], &rgba);
                ui.ctx().load_texture("thumbnail", image, Default::default())
            }
        };
        self.shown.push((texture.clone(), handle.clone()));
        Some(handle.id())
    }
}

fn triple(vector: Vec3) -> String {
    vector.to_array().map(number).join(", ")
}

/// To three figures, whatever its size.
fn number(value: f32) -> String {
    let decimals = (2.0 - value.abs().max(1e-4).log10().floor()).max(0.0) as usize;
    let text = format!("{:.decimals$}", if value.abs() < 1e-6 { 0.0 } else { value });
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

pub fn show(ui: &mut Ui, state: &State, (player, row): Place, thumbnails: &mut Thumbnails) {
    thumbnails.old = std::mem::take(&mut thumbnails.shown);
    let (row, player) = (&state.trees[player].rows[row], &state.show.set.players[player]);
    ui.spacing_mut().item_spacing.y = 1.0;
    theme::heading(ui, "Selection");
    fact(ui, "Node", theme::named(&player.model().skeleton.nodes()[row.node].name, "Node", row.node));
    let animator = state.show.world.component::<Animator>(player.actor).ok();
    let at = animator.and_then(|animator| animator.model_from_node(row.node)).map(Transform::from).unwrap_or_default();
    fact(ui, "Position", triple(at.translation));
    if at.scale.distance(Vec3::ONE) > 1e-4 {
        fact(ui, "Scale", triple(at.scale));
    }
    for &part in &row.parts {
        match &player.model().parts()[part].kind {
            PartKind::Mesh(mesh) => show_mesh(ui, mesh, &state.detail, thumbnails),
            PartKind::Points(cloud) => {
                fact(ui, "Points", count(cloud.pieces.iter().map(|piece| piece.len() as u64).sum()))
            }
            PartKind::Light(light) => show_light(ui, light),
            PartKind::Camera(camera) => match player.model().cameras[*camera].1 {
                Projection::Perspective { vertical_fov, .. } => {
                    fact(ui, "Camera", format!("{:.0}°", vertical_fov.to_degrees()))
                }
                _ => fact(ui, "Camera", "orthographic"),
            },
            _ => {}
        }
    }
}

fn show_light(ui: &mut Ui, light: &Light) {
    let (kind, unit) = match light.shape {
        LightShape::Directional => ("directional", "lux"),
        LightShape::Spot { .. } => ("spot", "cd"),
        LightShape::Rect { .. } => ("rectangular", "cd"),
        _ => ("point", "cd"),
    };
    fact(ui, "Light", format!("{kind}, {} {unit}", number(light.intensity)));
    show_color(ui, "Colour", light.color);
}

fn show_color(ui: &mut Ui, name: &str, linear: Vec3) {
    theme::row(ui, name, |ui| {
        let (swatch, _) = ui.allocate_exact_size([14.0; 2].into(), egui::Sense::hover());
        let shown = linear / linear.max_element().max(1.0);
        ui.painter().rect_filled(swatch, 3, egui::Rgba::from_rgb(shown.x, shown.y, shown.z));
        ui.add(egui::Label::new(triple(linear)).truncate());
    });
}

fn show_mesh(ui: &mut Ui, part: &MeshPart, detail: &Detail, thumbnails: &mut Thumbnails) {
    let (data, bounds) = (part.mesh.data(), part.mesh.bounds());
    if !part.name.is_empty() {
        fact(ui, "Mesh", theme::named(&part.name, "Mesh", 0));
    }
    fact(ui, "Size", triple(bounds.max - bounds.min));
    let counts = [
        ("Triangles", part.mesh.triangle_count()),
        ("Vertices", data.positions.len()),
        ("Coarser levels", detail.coarser_levels(&part.mesh)),
        ("Joints", part.mesh.joint_count()),
        ("Morph targets", data.morph_targets.len()),
        ("Instances", part.instances.len()),
    ];
    counts
        .into_iter()
        .filter(|&(_, number)| number > 0)
        .for_each(|(name, number)| fact(ui, name, count(number as u64)));
    for (index, material) in part.materials.iter().enumerate() {
        if !part.materials[..index].iter().any(|earlier| Arc::ptr_eq(earlier, material)) {
            theme::heading(ui, "Material");
            fact(ui, "Name", theme::named(&material.name, "Material", index));
            show_material(ui, material, thumbnails);
        }
    }
}

fn show_material(ui: &mut Ui, material: &Material, thumbnails: &mut Thumbnails) {
    show_color(ui, "Base colour", material.base_color.truncate());
    fact(ui, "Metallic", number(material.metallic));
    fact(ui, "Roughness", number(material.roughness));
    if material.emissive != Vec3::ZERO {
        show_color(ui, "Emissive", material.emissive * material.emissive_strength);
    }
    let layers = [
        ("Clearcoat", material.clearcoat.strength),
        ("Sheen", material.sheen.color.max_element()),
        ("Anisotropy", material.anisotropy.strength),
        ("Iridescence", material.iridescence.strength),
        ("Transmission", material.transmission.strength),
    ];
    layers
        .into_iter()
        .filter(|&(_, strength)| strength > 0.0)
        .for_each(|(name, strength)| fact(ui, name, number(strength)));
    let flags = [(material.double_sided, ", double-sided"), (material.unlit, ", unlit")];
    let flags: String = flags.into_iter().filter_map(|(is_on, name)| is_on.then_some(name)).collect();
    fact(ui, "Surface", format!("{:?}{flags}", material.alpha_mode).to_lowercase());
    for (field, slot) in material.textures() {
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            let (place, _) = ui.allocate_exact_size([THUMBNAIL as f32; 2].into(), egui::Sense::hover());
            ui.painter().rect_filled(place, 3, theme::WELL);
            if let Some(id) = ui.is_rect_visible(place).then(|| thumbnails.of(ui, &slot.texture)).flatten() {
                egui::Image::new((id, place.size())).corner_radius(3).paint_at(ui, place);
            }
            ui.vertical(|ui| {
                let (UVec2 { x, y }, name) = (slot.texture.size(), field.replace(['_', '.'], " "));
                ui.add(egui::Label::new(name.trim_end_matches(" texture")).truncate());
                theme::note(ui, &format!("{x} × {y}{}", if slot.texture.rgba().is_none() { ", Basis" } else { "" }));
            });
        });
    }
}
