//! Holds the details back until the answer, which is known last, has been written ahead of them.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use tempfile::SpooledTempFile;

/// More than this goes to a temporary file, so memory stays flat.
const MOST_IN_MEMORY: usize = 1 << 20;

pub(super) struct Aside(BufWriter<SpooledTempFile>);

impl Aside {
    pub(super) fn new() -> Aside {
        Aside(BufWriter::with_capacity(1 << 16, tempfile::spooled_tempfile(MOST_IN_MEMORY)))
    }

    pub(super) fn copy_to(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.copy_part_to(0..u64::MAX, out)
    }

    /// Nothing may be written after this.
    pub(super) fn copy_part_to(&mut self, part: Range<u64>, out: &mut impl Write) -> io::Result<()> {
        self.flush()?;
        let held = self.0.get_mut();
        held.seek(SeekFrom::Start(part.start))?;
        io::copy(&mut held.take(part.end - part.start), out).map(drop)
    }
}

/// Without this, a full temporary folder would read as a fault of the output.
fn blame_folder(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::new(error.kind(), format!("no temporary file in {} (TMPDIR moves it): {error}", folder.display()))
}

impl Write for Aside {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(blame_folder)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes).map_err(blame_folder)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(blame_folder)
    }
}
