use std::sync::Arc;

use glam::{DAffine3, Vec2};

use super::{
    Gizmo, Legend, Ruler,
    axis_cube::AxisCube,
    gizmo::Handle,
    painter::{HIGHLIGHT, Painter, TextPictures, faded},
};
use crate::{
    asset::Font,
    command::{CommandError, Hit, IdImage, Request, View, Writer},
    embed::orbit::Orbit,
};

/// A press that moves no more points than this is a click.
const CLICK_SLACK: f32 = 5.0;

/// What the pointer and its main button do. Positions are in pixels from the view's top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PointerInput {
    /// With the button up or down.
    Moved(Vec2),
    /// The button goes down.
    Pressed(Vec2),
    /// The same with the key for a selection by rectangle, such as Shift.
    PressedToSelect(Vec2),
    /// The button goes up.
    Released,
}

/// What the pointer has done since the last [`Tools::take_events`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ToolEvents {
    /// The answer to a click: what it hit, if anything. A ruler takes the clicks while there is one.
    pub picked: Option<Option<Hit>>,
    /// The answer to a rectangle: [one hit](IdImage::hits) on each thing that is seen in it.
    pub selected: Option<Vec<Hit>>,
    /// The gizmo's drag, as a transform of the world: see [`Scene::move_part`](crate::embed::Scene::move_part).
    pub moved: Option<DAffine3>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Press {
    /// The host's camera has it. It may still be a click.
    Camera {
        is_click: bool,
    },
    AxisCube,
    Gizmo(Handle),
    Rectangle,
}

/// Picking, selection by rectangle, a gizmo, a ruler, an axis cube and a legend, for any window system.
///
/// Give it the pointer, take its events, and have it paint each frame's view. An egui `Panel` does so by itself.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tools {
    /// Whether there is a cube in the top right corner, which shows the world's axes and takes the camera to them.
    pub has_axis_cube: bool,
    /// Handles to drag.
    pub gizmo: Option<Gizmo>,
    /// While there is one, clicks set its ends.
    pub ruler: Option<Ruler>,
    /// Shown in the bottom right corner.
    pub legend: Option<Legend>,
    /// Whether a click or a rectangle can land on a blended or transmissive thing. The default is true.
    pub picks_see_through: bool,
    /// Pixels in a point: the screen's scale factor.
    pub scale: f32,
    font: Option<Font>,
    pictures: TextPictures,
    pointer: Option<Vec2>,
    /// With where it began.
    press: Option<(Press, Vec2)>,
    pick: Option<Request<Option<Hit>>>,
    selection: Option<Request<IdImage>>,
    moved: Option<DAffine3>,
}

impl Default for Tools {
    /// With nothing shown.
    fn default() -> Self {
        Self {
            has_axis_cube: false,
            gizmo: None,
            ruler: None,
            legend: None,
            picks_see_through: true,
            scale: 1.0,
            font: None,
            pictures: TextPictures::default(),
            pointer: None,
            press: None,
            pick: None,
            selection: None,
            moved: None,
        }
    }
}

impl Tools {
    /// Replaces the default font of its text.
    pub fn set_font(&mut self, font: Font) {
        (self.font, self.pictures) = (Some(font), TextPictures::default());
    }

    /// Whether a tool has the pointer, so that the host is not to move its camera by this drag.
    pub fn has_pointer(&self) -> bool {
        self.press.is_some_and(|(press, _)| !matches!(press, Press::Camera { .. }))
    }

    /// Whether an answer is on its way, so that a host that draws only on change is to go on.
    pub fn is_waiting(&self) -> bool {
        self.pick.is_some() || self.selection.is_some()
    }

    /// `view` is the one that the user sees. A click on the axis cube turns the orbit.
    pub fn handle(
        &mut self,
        input: PointerInput,
        writer: &mut Writer,
        view: &View,
        orbit: &mut Orbit,
    ) -> Result<(), CommandError> {
        match input {
            PointerInput::Moved(pixel) => self.move_to(view, pixel),
            PointerInput::Pressed(pixel) => {
                let on_cube = self.axis_cube(view).and_then(|cube| cube.direction_at(pixel)).map(|_| Press::AxisCube);
                let press = on_cube.or_else(|| self.gizmo?.handle_at(view, self.scale, pixel).map(Press::Gizmo));
                (self.press, self.pointer) =
                    (Some((press.unwrap_or(Press::Camera { is_click: true }), pixel)), Some(pixel));
            }
            PointerInput::PressedToSelect(pixel) => {
                (self.press, self.pointer) = (Some((Press::Rectangle, pixel)), Some(pixel))
            }
            PointerInput::Released => return self.release(writer, view, orbit),
        }
        Ok(())
    }

