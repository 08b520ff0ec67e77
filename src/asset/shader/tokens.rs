//! As much of WGSL's grammar as it takes to find a shader's top-level names, and to rename them.

use std::ops::Range;

/// A name, a number or one character of punctuation.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// In bytes.
    pub at: usize,
    /// Whether it names a struct's member or an attribute, which no top-level name can shadow.
    pub is_member: bool,
}

impl Token<'_> {
    fn end(&self) -> usize {
        self.at + self.text.len()
    }
}

/// A top-level declaration.
pub(super) struct Declaration<'a> {
    /// Such as `fn` or `struct`.
    pub keyword: &'a str,
    pub name: Token<'a>,
    /// Its bytes, with its attributes.
    pub span: Range<usize>,
}

/// The length of the comment at the start of this text, if there is one. Block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    let (bytes, mut depth, mut length) = (text.as_bytes(), 1, 2);
    while text.starts_with("/*") && depth > 0 && length < bytes.len() {
        (depth, length) = match bytes[length..] {
            [b'/', b'*', ..] => (depth + 1, length + 2),
            [b'*', b'/', ..] => (depth - 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    text.starts_with("/*").then_some(length)
}

pub(super) fn tokenize(source: &str) -> Vec<Token<'_>> {
    let is_in_word = |c: char| c == '_' || c.is_ascii_alphanumeric() || !(c.is_ascii() || c.is_whitespace());
    let (mut tokens, mut at, mut is_in_struct) = (Vec::<Token<'_>>::new(), 0, false);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        if let Some(skipped) = comment_length(rest).or(first.is_whitespace().then_some(first.len_utf8())) {
            at += skipped;
            continue;
        }
        let text = &rest[..if is_in_word(first) { rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()) } else { 1 }];
        is_in_struct = text == "struct" || (is_in_struct && text != "}");
        let is_member = tokens.last().is_some_and(|last| matches!(last.text, "." | "@"));
        if let Some(last) = tokens.last_mut().filter(|_| is_in_struct && text == ":") {
            last.is_member = true;
        }
        tokens.push(Token { text, at, is_member });
        at += text.len();
    }
    tokens
}

pub(super) fn declarations<'a>(tokens: &[Token<'a>]) -> Vec<Declaration<'a>> {
    let mut depth = 0;
    let items = tokens.split_inclusive(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth == 0 && matches!(token.text, ";" | "}")
    });
    let declaration = |item: &[Token<'a>]| {
        let is_keyword =
            |token: &&Token<'_>| ["fn", "struct", "const", "alias", "var", "override"].contains(&token.text);
        let mut rest = item.iter().skip_while(|token| !is_keyword(token));
        let (keyword, mut name) = (rest.next()?.text, rest.next()?);
        if name.text == "<" {
            name = rest.skip_while(|token| token.text != ">").nth(1)?;
        }
        Some(Declaration { keyword, name: *name, span: item[0].at..item.last()?.end() })
    };
    items.filter_map(declaration).collect()
}

/// The source with each name that `new_name` knows replaced. Members and attributes keep theirs.
pub(super) fn rename(source: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    let (mut renamed, mut copied) = (String::new(), 0);
    for token in tokenize(source).iter().filter(|token| !token.is_member) {
        if let Some(name) = new_name(token.text) {
            renamed.extend([&source[copied..token.at], &name]);
            copied = token.end();
        }
    }
    renamed + &source[copied..]
}

/// The first token at which the syntax tree may be deeper than this. Each bracket, operator and `else` counts as a level.
pub(super) fn first_deeper_than<'a>(tokens: &[Token<'a>], limit: usize) -> Option<Token<'a>> {
    #[derive(Default)]
    struct Bracket {
        /// Of the item that is being read in it: its operators, and the depth of its deepest bracket.
        operators: usize,
        inner: usize,
        /// The depth of its deepest item.
        deepest: usize,
    }
    let (mut outer, mut current) = (Vec::new(), Bracket::default());
    for (index, token) in tokens.iter().enumerate() {
        let ends_item = match token.text {
            "," | ";" => true,
            "}" => tokens.get(index + 1).is_none_or(|next| next.text != "else"),
            _ => false,
        };
        match token.text {
            "(" | "[" | "{" => {
                current.operators += usize::from(token.text == "[");
                outer.push(std::mem::take(&mut current));
            }
            ")" | "]" | "}" => {
                let closed = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                current.inner = current.inner.max(closed.deepest + 1);
            }
            text => current.operators += usize::from(text == "else" || "+-*/%&|^<>=!~.".contains(text)),
        }
        current.deepest = current.deepest.max(current.operators + current.inner);
        if outer.len() + current.deepest > limit {
            return Some(*token);
        }
        if ends_item {
            (current.operators, current.inner) = (0, 0);
        }
    }
    None
}
