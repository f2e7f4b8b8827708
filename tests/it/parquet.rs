//! Reads a Parquet file back.

use polars_arrow::datatypes::ArrowSchema;
use polars_core::prelude::Series;
use polars_parquet::read::{BasicDecompressor, PageReader, column_iter_to_arrays, infer_schema, read_metadata};
use std::collections::BTreeMap;
use std::io::Cursor;

/// The schema, and each column of the file's one row group by its name. A time is its microseconds.
pub fn read(bytes: &[u8]) -> (ArrowSchema, BTreeMap<String, Series>) {
    let metadata = read_metadata(&mut Cursor::new(bytes)).unwrap();
    let schema = infer_schema(&metadata).unwrap();
    let [group] = &metadata.row_groups[..] else { panic!("{} row groups", metadata.row_groups.len()) };
    let columns = schema.iter_values().zip(group.parquet_columns()).map(|(field, chunk)| {
        let range = chunk.byte_range();
        let pages = Cursor::new(bytes[range.start as usize..range.end as usize].to_vec().into());
        let pages = BasicDecompressor::new(PageReader::new(pages, chunk, Vec::new(), usize::MAX), Vec::new());
        let (mut field, stored) = (field.clone(), &chunk.descriptor().descriptor.primitive_type);
        field.dtype = field.dtype.underlying_physical_type();
        let (arrays, _) = column_iter_to_arrays(vec![pages], vec![stored], field.clone(), None).unwrap();
        (field.name.to_string(), Series::from_arrow_chunks(field.name, arrays).unwrap())
    });
    let columns = columns.collect();
    (schema, columns)
}
