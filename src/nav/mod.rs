//! Navigation meshes, built from a world's collision, and paths over them. `docs/ai.md` is the manual.
//!
//! Each size of agent has a mesh of its own. A mesh is made of tiles, which are built when a search first reaches them,
//! and dropped when the scenery in them changes. rerecast makes a tile's polygons, and `pathfinding` has the search.
//! landmass and polyanya would join tiles only where their edges agree exactly, and need every tile before a search.
//!
//! ```
//! use proscenium::{asset::Transform, glam::Vec3, nav::NavAgent, world::*};
//!
//! let mut world = World::without_scene();
//! for (size, y) in [(Vec3::new(20.0, 1.0, 20.0), -0.5), (Vec3::new(6.0, 3.0, 1.0), 1.5)] {
//!     world.spawn(Spawn::component(Collider::solid(Shape::cuboid(size))).at(Transform::from_xyz(0.0, y, 0.0)))?;
//! }
//! let path = world.find_path(Vec3::Z * 5.0, Vec3::Z * -5.0, NavAgent::default()).unwrap();
//! assert!(path.is_complete && path.corners.iter().any(|corner| corner.point.x.abs() > 3.0));
//! # Ok::<(), WorldError>(())
//! ```

mod agent;
mod contours;
mod corridor;
mod link;
mod mesh;
mod navigation;
mod queries;
mod search;
mod tile;

pub use agent::NavAgent;
pub use corridor::Corner;
pub(crate) use corridor::Corridor;
pub use link::NavLink;
pub(crate) use mesh::Reach;
pub(crate) use navigation::Navigation;
pub use queries::NavPath;
pub(crate) use search::SearchOptions;
