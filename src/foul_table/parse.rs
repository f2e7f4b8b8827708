//! Reads a pasted `Report / Deviation H / ack / CPS` table: TSV, CSV, Markdown, aligned text or log lines.

use super::cells::Splitter;
use super::colour::without_colour;
use super::log::{labelled_cells, without_prefix};
use super::{FoulRow, FoulTable};
use crate::model::limits::{FOUL_TABLE_ROWS, Limit};
use crate::model::printable;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum TableError {
    #[error("it has no rows such as `foul 5, 0.408, 4 ms, 7`, `foul 5 H=0.408 ack=4ms cps=7` or `0.408`")]
    NoRows,
    #[error("line {line}: cannot read \"{cell}\" as {column}")]
    Cell { line: usize, cell: String, column: &'static str },
    #[error(
        "line {line} has {found} cells, and {expected} were expected; if decimal commas split them, quote the numbers or separate cells by tabs"
    )]
    Width { line: usize, found: usize, expected: usize },
    #[error(
        "line {line}: the ack \"{cell}\" could have a decimal comma or a thousands separator; write it with neither, or with a point"
    )]
    Ambiguous { line: usize, cell: String },
    #[error("it goes {0}")]
    Limit(#[from] Limit),
}

/// Each column's name in messages, the words that mark it in a header, and the units that its cells may carry.
const COLUMNS: [(&str, &[&str], &[&str]); 4] = [
    ("a foul number", &["report", "foul"], &["foul", "report", "#", "foul #", "no."]),
    ("a deviation in blocks", &["dev"], &["block", "blocks", "b", "m"]),
    ("an ack in ms", &["ack"], &["ms"]),
    ("a CPS", &["cps"], &["cps"]),
];

/// A row's cells in the order of [`COLUMNS`].
type Cells = [Option<String>; 4];

const SEPARATORS: [Option<u8>; 5] = [Some(b'\t'), Some(b'|'), Some(b';'), Some(b','), None];

/// A number as it was written.
#[derive(Clone, Copy)]
struct Number {
    value: f64,
    /// The digits after the point.
    decimals: i32,
    exponent: Option<i8>,
}

impl Number {
    /// Takes a cell with or without its label or unit, and with a decimal point or comma.
    fn in_cell(cell: &str, column: usize) -> Option<Number> {
        let stripped = COLUMNS[column].2.iter().filter_map(|unit| cell.strip_prefix(unit).or(cell.strip_suffix(unit)));
        std::iter::once(cell).chain(stripped).find_map(|bare| {
            let bare = bare.trim().replace(',', ".");
            let (digits, exponent) = match bare.split_once('e') {
                Some((digits, exponent)) => (digits, Some(exponent.parse().ok()?)),
                None => (&bare[..], None),
            };
            let value = bare.parse().ok().filter(|value: &f64| value.is_finite())?;
            let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(9) as i32);
            digits.chars().all(|c| c.is_ascii_digit() || c == '.').then_some(Number { value, decimals, exponent })
        })
    }

    fn is_written_whole(self) -> bool {
        self.decimals == 0 && self.exponent.is_none()
    }
}

/// Where the columns are in a row, and how many cells a row has.
struct TableLayout {
    separator: Option<u8>,
    columns: [Option<usize>; 4],
    width: usize,
}

impl TableLayout {
    /// The layout, and the index of the first line that can be a row.
    fn find(lines: &[String], splitter: &mut Splitter) -> Option<(TableLayout, usize)> {
        let mut partial = None;
        for (index, line) in lines.iter().enumerate() {
            let of_row = TableLayout::of_row(line, splitter).map(|layout| (layout, index));
            let found = of_row.or_else(|| Some((TableLayout::of_header(line, splitter)?, index + 1)));
            // A title can look like a header with few columns, so a later line with all of them goes first.
            match found {
                Some((layout, start)) if layout.columns[1..].iter().all(Option::is_some) => {
                    let is_known = partial.as_ref().is_some_and(|(known, _): &(TableLayout, _)| {
                        start == index && (known.separator, known.width) == (layout.separator, layout.width)
                    });
                    return if is_known { partial } else { Some((layout, start)) };
                }
                found => partial = partial.or(found),
            }
        }
        partial
    }

