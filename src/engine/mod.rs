//! The engine: boot, modules, the loop, map loads and travel. `docs/gameplay.md` is its manual.
//!
//! A game is a [`Project`]. `app::play` runs one in a window, [`Engine::run`] without, and a test or a host with a loop
//! of its own calls [`Engine::tick`].
//!
//! ```
//! use proscenium::{asset::*, engine::*, glam::Vec3, level::*};
//!
//! let floor = || Map::default().with(Placement::block(Vec3::new(9.0, 0.01, 9.0), Material::new(Vec3::ONE)));
//! let project = Project::new(Config::new("Floor")).with_map("Floor", floor);
//! let mut engine = Engine::boot(project, &Launch::default(), None)?;
//! engine.tick(1.0 / 60.0)?;
//! let world = engine.world();
//! assert!(world.local_controller(0).and_then(|player| player.pawn(world)).is_some());
//! # Ok::<(), EngineError>(())
//! ```

mod address;
mod config;
mod console_ui;
mod context;
mod error;
mod hooks;
mod load;
mod main_loop;
mod modules;
mod project;
mod replays;
mod screen;
mod sessions;
mod travel;

pub use config::{ClassNames, Config, ConfigError};
pub use error::EngineError;
pub use hooks::{BaseEngine, GameEngine};
pub use main_loop::Engine;
pub use modules::{LoadingPhase, Module};
pub use project::{Launch, Project};
