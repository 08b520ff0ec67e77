//! Reading XML, with errors that give their line.

use std::{fmt::Display, str::FromStr};

use roxmltree::{Document, Node, ParsingOptions};

use crate::import::{Fault, Result, limits};

/// The parser recurses, and this many levels fit any thread's stack.
const MAX_DEPTH: u64 = 256;

/// Prefixes that one file may leave undeclared.
const MAX_REPAIRS: usize = 16;

/// Calls `read` with the root element, which must have this name.
pub fn with_root<T>(text: &str, name: &str, read: impl FnOnce(Node<'_, '_>) -> Result<T>) -> Result<T> {
    limits::check("levels of XML elements", depth_of(text), MAX_DEPTH)?;
    // ROS's parser knows no namespaces, and allows a comment before the declaration, so real robots have both mistakes.
    let mut text = text.replacen("<?xml ", "<?was ", 1);
    for _ in 0..MAX_REPAIRS {
        let prefix = match Document::parse_with_options(&text, ParsingOptions { allow_dtd: true, ..Default::default() })
        {
            Ok(document) if document.root_element().has_tag_name(name) => return read(document.root_element()),
            Ok(document) => {
                let found = document.root_element().tag_name().name();
                return Err(Fault::Unsupported(format!("its XML starts with <{found}>, not <{name}>")));
            }
            Err(roxmltree::Error::UnknownNamespace(prefix, _)) => prefix,
            Err(error) => return Err(Fault::at("the XML", error)),
        };
        text = text
            .replace(&format!("<{prefix}:"), &format!("<{prefix}."))
            .replace(&format!("</{prefix}:"), &format!("</{prefix}."))
            .replace(&format!(" {prefix}:"), &format!(" {prefix}."));
    }
    Err(Fault::at("the XML", "it uses namespaces that it does not declare"))
}

/// At least as deep as the parser goes.
fn depth_of(text: &str) -> u64 {
    let (mut rest, mut depth, mut deepest) = (text, 0u64, 0);
    while let Some((_, tag)) = rest.split_once('<') {
        let skipped =
            [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")].into_iter().find(|(start, _)| tag.starts_with(start));
        rest = skipped.map_or(tag, |(_, end)| tag.split_once(end).map_or("", |(_, after)| after));
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if skipped.is_none() && !tag.starts_with('!') {
            let mut quote = None;
            let end = tag.find(|letter| {
                quote = if quote == Some(letter) {
                    None
                } else {
                    quote.or(Some(letter).filter(|own| "\"'".contains(*own)))
                };
                letter == '>' && quote.is_none()
            });
            rest = &tag[end.unwrap_or(tag.len())..];
            depth += u64::from(!end.is_some_and(|end| tag[..end].ends_with('/')));
            deepest = deepest.max(depth);
        }
    }
    deepest
}

pub fn children<'a, 'text>(node: Node<'a, 'text>, name: &'a str) -> impl Iterator<Item = Node<'a, 'text>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

/// Down a path of names, by the first child of each.
pub fn find<'a, 'text>(node: Node<'a, 'text>, path: &[&str]) -> Option<Node<'a, 'text>> {
    path.iter().try_fold(node, |node, name| node.children().find(|child| child.has_tag_name(*name)))
}

pub fn fault(node: Node<'_, '_>, why: impl Display) -> Fault {
    let line = node.document().text_pos_at(node.range().start).row;
    Fault::at(format_args!("<{}> at line {line}", node.tag_name().name()), why)
}

pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Result<&'a str> {
    node.attribute(name).ok_or_else(|| fault(node, format_args!("it has no {name}")))
}

/// Those of a text that belongs to this node.
pub fn numbers<T: FromStr>(node: Node<'_, '_>, text: &str) -> Result<Vec<T>> {
    let number =
        |word: &str| word.parse().map_err(|_| fault(node, format_args!("{word:.40?} is not a number that fits here")));
    text.split_ascii_whitespace().map(number).collect()
}

/// Exactly this many, all finite.
pub fn floats<const N: usize>(node: Node<'_, '_>, text: &str) -> Result<[f32; N]> {
    let found =
        <[f32; N]>::try_from(numbers(node, text)?).ok().filter(|found| found.iter().all(|number| number.is_finite()));
    found.ok_or_else(|| fault(node, format_args!("{:.80?} must be {N} finite numbers", text.trim())))
}

/// An attribute's, if the node is there and has it.
pub fn floats_or<const N: usize>(node: Option<Node<'_, '_>>, name: &str, default: [f32; N]) -> Result<[f32; N]> {
    node.and_then(|node| Some(floats(node, node.attribute(name)?))).unwrap_or(Ok(default))
}
