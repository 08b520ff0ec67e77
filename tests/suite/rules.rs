//! The rules of `docs/rules` and the tests that cite them.

use std::{collections::BTreeSet, path::Path};

use crate::support::{files_under, text_under};

fn is_id(word: &str) -> bool {
    word.split_once('-').is_some_and(|(area, number)| {
        area.len() >= 2 && area.bytes().all(|letter| letter.is_ascii_uppercase()) && number.parse::<u32>().is_ok()
    })
}

#[test]
fn each_cited_rule_is_defined_once_and_each_defined_rule_is_cited() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let python =
        files_under(&root.join("python/tests")).into_iter().filter(|file| file.extension() == Some("py".as_ref()));
    let python: String = python.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let (rules, tests) = (text_under(&root.join("docs/rules")), text_under(&root.join("tests/suite")) + &python);
    let listed: Vec<_> = rules.lines().filter_map(|line| line.strip_prefix("- **")?.split("**").next()).collect();
    let defined: BTreeSet<_> = listed.iter().copied().collect();
    assert!(defined.len() > 100 && defined.len() == listed.len(), "{} of {} are distinct", defined.len(), listed.len());

    let comments = tests.lines().filter_map(|line| line.trim_start().strip_prefix("// ").or(line.strip_prefix("# ")));
    let citations = comments.map(|comment| comment.split(", ")).filter(|words| words.clone().all(is_id));
    let cited: BTreeSet<_> = citations.flatten().collect();
    assert_eq!(Vec::from_iter(cited.difference(&defined)), [&""; 0], "these are cited, but not defined");
    assert_eq!(Vec::from_iter(defined.difference(&cited)), [&""; 0], "these are defined, but no test cites them");
}
