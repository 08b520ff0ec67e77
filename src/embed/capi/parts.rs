//! The header's types and functions for a model's parts, and for sections.
#![allow(clippy::missing_safety_doc, reason = "the header's first lines say what every pointer must be")]

use std::ffi::{CString, c_char};

use glam::{DVec3, Quat};

use super::{
    arguments::{Outcome, given, text, values},
    context::{Context, Stage, with},
    effects::first_mesh_and_material,
    types::*,
};
use crate::{
    command::{Cut, CutShape, checks::check_tint},
    embed::{PartId, PartStyle},
};

/// How a part is shown. All zeros change nothing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumStyle {
    is_hidden: bool,
    /// Whether `tint` is multiplied into its colours.
    is_tinted: bool,
    tint: ProsceniumVec3,
    /// Above 0, it is see-through at this opacity, whatever its materials.
    ghost: f32,
    /// A model whose first material takes the place of all the part's own, or 0.
    material: ProsceniumModel,
    /// Bits by which cuts choose it. With 0 it has those of the node above it, or else 1.
    cut_groups: u8,
}

/// It removes the side that `vector` points to.
pub const PROSCENIUM_CUT_PLANE: u32 = 0;
/// It removes all outside a box whose size is `vector`.
pub const PROSCENIUM_CUT_BOX: u32 = 1;
/// It removes all inside such a box.
pub const PROSCENIUM_CUT_HOLE: u32 = 2;

/// A section plane or box.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumCut {
    /// `PROSCENIUM_CUT_PLANE`, `PROSCENIUM_CUT_BOX` or `PROSCENIUM_CUT_HOLE`.
    shape: u32,
    /// A point of the plane, or the middle of the box. The camera's origin does not count.
    position: [f64; 3],
    vector: ProsceniumVec3,
    /// A box's, as a quaternion's X, Y, Z and W. All zeros leave it along the axes.
    rotation: [f32; 4],
    /// It leaves whole what is only in these groups.
    spared_groups: u8,
    /// Whether the cut faces of closed meshes are left open.
    is_open: bool,
}

impl ProsceniumCut {
    fn cut(&self) -> Outcome<Cut> {
        let (position, vector) = (DVec3::from(self.position), vector(self.vector));
        let rotation = if self.rotation == [0.0; 4] { Quat::IDENTITY } else { rotation(self.rotation)? };
        let cut = match self.shape {
            PROSCENIUM_CUT_PLANE => Cut::plane(position, vector),
            PROSCENIUM_CUT_BOX => Cut { rotation, ..Cut::new(CutShape::Box(vector), position) },
            PROSCENIUM_CUT_HOLE => Cut { rotation, ..Cut::new(CutShape::Hole(vector), position) },
            shape => return Err(format!("{shape} is not a shape of cut").into()),
        };
        let cut = Cut { groups: !self.spared_groups, is_capped: !self.is_open, ..cut };
        Ok(Some(cut)
            .filter(Cut::is_valid)
            .ok_or("a cut has a normal of zero, a size below zero, or a number that is not finite")?)
    }
}

/// Finds a model's first node of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_find_part(
    renderer: ProsceniumRenderer,
    object: ProsceniumObject,
    name: *const c_char,
    out: Option<&mut ProsceniumPart>,
) -> bool {
    with(renderer, |context| {
        // SAFETY: the caller's promise.
        let joint = context.stage.scene.joint(object_id(object), unsafe { text(name, "name") }?)?;
        *given(out, "out")? = PartId::from(joint).into();
        Ok(())
    })
}

/// Gives a node's name, which lasts until this is next called for the renderer. It fails past a model's last node.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_part_name(
    renderer: ProsceniumRenderer,
    part: ProsceniumPart,
    out: Option<&mut *const c_char>,
) -> bool {
    with(renderer, |Context { stage, .. }| {
        stage.name = CString::new(stage.scene.part_name(part)?.replace('\0', " "))?;
        *given(out, "out")? = stage.name.as_ptr();
        Ok(())
    })
}

/// Hides, tints, restyles or ghosts a part. Other objects of the same model are not touched.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_set_style(
    renderer: ProsceniumRenderer,
    part: ProsceniumPart,
    style: Option<&ProsceniumStyle>,
) -> bool {
    with(renderer, |context| {
        let &ProsceniumStyle { is_hidden, is_tinted, tint, ghost, material, cut_groups } = given(style, "style")?;
        let style = PartStyle {
            is_hidden,
            tint: if is_tinted { vector(tint).extend(1.0) } else { glam::Vec4::ONE },
            material: (material != 0)
                .then(|| first_mesh_and_material(context, material))
                .transpose()?
                .map(|first| first.1),
            ghost: Some(ghost).filter(|&ghost| ghost != 0.0),
            cut_groups: Some(cut_groups).filter(|&groups| groups != 0),
        };
        check_tint(style.whole_tint().into())?;
        Ok(context.stage.scene.set_style(part, style)?)
    })
}

/// Draws an outline around `count` parts, in place of the last ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_outline(
    renderer: ProsceniumRenderer,
    parts: *const ProsceniumPart,
    count: usize,
) -> bool {
    with(renderer, |Context { stage: Stage { outlined, .. }, .. }| {
        // SAFETY: the caller's promise.
        *outlined = unsafe { values(parts, count, "parts") }?.iter().map(|&part| part.into()).collect();
        Ok(())
    })
}

/// Moves each of a model's meshes away from its middle, by this many times its distance. 0 puts them back.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_explode(renderer: ProsceniumRenderer, object: ProsceniumObject, amount: f32) -> bool {
    with(renderer, |context| {
        let amount = Some(amount).filter(|amount| amount.is_finite()).ok_or("the amount is not finite")?;
        Ok(context.stage.scene.explode(object_id(object), amount)?)
    })
}

/// Replaces the view's cuts with up to 8 others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn proscenium_set_cuts(
    renderer: ProsceniumRenderer,
    cuts: *const ProsceniumCut,
    count: usize,
) -> bool {
    with(renderer, |context| {
        if count > Cut::LIMIT {
            return Err(format!("{count} cuts were given, and a view can have {}", Cut::LIMIT).into());
        }
        // SAFETY: the caller's promise.
        context.stage.view.cuts =
            unsafe { values(cuts, count, "cuts") }?.iter().map(ProsceniumCut::cut).collect::<Outcome<_>>()?;
        Ok(())
    })
}
