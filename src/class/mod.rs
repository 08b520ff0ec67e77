//! Classes: kinds of actor that have a name, a parent, and defaults.
//!
//! A class's defaults are a value of its Rust type, and the components that each of its actors is born with. They start
//! as a copy of its parent's. A *property* gives a name to a field of either, so that a map can override it.
//!
//! ```
//! use proscenium::{class::*, world::*};
//!
//! #[derive(Clone, Default)]
//! struct Door {
//!     width: f32,
//! }
//! impl Actor for Door {}
//!
//! let mut classes = Classes::default();
//! classes.actor::<Door>("Door", "Actor").property("width", |door: &mut Door| &mut door.width).set("width", 1.0);
//! classes.variant("Gate", "Door").defaults(|door: &mut Door| door.width *= 3.0);
//!
//! let mut world = World::without_scene();
//! world.register_classes(classes)?;
//! let gate = world.spawn_class(SpawnClass::new("Gate"))?;
//! assert_eq!(world.actor::<Door>(gate).unwrap().width, 3.0);
//! # Ok::<(), ClassError>(())
//! ```

mod builder;
mod defaults;
mod definition;
mod error;
mod property;
mod spawn;
mod table;

pub use builder::{ClassBuilder, Classes};
pub use defaults::{ActorInfo, Defaults};
pub(crate) use definition::Class;
pub use error::ClassError;
pub(crate) use error::{Unknown, nearest};
pub(crate) use property::convert;
#[doc(no_inline)]
pub use serde_json::Value;
pub use spawn::{SpawnClass, WhenBlocked};
pub(crate) use table::ClassTable;
