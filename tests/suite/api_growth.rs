//! The Rust API, the C header and the command line only grow: all that a release offered is still there, unchanged.
//!
//! Other tests hold `docs/api.txt` and the header to the source, so comparing those files is enough.

use std::collections::BTreeMap;

use crate::support::{program, succeeded};

const RELEASED_API: &str = include_str!("../fixtures/release-1/api.txt");
const RELEASED_HEADER: &str = include_str!("../fixtures/release-1/proscenium.h");
const API: &str = include_str!("../../docs/api.txt");
const HEADER: &str = include_str!("../../include/proscenium.h");

#[derive(Default)]
struct Item {
    /// The declaration up to its braces.
    head: String,
    /// Its fields, variants, or a trait's members, in order.
    parts: Vec<String>,
    /// Its inherent methods and the traits that it implements.
    abilities: Vec<String>,
}

/// Splits at the separators that are outside all brackets.
fn split_outside_brackets(text: &str, separators: &[char]) -> Vec<String> {
    let (mut depth, mut previous) = (0, ' ');
    let is_separator = |one: char| {
        depth += i32::from("([{<".contains(one)) - i32::from(")]}>".contains(one) && previous != '-');
        previous = one;
        depth == 0 && separators.contains(&one)
    };
    text.split(is_separator).map(str::trim).filter(|part| !part.is_empty()).map(Into::into).collect()
}

fn parse(listing: &str) -> BTreeMap<String, Item> {
    let entries = listing.replace('\r', "").replace("\n    ", "\t");
    let items = entries.lines().map(|entry| {
        let (name, text) = entry.split_once(": ").unwrap_or((entry, ""));
        let is_trait = text.starts_with("pub trait");
        let (declaration, members) = text.split_once('\t').filter(|_| !is_trait).unwrap_or((text, ""));
        let (head, body) = declaration.split_once('{').unwrap_or((declaration, ""));
        let parts = split_outside_brackets(
            body.strip_suffix('}').unwrap_or(body),
            if is_trait { &[';', '\t'] } else { &[','] },
        );
        let abilities = members.split_terminator('\t').flat_map(|member| match member.strip_prefix("impl ") {
            Some(traits) => split_outside_brackets(traits, &[',']),
            None => vec![member.into()],
        });
        (name.into(), Item { head: head.trim().into(), parts, abilities: abilities.collect() })
    });
    items.collect()
}

/// Whether adding this field, variant or trait member leaves every program compiling.
fn may_gain(item: &Item, part: &str) -> bool {
    if item.head.starts_with("pub trait") {
        return part.ends_with("{..}") || (part.starts_with("const") && part.contains(" = "));
    }
    item.head.contains("#[non_exhaustive]") || item.parts.iter().any(|part| part.contains("private fields"))
}

fn api_breaks(released: &str, current: &str) -> Vec<String> {
    let (current, mut breaks) = (parse(current), Vec::new());
    for (name, old) in parse(released) {
        let Some(new) = current.get(&name).filter(|new| new.head == old.head) else {
            breaks.push(format!("{name} is gone, or is declared differently"));
            continue;
        };
        let lost = (old.parts.iter().filter(|part| !new.parts.contains(part) && !part.contains("private fields")))
            .chain(old.abilities.iter().filter(|ability| !new.abilities.contains(ability)));
        breaks.extend(lost.map(|part| format!("{name} lost {part}")));
        let gained = (new.parts.iter().filter(|part| !old.parts.contains(part) && !may_gain(&old, part)))
            .chain(new.abilities.iter().filter(|ability| ability.contains('!') && !old.abilities.contains(ability)));
        breaks.extend(gained.map(|part| format!("{name} gained {part}")));
        // Programs may cast a variant to its number.
        if old.head.contains("pub enum") && !new.parts.starts_with(&old.parts) {
            breaks.push(format!("{name} has its variants in another order"));
        }
    }
    breaks
}

/// Each `#define`, type and function, without comments and line breaks.
fn declarations(header: &str) -> Vec<String> {
    let code: String = header.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code)).collect();
    let lines = code.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    let (directives, rest): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('#'));
    let rest =
        rest.into_iter().filter(|&line| !["", "extern \"C\" {", "}"].contains(&line)).collect::<Vec<_>>().join(" ");
    let defines = directives.into_iter().filter(|line| line.starts_with("#define")).map(Into::into);
    defines.chain(split_outside_brackets(&rest, &[';'])).collect()
}

fn header_breaks(released: &str, current: &str) -> Vec<String> {
    let current = declarations(current);
    declarations(released).into_iter().filter(|old| !current.contains(old)).collect()
}

#[test]
fn the_released_api_and_header_are_still_offered() {
    assert_eq!(api_breaks(RELEASED_API, API), [""; 0]);
    assert_eq!(header_breaks(RELEASED_HEADER, HEADER), [""; 0]);
}

#[test]
fn the_check_tells_breaking_changes_from_additions() {
    let breaks = |from: &str, to: &str| {
        assert!(RELEASED_API.contains(from) || RELEASED_HEADER.contains(from), "{from}");
        api_breaks(RELEASED_API, &RELEASED_API.replacen(from, to, 1)).len()
            + header_breaks(RELEASED_HEADER, &RELEASED_HEADER.replacen(from, to, 1)).len()
    };
    let hook = "    fn post_load(this: &mut ThisActor<'_, Self>) {..}\n";
    for (from, to) in [
        ("fn advance(&mut self, seconds: f32)", "fn advance(&mut self, seconds: f64)"),
        ("animation::Montage:", "animation::Sequence:"),
        ("impl Clone, Component, Debug", "impl Clone, Debug"),
        ("impl Clone, Component, Debug", "impl !Send, Clone, Component, Debug"),
        ("pub speed: f32, pub looping: bool,", "pub speed: f32,"),
        ("pub rotation: Quat, pub scale: Vec3,", "pub rotation: Quat, pub scale: Vec3, pub shear: f32,"),
        ("Color(Vec3), Environment, Transparent,", "Color(Vec3), Transparent, Environment,"),
        (hook, &format!("{hook}    fn required(&self);\n")),
        ("  float z;", "  float z;\n  float w;"),
        ("float seconds);", "double seconds);"),
        ("#define PROSCENIUM_WIN32 3", "#define PROSCENIUM_WIN32 5"),
    ] {
        assert!(breaks(from, to) > 0, "{to}");
    }
    for (from, to) in [
        ("impl Clone, Component, Debug", "fn rewind(&mut self)\n    impl Clone, Component, Debug, Default"),
        ("pub speed: f32, pub looping: bool,", "pub speed: f32, pub weight: f32, pub looping: bool,"),
        ("Color(Vec3), Environment, Transparent,", "Color(Vec3), Environment, Transparent, Gradient,"),
        (hook, &format!("{hook}    fn provided(&self) {{..}}\n")),
        ("float seconds);", "float seconds);\nbool proscenium_new(void);"),
    ] {
        assert_eq!(breaks(from, to), 0, "{to}");
    }
}

#[test]
fn the_released_commands_and_flags_are_still_offered() {
    for (command, flags) in
        include_str!("../fixtures/release-1/flags.txt").lines().map(|line| line.split_once(": ").unwrap())
    {
        let help = succeeded(program(".".as_ref()).args(command.split_whitespace()).arg("--help").output().unwrap());
        let words: Vec<_> = help.split([' ', ',', '\n']).collect();
        flags.split(' ').for_each(|flag| assert!(words.contains(&flag), "{command} lost {flag}"));
    }
}
