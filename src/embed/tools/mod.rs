//! What a pointer does in a view besides moving the camera, and what is drawn for that.

mod axis_cube;
mod gizmo;
mod legend;
mod painter;
mod ruler;
mod state;

pub use gizmo::{Gizmo, GizmoMode};
pub use legend::Legend;
pub use ruler::Ruler;
pub use state::{PointerInput, ToolEvents, Tools};
