//! CSV and Parquet through polars, a batch of rows at a time.
//!
//! It uses polars' own writer crates. The `polars` crate would add every codec, a time zone database and its query
//! operations to the build.

use super::Sink;
use crate::engine::FightReport;
use crate::report::columns::{AttackRow, Column, Values, columns};
use crate::report::{Context, Summary};
use polars_arrow::array::{ArrayRef, BooleanArray, MutableBinaryViewArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, TimeUnit};
use polars_arrow::record_batch::RecordBatch;
use polars_core::prelude::{DataFrame, PolarsError, PolarsResult, Series};
use polars_io::SerWriter;
use polars_io::csv::write::{BatchedWriter, CsvWriter};
use polars_parquet::write::{
    CompressionOptions, FileWriter, KeyValue, StatisticsOptions, Version, WriteOptions, get_dtype_encoding,
    row_group_iter, schema_to_metadata_key,
};
use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

/// Rows in a Parquet row group: enough to compress well, and about 8 MB while they wait.
const BATCH_ROWS: usize = 8192;

enum Writer<W: Write> {
    Csv(BatchedWriter<W>),
    Parquet { file: Box<FileWriter<W>>, settings: String },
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
    let empty = csv_frame(&columns, &[]).map_err(io_error)?;
    let writer = CsvWriter::new(out).with_float_scientific(Some(false)).n_threads(1);
    let writer = Writer::Csv(writer.batched(empty.schema()).map_err(io_error)?);
    Ok(Export { columns, writer, unordered: Vec::new(), ready: Vec::new() })
}

pub(crate) fn parquet<W: Write>(out: W, context: &Context) -> io::Result<Export<BufWriter<W>>> {
    let columns = columns(context);
    let field = |column: &Column| Field::new((&column.name).into(), array(&column.values, &[]).dtype().clone(), true);
    let options = WriteOptions {
        statistics: StatisticsOptions::empty(),
        version: Version::V1,
        compression: CompressionOptions::Snappy,
        data_page_size: None,
    };
    // polars writes its metadata a few bytes at a time, and flushes after the footer.
    let out = BufWriter::with_capacity(1 << 16, out);
    let file =
        FileWriter::try_new(out, columns.iter().map(field).collect::<ArrowSchema>(), options).map_err(io_error)?;
    let writer = Writer::Parquet { file: Box::new(file), settings: context.settings.to_profile() };
    Ok(Export { columns, writer, unordered: Vec::new(), ready: Vec::new() })
}

/// Keeps a spreadsheet from running a name as a formula.
fn inert(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

fn texts<T: AsRef<str>>(texts: impl Iterator<Item = Option<T>>) -> ArrayRef {
    Utf8ViewArray::from(MutableBinaryViewArray::<str>::from_iterator(texts)).boxed()
}

fn array(values: &Values, rows: &[AttackRow<'_>]) -> ArrayRef {
    let rows = rows.iter().copied();
    match values {
        Values::Text(get) => texts(rows.map(get)),
        Values::Count(get) => rows.map(get).collect::<PrimitiveArray<_>>().boxed(),
        Values::Id(get) => rows.map(get).collect::<PrimitiveArray<_>>().boxed(),
        Values::Real(get) => rows.map(get).collect::<PrimitiveArray<_>>().boxed(),
        Values::Flag(get) => rows.map(get).collect::<BooleanArray>().boxed(),
        Values::Time(get) => {
            let micros: PrimitiveArray<_> = rows.map(|row| Some(get(row)?.0.div_euclid(1000))).collect();
            micros.to(ArrowDataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))).boxed()
        }
    }
}

fn csv_frame(columns: &[Column], rows: &[AttackRow<'_>]) -> PolarsResult<DataFrame> {
    let column = |Column { name, values }: &Column| {
        let array = match values {
            Values::Text(get) => texts(rows.iter().map(|&row| get(row).map(inert))),
            Values::Time(get) => texts(rows.iter().map(|&row| get(row).map(|time| time.to_string()))),
            _ => array(values, rows),
        };
        Series::from_arrow(name.into(), array).map(Into::into)
    };
    DataFrame::new(rows.len(), columns.iter().map(column).collect::<PolarsResult<_>>()?)
}

impl<W: Write> Writer<W> {
    fn write(&mut self, columns: &[Column], rows: &[AttackRow<'_>]) -> PolarsResult<()> {
        let file = match self {
            Writer::Csv(writer) => return writer.write_batch(&csv_frame(columns, rows)?),
            Writer::Parquet { file, .. } => file,
        };
        let arrays: Vec<ArrayRef> = columns.iter().map(|column| array(&column.values, rows)).collect();
        let encodings = arrays.iter().map(|array| get_dtype_encoding(array.dtype())).collect();
        let batch = RecordBatch::try_new(rows.len(), Arc::new(file.schema().clone()), arrays)?;
        let group = row_group_iter(batch, encodings, file.parquet_schema().fields().to_vec(), file.options());
        file.write(rows.len() as u64, group)
    }

    fn finish(&mut self) -> PolarsResult<()> {
        match self {
            Writer::Csv(writer) => writer.finish(),
            Writer::Parquet { file, settings } => {
                let settings = KeyValue { key: "hitaudit.settings".to_owned(), value: Some(settings.clone()) };
                file.end(Some(vec![schema_to_metadata_key(file.schema()), settings])).map(drop)
            }
        }
    }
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
            let rows: Vec<_> =
                batch.iter().map(|(fight, index)| AttackRow { fight, attack: &fight.attacks[*index] }).collect();
            self.writer.write(&self.columns, &rows).map_err(io_error)?;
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
        self.writer.finish().map_err(io_error)
    }
}
