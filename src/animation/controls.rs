//! From a pose's control values to the materials, lights, lenses and visibility of a model's parts.

use std::sync::Arc;

use super::Animator;
use crate::asset::{Control, Light, Material, Model, Part, PartKind, Projection, Target};

pub(crate) enum Change {
    Shown(bool),
    Materials(Vec<Arc<Material>>),
    Light(Light),
    Lens(Projection),
}

/// Follows one animator.
#[derive(Debug)]
pub(crate) struct Controls {
    controls: Vec<Control>,
    parts: Vec<Part>,
    lenses: Vec<Projection>,
    /// The pose's values when it was last asked.
    last: Option<Vec<f32>>,
    /// The present stand-in of each material that has been changed.
    stand_ins: Vec<(Arc<Material>, Arc<Material>)>,
}

impl Controls {
    /// `None` if the model's parts stay as they are.
    pub fn of(model: &Model) -> Option<Self> {
        let has_work = !model.controls.is_empty() || model.skeleton.nodes().iter().any(|node| node.is_hidden);
        has_work.then(|| Self {
            controls: model.controls.clone(),
            parts: model.parts().to_vec(),
            lenses: model.cameras.iter().map(|(_, lens)| *lens).collect(),
            last: None,
            stand_ins: Vec::new(),
        })
    }

    /// Gives each change since the last call, with the index of its part.
    pub fn update(&mut self, animator: &Animator, mut give: impl FnMut(usize, Change)) {
        let Self { controls, parts, lenses, last, stand_ins } = self;
        let values = |control: &Control| animator.values().get(control.values.clone()).unwrap_or_default();
        let set = |field: &mut [f32], control| field.iter_mut().zip(values(control)).for_each(|(to, from)| *to = *from);
        let (mut shows_anew, mut changed_materials) = (last.is_none(), Vec::new());
        for control in controls.iter() {
            if last.as_ref().is_some_and(|last| last.get(control.values.clone()) == Some(values(control))) {
                continue;
            }
            match &control.target {
                Target::Visibility(_) => shows_anew = true,
                Target::Material(original, field) => {
                    let place = stand_ins.iter().position(|(own, _)| Arc::ptr_eq(own, original)).unwrap_or_else(|| {
                        stand_ins.push((original.clone(), original.clone()));
                        stand_ins.len() - 1
                    });
                    set(field.of(Arc::make_mut(&mut stand_ins[place].1)), control);
                    changed_materials.push(Arc::as_ptr(original));
                }
                Target::Light(nodes, field) => {
                    for (index, part) in parts.iter_mut().enumerate().filter(|(_, part)| nodes.contains(&part.node)) {
                        if let PartKind::Light(light) = &mut part.kind {
                            set(field(light), control);
                            give(index, Change::Light(*light));
                        }
                    }
                }
                Target::Camera(camera, field) => {
                    let Some(lens) = lenses.get_mut(*camera) else { continue };
                    set(field(lens), control);
                    for (index, part) in parts.iter().enumerate() {
                        if matches!(part.kind, PartKind::Camera(own) if own == *camera) && lens.is_valid() {
                            give(index, Change::Lens(*lens));
                        }
                    }
                }
            }
        }

        let present = |material: &Arc<Material>| {
            stand_ins
                .iter()
                .find(|(own, _)| Arc::ptr_eq(own, material))
                .map_or(material, |(_, stand_in)| stand_in)
                .clone()
        };
        for (index, part) in parts.iter().enumerate().filter(|_| !changed_materials.is_empty()) {
            if let PartKind::Mesh(mesh) = &part.kind
                && mesh.materials.iter().any(|material| changed_materials.contains(&Arc::as_ptr(material)))
            {
                give(index, Change::Materials(mesh.materials.iter().map(present).collect()));
            }
        }
        if shows_anew {
            let mut is_hidden: Vec<_> = animator.skeleton().nodes().iter().map(|node| node.is_hidden).collect();
            for control in controls.iter() {
                if let (Target::Visibility(node), [value]) = (&control.target, values(control)) {
                    is_hidden[*node] = *value < 0.5;
                }
            }
            let is_shown = animator.skeleton().shown_nodes(|node| is_hidden[node]);
            (0..)
                .zip(parts.iter())
                .for_each(|(index, part)| give(index, Change::Shown(is_shown.get(part.node) != Some(&false))));
        }
        animator.values().clone_into(last.get_or_insert_default());
    }
}
