//! The gameplay framework, on one machine and over the network.

mod addresses;
mod bodies;
mod boot;
mod characters;
mod classes;
mod collision;
mod config;
mod input;
mod loading;
mod login;
mod maps;
mod matches;
mod net_limits;
mod net_moves;
mod net_sessions;
mod net_tokens;
mod physics_limits;
mod prediction;
mod replication;
#[cfg(target_os = "linux")]
mod sample;
mod soak;
mod special_moves;
mod stage;
mod starts;
mod streaming;
mod travel;
mod wire;
