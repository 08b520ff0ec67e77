use std::{cell::RefCell, rc::Rc};

use super::EngineError;
use crate::{
    class::{Classes, Unknown},
    world::World,
};

/// When a module is loaded, in order. The first four come before the framework's classes exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are Unreal's, and only their order matters")]
pub enum LoadingPhase {
    EarliestPossible,
    PostConfigInit,
    PostSplashScreen,
    PreEarlyLoadingScreen,
    PreLoadingScreen,
    PreDefault,
    #[default]
    Default,
    PostDefault,
    /// Once the engine, the game instance and the first local player exist.
    PostEngineInit,
    /// Only when [`World::load_module`] asks.
    None,
}

/// A part of a game or of a plugin. A name and a function that registers classes are one too.
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Module: 'static {
    /// Of two with one name, only the first is loaded.
    fn name(&self) -> &'static str;

    /// When it is loaded.
    fn phase(&self) -> LoadingPhase {
        LoadingPhase::Default
    }

    /// Names its classes, subsystems and commands.
    fn register_classes(&mut self, classes: &mut Classes) {}

    /// Its classes have their defaults.
    fn startup_module(&mut self, world: &mut World) {}

    /// The engine is exiting.
    fn shutdown_module(&mut self, world: &mut World) {}
}

impl<F: FnMut(&mut Classes) + 'static> Module for (&'static str, F) {
    fn name(&self) -> &'static str {
        self.0
    }

    fn register_classes(&mut self, classes: &mut Classes) {
        (self.1)(classes);
    }
}

type Shared = Rc<RefCell<Box<dyn Module>>>;

#[derive(Default)]
pub(super) struct Modules {
    pub waiting: Vec<Box<dyn Module>>,
    /// In the order of loading. One is listed before it starts up, so that it can ask for others that ask for it.
    loaded: Vec<(&'static str, Shared)>,
}

impl Modules {
    pub fn load(world: &mut World, module: Box<dyn Module>) -> Result<(), EngineError> {
        let name = module.name();
        if world.resource_mut::<Self>().loaded.iter().any(|(loaded, _)| *loaded == name) {
            return Ok(());
        }
        let (mut module, mut classes) = (module, Classes::default());
        world.log_call(None, name, "register_classes");
        module.register_classes(&mut classes);
        world.register_classes(classes).map_err(|error| EngineError::Module { module: name, error })?;
        let module = Rc::new(RefCell::new(module));
        world.resource_mut::<Self>().loaded.push((name, module.clone()));
        world.log_call(None, name, "startup_module");
        module.borrow_mut().startup_module(world);
        world.create_subsystems();
        Ok(())
    }

    /// All that wait for this phase or an earlier one.
    pub fn load_through(world: &mut World, last: LoadingPhase) -> Result<(), EngineError> {
        loop {
            let waiting = &mut world.resource_mut::<Self>().waiting;
            let next = (0..waiting.len())
                .filter(|&index| waiting[index].phase() <= last)
                .min_by_key(|&index| waiting[index].phase());
            let Some(module) = next.map(|index| waiting.remove(index)) else { return Ok(()) };
            Self::load(world, module)?;
        }
    }

    pub fn shut_down(world: &mut World) {
        while let Some((name, module)) = world.resource_mut::<Self>().loaded.pop() {
            world.log_call(None, name, "shutdown_module");
            module.borrow_mut().shutdown_module(world);
        }
    }
}

impl World {
    /// Loads one of the project's modules now, unless it is loaded.
    pub fn load_module(&mut self, name: &str) -> Result<(), EngineError> {
        let Modules { waiting, loaded } = self.resource_mut();
        match waiting.iter().position(|module| module.name() == name) {
            Some(index) => {
                let module = waiting.remove(index);
                Modules::load(self, module)
            }
            None if loaded.iter().any(|(loaded, _)| *loaded == name) => Ok(()),
            None => Err(EngineError::UnknownModule(format!(
                "there is {}",
                Unknown::among("module", name, waiting.iter().map(|module| module.name()))
            ))),
        }
    }
}
