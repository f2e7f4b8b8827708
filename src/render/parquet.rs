//! Gathers batches of rows into the row groups of a Parquet file.

use polars_arrow::array::ArrayRef;
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::ArrowSchema;
use polars_arrow::record_batch::RecordBatch;
use polars_core::prelude::PolarsResult;
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, KeyValue, StatisticsOptions, Version, WriteOptions, row_group_iter,
    schema_to_metadata_key,
};
use std::io::Write;
use std::sync::Arc;

/// So many attacks take 8 MB while they wait. Fewer would take more, since polars keeps 150 kB of each group to the end.
const GROUP_ROWS: usize = 16_384;

pub(super) struct Parquet<W: Write> {
    file: FileWriter<W>,
    /// For each column, its batches since the last row group.
    waiting: Vec<Vec<ArrayRef>>,
    /// As a profile, for the footer.
    settings: String,
}

impl<W: Write> Parquet<W> {
    pub(super) fn new(out: W, schema: ArrowSchema, settings: String) -> PolarsResult<Parquet<W>> {
        let options = WriteOptions {
            statistics: StatisticsOptions::empty(),
            version: Version::V1,
            compression: CompressionOptions::Snappy,
            data_page_size: None,
        };
        let waiting = vec![Vec::new(); schema.len()];
        Ok(Parquet { file: FileWriter::try_new(out, schema, options)?, waiting, settings })
    }

    pub(super) fn add(&mut self, batch: impl Iterator<Item = ArrayRef>) -> PolarsResult<()> {
        self.waiting.iter_mut().zip(batch).for_each(|(column, array)| column.push(array));
        if self.rows() >= GROUP_ROWS { self.write_group() } else { Ok(()) }
    }

    pub(super) fn finish(&mut self) -> PolarsResult<()> {
        if self.rows() > 0 {
            self.write_group()?;
        }
        let settings = KeyValue { key: "hitaudit.settings".to_owned(), value: Some(self.settings.clone()) };
        self.file.end(Some(vec![schema_to_metadata_key(self.file.schema()), settings])).map(drop)
    }

    fn rows(&self) -> usize {
        self.waiting.iter().take(1).flatten().map(|array| array.len()).sum()
    }

    fn write_group(&mut self) -> PolarsResult<()> {
        let rows = self.rows();
        let join = |batches: Vec<ArrayRef>| concatenate(&batches.iter().map(AsRef::as_ref).collect::<Vec<_>>());
        let columns = self.waiting.iter_mut().map(std::mem::take).map(join).collect::<PolarsResult<Vec<_>>>()?;
        // Dictionaries take longer to try than the rest of the writing, and Snappy finds the repeats anyway.
        let encodings = columns.iter().map(|_| vec![Encoding::Plain]).collect();
        let group = RecordBatch::try_new(rows, Arc::new(self.file.schema().clone()), columns)?;
        let fields = self.file.parquet_schema().fields().to_vec();
        self.file.write(rows as u64, row_group_iter(group, encodings, fields, self.file.options()))
    }
}
