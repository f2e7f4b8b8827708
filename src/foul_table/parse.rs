//! Reads a pasted `Report / Deviation H / ack / CPS` table: TSV, CSV, Markdown or aligned text.

use super::cells::Splitter;
use crate::model::limits::{FOUL_TABLE_ROWS, Limit};
use crate::model::printable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FoulRow {
    pub foul: u64,
    pub deviation_h: f64,
    pub ack_ms: f64,
    pub cps: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FoulTable {
    /// By foul number.
    pub rows: Vec<FoulRow>,
    /// The most decimals in the deviation column. Servers trim zeros, so `0.5` beside `0.408` means 0.500.
    pub decimals: u8,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum TableError {
    #[error("it has no rows of the form `foul 5, 0.408, 4 ms, 7` (report, deviation H, ack, CPS)")]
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

/// Where the four columns are in a row, and how many cells a row has.
struct TableLayout {
    separator: Option<u8>,
    columns: [usize; 4],
    width: usize,
}

const SEPARATORS: [Option<u8>; 5] = [Some(b'\t'), Some(b'|'), Some(b';'), Some(b','), None];

fn header(line: &str, splitter: &mut Splitter) -> Option<TableLayout> {
    SEPARATORS.into_iter().flatten().find_map(|separator| {
        let cells = splitter.cells(line, Some(separator));
        let is_name = |cell: &str, words: &[&str]| {
            cell.split(|c: char| !c.is_alphanumeric()).any(|word| words.iter().any(|mark| word.starts_with(mark)))
        };
        let [report, deviation, ack, cps] =
            COLUMNS.map(|(_, words, _)| cells.iter().position(|cell| is_name(cell, words)));
        let columns = [report.unwrap_or(0), deviation?, ack?, cps?];
        let distinct = (1..4).all(|index| !columns[..index].contains(&columns[index]));
        distinct.then_some(TableLayout { separator: Some(separator), columns, width: cells.len() })
    })
}

/// The number in a cell, without its label or unit, and with a decimal point.
fn number(cell: &str, units: &[&str]) -> Option<String> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.' || c == ',';
    let bare = units.iter().fold(cell, |bare, unit| {
        let stripped = cell.strip_prefix(unit).or(cell.strip_suffix(unit)).map(str::trim);
        stripped.filter(|rest| rest.chars().all(is_numeric)).unwrap_or(bare)
    });
    (bare.chars().all(is_numeric) && bare.contains(|c: char| c.is_ascii_digit())).then(|| bare.replace(',', "."))
}

impl TableLayout {
    /// For a table without a header.
    fn of_row(line: &str, splitter: &mut Splitter) -> Option<TableLayout> {
        let layouts = SEPARATORS.map(|separator| TableLayout { separator, columns: [0, 1, 2, 3], width: 4 });
        // A title with four numbers in it is no row, unless it starts like one.
        let starts_well = |layout: &TableLayout| {
            layout.separator.is_some()
                || line.trim_start().to_lowercase().starts_with(|c: char| c == 'f' || c.is_ascii_digit())
        };
        layouts.into_iter().find(|layout| {
            let cells = splitter.cells(line, layout.separator);
            starts_well(layout)
                && cells.len() >= 4
                && cells.iter().zip(COLUMNS).take(2).all(|(cell, (_, _, units))| number(cell, units).is_some())
        })
    }

    /// `None` for a line that is no row: a rule, a note or a repeated header.
    fn row(&self, line: usize, text: &str, splitter: &mut Splitter) -> Result<Option<(FoulRow, u8)>, TableError> {
        let cells = splitter.cells(text, self.separator);
        let numeric = cells.iter().filter(|cell| cell.contains(|c: char| c.is_ascii_digit())).count();
        let is_total = cells
            .first()
            .is_some_and(|first| ["total", "sum", "average", "mean"].iter().any(|word| first.starts_with(word)));
        if numeric < 2 || is_total {
            return Ok(None);
        }
        let too_few = self.columns.iter().any(|&column| column >= cells.len());
        if too_few || (cells.len() > self.width && self.separator == Some(b',')) {
            return Err(TableError::Width { line, found: cells.len(), expected: self.width });
        }
        let shown = |column: usize| printable(&cells[self.columns[column]]).chars().take(40).collect::<String>();
        let read = |column: usize| {
            let digits = number(&cells[self.columns[column]], COLUMNS[column].2);
            let value = digits.as_ref().and_then(|digits| digits.parse::<f64>().ok()).filter(|value| value.is_finite());
            let is_count = matches!(column, 0 | 3);
            let decimals = digits
                .as_ref()
                .and_then(|digits| digits.split_once('.'))
                .map_or(0, |(_, decimals)| decimals.len().min(9) as u8);
            let value = value.filter(|value| !is_count || value.fract() == 0.0);
            value.map(|value| (value, decimals)).ok_or_else(|| TableError::Cell {
                line,
                cell: shown(column),
                column: COLUMNS[column].0,
            })
        };
        let (foul, deviation, ack, cps) = (read(0)?, read(1)?, read(2)?, read(3)?);
        let has_comma = |column: usize| cells[self.columns[column]].contains(',');
        if has_comma(2) && ack.1 == 3 && ack.0 >= 1.0 && !has_comma(1) && deviation.1 > 0 {
            return Err(TableError::Ambiguous { line, cell: shown(2) });
        }
        Ok(Some((
            FoulRow { foul: foul.0 as u64, deviation_h: deviation.0, ack_ms: ack.0, cps: cps.0 as u32 },
            deviation.1,
        )))
    }
}

impl FoulTable {
    pub(crate) fn parse(text: &str) -> Result<FoulTable, TableError> {
        let (mut table, mut layout) = (FoulTable { rows: Vec::new(), decimals: 0 }, None);
        let splitter = &mut Splitter::default();
        for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
            // Blank lines and notes count too, so that no file takes long to refuse.
            FOUL_TABLE_ROWS.check(index / 4)?;
            if layout.is_none() {
                layout = TableLayout::of_row(line, splitter);
                if layout.is_none() {
                    layout = header(line, splitter);
                    continue;
                }
            }
            if let Some((row, decimals)) =
                layout.as_ref().map_or(Ok(None), |layout| layout.row(index + 1, line, splitter))?
            {
                table.rows.push(row);
                table.decimals = table.decimals.max(decimals);
                FOUL_TABLE_ROWS.check(table.rows.len())?;
            }
        }
        table.rows.sort_by_key(|row| row.foul);
        table.rows.dedup();
        if table.rows.is_empty() { Err(TableError::NoRows) } else { Ok(table) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_pasting_gives_the_same_table() {
        let rows = vec![
            FoulRow { foul: 5, deviation_h: 0.5, ack_ms: 4.0, cps: 7 },
            FoulRow { foul: 10, deviation_h: 0.408, ack_ms: 32.0, cps: 3 },
        ];
        for text in [
            "Report\tDeviation H (blocks)\tack\tCPS\nfoul 5\t0.5\t4 ms\t7\nfoul 10\t0.408\t32 ms\t3\n",
            "hitbox.b, 4 Jan 2027\r\n\r\nReport;Deviation H;ack (ms);CPS;\r\nfoul 5;0,5;4;7;\r\n;;;;\r\nfoul 10;0,408;32;3;\r\nTotal;0,908;36;10",
            "# Fouls\n\n| Report | Deviation H | ack | CPS |\n|---|--:|---|---|\n| **foul 10** | 0.408 blocks | 32ms | 3 |\n| foul 5 | .5 | 4\u{a0}ms | 7 |",
            "cps,ack,report,deviation_h\n7,4,5,\"0,5\"\n3,32,#10, \"0,408\"\n",
            "Report   Deviation H   ack   CPS\nfoul 5   0,5   4 ms   7\nfoul 10  0,408   32 ms   3",
            "The \"flags, so far\n\nfoul 5,0.5,4 ms,7\nsee \"below\nfoul 10,0.408,32 ms,3",
            "foul 5,0.5,4 ms,7\rfoul 10,0.408,32 ms,3",
        ] {
            assert_eq!(FoulTable::parse(text), Ok(FoulTable { rows: rows.clone(), decimals: 3 }), "{text}");
        }
    }

    #[test]
    fn what_is_unclear_is_named_with_its_line() {
        let error = |row| FoulTable::parse(&format!("Report,Deviation H,ack,CPS\n{row}")).unwrap_err();
        assert_eq!(error("foul 5,0,408,4 ms,7"), TableError::Width { line: 2, found: 5, expected: 4 });
        assert!(matches!(error("foul 5,0.4,\"1,200 ms\",7"), TableError::Ambiguous { line: 2, .. }));
        assert!(matches!(error("foul 5,0.4,4 s,7"), TableError::Cell { line: 2, .. }));
        assert_eq!(error(""), TableError::NoRows);
    }
}
