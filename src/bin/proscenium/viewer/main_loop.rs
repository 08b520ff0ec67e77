//! The viewer's frame: input, the world, the panels, and then only as much drawing as has something new to show.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use anyhow::Result;
use proscenium::{
    app::Stage,
    command::{Background, Fence, Overlay, PixelFormat, View, Viewport},
    egui,
    embed::{GizmoMode, Orbit, PointerInput, Ruler},
    glam::{UVec2, Vec2, Vec3},
    input::{Button, Event, Key},
    render::{Renderer, Threading},
    ui::Interface,
};

use super::{
    camera,
    dialog::{Dialog, Outcome},
    keys,
    keys::Action,
    opening::{First, WATCH_INTERVAL},
    panels,
    panels::{Panels, Switches},
    state,
    state::{Place, State},
    theme,
};
use crate::{
    args::{DEBUG_VIEWS, Quality, WindowArgs},
    interrupt,
    look::Look,
    output,
    show::refine,
};

/// After the last change, this many frames bring its statistics back and let the panels come to rest.
const SETTLING_FRAMES: u32 = 4;

/// A window that is narrower than this many points opens without its panels.
const NARROWEST_WITH_PANELS: f32 = 800.0;

/// All that the scene's picture depends on, beside the packets.
#[derive(PartialEq)]
struct Drawn {
    look: Look,
    orbit: Orbit,
    camera: Option<(usize, usize)>,
    selection: Vec<Place>,
    size: UVec2,
}

struct Viewer {
    state: State,
    interface: Interface,
    panels: Panels,
    shows_panels: bool,
    shows_keys: bool,
    dialog: Option<Dialog>,
    actions: Vec<Action>,
    /// Whether the key that is down asked for an action. What it types, even frames later, is then for no text field.
    holds_shortcut: bool,
    /// Of the next key event, if that is not its own.
    key_position: Option<Key>,
    viewport: Viewport,
    /// The scene's top left in the window.
    corner: UVec2,
    drawn: Option<(Drawn, View)>,
    /// Whether what is drawn is a refined still.
    is_refined: bool,
    quits: bool,
}

pub fn run(stage: &mut Stage, first: First, mut look: Look, args: &WindowArgs) -> Result<()> {
    if args.look.quality.is_none() && stage.renderer.adapter().is_software {
        look.quality = Quality::Fast;
    }
    let (mut window_size, mut next) = (stage.size().max(UVec2::ONE), stage.next_frame());
    let mut viewer = Viewer::new(stage, first, look, args)?;
    interrupt::listen();
    let (mut frames, mut restless) = (0, SETTLING_FRAMES);
    while let Some(seconds) = next {
        let is_resized = stage.size() != window_size && stage.size().min_element() > 0;
        let has_input = is_resized || !stage.events().is_empty() || !stage.dropped_files().is_empty();
        if viewer.state.detail.send(stage.renderer.writer())? {
            (viewer.drawn, restless) = (None, SETTLING_FRAMES);
        }
        if has_input | viewer.state.watch_files() | viewer.state.messages.expire() || args.frames.is_some() {
            restless = SETTLING_FRAMES;
        }
        if restless == 0 {
            stage.wait_for_input(WATCH_INTERVAL);
        } else {
            window_size = if is_resized { stage.size() } else { window_size };
            let is_busy = viewer.frame(stage, if args.frames.is_some() { 1.0 / 60.0 } else { seconds })?;
            (restless, frames) = (if is_busy { SETTLING_FRAMES } else { restless - 1 }, frames + 1);
        }
        next = if viewer.quits || interrupt::has_come() || args.frames == Some(frames) {
            None
        } else {
            stage.next_frame()
        };
    }
    if let Some(file) = &args.screenshot {
        viewer.save(&mut stage.renderer, window_size, file)?;
    }
    Ok(stage.renderer.flush()?)
}

