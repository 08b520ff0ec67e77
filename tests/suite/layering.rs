//! Which module may use which, as `docs/architecture.md` has it.

use std::path::Path;

/// Each module, and all that it may name.
const LAYERS: [(&str, &[&str]); 16] = [
    ("asset", &[]),
    ("input", &[]),
    ("import", &["asset"]),
    ("animation", &["asset"]),
    ("command", &["asset"]),
    ("ui", &["asset", "command", "input"]),
    ("capture", &["asset", "command"]),
    ("render", &["asset", "command", "capture", "wgpu"]),
    ("embed", &["asset", "command", "render", "animation", "import", "wgpu"]),
    ("world", &["asset", "command", "animation"]),
    ("class", &["asset", "world"]),
    ("level", &["asset", "command", "animation", "import", "world", "class"]),
    ("net", &["asset", "world", "class", "level"]),
    ("gameplay", &["asset", "input", "command", "animation", "world", "class", "level", "net"]),
    ("engine", &["asset", "import", "input", "command", "ui", "render", "world", "class", "level", "net", "gameplay"]),
    ("app", &["asset", "input", "import", "command", "render", "world", "gameplay", "engine", "winit"]),
];

fn code_in(folder: &Path) -> String {
    let code = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .map(|path| if path.is_dir() { code_in(&path) } else { std::fs::read_to_string(path).unwrap() });
    code.collect::<String>()
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn modules_use_only_those_below_them() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders = std::fs::read_dir(&source)
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_dir() && entry.file_name() != "bin");
    assert_eq!(folders.count(), LAYERS.len(), "a module is not listed");
    for (module, allowed) in LAYERS {
        let code = code_in(&source.join(module));
        let paths: Vec<_> = code.split(|one: char| !one.is_alphanumeric() && one != '_' && one != ':').collect();
        for other in
            LAYERS.map(|(other, _)| other).into_iter().chain(["wgpu", "winit"]).filter(|&other| other != module)
        {
            // A module may have a file that is named like another module.
            let is_own = source.join(module).join(other).with_extension("rs").exists();
            let names = |path: &&str| {
                path.starts_with(&format!("crate::{other}")) || (!is_own && path.starts_with(&format!("{other}::")))
            };
            assert!(!paths.iter().any(names) || allowed.contains(&other), "{module} uses {other}");
        }
    }
}
