//! A scene in an egui panel.

use egui::{Color32, PointerButton, Rect, Sense, TextureId, pos2};
use glam::{DAffine3, Vec2};

use super::{Orbit, PointerInput, Tools};
use crate::{
    asset::Projection,
    command::{CommandError, Hit, PixelFormat, View, Viewport, Writer},
    render::Renderer,
};

/// A widget that shows a view: drag to orbit, right- or middle-drag to pan, scroll to zoom, click to pick.
///
/// Its renderer must be [on egui's device](Renderer::for_device). Show each panel, then end the renderer's frame:
///
/// ```no_run
/// # use proscenium::{embed::*, render::Renderer};
/// # fn ui(ui: &mut egui::Ui, renderer: &mut Renderer, scene: &mut Scene, panel: &mut Panel) -> Result<(), Box<dyn std::error::Error>> {
/// scene.update(renderer.writer(), ui.input(|input| input.stable_dt))?;
/// let shown = panel.show(ui, renderer, scene.view((0, 0), &panel.orbit))?;
/// if let Some(hit) = shown.picked {
///     println!("{:?}", hit.and_then(|hit| scene.object_of(hit.proxy)));
/// }
/// renderer.end_frame()?;
/// # Ok(()) }
/// ```
///
/// With [`frame_lag`](crate::render::RendererOptions::frame_lag) the picture is a frame late, so the panel repaints all
/// the time; without it, only when egui does. egui takes pictures to be premultiplied, so give the view an opaque
/// background. Dropping the panel frees its textures.
pub struct Panel {
    /// Its camera.
    pub orbit: Orbit,
    /// Whether a click can land on a blended or transmissive thing.
    pub picks_see_through: bool,
    /// Whether a drag with Shift selects by rectangle. The default is false.
    pub selects_by_rectangle: bool,
    /// Its gizmo, ruler, axis cube and legend. The panel sets their scale, and what they pick.
    pub tools: Tools,
    state: egui_wgpu::RenderState,
    viewport: Viewport,
    texture: Option<(TextureId, wgpu::TextureView)>,
}

/// What came of showing a [`Panel`].
#[derive(Debug)]
#[non_exhaustive]
pub struct PanelResponse {
    /// egui's own.
    pub response: egui::Response,
    /// The view as it was drawn.
    pub view: View,
    /// In the frame in which a click's answer arrives: what it hit, if anything.
    pub picked: Option<Option<Hit>>,
    /// The same for a rectangle: one hit on each thing that is seen in it.
    pub selected: Option<Vec<Hit>>,
    /// The gizmo's drag in this frame, for [`Scene::move_part`](super::Scene::move_part).
    pub moved: Option<DAffine3>,
}

impl PanelResponse {
    /// Where a point of the world is on egui's screen, for a label; `None` if it is outside the panel.
    pub fn screen_position(&self, point: glam::Vec3) -> Option<egui::Pos2> {
        let share = self.view.project(point)? / self.view.size.as_vec2();
        Some(self.response.rect.lerp_inside(egui::vec2(share.x, share.y))).filter(|&at| self.response.rect.contains(at))
    }
}

impl Panel {
    /// eframe has the state in its `CreationContext::wgpu_render_state`.
    pub fn new(state: &egui_wgpu::RenderState, writer: &mut Writer) -> Self {
        let viewport = writer.create_viewport(PixelFormat::Rgba8Unorm);
        Self {
            orbit: Orbit::default(),
            picks_see_through: true,
            selects_by_rectangle: false,
            tools: Tools::default(),
            state: state.clone(),
            viewport,
            texture: None,
        }
    }