    fn of_header(line: &str, splitter: &mut Splitter) -> Option<TableLayout> {
        SEPARATORS.into_iter().flatten().find_map(|separator| {
            let cells = splitter.cells(line, Some(separator));
            let is_name = |cell: &str, words: &[&str]| {
                cell.split(|c: char| !c.is_alphanumeric()).any(|word| words.iter().any(|mark| word.starts_with(mark)))
            };
            let [report, deviation, ack, cps] =
                COLUMNS.map(|(_, words, _)| cells.iter().position(|cell| is_name(cell, words)));
            let deviation = Some(deviation.or(cells.iter().position(|cell| cell == "h"))?);
            // A first column of any other name counts the fouls.
            let is_taken =
                [deviation, ack, cps].contains(&Some(0)) || is_name(&cells[0], &["time", "date", "player", "name"]);
            let columns = [report.or((!is_taken).then_some(0)), deviation, ack, cps];
            let distinct = (1..4).all(|index| columns[index].is_none() || !columns[..index].contains(&columns[index]));
            (distinct && cells.len() > 1).then_some(TableLayout {
                separator: Some(separator),
                columns,
                width: cells.len(),
            })
        })
    }

    /// For a table without a header.
    fn of_row(line: &str, splitter: &mut Splitter) -> Option<TableLayout> {
        // A title with numbers in it is no row, unless it starts like one.
        let starts_well = line.trim_start().starts_with(|c: char| "fF.".contains(c) || c.is_ascii_digit());
        SEPARATORS.into_iter().filter(|separator| separator.is_some() || starts_well).find_map(|separator| {
            let cells = splitter.cells(line, separator);
            let number = |place: usize, column| Number::in_cell(cells.get(place)?, column);
            if cells.len() >= 4 && number(0, 0).and(number(1, 1)).is_some() {
                return Some(TableLayout { separator, columns: [0, 1, 2, 3].map(Some), width: 4 });
            }
            // With fewer cells, the deviation is told by its point, and a lone figure after it by its unit.
            let deviation = usize::from(number(0, 0).is_some_and(Number::is_written_whole));
            number(deviation, 1).filter(|number| !number.is_written_whole())?;
            let next = deviation + 1;
            let (ack, cps) = match &cells[next..] {
                [] => (None, None),
                [_, _] => (Some(next), Some(next + 1)),
                [cell] if cell.contains("ms") || (separator.is_none() && line.contains("ms")) => (Some(next), None),
                [_] if line.to_lowercase().contains("cps") => (None, Some(next)),
                _ => return None,
            };
            let columns = [(deviation > 0).then_some(0), Some(deviation), ack, cps];
            Some(TableLayout { separator, columns, width: cells.len() })
        })
    }

    /// `None` for a line that is no row: a rule, a note or a repeated header.
    fn cells(&self, line: usize, text: &str, splitter: &mut Splitter) -> Result<Option<Cells>, TableError> {
        let cells = splitter.cells(text, self.separator);
        let numeric = cells.iter().filter(|cell| cell.contains(|c: char| c.is_ascii_digit())).count();
        let first = cells.first().map_or("", String::as_str);
        let is_total = ["total", "sum", "average", "mean"].iter().any(|word| first.starts_with(word));
        let is_note = self.width == 1 && !text.trim_start().starts_with(|c: char| !c.is_alphabetic());
        if numeric < self.columns.iter().flatten().count().min(2) || is_total || is_note {
            return Ok(None);
        }
        let too_few = self.columns.iter().flatten().any(|&column| column >= cells.len());
        if too_few || (cells.len() > self.width && self.separator == Some(b',')) {
            return Err(TableError::Width { line, found: cells.len(), expected: self.width });
        }
        Ok(Some(self.columns.map(|column| column.map(|column| cells[column].clone()))))
    }
}

