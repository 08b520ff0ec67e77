//! The window's game loop and its controls.

use std::sync::Arc;

use anyhow::Result;
use proscenium::{
    animation::{Animator, Playback},
    app::{self, Stage, WindowOptions},
    embed::Orbit,
    glam::{UVec2, Vec2},
    input::{Button, Event, Key},
};

use crate::{
    args::{Quality, WindowArgs},
    output,
    show::{Show, Subject},
};

const CROSS_FADE_SECONDS: f32 = 0.25;

pub fn open(subject: Subject, args: &WindowArgs) -> Result<()> {
    let name = subject.models.first().and_then(|(file, _)| file.file_name());
    let mut options =
        WindowOptions::new(name.map_or("Proscenium".into(), |name| format!("{} - Proscenium", name.display())));
    (options.size, options.renderer) = (args.look.size(), args.gpu.options());
    options.renderer.vsync = args.vsync;
    let args = args.clone();
    app::run(&options, move |stage| play(stage, subject, &args))?
}

fn play(mut stage: Stage, subject: Subject, args: &WindowArgs) -> Result<()> {
    let adapter = stage.renderer.adapter();
    output::name_software_adapter(adapter);
    let quality = args.look.quality.unwrap_or(if adapter.is_software { Quality::Fast } else { Quality::Default });
    let mut last_size = stage.size().max(UVec2::ONE);
    let mut show = subject.stage(stage.renderer.writer(), &args.look, quality, args.gpu.occlusion, last_size)?;
    let mut controls = Controls::new(&show);
    let mut frames = 0;
    while let Some(seconds) = stage.next_frame() {
        for &event in stage.events() {
            controls.handle(event, &mut show, stage.size())?;
        }
        show.world.tick(if args.frames.is_some() { 1.0 / 60.0 } else { seconds });
        let size = stage.size();
        let view = show.finish_frame(&mut stage.renderer, size)?;
        stage.renderer.writer().draw(&view)?;
        stage.renderer.end_frame()?;
        show.report(&mut stage.renderer);
        if size.min_element() > 0 {
            last_size = size;
        }
        frames += 1;
        if controls.quits || args.frames == Some(frames) {
            break;
        }
    }
    if let Some(file) = &args.screenshot {
        output::write_png(file, &show.capture(&mut stage.renderer, last_size)?)?;
    }
    Ok(stage.renderer.flush()?)
}

struct Controls {
    home: Orbit,
    cursor: Option<Vec2>,
    held: Option<Button>,
    is_shifted: bool,
    quits: bool,
}

impl Controls {
    fn new(show: &Show) -> Self {
        Self { home: show.set.orbit, cursor: None, held: None, is_shifted: false, quits: false }
    }

    fn handle(&mut self, event: Event, show: &mut Show, size: UVec2) -> Result<()> {
        let orbit = &mut show.set.orbit;
        match event {
            Event::CursorMoved(cursor) => {
                let drag = (cursor - self.cursor.replace(cursor).unwrap_or(cursor)) / size.y.max(1) as f32;
                match self.held {
                    Some(Button::Left) if !self.is_shifted => orbit.rotate(drag),
                    Some(_) => orbit.pan(drag, show.fov),
                    None => {}
                }
            }
            Event::Button(button, is_down) => self.held = is_down.then_some(button),
            Event::Scrolled(notches) => orbit.zoom(notches),
            Event::Key(Key::Shift, is_down) => self.is_shifted = is_down,
            Event::Key(Key::Escape, true) => self.quits = true,
            Event::Key(Key::Character('f'), true) => *orbit = self.home,
            Event::Key(Key::Character(' '), true) => show.world.set_paused(!show.world.is_paused()),
            Event::Key(Key::Character('n'), true) => play_next_clips(show)?,
            _ => {}
        }
        Ok(())
    }
}

fn play_next_clips(show: &mut Show) -> Result<()> {
    for (actor, clips) in show.set.players.iter().filter(|(_, clips)| !clips.is_empty()) {
        let animator = show.world.component_mut::<Animator>(*actor)?;
        let playing =
            animator.playback().and_then(|playback| clips.iter().position(|clip| Arc::ptr_eq(clip, &playback.clip)));
        let next = playing.map_or(0, |playing| (playing + 1) % clips.len());
        output::note(format_args!("Playing clip {next}, {:?}.", clips[next].name()));
        animator.cross_fade(Playback::looping(&clips[next]), CROSS_FADE_SECONDS)?;
    }
    Ok(())
}
