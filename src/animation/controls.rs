//! From a pose's control values to the materials, lights, lenses and visibility of a model's parts.

use std::sync::Arc;

use super::Animator;
use crate::asset::{Control, Light, Material, Model, Part, PartKind, Projection, Target};

pub(crate) enum Change {
    Shown(bool),
    /// The model's materials, with private copies in place of the animated ones. It comes once, before any pose is drawn.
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
    materials: Vec<AnimatedMaterial>,
}

#[derive(Debug)]
struct AnimatedMaterial {
    original: Arc<Material>,
    /// This animator's own copy, which is updated in place. Other instances of the model have theirs.
    copy: Option<Arc<Material>>,
    values: Material,
    has_changed: bool,
    /// Whether `values` have been replaced, and lack what the clips have set.
    is_replaced: bool,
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
            materials: Vec::new(),
        })
    }

    /// Takes note of an update of a material, so that the clips do not undo it. Returns whether it is one of its copies.
    pub fn adopt(&mut self, material: &Arc<Material>, values: &Material) -> bool {
        let is_its_copy =
            |own: &&mut AnimatedMaterial| own.copy.as_ref().is_some_and(|copy| Arc::ptr_eq(copy, material));
        self.materials
            .iter_mut()
            .find(is_its_copy)
            .map(|own| (own.values, own.is_replaced) = (values.clone(), true))
            .is_some()
    }

    /// Gives each change since the last call, with the index of its part. Changes to materials go to `update_material`.
    pub fn update(
        &mut self,
        animator: &Animator,
        mut update_material: impl FnMut(&Arc<Material>, Material),
        mut give: impl FnMut(usize, Change),
    ) {
        let Self { controls, parts, lenses, last, materials } = self;
        let values = |control: &Control| animator.values().get(control.values.clone()).unwrap_or_default();
        let set = |field: &mut [f32], control| field.iter_mut().zip(values(control)).for_each(|(to, from)| *to = *from);
        let mut shows_anew = last.is_none();
        let is_any_replaced = materials.iter().any(|material| material.is_replaced);
        for control in controls.iter() {
            let is_same = last.as_ref().is_some_and(|last| last.get(control.values.clone()) == Some(values(control)));
            if is_same && !(is_any_replaced && matches!(control.target, Target::Material(..))) {
                continue;
            }
            match &control.target {
                Target::Visibility(_) => shows_anew = true,
                Target::Material(original, field) => {
                    let material = match materials.iter().position(|material| Arc::ptr_eq(&material.original, original))
                    {
                        Some(index) => &mut materials[index],
                        None => materials.push_mut(AnimatedMaterial {
                            original: original.clone(),
                            copy: None,
                            values: Material::clone(original),
                            has_changed: false,
                            is_replaced: false,
                        }),
                    };
                    set(field.of(&mut material.values), control);
                    material.has_changed = true;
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

        for AnimatedMaterial { copy, values, has_changed, is_replaced, .. } in materials.iter_mut() {
            match copy {
                None => *copy = Some(values.clone().into()),
                Some(copy) if *has_changed => update_material(copy, values.clone()),
                Some(_) => {}
            }
            (*has_changed, *is_replaced) = (false, false);
        }
        let copy_of = |material: &Arc<Material>| {
            materials.iter().find(|animated| Arc::ptr_eq(&animated.original, material))?.copy.clone()
        };
        for (index, part) in parts.iter().enumerate().filter(|_| last.is_none()) {
            if let PartKind::Mesh(mesh) = &part.kind
                && mesh.materials.iter().any(|material| copy_of(material).is_some())
            {
                let own = mesh.materials.iter().map(|material| copy_of(material).unwrap_or_else(|| material.clone()));
                give(index, Change::Materials(own.collect()));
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