    /// Fills the room that `ui` has left. It sets the view's size and camera, and leaves the rest as given.
    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        renderer: &mut Renderer,
        mut view: View,
    ) -> Result<PanelResponse, CommandError> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let in_pixels = |points: egui::Vec2| Vec2::new(points.x, points.y) * ui.pixels_per_point();
        view.size = in_pixels(rect.size()).round().as_uvec2();
        self.orbit.aim(&mut view);
        (self.tools.scale, self.tools.picks_see_through) = (ui.pixels_per_point(), self.picks_see_through);
        let mut had_pointer = self.tools.has_pointer();
        for input in self.pointer_inputs(ui, &response) {
            self.tools.handle(input, renderer.writer(), &view, &mut self.orbit)?;
            had_pointer |= self.tools.has_pointer();
        }
        if !had_pointer {
            self.steer(ui, &response, &view);
        }
        self.orbit.aim(&mut view);
        let was_waiting = self.tools.is_waiting();
        let super::ToolEvents { picked, selected, moved } = self.tools.take_events();
        self.tools.paint(&mut view);
        renderer.writer().draw_to(&self.viewport, &view)?;

        let latest = renderer.texture(&self.viewport);
        if latest != self.texture.as_ref().map(|(_, texture)| texture) {
            self.forget_texture();
            let register = |texture: &wgpu::TextureView| {
                self.state.renderer.write().register_native_texture(
                    &self.state.device,
                    texture,
                    wgpu::FilterMode::Linear,
                )
            };
            self.texture = latest.map(|texture| (register(texture), texture.clone()));
        }
        if let Some((id, _)) = self.texture {
            ui.painter().image(id, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
        let fits =
            latest.is_some_and(|latest| (latest.texture().width(), latest.texture().height()) == view.size.into());
        if !fits || was_waiting || moved.is_some() || renderer.has_frame_lag() {
            ui.ctx().request_repaint();
        }
        Ok(PanelResponse { response, view, picked, selected, moved })
    }

    /// A press counts only if nothing covers the panel there.
    fn pointer_inputs(&self, ui: &egui::Ui, response: &egui::Response) -> Vec<PointerInput> {
        let (scale, is_ours) = (
            ui.pixels_per_point(),
            response.is_pointer_button_down_on() || response.clicked() || response.drag_stopped(),
        );
        let pixel = |at: egui::Pos2| Vec2::new(at.x - response.rect.min.x, at.y - response.rect.min.y) * scale;
        let input_of = |event: &egui::Event| match *event {
            egui::Event::PointerMoved(at) => Some(PointerInput::Moved(pixel(at))),
            egui::Event::PointerButton { button: PointerButton::Primary, pressed: false, .. } => {
                Some(PointerInput::Released)
            }
            egui::Event::PointerButton { button: PointerButton::Primary, pos, modifiers, .. } if is_ours => {
                let selects = modifiers.shift && self.selects_by_rectangle;
                Some(if selects {
                    PointerInput::PressedToSelect(pixel(pos))
                } else {
                    PointerInput::Pressed(pixel(pos))
                })
            }
            _ => None,
        };
        ui.input(|input| input.events.iter().filter_map(input_of).collect())
    }

    fn steer(&mut self, ui: &egui::Ui, response: &egui::Response, view: &View) {
        /// The points that egui scrolls for one notch of a wheel.
        const NOTCH: f32 = 40.0;
        let drag = Vec2::new(response.drag_delta().x, response.drag_delta().y) / response.rect.height().max(1.0);
        let fov = if let Projection::Perspective { vertical_fov, .. } = view.projection {
            vertical_fov
        } else {
            std::f32::consts::FRAC_PI_4
        };
        if response.dragged_by(PointerButton::Primary) {
            self.orbit.rotate(drag)
        } else {
            self.orbit.pan(drag, fov)
        }
        if response.hovered() {
            self.orbit.zoom(ui.input(|input| input.smooth_scroll_delta().y) / NOTCH);
        }
    }

    fn forget_texture(&mut self) {
        if let Some((id, _)) = self.texture.take() {
            self.state.renderer.write().free_texture(&id);
        }
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        self.forget_texture();
    }
}

impl std::fmt::Debug for Panel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Panel").field("orbit", &self.orbit).finish_non_exhaustive()
    }
}