impl Viewer {
    fn new(stage: &mut Stage, first: First, look: Look, args: &WindowArgs) -> Result<Self> {
        let mut scales = stage
            .events()
            .iter()
            .filter_map(|event| if let Event::Scaled(scale) = event { Some(*scale) } else { None });
        let (scale, size) = (scales.next_back().unwrap_or(1.0), stage.size().max(UVec2::ONE));
        let shows_panels = size.x as f32 / scale >= NARROWEST_WITH_PANELS;
        // A screenshot is of the whole window, and is framed as `render` frames it.
        let room =
            if shows_panels && args.screenshot.is_none() { Vec2::from(panels::ROOM) * scale } else { Vec2::ZERO };
        let writer = stage.renderer.writer();
        Ok(Self {
            state: State::new(writer, first, look, &args.look, size.saturating_sub(room.as_uvec2()).max(UVec2::ONE))?,
            interface: theme::interface(),
            panels: Panels::new(Switches {
                is_threaded: args.gpu.threading == Threading::Threaded,
                has_frame_lag: true,
            }),
            shows_panels,
            shows_keys: false,
            dialog: None,
            actions: Vec::new(),
            holds_shortcut: false,
            key_position: None,
            viewport: writer.create_viewport(PixelFormat::Rgba8Unorm),
            corner: UVec2::ZERO,
            drawn: None,
            is_refined: false,
            quits: false,
        })
    }

    /// Returns whether anything is still under way.
    fn frame(&mut self, stage: &mut Stage, seconds: f32) -> Result<bool> {
        let (started, fence, size) = (Instant::now(), stage.renderer.writer().fence(), stage.size());
        for event in stage.events().to_vec() {
            self.handle(event, &mut stage.renderer)?;
        }
        self.state.open(stage.dropped_files());
        if self.state.finish_opening(stage.renderer.writer())? {
            stage.set_title(state::title(&self.state.files()));
            self.drawn = None;
        }
        let renderer = &mut stage.renderer;
        self.state.follow_tools()?;
        let is_flying = self.state.camera.advance(&mut self.state.show, seconds)?;
        self.state.show.world.tick(seconds);
        let widgets = self.lay_out(renderer, size, seconds)?;
        if let Some(swarm) = &mut self.state.swarm {
            swarm.update(&mut self.state.show.world)?;
        }
        std::mem::take(&mut self.actions).into_iter().try_for_each(|action| self.act(action, renderer))?;

        let has_drawn = self.draw_scene(renderer, fence)?;
        let overlay = self.compose(&widgets);
        let mut whole = View::new(self.state.show.world.scene()?, size, Orbit::default().transform());
        (whole.layers, whole.background, whole.overlay) =
            (0, Background::Color(Vec3::splat(0.01)), Some(Arc::new(overlay)));
        renderer.writer().draw(&whole)?;
        let (number, work) = (renderer.writer().frame(), started.elapsed());
        renderer.end_frame()?;
        if has_drawn {
            self.panels.timeline.add(number, started, work);
        }
        self.panels.timeline.note(renderer.stats());
        self.state.show.report(renderer, &mut self.state.messages.warnings);
        let is_incomplete = renderer.stats().is_incomplete;
        stage.serve_text(self.interface.take_text_requests());
        Ok(has_drawn
            || is_incomplete
            || is_flying
            || self.state.is_animated()
            || self.state.handling.tools.is_waiting()
            || !self.interface.is_settled())
    }

    fn handle(&mut self, event: Event, renderer: &mut Renderer) -> Result<()> {
        // The camera's keys go by position, and the shortcuts by their letters.
        let by_position = match (event, self.key_position.take()) {
            (Event::KeyPosition(position), _) => {
                self.key_position = Some(position);
                return Ok(());
            }
            (Event::Key(_, is_down), Some(position)) => Event::Key(position, is_down),
            _ => event,
        };
        let context = self.interface.context();
        let is_covered = self.dialog.is_some() || self.shows_keys || egui::Popup::is_any_open(context);
        let has_keys = self.dialog.is_none() && !context.egui_wants_keyboard_input();
        let is_ours =
            if matches!(event, Event::Key(..)) { has_keys } else { !is_covered && self.cursor_in_scene().is_some() };
        if let Event::Key(key, is_down) = event {
            let action = keys::action_of(key)
                .filter(|_| !camera::is_move(by_position))
                .filter(|_| is_down && has_keys && !(is_covered && key == Key::Escape));
            self.holds_shortcut = action.is_some();
            self.actions.extend(action);
        }
        match event {
            // egui would move its focus with Tab, and then have all the keys.
            Event::Key(Key::Tab, _) => {}
            Event::Text(_) if self.holds_shortcut => {}
            _ => self.interface.handle(&event),
        }
        self.give_to_tools(event, is_ours, renderer);
        let State { camera, show, size, handling, .. } = &mut self.state;
        camera.handle(
            by_position,
            is_ours && !(handling.tools.has_pointer() && matches!(event, Event::Button(..))),
            show,
            *size,
        )
    }

