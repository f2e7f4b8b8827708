//! Standard output, standard error, and the progress bar that must keep out of their way.

use crate::model::printable;
use crate::render::Style;
use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Standard output has been closed, and there is no other output to make.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub(crate) struct NobodyListens;

#[derive(Clone)]
pub(crate) struct Console {
    /// Draws only on a terminal.
    pub progress: ProgressBar,
    closed: Arc<AtomicBool>,
}

impl Default for Console {
    fn default() -> Console {
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}  {eta} left");
        let progress = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Console { progress: progress.with_finish(indicatif::ProgressFinish::AndClear), closed: Arc::default() }
    }
}

impl Console {
    /// A writer for which a closed pipe is no error.
    pub(crate) fn stdout(&self) -> Console {
        self.clone()
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    pub(crate) fn style(&self) -> Style {
        if AutoStream::choice(&io::stdout()) == ColorChoice::Never { Style::Plain } else { Style::Colour }
    }

    pub(crate) fn warning(&self, message: &str) {
        self.diagnostic("warning", AnsiColor::Yellow, message);
    }

    pub(crate) fn error(&self, message: &str) {
        self.progress.finish_and_clear();
        self.diagnostic("error", AnsiColor::Red, message);
    }

    fn diagnostic(&self, label: &str, colour: AnsiColor, message: &str) {
        let style = colour.on_default().bold();
        // There is nowhere to report a failure to report.
        self.progress.suspend(|| writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(message)).ok());
    }
}

fn has_no_reader(error: &io::Error) -> bool {
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == ErrorKind::BrokenPipe || (cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED))
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = || {
            let mut stdout = AutoStream::always(io::stdout());
            stdout.write_all(bytes).and_then(|()| stdout.flush())
        };
        match if self.progress.is_finished() { write() } else { self.progress.suspend(write) } {
            Err(error) if has_no_reader(&error) => self.closed.store(true, Ordering::Relaxed),
            other => other?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
