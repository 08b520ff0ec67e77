//! Makes the files in `assets/`: `cargo run --example make-assets [FOLDER]`.

mod glb;
mod maps;
mod robot;
mod stances;

fn main() -> std::io::Result<()> {
    let files = [
        ("robot.glb", robot::robot()),
        ("game/Lobby.glb", maps::lobby()),
        ("game/Arena.glb", maps::arena()),
        ("game/Wing.glb", maps::wing()),
        ("game/Outpost.glb", maps::outpost()),
        ("game/Trooper.glb", robot::trooper()),
    ];
    let folder = std::env::args().nth(1).unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/assets").into());
    std::fs::create_dir_all(format!("{folder}/game"))?;
    files.into_iter().try_for_each(|(name, bytes)| std::fs::write(format!("{folder}/{name}"), bytes))
}
