//! Finds the labelled figures in a log line such as `[18:47:25 INFO] foul 5 H=0.354 ack=20ms cps=7`.

/// For the foul number, the deviation, the ack and the CPS. Of several on a line, the first in this order counts.
const LABELS: [&[&str]; 4] =
    [&["foul", "report"], &["h", "deviationh", "devh", "deviation", "dev"], &["ack", "ack_ms"], &["cps"]];

/// The four cells, if the line has a labelled deviation.
pub(super) fn labelled_cells(line: &str) -> Option<[Option<String>; 4]> {
    let line = line.to_lowercase();
    let cell = |column: usize| LABELS[column].iter().find_map(|label| value_of(&line, label, column == 0));
    let deviation = cell(1)?;
    Some([cell(0), Some(deviation), cell(2), cell(3)])
}

/// The number after `label=` or `label:`, with any unit that is joined to it. A `bare` label needs no such sign.
fn value_of(line: &str, label: &str, bare: bool) -> Option<String> {
    line.match_indices(label).find_map(|(start, _)| {
        if line[..start].ends_with(char::is_alphanumeric) {
            return None;
        }
        let rest = line[start + label.len()..].trim_start_matches([' ', '"']);
        let value = rest.strip_prefix(['=', ':']).or(bare.then_some(rest))?.trim_start_matches([' ', '"', '#']);
        let length = value.find(|c: char| !(c.is_alphanumeric() || ".,+-".contains(c))).unwrap_or(value.len());
        // A comma before a digit is a decimal one, and any other ends the value.
        let ends = |&(at, _): &(usize, &str)| !value[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let length = value[..length].match_indices(',').find(ends).map_or(length, |(at, _)| at);
        let value = value[..length].trim_end_matches('.');
        value.starts_with(|c: char| c.is_ascii_digit() || c == '.').then(|| value.to_owned())
    })
}

/// Without the time and level that a logger puts in brackets before each line.
pub(super) fn without_prefix(mut line: &str) -> &str {
    while let Some((_, rest)) = line.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        line = rest.strip_prefix(':').unwrap_or(rest);
    }
    line
}