/// A row, and how its deviation was written.
fn read_row(line: usize, cells: &Cells) -> Result<(FoulRow, Number), TableError> {
    let cell = |column: usize| cells[column].as_deref().unwrap_or_default();
    let shown = |column: usize| printable(cell(column)).chars().take(40).collect::<String>();
    let read = |column: usize| {
        let is_count = matches!(column, 0 | 3);
        let number = Number::in_cell(cell(column), column).filter(|number| !is_count || number.value.fract() == 0.0);
        number.ok_or_else(|| TableError::Cell { line, cell: shown(column), column: COLUMNS[column].0 })
    };
    let optional = |column: usize| cells[column].as_ref().map(|_| read(column)).transpose();
    let (foul, deviation, ack, cps) = (optional(0)?, read(1)?, optional(2)?, optional(3)?);
    let could_be_thousands = cell(2).contains(',') && ack.is_some_and(|ack| ack.decimals == 3 && ack.value >= 1.0);
    if could_be_thousands && !cell(1).contains(',') && deviation.decimals > 0 {
        return Err(TableError::Ambiguous { line, cell: shown(2) });
    }
    let row = FoulRow {
        foul: foul.map(|foul| foul.value as u64),
        deviation_h: deviation.value,
        decimals: deviation.decimals,
        ack_ms: ack.map(|ack| ack.value),
        cps: cps.map(|cps| cps.value as u32),
    };
    Ok((row, deviation))
}

/// Each row's cells, after its line number.
fn find_rows(lines: &[String]) -> Result<Vec<(usize, Cells)>, TableError> {
    let logged: Vec<_> = (1..).zip(lines).filter_map(|(number, line)| Some((number, labelled_cells(line)?))).collect();
    // A lone `deviation: 0.8` can be a note on a table.
    if logged.iter().any(|(_, cells)| cells.iter().flatten().count() > 1) {
        return Ok(logged);
    }
    let splitter = &mut Splitter::default();
    let Some((layout, start)) = TableLayout::find(lines, splitter) else { return Ok(logged) };
    let rows = (1..).zip(lines).skip(start).filter_map(|(number, line)| {
        layout.cells(number, line, splitter).map(|cells| Some((number, cells?))).transpose()
    });
    rows.collect()
}

