//! The public API against its list, `docs/api.txt`. It is read from rustdoc's pages, since its JSON needs a nightly compiler.

use std::{path::Path, process::Command};

use crate::support::succeeded;

/// Each piece between a start and an end.
fn pieces<'a>(page: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(start).skip(1).map(move |rest| rest.split(end).next().unwrap())
}

/// Without tags, notes on traits and wrapping.
fn text(html: &str) -> String {
    let html = html
        .split("<summary")
        .map(|part| part.split_once("</summary>").map_or(part, |(_, rest)| rest))
        .collect::<String>();
    let plain: String = html
        .replace("<div", " <div")
        .split('<')
        .map(|part| part.split_once('>').map_or(part, |(_, rest)| rest))
        .collect();
    let plain = plain
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&#39;", "'")
        .replace("&quot;", "\"")
        .replace("&amp;", "&");
    let line = plain.replace('ⓘ', "").split_whitespace().collect::<Vec<_>>().join(" ");
    line.replace("( ", "(").replace(", )", ")").replace("{ ... }", "{..}")
}

/// An item's declaration, then its methods, then its traits.
fn describe(page: &str) -> Option<String> {
    let declaration = text(pieces(page, "<pre class=\"rust item-decl\">", "</pre>").next()?);
    let notes = ["// Required methods ", "// Required method ", "// Provided methods ", "// Provided method "];
    let declaration =
        notes.iter().fold(declaration, |text, note| text.replace(note, "")).replace(" { /* private fields */ }", "");
    let declaration = declaration.replace("#[non_exhaustive]", "#[non_exhaustive] ");
    let mut lines =
        vec![if declaration.starts_with("pub trait") { declaration.replace(" fn ", "\n    fn ") } else { declaration }];
    let section = |name| pieces(page, name, "<h2 ").next().unwrap_or_default();
    let mut methods = Vec::new();
    for block in section("<h2 id=\"implementations\"").split("<h3 class=\"code-header\">").skip(1) {
        let head = text(block.split("</h3>").next().unwrap());
        let own =
            pieces(block, "<h4 class=\"code-header\">", "</h4>").map(|method| text(method).replacen("pub ", "", 1));
        methods.extend(own.map(|method| if head.contains('<') { format!("{head}: {method}") } else { method }));
    }
    methods.sort();
    let heads = |name| pieces(section(name), "<h3 class=\"code-header\">", "</h3>").map(text);
    let markers =
        heads("<h2 id=\"synthetic-implementations\"").filter(|head| head.contains("!Send") || head.contains("!Sync"));
    let traits =
        heads("<h2 id=\"trait-implementations\"").chain(markers).filter(|head| !head.contains("StructuralPartialEq"));
    let mut traits: Vec<_> =
        traits.map(|head| head.split_once(" for ").unwrap().0.trim_start_matches("impl").trim().to_owned()).collect();
    traits.sort();
    traits.dedup();
    lines.extend(methods.into_iter().chain((!traits.is_empty()).then(|| format!("impl {}", traits.join(", ")))));
    Some(lines.join("\n    "))
}

fn list(folder: &Path, module: &str, items: &mut Vec<String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if path.is_dir() {
            list(&path, &format!("{module}{name}::"), items);
        } else if name == "index.html" {
            let page = std::fs::read_to_string(&path).unwrap();
            items.extend(
                pieces(&page, "<code>pub use ", ";</code>").map(|used| format!("{module}use {}\n", text(used))),
            );
        } else if let [_, item, "html"] = name.split('.').collect::<Vec<_>>()[..] {
            items.extend(
                describe(&std::fs::read_to_string(&path).unwrap()).map(|text| format!("{module}{item}: {text}\n")),
            );
        }
    }
}

#[test]
fn the_public_api_is_the_one_that_is_listed() {
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let target = scratch.parent().unwrap();
    let mut doc = Command::new(env!("CARGO"));
    doc.args(["doc", "--locked", "--no-deps", "--lib", "--all-features", "--target-dir"]).arg(target).current_dir(root);
    succeeded(doc.env("RUSTDOCFLAGS", "-D warnings").output().unwrap());
    let mut items = Vec::new();
    list(&target.join("doc/proscenium"), "", &mut items);
    items.sort();
    let (found, listed) = (items.concat(), std::fs::read_to_string(root.join("docs/api.txt")).unwrap());
    std::fs::write(scratch.join("api.txt"), &found).unwrap();
    let only_in = |a: &str, b: &str| {
        a.lines().filter(|line| !b.lines().any(|other| other == *line)).take(40).collect::<Vec<_>>().join("\n")
    };
    assert!(
        found == listed.replace('\r', ""),
        "gone, which breaks programs:\n{}\nnew, and then promised for good:\n{}\nif that is meant, copy {} to docs/",
        only_in(&listed, &found),
        only_in(&found, &listed),
        scratch.join("api.txt").display()
    );
}
