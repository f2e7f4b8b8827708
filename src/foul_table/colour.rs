//! Takes the colour codes out of text from a console or from chat.

/// The escape character, and the ways in which terminals, pagers and loggers spell it out.
const ESCAPES: [&str; 9] = ["\x1b", "^[", "␛", "←", "\\e", "\\033", "\\x1b", "\\u001b", "\\u001B"];

pub(crate) fn without_colour(line: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(first) = rest.chars().next() {
        rest = after_code(rest).unwrap_or_else(|| {
            plain.push(first);
            &rest[first.len_utf8()..]
        });
    }
    plain
}

fn after_code(text: &str) -> Option<&str> {
    // `Â§` is the game's mark after a trip through a Windows code page.
    if let Some(code) = text.strip_prefix('§').or(text.strip_prefix("Â§")) {
        return code.strip_prefix(|c: char| c.is_ascii_alphanumeric());
    }
    let sequence = ESCAPES.iter().find_map(|escape| text.strip_prefix(escape))?;
    // `tput sgr0` also chooses a character set.
    sequence.strip_prefix("(B").or_else(|| {
        let parameters = sequence.strip_prefix('[')?;
        let end = parameters.trim_start_matches(|c: char| c.is_ascii_digit() || ";:?".contains(c));
        end.strip_prefix(|c: char| c.is_ascii_alphabetic())
    })
}
