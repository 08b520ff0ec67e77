//! Commands, and what they print.

use std::{collections::VecDeque, rc::Rc};

use super::{GameEvent, Travel};
use crate::{
    class::{Classes, Unknown},
    net::NetMode,
    world::World,
};

const KEPT_LINES: usize = 200;

type Command = Rc<dyn Fn(&mut World, &str) -> Result<(), String>>;

#[derive(Default)]
pub(crate) struct Console {
    commands: Vec<(&'static str, Command)>,
    /// Each with whether it tells of trouble.
    pub lines: VecDeque<(String, bool)>,
    /// The latest failure, until it has been shown.
    pub failure: Option<String>,
    pub shows_stats: bool,
    /// Whether no key opens it.
    pub is_locked: bool,
}

impl Console {
    pub(super) fn note(&mut self, event: &GameEvent) {
        let (GameEvent::Message(text) | GameEvent::Warning(text) | GameEvent::Failure(text)) = event else { return };
        self.lines.push_back((text.clone(), !matches!(event, GameEvent::Message(_))));
        self.lines.drain(..self.lines.len().saturating_sub(KEPT_LINES));
        if matches!(event, GameEvent::Failure(_)) {
            self.failure = Some(text.clone());
        }
    }

    pub(super) fn register(classes: &mut Classes) {
        let mut always = |name, run: fn(&mut World)| {
            classes.command(name, move |world, _| {
                run(world);
                Ok(())
            });
        };
        always("quit", World::request_exit);
        always("fullscreen", |world| world.set_fullscreen(!world.is_fullscreen()));
        always("stat", |world| world.resource_mut::<Self>().shows_stats ^= true);
        always("pause", |world| {
            let is_paused = !world.is_paused();
            match world.local_controller(0).filter(|_| world.net_mode() != NetMode::Standalone) {
                Some(player) => player.request_pause(world, is_paused),
                None => world.set_paused(is_paused && world.net_mode() == NetMode::Standalone),
            }
        });
        always("removeplayer", |world| {
            world
                .local_players()
                .iter()
                .skip(1)
                .next_back()
                .into_iter()
                .for_each(|&last| world.remove_local_player(last))
        });
        always("help", |world| {
            let names: Vec<_> = world.resource_mut::<Self>().commands.iter().map(|(name, _)| *name).collect();
            world.print(names.join(", "));
        });
        classes.command("restart", |world, _| {
            world.mode().map(|mode| mode.restart_game(world)).ok_or("only the server can do that".into())
        });
        classes.command("record", |world, file| {
            let outcome = if file.is_empty() { world.stop_recording() } else { world.start_recording(file) };
            outcome.map_err(|error| error.to_string())
        });
        classes.command("replay", |world, file| {
            (!file.is_empty()).then_some(()).ok_or("it needs a file")?;
            world.play_replay(file).map_err(|error| error.to_string())
        });
        classes.command("seek", |world, seconds| {
            world.replay().ok_or("no replay is playing")?;
            seconds.parse().map(|seconds| world.seek_replay(seconds)).map_err(|_| "it needs a number of seconds".into())
        });
        classes.command("addplayer", |world, _| world.add_local_player().map(drop));
        classes.command("open", |world, url| {
            (!url.is_empty()).then(|| world.open_url(url, Travel::Absolute)).ok_or("it needs a URL".into())
        });
        classes.command("servertravel", |world, url| {
            (!url.is_empty()).then(|| world.server_travel(url, Travel::Relative)).ok_or("it needs a URL".into())
        });
    }
}

impl Classes {
    /// A console command. It gets the rest of its line, and replaces an earlier one of its name.
    pub fn command(&mut self, name: &'static str, run: impl Fn(&mut World, &str) -> Result<(), String> + 'static) {
        self.others.push(Box::new(move |world| {
            let commands = &mut world.resource_mut::<Console>().commands;
            commands.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
            commands.push((name, Rc::new(run)));
        }));
    }
}

impl World {
    /// Whether F1 and the backtick open the console. Otherwise they are keys like any other. [`exec`](Self::exec) works
    /// either way.
    pub fn set_console_enabled(&mut self, is_enabled: bool) {
        self.resource_mut::<Console>().is_locked = !is_enabled;
    }

    /// Runs a console command. An error is also printed, as a warning.
    pub fn exec(&mut self, line: &str) -> Result<(), String> {
        let (name, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let commands = &self.resource_mut::<Console>().commands;
        let outcome = match commands.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).cloned() {
            Some((name, run)) => run(self, rest.trim()).map_err(|why| format!("{name}: {why}")),
            None => {
                Err(format!("there is {}", Unknown::among("command", name, commands.iter().map(|(known, _)| known))))
            }
        };
        outcome.inspect_err(|why| self.print_warning(why))
    }
}