    fn axis_cube(&self, view: &View) -> Option<AxisCube> {
        self.has_axis_cube.then(|| AxisCube::new(view, self.scale))
    }

    fn move_to(&mut self, view: &View, pixel: Vec2) {
        let from = self.pointer.replace(pixel).unwrap_or(pixel);
        match (&mut self.press, &mut self.gizmo) {
            (Some((Press::Camera { is_click }, start)), _) => {
                *is_click &= start.distance(pixel) <= CLICK_SLACK * self.scale
            }
            (Some((Press::Gizmo(handle), _)), Some(gizmo)) if from != pixel => {
                match gizmo.drag(view, *handle, [from, pixel]) {
                    Some(step) => self.moved = Some(step * self.moved.unwrap_or_default()),
                    // Past the horizon the drag waits, and goes on from where it was.
                    None => self.pointer = Some(from),
                }
            }
            _ => {}
        }
    }

    fn release(&mut self, writer: &mut Writer, view: &View, orbit: &mut Orbit) -> Result<(), CommandError> {
        let Some(((press, start), pixel)) = self.press.take().zip(self.pointer) else { return Ok(()) };
        match press {
            Press::Camera { is_click: true } => {
                self.pick = Some(writer.pick(view, pixel.as_uvec2(), self.picks_see_through)?)
            }
            Press::Rectangle => {
                self.selection =
                    Some(writer.read_ids_in(view, [start, pixel].map(|at| at.as_uvec2()), self.picks_see_through)?)
            }
            Press::AxisCube => AxisCube::new(view, self.scale)
                .direction_at(pixel)
                .into_iter()
                .for_each(|way| orbit.look_from_direction(way)),
            _ => {}
        }
        Ok(())
    }

    /// The answers that have arrived, and the gizmo's drag.
    pub fn take_events(&mut self) -> ToolEvents {
        let (mut picked, selected) =
            (self.pick.as_ref().and_then(Request::take), self.selection.as_ref().and_then(Request::take));
        self.pick.take_if(|_| picked.is_some());
        self.selection.take_if(|_| selected.is_some());
        if let Some(ruler) = &mut self.ruler {
            picked.take().flatten().into_iter().for_each(|hit| ruler.add(hit.precise_position));
        }
        ToolEvents { picked, selected: selected.map(|ids| ids.hits().collect()), moved: self.moved.take() }
    }

    /// Adds what it shows to a view's overlay. The view must have its size and camera.
    pub fn paint(&mut self, view: &mut View) {
        let rectangle =
            self.press.filter(|(press, _)| *press == Press::Rectangle).map(|(_, start)| start).zip(self.pointer);
        if !self.has_axis_cube
            && self.gizmo.is_none()
            && self.ruler.is_none()
            && self.legend.is_none()
            && rectangle.is_none()
        {
            return;
        }
        let (cube, scale) =
            (self.axis_cube(view), if self.scale.is_nan() { 1.0 } else { self.scale.clamp(0.25, 16.0) });
        let hovering = self.pointer.filter(|_| self.press.is_none_or(|(press, _)| press == Press::AxisCube));
        self.pictures.drop_unused();
        let (overlay, font) =
            (view.overlay.take().map(Arc::unwrap_or_clone).unwrap_or_default(), self.font.get_or_insert_default());
        let mut painter = Painter { overlay, size: view.size, scale, font, pictures: &mut self.pictures };

        self.ruler.iter().for_each(|ruler| ruler.paint(&mut painter, view));
        if let Some(gizmo) = &self.gizmo {
            let dragged = if let Some((Press::Gizmo(handle), _)) = self.press { Some(handle) } else { None };
            gizmo.paint(&mut painter, view, dragged.or_else(|| gizmo.handle_at(view, scale, hovering?)));
        }
        self.legend.iter().for_each(|legend| legend.paint(&mut painter));
        cube.iter().for_each(|cube| cube.paint(&mut painter, hovering.and_then(|pixel| cube.direction_at(pixel))));
        if let Some((from, to)) = rectangle {
            let corners = [from, from.with_x(to.x), to, to.with_x(from.x), from];
            painter.polygon(&corners[..4], faded(HIGHLIGHT, 0.15));
            corners.windows(2).for_each(|ends| painter.line(ends[0], ends[1], 1.0, HIGHLIGHT));
        }
        view.overlay = Some(Arc::new(painter.overlay));
    }
}