impl FoulTable {
    pub(crate) fn parse(text: &str) -> Result<FoulTable, TableError> {
        let mut lines = Vec::new();
        for line in text.lines().flat_map(|line| line.split('\r')) {
            // Blank lines and notes count too, so that no file takes long to refuse.
            FOUL_TABLE_ROWS.check(lines.len() / 4)?;
            lines.push(without_prefix(&without_colour(line)).to_owned());
        }
        let found = find_rows(&lines)?;
        FOUL_TABLE_ROWS.check(found.len())?;
        let read: Vec<_> = found.iter().map(|(line, cells)| read_row(*line, cells)).collect::<Result<_, _>>()?;

        // Servers trim zeros, so `0.5` beside `0.408` means 0.500.
        let [plain, scientific] = [false, true].map(|has_exponent| {
            let alike = read.iter().filter(|(_, written)| written.exponent.is_some() == has_exponent);
            alike.map(|(_, written)| written.decimals).max()
        });
        let with_decimals = |&(row, written): &(FoulRow, Number)| {
            let own = written.exponent.zip(scientific).map(|(exponent, decimals)| decimals - i32::from(exponent));
            FoulRow { decimals: own.max(plain).unwrap_or_default(), ..row }
        };
        let mut table = FoulTable { rows: read.iter().map(with_decimals).collect() };
        if table.has_numbers() {
            table.rows.sort_by_key(|row| row.foul);
            table.rows.dedup();
        }
        if table.rows.is_empty() { Err(TableError::NoRows) } else { Ok(table) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: [FoulRow; 2] = [
        FoulRow { foul: Some(5), deviation_h: 0.5, decimals: 3, ack_ms: Some(4.0), cps: Some(7) },
        FoulRow { foul: Some(10), deviation_h: 0.408, decimals: 3, ack_ms: Some(32.0), cps: Some(3) },
    ];

    #[test]
    fn every_way_of_pasting_gives_the_same_table() {
        for text in [
            "Report\tDeviation H (blocks)\tack\tCPS\nfoul 5\t0.5\t4 ms\t7\nfoul 10\t0.408\t32 ms\t3\n",
            "hitbox.b, 4 Jan 2027\r\n\r\nReport;Deviation H;ack (ms);CPS;\r\nfoul 5;0,5;4;7;\r\n;;;;\r\nfoul 10;0,408;32;3;\r\nTotal;0,908;36;10",
            "# Fouls\n\n| Report | Deviation H | ack | CPS |\n|---|--:|---|---|\n| **foul 10** | 0.408 blocks | 32ms | 3 |\n| foul 5 | .5 | 4\u{a0}ms | 7 |",
            "cps,ack,report,deviation_h\n7,4,5,\"0,5\"\n3,32,#10, \"0,408\"\n",
            "Report   Deviation H   ack   CPS\nfoul 5   0,5   4 ms   7\nfoul 10  0,408   32 ms   3",
            "The \"flags, so far\n\nfoul 5,0.5,4 ms,7\nsee \"below\nfoul 10,0.408,32 ms,3",
            "foul 5,0.5,4 ms,7\rfoul 10,0.408,32 ms,3",
            "Deviation report\nfoul 5,5e-1,4 ms,7\nfoul 10,4.08E-01,3.2e+1 ms,3",
            "\x1b[1;31mfoul 5\x1b[0m\t§c0.5\t§74 ms\t7§r\n^[[31mfoul 10\tÂ§40.408\t32 ms\t3\x1b(B\x1b[m",
            "[18:47:25 INFO]: foul 5  0.5  4 ms  7\n[18:47:26] [Server/INFO] foul 10  0.408  32 ms  3",
            "[18:47:20 INFO] Al joined at 1.5 2.5\n[18:47:25 INFO] foul 5 H=0.5 ack=4ms cps=7\n\
             [18:47:26 INFO] §cAl §7foul #10 (dev=0.9, Deviation H: 0,408,ack: 32 ms, CPS: §f3).",
            "{\"foul\":5,\"deviation_h\":0.5,\"ack_ms\":4,\"cps\":7}\nfoul=10 cps=3 ack=32 h=0.408",
        ] {
            assert_eq!(FoulTable::parse(text), Ok(FoulTable { rows: ROWS.to_vec() }), "{text}");
        }
    }

    #[test]
    fn only_the_deviation_is_needed() {
        for (text, [number, ack, cps]) in [
            ("0.5\n0.408\n", [false, false, false]),
            ("Fouls of 4 Jan 2027\nDeviation H (blocks)\n0,5\n0,408\n", [false, false, false]),
            ("H=0.5\nH=0.408", [false, false, false]),
            ("Report   Deviation H\nfoul 5   0.5\nfoul 10  0.408", [true, false, false]),
            ("foul,H\n5,0.5\n10,0.408", [true, false, false]),
            ("5,0.5\n10,0.408", [true, false, false]),
            ("foul 5\t0.5\t4 ms\nfoul 10\t0.408\t32 ms", [true, true, false]),
            ("| deviation | cps |\n|---|---|\n| 0.5 | 7 |\n| 0.408 | 3 |", [false, false, true]),
            ("time,deviation,ack,cps\n18:47:25,0.5,4,7\n18:47:26,0.408,32,3", [false, true, true]),
        ] {
            let kept = |row: FoulRow| FoulRow {
                foul: row.foul.filter(|_| number),
                ack_ms: row.ack_ms.filter(|_| ack),
                cps: row.cps.filter(|_| cps),
                ..row
            };
            assert_eq!(FoulTable::parse(text), Ok(FoulTable { rows: ROWS.map(kept).to_vec() }), "{text}");
        }
    }

    #[test]
    fn an_exponent_moves_the_last_digit() {
        let rows = FoulTable::parse("3.54e-1\n1.2e-2").unwrap().rows;
        assert_eq!([rows[0].decimals, rows[1].decimals], [3, 4]);
    }

    #[test]
    fn what_is_unclear_is_named_with_its_line() {
        let error = |row| FoulTable::parse(&format!("Report,Deviation H,ack,CPS\n{row}")).unwrap_err();
        assert_eq!(error("foul 5,0,408,4 ms,7"), TableError::Width { line: 2, found: 5, expected: 4 });
        assert!(matches!(error("foul 5,0.4,\"1,200 ms\",7"), TableError::Ambiguous { line: 2, .. }));
        assert!(matches!(error("foul 5,0.4,4 s,7"), TableError::Cell { line: 2, .. }));
        assert!(matches!(error("foul 5,1e999,4 ms,7"), TableError::Cell { line: 2, .. }));
        assert!(matches!(FoulTable::parse("foul 5 H=0.4 ack=4s"), Err(TableError::Cell { line: 1, .. })));
        assert_eq!(error(""), TableError::NoRows);
    }
}
