//! Colouring the models in a world by a field.

use std::sync::Arc;

use anyhow::{Result, ensure};
use proscenium::{
    animation::Animator,
    asset::{ColorMap, ColorScale, DrawSize, Material, Mesh, MeshPart, PartKind, PointCloud},
    embed::Legend,
    glam::Affine3A,
    world::{ComponentId, World},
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
fn values_of(part: &MeshPart, name: &str, model_from_mesh: Affine3A) -> Vec<f32> {
    let positions = part.mesh.data().positions.iter().map(|&position| model_from_mesh.transform_point3(position));
    match (AXES.iter().position(|axis| *axis == name), part.fields.iter().find(|(own, _)| own == name)) {
        (Some(axis), _) => positions.map(|position| position[axis]).collect(),
        (None, Some((_, values))) => values.clone(),
        (None, None) => vec![f32::NAN; positions.len()],
    }
}

/// What has been done to the world.
#[derive(Default)]
pub struct Coloring {
    pub legend: Option<Legend>,
    /// The least and greatest value of the field.
    pub whole_range: [f32; 2],
    field: Option<String>,
    /// All the meshes have it, so a new range changes nothing else.
    material: Arc<Material>,
    /// What those had before.
    replaced: Vec<(ComponentId, Arc<Mesh>, Arc<[Arc<Material>]>)>,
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
        self.legend = self.field.as_ref().map(|name| {
            let usual = if name == "classification" { ColorMap::Categories } else { ColorMap::Viridis };
            Legend::new(
                name,
                &ColorScale::new(settings.color_map.unwrap_or(usual), settings.range.unwrap_or(self.whole_range)),
            )
        });
        if let Some(legend) = self.legend.as_ref().filter(|_| !self.replaced.is_empty()) {
            let mut values = legend.scale.vertex_material();
            values.double_sided = true;
            world.update_material(&self.material, values)?;
        }
        for (part, &component) in players.iter().flat_map(|player| player.model().parts().iter().zip(&player.parts)) {
            let PartKind::Points(own) = &part.kind else { continue };
            let style = &mut world.component_mut::<PointCloud>(component)?.style;
            let chosen = self.legend.as_ref().map(|legend| (legend.title.as_str().into(), legend.scale.clone()));
            (style.size, style.field) =
                (DrawSize::Pixels(settings.point_size), chosen.or_else(|| own.style.field.clone()));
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
            _ = world.appearance_mut(component).map(|appearance| appearance.set_mesh(&mesh, &materials));
        }
    }

    fn give_field(&mut self, world: &mut World, players: &[Player], name: &str) -> Result<()> {
        let mut ends = Vec::new();
        for player in players {
            for (part, &component) in player.model().parts().iter().zip(&player.parts) {
                match &part.kind {
                    PartKind::Points(cloud) => ends.extend(cloud.range_of(name).into_iter().flatten()),
                    PartKind::Mesh(own) => {
                        let place = world.component::<Animator>(player.actor)?.model_from_node(part.node);
                        let values = values_of(own, name, place.filter(|_| own.skin.is_none()).unwrap_or_default());
                        ends.extend(
                            ColorScale::range_of(values.iter().copied())
                                .into_iter()
                                .filter(|_| values.iter().any(|value| value.is_finite())),
                        );
                        let appearance = world.appearance_mut(component)?;
                        self.replaced.push((component, own.mesh.clone(), appearance.materials().into()));
                        appearance.set_mesh(&Mesh::new(own.mesh.data().clone().with_field(&values))?, &self.material);
                    }
                    _ => {}
                }
            }
        }
        self.whole_range = ColorScale::range_of(ends);
        Ok(())
    }
}
