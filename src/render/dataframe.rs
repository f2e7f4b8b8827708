//! CSV and Parquet through polars, a batch of rows at a time.
//!
//! It uses polars' own writer crates. The `polars` crate would add every codec, a time zone database and its query
//! operations to the build.

use super::Sink;
use super::parquet::Parquet;
use crate::engine::FightReport;
use crate::model::Timestamp;
use crate::report::columns::{AttackRow, Column, Values, columns};
use crate::report::totals::{Cell, Per, Row, Totals};
use crate::report::{Context, Summary};
use polars_arrow::array::{ArrayRef, BooleanArray, MutableBinaryViewArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, Field, TimeUnit};
use polars_core::prelude::{DataFrame, PolarsError, PolarsResult, Series};
use polars_io::SerWriter;
use polars_io::csv::write::{BatchedWriter, CsvWriter};
use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

/// Enough to make a call to polars cheap, and about 1 MB of records while they wait.
const BATCH_ROWS: usize = 1024;

enum Writer<W: Write> {
    Csv(BatchedWriter<W>),
    Parquet(Box<Parquet<W>>),
}

type Pending = (Arc<FightReport>, usize);

/// A row for each attack.
struct Attacks<W: Write> {
    columns: Vec<Column>,
    writer: Writer<W>,
    /// Fights overlap, so a session's rows wait here until no later fight can come before them.
    unordered: Vec<Pending>,
    ready: Vec<Pending>,
}

/// A row for each fight or player.
struct Sums<W: Write> {
    totals: Totals,
    writer: Writer<W>,
    ready: Vec<Row>,
}

/// Columns with their names.
type Batch<'a> = Vec<(&'a str, ArrayRef)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Csv,
    Parquet,
}

fn io_error(error: PolarsError) -> io::Error {
    match error {
        PolarsError::IO { error, .. } => io::Error::new(error.kind(), error.to_string()),
        other => io::Error::other(other),
    }
}

pub(super) fn sink(kind: Kind, out: impl Write + 'static, context: &Context) -> io::Result<Box<dyn Sink>> {
    // polars writes Parquet's metadata a few bytes at a time, and flushes after the footer. It never flushes CSV.
    let out = BufWriter::with_capacity(if kind == Kind::Parquet { 1 << 16 } else { 0 }, out);
    Ok(if context.per == Per::Attack {
        let columns = columns(context);
        let writer = Writer::new(kind, out, kind.attacks(&columns, &[]), context).map_err(io_error)?;
        Box::new(Attacks { columns, writer, unordered: Vec::new(), ready: Vec::new() })
    } else {
        let totals = Totals::new(context);
        let writer = Writer::new(kind, out, kind.sums(&totals.blank(), &[]), context).map_err(io_error)?;
        Box::new(Sums { totals, writer, ready: Vec::new() })
    })
}

/// Keeps a spreadsheet from running a name as a formula.
fn inert(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

fn strings<T: AsRef<str>>(texts: impl Iterator<Item = Option<T>>) -> ArrayRef {
    Utf8ViewArray::from(MutableBinaryViewArray::<str>::from_iterator(texts)).boxed()
}

impl Kind {
    fn texts<'a>(self, texts: impl Iterator<Item = Option<&'a str>>) -> ArrayRef {
        if self == Kind::Csv { strings(texts.map(|text| text.map(inert))) } else { strings(texts) }
    }

    fn times(self, times: impl Iterator<Item = Option<Timestamp>>) -> ArrayRef {
        if self == Kind::Csv {
            return strings(times.map(|time| time.map(|time| time.to_string())));
        }
        let micros: PrimitiveArray<_> = times.map(|time| Some(time?.0.div_euclid(1000))).collect();
        micros.to(ArrowDataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))).boxed()
    }

    fn attacks<'a>(self, columns: &'a [Column], rows: &[AttackRow<'_>]) -> Batch<'a> {
        let array = |values: &Values| {
            let rows = rows.iter().copied();
            match values {
                Values::Text(get) => self.texts(rows.map(get)),
                Values::Count(get) => rows.map(get).collect::<PrimitiveArray<_>>().boxed(),
                Values::Id(get) => rows.map(get).collect::<PrimitiveArray<_>>().boxed(),
                Values::Real(get) => rows.map(get).collect::<PrimitiveArray<_>>().boxed(),
                Values::Flag(get) => rows.map(get).collect::<BooleanArray>().boxed(),
                Values::Time(get) => self.times(rows.map(get)),
            }
        };
        columns.iter().map(|column| (column.name.as_str(), array(&column.values))).collect()
    }

    fn sums<'a>(self, blank: &'a Row, rows: &[Row]) -> Batch<'a> {
        let array = |index: usize, kind: &Cell| {
            macro_rules! cells {
                ($kind:path) => {
                    rows.iter().map(|row| if let $kind(value) = &row.0[index].1 { value.as_ref() } else { None })
                };
            }
            match kind {
                Cell::Text(_) => self.texts(cells!(Cell::Text).map(|text| text.map(String::as_str))),
                Cell::Count(_) => cells!(Cell::Count).map(Option::<&_>::copied).collect::<PrimitiveArray<_>>().boxed(),
                Cell::Id(_) => cells!(Cell::Id).map(Option::<&_>::copied).collect::<PrimitiveArray<_>>().boxed(),
                Cell::Real(_) => cells!(Cell::Real).map(Option::<&_>::copied).collect::<PrimitiveArray<_>>().boxed(),
                Cell::Time(_) => self.times(cells!(Cell::Time).map(Option::<&_>::copied)),
            }
        };
        blank.0.iter().enumerate().map(|(index, (name, kind))| (name.as_str(), array(index, kind))).collect()
    }
}

