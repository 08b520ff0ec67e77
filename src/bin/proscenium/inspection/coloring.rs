//! Colouring the models in a world by a field.

use std::sync::Arc;

use anyhow::{Result, ensure};
use proscenium::{
    animation::Animator,
    asset::{ColorMap, ColorScale, DrawSize, Material, Mesh, MeshPart, PartKind, PointCloud},
    embed::Legend,
    glam::Affine3A,
    world::{ComponentId, Materials, World},
};

use crate::{inspection_args::Inspection, loaded::Player};

const AXES: [&str; 3] = ["x", "y", "z"];

/// The axes, and then the files' own.
pub fn field_names(players: &[Player]) -> Vec<&str> {
    let mut names = Vec::from(AXES);
    for part in players.iter().flat_map(|player| player.model().parts()) {
        let own: Vec<&str> = match &part.kind {
            PartKind::Mesh(mesh) => mesh.fields.iter().map(|(name, _)| name.as_str()).collect(),
            PartKind::Points(cloud) => {
                cloud.pieces.iter().flat_map(|piece| piece.fields()).map(|(name, _)| name).collect()
            }
            _ => continue,
        };
        for name in own {
            names.extend((!names.contains(&name)).then_some(name));
        }
    }
    names
}

/// NaN where a mesh lacks the field.
fn values_of(part: &MeshPart, name: &str, world_from_mesh: Affine3A) -> Vec<f32> {
    let positions = part.mesh.data().positions.iter().map(|&position| world_from_mesh.transform_point3(position));
    match (AXES.iter().position(|axis| *axis == name), part.fields.iter().find(|(own, _)| own == name)) {
        (Some(axis), _) => positions.map(|position| position[axis]).collect(),
        (None, Some((_, values))) => values.clone(),
        (None, None) => vec![f32::NAN; positions.len()],
    }
}

/// What a field's values are measured from: for an axis, the model's origin in its file.
fn offset_of(player: &Player, name: &str) -> f64 {
    AXES.iter().position(|axis| *axis == name).map_or(0.0, |axis| player.loaded.origin[axis])
}

/// What has been done to the world.
#[derive(Default)]
pub struct Coloring {
    pub legend: Option<Legend>,
    /// The least and greatest value of the field.
    pub whole_range: [f64; 2],
    field: Option<String>,
    /// All the meshes have it, so a new range changes nothing else.
    material: Arc<Material>,
    /// What those had before.
    replaced: Vec<(ComponentId, Arc<Mesh>, Materials)>,
}

impl Coloring {
    /// `are_new` says that the players are not those of the last call.
    pub fn update(
        &mut self,
        world: &mut World,
        players: &[Player],
        settings: &Inspection,
        are_new: bool,
    ) -> Result<()> {
        if are_new || self.field != settings.color_by {
            self.restore(world);
            self.field.clone_from(&settings.color_by);
            settings.color_by.iter().try_for_each(|name| self.give_field(world, players, name))?;
        }
        let range = settings.range.unwrap_or(self.whole_range);
        let range_from = |offset: f64| range.map(|end| (end - offset) as f32);
        self.legend = self.field.as_ref().zip(players.first()).map(|(name, first)| {
            let (usual, offset) = (
                if name == "classification" { ColorMap::Categories } else { ColorMap::Viridis },
                offset_of(first, name),
            );
            let mut legend =
                Legend::new(name, &ColorScale::new(settings.color_map.unwrap_or(usual), range_from(offset)));
            legend.offset = offset;
            legend
        });
        if let Some(legend) = self.legend.as_ref().filter(|_| !self.replaced.is_empty()) {
            let mut values = legend.scale.vertex_material();
            values.double_sided = true;
            world.update_material(&self.material, values)?;
        }
        for player in players {
            for (part, &component) in player.model().parts().iter().zip(&player.parts) {
                let PartKind::Points(own) = &part.kind else { continue };
                let chosen = self.legend.clone().map(|Legend { title, mut scale, .. }| {
                    scale.range = range_from(offset_of(player, &title));
                    (title.into(), scale)
                });
                let style = &mut world.component_mut::<PointCloud>(component)?.style;
                (style.size, style.field) =
                    (DrawSize::Pixels(settings.point_size), chosen.or_else(|| own.style.field.clone()));
            }
        }
        Ok(())
    }

    /// Refuses a name that no part has.
    pub fn check(players: &[Player], settings: &Inspection) -> Result<()> {
        let Some(name) = &settings.color_by else { return Ok(()) };
        let names = field_names(players);
        ensure!(!players.is_empty(), "--color-by needs a file");
        ensure!(names.contains(&name.as_str()), "there is no field {name:?}; there are {}", names.join(", "));
        Ok(())
    }

    fn restore(&mut self, world: &mut World) {
        for (component, mesh, materials) in self.replaced.drain(..) {
            // Its model may have been loaded again since.
            _ = world.appearance_mut(component).map(|appearance| appearance.set_mesh(&mesh, materials));
        }
    }

    fn give_field(&mut self, world: &mut World, players: &[Player], name: &str) -> Result<()> {
        let mut ends = Vec::new();
        for player in players {
            for (part, &component) in player.model().parts().iter().zip(&player.parts) {
                let (range, offset) = match &part.kind {
                    PartKind::Points(cloud) => (cloud.range_of(name), offset_of(player, name)),
                    PartKind::Mesh(own) => {
                        // The meshes share a material, and so the first model's origin.
                        let place = world.component::<Animator>(player.actor)?.model_from_node(part.node);
                        let place = Affine3A::from_translation(player.offset)
                            * place.filter(|_| own.skin.is_none()).unwrap_or_default();
                        let (values, appearance) = (values_of(own, name, place), world.appearance_mut(component)?);
                        self.replaced.push((component, own.mesh.clone(), appearance.materials().to_vec().into()));
                        appearance.set_mesh(&Mesh::new(own.mesh.data().clone().with_field(&values))?, &self.material);
                        (
                            values.iter().any(|value| value.is_finite()).then(|| ColorScale::range_of(values)),
                            offset_of(&players[0], name),
                        )
                    }
                    _ => continue,
                };
                ends.extend(range.into_iter().flatten().map(|end| f64::from(end) + offset));
            }
        }
        ends.sort_by(f64::total_cmp);
        self.whole_range = ends.first().zip(ends.last()).map_or([0.0, 1.0], |(&min, &max)| [min, max]);
        Ok(())
    }
}
