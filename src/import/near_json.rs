//! Text that is nearly JSON: with `NaN`, Windows paths, comments or trailing commas.

use serde_json::Value;

/// What Python, C and Microsoft's C print for numbers that are not finite, less a sign and any trailing zeros.
const NOT_FINITE: [&str; 8] = ["Infinity", "NaN", "nan(ind)", "nan", "inf", "1.#INF", "1.#IND", "1.#QNAN"];

pub(super) fn parse(text: &str) -> Option<Value> {
    let (mut mended, mut rest) = (String::with_capacity(text.len()), text);
    while !rest.is_empty() {
        let unsigned = rest.strip_prefix('-').unwrap_or(rest);
        if let Some(after) = NOT_FINITE.iter().find_map(|word| unsigned.strip_prefix(word)) {
            mended.push_str("null");
            rest = after.trim_start_matches('0');
            continue;
        }
        let (token, after) = rest.split_at(token_length(rest)?);
        if token.starts_with('"') && token.contains('\\') && serde_json::from_str::<String>(token).is_err() {
            // With one escape that is none, all its backslashes are a path's.
            mended.push_str(&token.replace('\\', r"\\"));
        } else {
            mended.push_str(token);
        }
        rest = after;
    }
    serde_json_lenient::from_str_lenient(&mended).ok()
}

/// Of a string, a comment, or else one character. `None` if it never ends.
fn token_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => text[2..].find("*/").map(|end| end + 4),
        [b'"', inside @ ..] => {
            let mut is_escaped = false;
            let is_end = |&byte: &u8| {
                let is_end = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            };
            inside.iter().position(is_end).map(|end| end + 2)
        }
        _ => text.chars().next().map(char::len_utf8),
    }
}
