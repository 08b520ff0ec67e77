//! One module for each kind of proxy, and the table that finds a proxy by its handle.

mod instanced_mesh;
mod light;
mod proxy;
pub mod runs;
mod skeletal_mesh;
mod static_mesh;
mod table;

pub use instanced_mesh::InstancedMesh;
pub use light::LightProxy;
pub use proxy::{Proxy, Snapshot, Style};
pub use skeletal_mesh::SkeletalMesh;
pub use table::{AnyProxy, Proxies};
