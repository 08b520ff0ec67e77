//! What a host needs beside the renderer, whatever its window system.

mod orbit;

pub use orbit::Orbit;
