//! One file or folder for each pass. No pass uses another: they meet only in the resources that they declare.

pub mod auto_exposure;
pub mod bloom;
pub mod bounced;
pub mod debug_lines;
pub mod depth_normals;
pub mod depth_of_field;
pub mod edges;
pub mod effects;
pub mod forward;
pub mod gtao;
pub mod ids;
pub mod light_clusters;
pub mod outline;
pub mod overlay;
pub mod path_trace;
pub mod points;
pub mod sensors;
pub mod shadows;
pub mod taa;
pub mod text;
pub mod tone_map;
