//! Gathers batches of rows into the row groups of a Parquet file.

use polars_arrow::array::ArrayRef;
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::ArrowSchema;
use polars_core::prelude::{PolarsError, PolarsResult};
use polars_parquet::write::{
    CompressionOptions, Compressor, DynIter, DynStreamingIterator, Encoding, FallibleStreamingIterator, FileWriter,
    KeyValue, StatisticsOptions, Version, WriteOptions, array_to_page_simple, schema_to_metadata_key,
};
use std::io::Write;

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
        let (rows, options) = (self.rows(), self.file.options());
        let columns = self.file.parquet_schema().columns().to_vec();
        let chunks = self.waiting.iter_mut().map(std::mem::take).zip(columns).map(|(batches, column)| {
            let array = concatenate(&batches.iter().map(AsRef::as_ref).collect::<Vec<_>>())?;
            // `row_group_iter` would fill 8 MB with zeros at the first column that is all null. Dictionaries take longer
            // to try than the rest of the writing, and Snappy finds the repeats anyway.
            let page = array_to_page_simple(&*array, column.descriptor.primitive_type, options, Encoding::Plain)?;
            let pages = Compressor::new(std::iter::once(Ok(page)), options.compression, Vec::new());
            Ok(DynStreamingIterator::new(pages.map_err(PolarsError::from)))
        });
        self.file.write(rows as u64, DynIter::new(chunks))
    }
}