    fn give_to_tools(&mut self, event: Event, is_ours: bool, renderer: &mut Renderer) {
        let (State { camera, show, handling, .. }, corner) = (&mut self.state, self.corner.as_vec2());
        let input = match (event, camera.cursor.filter(|_| is_ours)) {
            (Event::CursorMoved(cursor), _) => PointerInput::Moved(cursor - corner),
            (Event::Button(Button::Left, true), Some(at)) if camera.holds(Key::Control) => {
                PointerInput::PressedToSelect(at - corner)
            }
            (Event::Button(Button::Left, true), Some(at)) => PointerInput::Pressed(at - corner),
            (Event::Button(Button::Left, false) | Event::FocusLost, _) => PointerInput::Released,
            _ => return,
        };
        let (Some((_, view)), before) = (&self.drawn, show.set.orbit) else { return };
        // The view has been drawn, so only a scene that has just been replaced can refuse.
        _ = handling.tools.handle(input, renderer.writer(), view, &mut show.set.orbit);
        show.set.camera.take_if(|_| show.set.orbit != before);
    }

    /// The scene's picture, the tools and the panels. The tools can change without the scene being drawn again.
    fn compose(&mut self, widgets: &Overlay) -> Overlay {
        let (mut overlay, State { handling, show, size, .. }) = (Overlay::default(), &mut self.state);
        overlay.add_viewport(&self.viewport, [self.corner, self.corner + *size]);
        if let Some(mut view) = self.drawn.as_ref().map(|(_, view)| view.clone()) {
            handling.tools.has_axis_cube = self.shows_panels && self.panels.is_inspecting;
            (handling.tools.scale, view.overlay) = (self.interface.context().pixels_per_point(), None);
            handling.tools.legend = show.legend();
            handling.tools.paint(&mut view);
            let mut tools = view.overlay.map(Arc::unwrap_or_clone).unwrap_or_default();
            tools.translate(self.corner);
            overlay.append(&tools);
        }
        overlay.append(widgets);
        overlay
    }

    /// Its pixel there, unless a message or a panel's grip is under it.
    fn cursor_in_scene(&self) -> Option<UVec2> {
        let (cursor, context) = (self.state.camera.cursor?, self.interface.context());
        let (scale, pixel) = (context.pixels_per_point(), cursor - self.corner.as_vec2());
        let grip = if self.shows_panels { 5.0 * scale } else { 0.0 };
        let layer = context.layer_id_at(egui::pos2(cursor.x, cursor.y) / scale);
        let is_inside = pixel.min(self.state.size.as_vec2() - pixel).cmpge(Vec2::new(grip, 0.0)).all();
        (is_inside && layer.is_none_or(|layer| layer.order == egui::Order::Background)).then(|| pixel.as_uvec2())
    }

    fn act(&mut self, action: Action, renderer: &mut Renderer) -> Result<()> {
        let state = &mut self.state;
        match action {
            Action::Open => {
                self.dialog =
                    Some(Dialog::new(state.files().first().and_then(|file| file.parent()).unwrap_or(Path::new("."))))
            }
            Action::Frame => state.frame()?,
            Action::ToggleFlying => state.camera.flies ^= true,
            Action::Pause => state.show.world.set_paused(!state.show.world.is_paused()),
            Action::NextClip => state.play_next_clips()?,
            Action::NextDebugView => {
                let now = DEBUG_VIEWS.iter().position(|&(_, view)| Some(view) == state.show.look.debug);
                let next = DEBUG_VIEWS.get(now.map_or(0, |now| now + 1));
                state.show.look.debug = next.map(|&(_, view)| view);
                state.messages.tell(format!("Debug view: {}", next.map_or("off", |(name, _)| name)));
            }
            Action::Screenshot => {
                let mut names = (1..).map(|number| PathBuf::from(format!("proscenium-{number:03}.png")));
                let (file, size) =
                    (names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default(), state.size);
                match self.save(renderer, size, &file) {
                    Ok(()) => self
                        .state
                        .messages
                        .tell(format!("Saved {}", std::path::absolute(&file).unwrap_or(file).display())),
                    Err(error) => self.state.messages.fail(&error),
                }
            }
            Action::TogglePanels => self.shows_panels ^= true,
            Action::ToggleKeys => self.shows_keys ^= true,
            Action::Back if state.handling.tools.ruler.is_some() => state.handling.tools.ruler = None,
            Action::Back if state.selection.is_some() => state.select(None),
            Action::Back if state.handling.isolated.is_some() => state.toggle_isolation()?,
            Action::Back => self.quits = true,
            Action::ToggleInspection => self.panels.is_inspecting ^= true,
            Action::Measure => {
                state.handling.tools.ruler = state.handling.tools.ruler.take().xor(Some(Ruler::default()))
            }
            Action::Isolate => state.toggle_isolation()?,
            Action::NextGizmo => {
                state.handling.gizmo_mode = match state.handling.gizmo_mode {
                    None => Some(GizmoMode::Move),
                    Some(GizmoMode::Move) => Some(GizmoMode::Turn),
                    Some(GizmoMode::Turn) => Some(GizmoMode::Scale),
                    Some(_) => None,
                }
            }
            Action::LookFrom(side) => camera::take_over(&mut state.show)?.look_from(side),
        }
        Ok(())
    }

