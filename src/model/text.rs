//! Text that other people wrote.

use std::borrow::Cow;

/// Decodes a text file as editors save it: UTF-8, or UTF-16 by its byte order mark.
pub(crate) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Spells out the characters that would steer a terminal or reorder the text around them.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    fn steers(c: char) -> bool {
        c.is_control()
            || matches!(c, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            || matches!(c, '\u{fffe}' | '\u{ffff}')
    }
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            spelled.extend(c.escape_default());
        } else {
            spelled.push(c);
        }
    }
    Cow::Owned(spelled)
}

/// A TOML error by its line and key. The crate's own form quotes the line, which in a mistaken file may hold a secret.
pub(crate) fn toml_problem(text: &str, error: &toml::de::Error) -> String {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
    let key =
        before.rsplit('\n').next().and_then(|line| line.split_once('=')).map(|(key, _)| format!(", `{}`", key.trim()));
    let problem = format!("line {}{}: {}", before.matches('\n').count() + 1, key.unwrap_or_default(), error.message());
    printable(&problem).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        assert_eq!(decode_text(b"\xef\xbb\xbfab"), "ab");
        assert_eq!(decode_text(b"\xff\xfea\0b\0"), "ab");
    }
}
