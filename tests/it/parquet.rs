//! Reads a Parquet file back.

use polars_arrow::datatypes::ArrowSchema;
use polars_core::prelude::Series;
use polars_parquet::read::{BasicDecompressor, PageReader, column_iter_to_arrays, infer_schema, read_metadata};
use std::collections::BTreeMap;
use std::io::Cursor;

/// The schema, and each column by its name, with a chunk for each row group. A time is its microseconds.
pub fn read(bytes: &[u8]) -> (ArrowSchema, BTreeMap<String, Series>) {
    let metadata = read_metadata(&mut Cursor::new(bytes)).unwrap();
    let schema = infer_schema(&metadata).unwrap();
    let columns = schema.iter_values().enumerate().map(|(place, field)| {
        let mut field = field.clone();
        field.dtype = field.dtype.underlying_physical_type();
        let arrays = metadata.row_groups.iter().flat_map(|group| {
            let chunk = &group.parquet_columns()[place];
            let range = chunk.byte_range();
            let pages = Cursor::new(bytes[range.start as usize..range.end as usize].to_vec().into());
            let pages = BasicDecompressor::new(PageReader::new(pages, chunk, Vec::new(), usize::MAX), Vec::new());
            let stored = &chunk.descriptor().descriptor.primitive_type;
            column_iter_to_arrays(vec![pages], vec![stored], field.clone(), None).unwrap().0
        });
        (field.name.to_string(), Series::from_arrow_chunks(field.name.clone(), arrays.collect()).unwrap())
    });
    let columns = columns.collect();
    (schema, columns)
}
