//! The header's types and functions for selecting, the gizmo, the ruler and the axis cube.

use glam::{Vec2, Vec3};

use super::{
    arguments::{Outcome, given},
    context::{Context, Stage, with},
    types::*,
};
use crate::{
    command::Hit,
    embed::{Gizmo, GizmoMode, PointerInput, Ruler},
};

/// Hits that last until the renderer's next call that gives any.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumHits {
    hits: *const ProsceniumPartHit,
    count: usize,
}

/// What `proscenium_pointer` has done.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ProsceniumPointerResult {
    /// Whether a tool has this drag, so that it is not to move your camera.
    is_taken: bool,
    /// Whether a click or a rectangle has ended. `selected` has what it hit, if anything.
    has_selected: bool,
    selected: ProsceniumHits,
    /// Where the camera is, from its origin. A click on the axis cube moves it.
    eye: ProsceniumVec3,
    /// The ruler's length, or NaN until it has both ends.
    length: f64,
}

/// No gizmo.
pub const PROSCENIUM_GIZMO_NONE: u32 = 0;
/// Along an axis, or in the plane of two.
pub const PROSCENIUM_GIZMO_MOVE: u32 = 1;
/// About an axis.
pub const PROSCENIUM_GIZMO_TURN: u32 = 2;
/// Along an axis, or evenly from the middle.
pub const PROSCENIUM_GIZMO_SCALE: u32 = 3;

/// With the button up or down.
pub const PROSCENIUM_POINTER_MOVED: u32 = 0;
/// The main button goes down.
pub const PROSCENIUM_POINTER_PRESSED: u32 = 1;
/// The same with your key for a selection by rectangle.
pub const PROSCENIUM_POINTER_PRESSED_TO_SELECT: u32 = 2;
/// The main button goes up.
pub const PROSCENIUM_POINTER_RELEASED: u32 = 3;

fn lend(Stage { scene, hits, .. }: &mut Stage, found: impl IntoIterator<Item = Hit>) -> ProsceniumHits {
    let named = |hit: Hit| {
        let (instance, position) = (hit.instance.map_or(-1, i64::from), hit.precise_position.to_array());
        Some(ProsceniumPartHit { part: scene.part_of(hit.proxy)?.into(), instance, position })
    };
    *hits = found.into_iter().filter_map(named).collect();
    ProsceniumHits { hits: hits.as_ptr(), count: hits.len() }
}

/// Waits for one hit on each part, instance and point that is seen between two pixels, both included. Give a pixel twice to
/// pick. `see_through` is as for `proscenium_pick`.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_select(
    renderer: ProsceniumRenderer,
    x0: u32,
    y0: u32,
    x1: u32,
    y1: u32,
    see_through: bool,
    out: Option<&mut ProsceniumHits>,
) -> bool {
    with(renderer, |context| {
        let out = given(out, "out")?;
        context.update(0.0)?;
        let request = context.renderer.writer().read_ids_in(&context.stage.view, [(x0, y0), (x1, y1)], see_through)?;
        *out = lend(context.stage, context.renderer.wait_for(request)?.hits());
        Ok(())
    })
}

/// Shows or hides the axis cube and the ruler, which takes the clicks while it is there. `scale` is the pixels in a point of
/// the screen, such as 1 or 2.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_set_tools(renderer: ProsceniumRenderer, axis_cube: bool, ruler: bool, scale: f32) -> bool {
    with(renderer, |Context { stage: Stage { tools, .. }, .. }| {
        tools.scale =
            Some(scale).filter(|scale| (0.25..=16.0).contains(scale)).ok_or("the scale is not from 0.25 to 16")?;
        (tools.has_axis_cube, tools.ruler) = (axis_cube, ruler.then(|| tools.ruler.take().unwrap_or_default()));
        Ok(())
    })
}

/// Puts handles on a part, which then follows their drags. With `PROSCENIUM_GIZMO_NONE`, the part is not looked at.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_set_gizmo(renderer: ProsceniumRenderer, part: ProsceniumPart, mode: u32) -> bool {
    with(renderer, |context| {
        let mode = match mode {
            PROSCENIUM_GIZMO_NONE => None,
            PROSCENIUM_GIZMO_MOVE => Some(GizmoMode::Move),
            PROSCENIUM_GIZMO_TURN => Some(GizmoMode::Turn),
            PROSCENIUM_GIZMO_SCALE => Some(GizmoMode::Scale),
            _ => return Err(format!("{mode} is not a mode of the gizmo").into()),
        };
        context.update(0.0)?;
        let Stage { scene, tools, gizmo_part, .. } = context.stage;
        tools.gizmo = mode.map(|mode| scene.pivot(part).map(|pivot| Gizmo::new(mode, pivot))).transpose()?;
        *gizmo_part = mode.map(|_| part.into());
        Ok(())
    })
}

fn inputs(event: u32, pixel: Vec2) -> Outcome<[PointerInput; 2]> {
    let second = match event {
        PROSCENIUM_POINTER_MOVED => PointerInput::Moved(pixel),
        PROSCENIUM_POINTER_PRESSED => PointerInput::Pressed(pixel),
        PROSCENIUM_POINTER_PRESSED_TO_SELECT => PointerInput::PressedToSelect(pixel),
        PROSCENIUM_POINTER_RELEASED => PointerInput::Released,
        _ => return Err(format!("{event} is not an event of the pointer").into()),
    };
    Ok([PointerInput::Moved(Some(pixel).filter(|pixel| pixel.is_finite()).ok_or("the pixel is not finite")?), second])
}

/// Gives the tools an event of the pointer, at a pixel from the top left. The end of a click or a rectangle waits for its hits.
#[unsafe(no_mangle)]
pub extern "C" fn proscenium_pointer(
    renderer: ProsceniumRenderer,
    event: u32,
    x: f32,
    y: f32,
    out: Option<&mut ProsceniumPointerResult>,
) -> bool {
    with(renderer, |context| {
        let (out, inputs) = (given(out, "out")?, inputs(event, Vec2::new(x, y))?);
        context.update(0.0)?;
        let Stage { scene, view, orbit, tools, gizmo_part, .. } = context.stage;
        let (before, had_pointer) = (*orbit, tools.has_pointer());
        inputs.into_iter().try_for_each(|input| tools.handle(input, context.renderer.writer(), view, orbit))?;
        if *orbit != before {
            view.world_from_view = orbit.transform().into();
        }
        if tools.is_waiting() {
            context.renderer.flush()?;
        }
        let events = tools.take_events();
        gizmo_part.zip(events.moved).map_or(Ok(()), |(part, step)| scene.move_part(part, step))?;
        let hits = events.selected.or(events.picked.map(Vec::from_iter));
        *out = ProsceniumPointerResult {
            is_taken: had_pointer || tools.has_pointer(),
            eye: bytemuck::cast(Vec3::from(view.world_from_view.translation)),
            length: tools.ruler.as_ref().and_then(Ruler::length).unwrap_or(f64::NAN),
            has_selected: hits.is_some(),
            selected: lend(context.stage, hits.unwrap_or_default()),
        };
        Ok(())
    })
}
