//! Commands as text: a tracker's, which hitaudit splits, and a suggested one, which the user's shell splits.

use crate::model::printable;

#[derive(Clone, Copy, Debug)]
pub(super) enum Shell {
    Posix,
    /// PowerShell and cmd, where a backslash is part of a path.
    Windows,
}

impl Shell {
    pub(super) const NATIVE: Shell = if cfg!(windows) { Shell::Windows } else { Shell::Posix };

    /// The words of a tracker's command, or `None` if a quote is left open.
    pub(super) fn split(self, command: &str) -> Option<Vec<String>> {
        match self {
            Shell::Posix => shlex::split(command),
            Shell::Windows => split_for_windows(command),
        }
    }

    /// The reverse of [`Shell::split`].
    pub(super) fn join<'a>(self, words: impl IntoIterator<Item = &'a String>) -> String {
        self.quote_each(words, tracker_word)
    }

    /// A line to paste at the prompt.
    pub(super) fn line<'a>(self, words: impl IntoIterator<Item = &'a String>) -> String {
        self.quote_each(words, prompt_word)
    }

    fn quote_each<'a>(self, words: impl IntoIterator<Item = &'a String>, for_windows: fn(&str) -> String) -> String {
        let words: Vec<_> = words.into_iter().map(|word| printable(word)).collect();
        match self {
            Shell::Posix => shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default(),
            Shell::Windows => words.iter().map(|word| for_windows(word)).collect::<Vec<_>>().join(" "),
        }
    }
}

/// Either quote groups, since Windows PowerShell drops double quotes inside an argument. A single quote does so only
/// at the start of a word, for the sake of `C:\Users\O'Neil`. Inside quotes, a doubled one stands for itself.
fn split_for_windows(command: &str) -> Option<Vec<String>> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let mut rest = command.chars().peekable();
    while let Some(next) = rest.next() {
        if next.is_ascii_whitespace() {
            words.extend(word.take());
        } else if next == '"' || (next == '\'' && word.is_none()) {
            let word = word.get_or_insert_default();
            loop {
                let inner = rest.next()?;
                if inner == next && rest.next_if_eq(&next).is_none() {
                    break;
                }
                word.push(inner);
            }
        } else {
            word.get_or_insert_default().push(next);
        }
    }
    words.extend(word);
    Some(words)
}

fn is_bare(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || r"\/:._-+=".contains(c))
}

fn tracker_word(word: &str) -> String {
    if is_bare(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', "''")) }
}

/// Double quotes serve both shells. What PowerShell would expand inside them gets its single quotes, which cmd lacks.
fn prompt_word(word: &str) -> String {
    if is_bare(word) {
        return word.to_owned();
    }
    // PowerShell takes typographic quotes for plain ones.
    if word.contains(['$', '`', '"', '“', '”', '„']) {
        let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 }));
        return format!("'{}'", doubled.collect::<String>());
    }
    // A program's start-up code takes a backslash before the closing quote for an escape.
    let last_backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{word}{last_backslashes}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_command_keeps_its_backslashes_and_apostrophes() {
        for (command, words) in [
            (r"python tools\tracker.py", &["python", r"tools\tracker.py"][..]),
            (r#" "C:\my tools\t.exe"  --in="a b\" "" "#, &[r"C:\my tools\t.exe", r"--in=a b\", ""]),
            (r"'\\host\my tools\t.exe' C:\O'Neil #1", &[r"\\host\my tools\t.exe", r"C:\O'Neil", "#1"]),
            (r#"t 'say "a"' "say ""b""" 'it''s'"#, &["t", r#"say "a""#, r#"say "b""#, "it's"]),
        ] {
            let split = Shell::Windows.split(command).unwrap();
            assert_eq!(split, words);
            for shell in [Shell::Windows, Shell::Posix] {
                assert_eq!(shell.split(&shell.join(&split)).unwrap(), words, "{shell:?}");
            }
        }
        assert_eq!(Shell::Windows.split(r#""C:\my tools\t.exe"#), None);
    }

    #[test]
    fn a_windows_line_quotes_what_either_shell_would_change() {
        for (word, quoted) in [
            (r"fights\a.jsonl", r"fights\a.jsonl"),
            ("a&b,c.pcap", r#""a&b,c.pcap""#),
            (r"my fights\", r#""my fights\\""#),
            (r"mine='my tools\t.exe' -v", r#""mine='my tools\t.exe' -v""#),
            ("$(it's).pcap", "'$(it''s).pcap'"),
            ("`it’s", "'`it’’s'"),
        ] {
            assert_eq!(Shell::Windows.line([&word.to_owned()]), quoted);
        }
    }
}
