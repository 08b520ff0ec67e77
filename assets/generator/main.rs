//! Makes the files in `assets/`: `cargo run --example make-assets`.

mod glb;
mod robot;

fn main() -> std::io::Result<()> {
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/robot.glb"), robot::robot())
}
