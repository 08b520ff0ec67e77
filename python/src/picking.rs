//! What pixels show, as Python knows it.

use std::collections::HashMap;

use proscenium::command::Hit;
use pyo3::prelude::*;

use crate::{
    arrays::{Array, rows},
    errors::{render_error, value_error},
    group::Members,
    readings::SensorRow,
    rendering::view_from,
    scene::Scene,
    stage::Stage,
};

/// The object's id, the node's index and name, the number of the instance or point, and the position.
pub type NamedHit = (u32, Option<usize>, String, Option<u32>, [f64; 3]);

pub fn named(Stage { groups, scene, .. }: &Stage, hits: &[Hit]) -> Vec<NamedHit> {
    let (mut of_proxies, mut of_objects) = (HashMap::new(), HashMap::new());
    for (&first, group) in groups.iter().filter(|_| !hits.is_empty()) {
        match &group.members {
            Members::Meshes { proxies, .. } => of_proxies.extend(proxies.iter().copied().zip(first..)),
            Members::Objects(objects, _) => of_objects.extend(objects.iter().copied().zip(first..)),
        }
    }
    let name = |hit: &Hit| {
        let part = scene.part_of(hit.proxy);
        let id = part.map_or(of_proxies.get(&hit.proxy), |part| of_objects.get(&part.object()))?;
        let name = part.and_then(|part| scene.part_name(part).ok()).unwrap_or_default();
        Some((*id, part.and_then(|part| part.node()), name.to_owned(), hit.instance, hit.precise_position.into()))
    };
    hits.iter().filter_map(name).collect()
}

#[pymethods]
impl Scene {
    /// One hit on each thing that a camera sees between two pixels.
    fn select(
        &self,
        py: Python<'_>,
        table: Array<'_, f64>,
        size: (u32, u32),
        corners: [(u32, u32); 2],
        see_through: bool,
    ) -> PyResult<Vec<NamedHit>> {
        let sensor = rows::<_, SensorRow>(&table)?[0].camera();
        if sensor.distortion != Default::default() {
            return Err(value_error("a camera with distortion cannot pick: use its id output"));
        }
        self.without_gil(py, |stage| {
            stage.send()?;
            let view = view_from(stage, &sensor, size);
            let request = stage.renderer.writer().read_ids_in(&view, corners, see_through).map_err(value_error)?;
            let hits: Vec<_> = stage.renderer.wait_for(request).map_err(render_error)?.hits().collect();
            Ok(named(stage, &hits))
        })
    }
}