    fn save(&mut self, renderer: &mut Renderer, size: UVec2, file: &Path) -> Result<()> {
        let progress = output::Progress::new("Rendering");
        output::write_png(file, &self.state.show.picture(renderer, size, |share| progress.show(share))?)
    }

    /// Runs the panels, and gives the scene what they leave.
    fn lay_out(&mut self, renderer: &mut Renderer, size: UVec2, seconds: f32) -> Result<Overlay> {
        let (mut widgets, mut scene, mut outcome) = (Overlay::default(), egui::Rect::ZERO, Ok(()));
        let (switches, state) = (self.panels.switches, &mut self.state);
        self.interface.run(size, seconds, &mut widgets, |ui| {
            if self.shows_panels {
                outcome = self.panels.show(ui, state, renderer, &mut self.actions);
            }
            scene = ui.available_rect_before_wrap();
            state.messages.show(ui.ctx(), scene);
            panels::show_progress(ui.ctx(), state, scene);
            self.shows_keys = self.shows_keys && keys::show_list(ui.ctx());
            match self.dialog.as_mut().map(|dialog| dialog.show(ui.ctx())) {
                Some(Outcome::Chosen(file)) => {
                    self.dialog.take().into_iter().for_each(|_| state.open(std::slice::from_ref(&file)))
                }
                Some(Outcome::Closed) => self.dialog = None,
                _ => {}
            }
        });
        outcome.unwrap_or_else(|error| state.messages.fail(&error));
        let now = self.panels.switches;
        if now != switches {
            renderer.set_frame_lag(now.has_frame_lag);
            renderer.set_threading(if now.is_threaded { Threading::Threaded } else { Threading::Inline })?;
        }
        let scale = self.interface.context().pixels_per_point();
        let [min, max] =
            [scene.min, scene.max].map(|corner| (Vec2::new(corner.x, corner.y) * scale).round().as_uvec2().min(size));
        (self.corner, state.size) = (min, max.saturating_sub(min));
        Ok(widgets)
    }

    /// Returns whether there was anything new to draw. `fence` is from before this frame's commands.
    fn draw_scene(&mut self, renderer: &mut Renderer, fence: Fence) -> Result<bool> {
        let (is_incomplete, writer, size) = (renderer.stats().is_incomplete, renderer.writer(), self.state.size);
        let mut view = self.state.show.finish_frame(writer, size)?;
        let show = &self.state.show;
        let now = Drawn {
            look: show.look.clone(),
            orbit: show.set.orbit,
            camera: show.set.camera,
            selection: self.state.selected().collect(),
            size,
        };
        // Joints and cameras can move with no proxy moving.
        let is_still = writer.fence() == fence
            && !self.state.is_animated()
            && self.drawn.as_ref().is_some_and(|(old, _)| *old == now);
        // A refined picture may take several frames too.
        let is_refined = is_still && show.is_refined() && (self.is_refined || !is_incomplete);
        if std::mem::replace(&mut self.is_refined, is_refined) == is_refined && is_still && !is_incomplete {
            return Ok(false);
        }
        if is_refined {
            refine(&mut view);
        }
        view.outline = self.state.outline();
        view.outline.iter_mut().for_each(|outline| outline.width *= self.interface.context().pixels_per_point());
        writer.draw_to(&self.viewport, &view)?;
        self.drawn = Some((now, view));
        Ok(size.min_element() > 0)
    }
}
