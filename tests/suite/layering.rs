//! Which module may use which, as `docs/architecture.md` has it.

use std::path::Path;

use crate::{
    imports::{Graph, import_graph, imports_in_cycles},
    support::text_under,
};

/// Each module, and all that it may name.
const LAYERS: [(&str, &[&str]); 17] = [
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
    ("nav", &["asset", "world"]),
    ("net", &["asset", "world", "class", "level"]),
    ("gameplay", &["asset", "input", "command", "animation", "world", "class", "level", "nav", "net"]),
    ("engine", &["asset", "import", "input", "command", "ui", "render", "world", "class", "level", "net", "gameplay"]),
    ("app", &["asset", "input", "import", "command", "render", "world", "gameplay", "engine", "winit"]),
];

/// The parts of `render`, from the bottom up. Each may use those in the rows above it here, and those in its own row.
const RENDER_LAYERS: [&[&str]; 14] = [
    &["options", "error", "geometry"],
    &["device"],
    &["pipelines"],
    &["gpu"],
    &["shading"],
    &["resources"],
    &["scene"],
    &["bvh"],
    &["cull"],
    &["view"],
    &["tracer"],
    &["passes"],
    &["frame"],
    &[
        "lent_textures",
        "link",
        "renderer",
        "recovery",
        "recording",
        "blocking",
        "browser",
        "browser_recovery",
        "futures",
    ],
];

fn graph_of(root: &str) -> Graph {
    import_graph(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root))
}

/// Each import within a folder, as the names of the two children that it joins.
fn imports_within(graph: &Graph, folder: &[&str]) -> Vec<[String; 2]> {
    let child = |path: &[String]| path.get(folder.len()).filter(|_| path[..folder.len()] == *folder).cloned();
    let edges = graph.iter().flat_map(|(from, used)| used.keys().map(move |to| (from, to)));
    edges.filter_map(|(from, to)| Some([child(from)?, child(to)?])).filter(|[from, to]| from != to).collect()
}

fn code_in(folder: &Path) -> String {
    let text = text_under(folder);
    text.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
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

#[test]
fn no_files_or_folders_import_each_other() {
    for root in ["src/lib.rs", "src/bin/proscenium/main.rs"] {
        let graph = graph_of(root);
        assert!(graph.values().filter(|used| !used.is_empty()).count() > 30, "the imports of {root} were not found");
        let cycles = imports_in_cycles(&graph);
        assert!(cycles.is_empty(), "these imports of {root} form cycles:\n{}", cycles.join("\n"));
    }
}

#[test]
fn a_cycle_is_found_through_re_exports_and_between_folders() {
    let cycles_of = |files: &[(&str, &str)]| {
        let folder = tempfile::tempdir().unwrap();
        for (name, code) in files {
            let file = folder.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, code).unwrap();
        }
        imports_in_cycles(&import_graph(&folder.path().join("lib.rs")))
    };
    let (root, a) = (("lib.rs", "mod a; mod b; pub use {a::A, b::B};"), ("a.rs", "use super::B; pub struct A(B);"));
    assert_eq!(cycles_of(&[root, a, ("b.rs", "pub struct B;")]), [""; 0]);
    assert_eq!(cycles_of(&[root, a, ("b.rs", "pub struct B(Box<crate::A>);")]).len(), 2);
    // No two files form a cycle here, but `a` and the folder `b` do.
    let folder = [("b/mod.rs", "mod c; mod d; pub use c::B;"), ("b/c.rs", "pub struct B;")];
    assert_eq!(cycles_of(&[root, a, folder[0], folder[1], ("b/d.rs", "struct D(crate::A);")]).len(), 2);
}

#[test]
fn the_render_side_is_layered_and_no_pass_uses_another() {
    let graph = graph_of("src/lib.rs");
    let layer = |part: &str| RENDER_LAYERS.iter().position(|row| row.contains(&part)).expect("each part is listed");
    let imports = imports_within(&graph, &["render"]);
    assert!(imports.contains(&["frame".into(), "passes".into()]));
    for [from, to] in imports {
        assert!(layer(&to) <= layer(&from), "render::{from} uses render::{to}");
    }
    assert_eq!(imports_within(&graph, &["render", "passes"]), [[""; 2]; 0]);
}
