//! CSV and Parquet through polars, a batch of rows at a time.

use super::Sink;
use crate::engine::FightReport;
use crate::report::columns::{AttackRow, Column, Values, columns};
use crate::report::{Context, Summary};
use polars::io::csv::write::BatchedWriter as CsvBatches;
use polars::io::parquet::write::BatchedWriter as ParquetBatches;
use polars::prelude::{
    BooleanChunked, CsvWriter, DataFrame, Float64Chunked, Int64Chunked, IntoColumn, KeyValueMetadata, NewChunkedArray,
    ParquetCompression, ParquetWriter, PolarsError, PolarsResult, SerWriter, StatisticsOptions, StringChunked,
    TimeUnit, TimeZone, UInt64Chunked,
};
use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

/// Rows in a Parquet row group: enough to compress well, and about 8 MB while they wait.
const BATCH_ROWS: usize = 8192;

enum Writer<W: Write> {
    Csv(CsvBatches<W>),
    Parquet(Box<ParquetBatches<W>>),
}

type Pending = (Arc<FightReport>, usize);

pub(crate) struct Export<W: Write> {
    columns: Vec<Column>,
    writer: Writer<W>,
    /// Fights overlap, so a session's rows wait here until no later fight can come before them.
    unordered: Vec<Pending>,
    ready: Vec<Pending>,
}

fn io_error(error: PolarsError) -> io::Error {
    match error {
        PolarsError::IO { error, .. } => io::Error::new(error.kind(), error.to_string()),
        other => io::Error::other(other),
    }
}

pub(crate) fn csv<W: Write>(out: W, context: &Context) -> io::Result<Export<W>> {
    let columns = columns(context);
    let empty = frame(&columns, &[], true).map_err(io_error)?;
    let writer = CsvWriter::new(out)
        .with_datetime_format(Some("%Y-%m-%dT%H:%M:%S%.6fZ".into()))
        .with_float_scientific(Some(false))
        .n_threads(1);
    let writer = Writer::Csv(writer.batched(empty.schema()).map_err(io_error)?);
    Ok(Export { columns, writer, unordered: Vec::new(), ready: Vec::new() })
}

pub(crate) fn parquet<W: Write>(out: W, context: &Context) -> io::Result<Export<BufWriter<W>>> {
    let columns = columns(context);
    let empty = frame(&columns, &[], false).map_err(io_error)?;
    let settings = KeyValueMetadata::from_static(vec![("hitaudit.settings".to_owned(), context.settings.to_profile())]);
    // polars writes its metadata a few bytes at a time, and flushes after the footer.
    let writer = ParquetWriter::new(BufWriter::with_capacity(1 << 16, out))
        .with_compression(ParquetCompression::Snappy)
        .with_statistics(StatisticsOptions::empty())
        .with_key_value_metadata(Some(settings))
        .set_parallel(false);
    let writer = Writer::Parquet(Box::new(writer.batched(empty.schema()).map_err(io_error)?));
    Ok(Export { columns, writer, unordered: Vec::new(), ready: Vec::new() })
}

/// Keeps a spreadsheet from running a name as a formula.
fn inert(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

fn frame(columns: &[Column], pending: &[Pending], for_csv: bool) -> PolarsResult<DataFrame> {
    let rows: Vec<AttackRow<'_>> =
        pending.iter().map(|(fight, index)| AttackRow { fight, attack: &fight.attacks[*index] }).collect();
    let series = columns.iter().map(|Column { name, values }| {
        let (name, rows) = (name.into(), rows.iter().copied());
        match values {
            Values::Text(get) if for_csv => {
                StringChunked::from_iter_options(name, rows.map(|row| get(row).map(inert))).into_column()
            }
            Values::Text(get) => StringChunked::from_iter_options(name, rows.map(get)).into_column(),
            Values::Count(get) => Int64Chunked::from_iter_options(name, rows.map(get)).into_column(),
            Values::Id(get) => UInt64Chunked::from_iter_options(name, rows.map(get)).into_column(),
            Values::Real(get) => Float64Chunked::from_iter_options(name, rows.map(get)).into_column(),
            Values::Flag(get) => BooleanChunked::from_iter_options(name, rows.map(get)).into_column(),
            Values::Time(get) => {
                let micros = Int64Chunked::from_iter_options(name, rows.map(|row| Some(get(row)?.0.div_euclid(1000))));
                // The CSV format string supplies the `Z`, which spares the build a time zone database.
                micros.into_datetime(TimeUnit::Microseconds, (!for_csv).then_some(TimeZone::UTC)).into_column()
            }
        }
    });
    DataFrame::new(rows.len(), series.collect())
}

impl<W: Write> Export<W> {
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
            let mut frame = frame(&self.columns, batch, matches!(self.writer, Writer::Csv(_))).map_err(io_error)?;
            match &mut self.writer {
                Writer::Csv(writer) => writer.write_batch(&frame),
                Writer::Parquet(writer) => writer.write_batch(frame.align_chunks()),
            }
            .map_err(io_error)?;
        }
        self.ready.drain(..count);
        Ok(())
    }
}

impl<W: Write> Sink for Export<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        let same_session = self.unordered.first().is_some_and(|(other, _)| Arc::ptr_eq(&other.session, &fight.session));
        self.release(same_session.then_some(fight.first().number));
        self.unordered.extend((0..fight.attacks.len()).map(|index| (Arc::clone(fight), index)));
        self.write_ready(BATCH_ROWS)
    }

    fn finish(&mut self, _: &Summary) -> io::Result<()> {
        self.release(None);
        self.write_ready(1)?;
        match &mut self.writer {
            Writer::Csv(writer) => writer.finish(),
            Writer::Parquet(writer) => writer.finish().map(drop),
        }
        .map_err(io_error)
    }
}
