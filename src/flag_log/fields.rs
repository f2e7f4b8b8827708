//! The `key=value` fields of one log line, as Go's `slog` and the programs around it write them.

use serde_json::Value;
use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, Default)]
pub(super) struct Fields {
    /// The words before the first field, where a console or a journal puts the time.
    pub prefix: String,
    pairs: Vec<(String, String)>,
}

impl Fields {
    pub(super) fn of(line: &str) -> Fields {
        let object = line.find('{').and_then(|start| Some((start, serde_json::from_str(&line[start..]).ok()?)));
        let Some((start, Value::Object(object))) = object else { return Fields::of_text(line) };
        let mut fields = Fields { prefix: line[..start].to_owned(), pairs: Vec::new() };
        for (key, value) in object {
            match value {
                // Docker wraps each line in an object of its own, whose time is the later one.
                Value::String(line) if key == "log" => fields.pairs.splice(..0, Fields::of(&line).pairs).for_each(drop),
                Value::String(text) => fields.pairs.push((key, text)),
                other => fields.pairs.push((key, other.to_string())),
            }
        }
        fields
    }

    pub(super) fn of_text(line: &str) -> Fields {
        let (mut fields, mut rest) = (Fields::default(), line.chars().peekable());
        while rest.peek().is_some() {
            let word: String = std::iter::from_fn(|| rest.next_if(|&c| c != '=' && !c.is_whitespace())).collect();
            if rest.next() == Some('=') {
                // A logger's prefix can touch the first key, as in `proxy|time=`.
                let key = word.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
                fields.pairs.push((key.to_owned(), value(&mut rest)));
            } else if fields.pairs.is_empty() {
                fields.prefix.extend([&word, " "]);
            }
        }
        fields
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.pairs.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
    }
}

/// A bare word, or a string as Go quotes it.
fn value(rest: &mut Peekable<Chars<'_>>) -> String {
    if rest.next_if_eq(&'"').is_none() {
        return std::iter::from_fn(|| rest.next_if(|c| !c.is_whitespace())).collect();
    }
    let character = || match rest.next()? {
        '"' => None,
        '\\' => escaped(rest),
        plain => Some(plain),
    };
    std::iter::from_fn(character).collect()
}

fn escaped(rest: &mut Peekable<Chars<'_>>) -> Option<char> {
    let digits = match rest.next()? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        letter => return Some("abfnrtv".find(letter).map_or(letter, |at| char::from(b"\x07\x08\x0c\n\r\t\x0b"[at]))),
    };
    let code = u32::from_str_radix(&rest.take(digits).collect::<String>(), 16).ok();
    Some(code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER))
}