fn frame(batch: Batch<'_>) -> PolarsResult<DataFrame> {
    let height = batch.first().map_or(0, |(_, array)| array.len());
    let columns = batch.into_iter().map(|(name, array)| Series::from_arrow(name.into(), array).map(Into::into));
    DataFrame::new(height, columns.collect::<PolarsResult<_>>()?)
}

impl<W: Write> Writer<W> {
    /// `empty` shows the columns.
    fn new(kind: Kind, out: W, empty: Batch<'_>, context: &Context) -> PolarsResult<Writer<W>> {
        if kind == Kind::Csv {
            let writer = CsvWriter::new(out).with_float_scientific(Some(false)).n_threads(1);
            return Ok(Writer::Csv(writer.batched(frame(empty)?.schema())?));
        }
        let fields = empty.into_iter().map(|(name, array)| Field::new(name.into(), array.dtype().clone(), true));
        Ok(Writer::Parquet(Box::new(Parquet::new(out, fields.collect(), context.settings.to_profile())?)))
    }

    fn kind(&self) -> Kind {
        if matches!(self, Writer::Csv(_)) { Kind::Csv } else { Kind::Parquet }
    }

    fn write(&mut self, batch: Batch<'_>) -> PolarsResult<()> {
        match self {
            Writer::Csv(writer) => writer.write_batch(&frame(batch)?),
            Writer::Parquet(writer) => writer.add(batch.into_iter().map(|(_, array)| array)),
        }
    }

    fn finish(&mut self) -> PolarsResult<()> {
        match self {
            Writer::Csv(writer) => writer.finish(),
            Writer::Parquet(writer) => writer.finish(),
        }
    }
}

impl<W: Write> Attacks<W> {
    /// Releases the rows before this attack number, or all of them.
    fn release(&mut self, before: Option<u32>) {
        let number = |(fight, index): &Pending| fight.attacks[*index].number;
        let start = self.ready.len();
        self.ready.extend(self.unordered.extract_if(.., |row| before.is_none_or(|before| number(row) < before)));
        self.ready[start..].sort_by_key(number);
    }

    fn write_ready(&mut self, at_least: usize) -> io::Result<()> {
        if self.ready.len() < at_least {
            return Ok(());
        }
        let count = self.ready.len() - self.ready.len() % at_least;
        for batch in self.ready[..count].chunks(BATCH_ROWS) {
            let rows: Vec<_> =
                batch.iter().map(|(fight, index)| AttackRow { fight, attack: &fight.attacks[*index] }).collect();
            self.writer.write(self.writer.kind().attacks(&self.columns, &rows)).map_err(io_error)?;
        }
        self.ready.drain(..count);
        Ok(())
    }
}

impl<W: Write> Sink for Attacks<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        let same_session = self.unordered.first().is_some_and(|(other, _)| Arc::ptr_eq(&other.session, &fight.session));
        self.release(same_session.then_some(fight.first().number));
        self.unordered.extend((0..fight.attacks.len()).map(|index| (Arc::clone(fight), index)));
        self.write_ready(BATCH_ROWS)
    }

    fn finish(&mut self, _: &Summary) -> io::Result<()> {
        self.release(None);
        self.write_ready(1)?;
        self.writer.finish().map_err(io_error)
    }
}

impl<W: Write> Sums<W> {
    fn write_ready(&mut self) -> io::Result<()> {
        let rows = std::mem::take(&mut self.ready);
        let Some(first) = rows.first() else { return Ok(()) };
        self.writer.write(self.writer.kind().sums(first, &rows)).map_err(io_error)
    }
}

impl<W: Write> Sink for Sums<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        self.ready.extend(self.totals.add(fight));
        if self.ready.len() < BATCH_ROWS { Ok(()) } else { self.write_ready() }
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.ready.extend(self.totals.rest(summary));
        self.write_ready()?;
        self.writer.finish().map_err(io_error)
    }
}
