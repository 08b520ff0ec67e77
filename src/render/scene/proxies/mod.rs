//! One module for each kind of proxy, and the table that finds a proxy by its handle.

mod decal;
mod emitter;
mod instanced_mesh;
mod light;
mod proxy;
pub mod runs;
mod skeletal_mesh;
mod static_mesh;
mod table;
mod unbatched;

pub use decal::DecalProxy;
pub use emitter::EmitterProxy;
pub use instanced_mesh::InstancedMesh;
pub use light::LightProxy;
pub use proxy::{Proxy, Snapshot, Style};
pub use skeletal_mesh::SkeletalMesh;
pub use table::{AnyProxy, Proxies};
pub(super) use unbatched::UnbatchedProxy;
