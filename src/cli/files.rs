//! Reads small text files, and writes outputs so that each is whole or absent.

use crate::model::decode_text;
use crate::model::limits::TEXT_FILE_SIZE;
use anyhow::{Context, Result, anyhow, bail};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use tempfile::NamedTempFile;

pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(TEXT_FILE_SIZE.most as u64 + 1).read_to_end(&mut bytes)?;
    TEXT_FILE_SIZE.check(bytes.len())?;
    Ok(decode_text(&bytes).into_owned())
}

/// Reads and parses a file, naming it and its part in any error.
pub fn load<T, E: Into<anyhow::Error>>(what: &str, path: &Path, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<T> {
    read_text(path)
        .and_then(|text| parse(&text).map_err(Into::into))
        .with_context(|| format!("{what} {}", path.display()))
}

/// The temporary files that a signal must not leave behind.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Without the handlers an interrupted run leaves a hidden temporary file, but still no half-written output.
fn handle_signals() {
    const INTERRUPTED: i32 = 130;
    ctrlc::set_handler(|| {
        let unfinished = unfinished();
        for path in unfinished.iter() {
            std::fs::remove_file(path).ok();
        }
        std::process::exit(INTERRUPTED);
    })
    .ok();
    // Turns a file size limit from a kill into a write error.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default()).ok();
}

/// A file that takes its name only when it is complete.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    shown: PathBuf,
    _listed: Listed,
}

struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

impl Draft {
    /// `is_input` is asked about the real path of a file that would be replaced.
    pub fn new(path: &Path, is_input: impl FnOnce(&Path) -> bool) -> Result<Draft> {
        static SIGNALS: Once = Once::new();
        SIGNALS.call_once(handle_signals);
        let existing = path.metadata().ok();
        // Through a link, the file is replaced and not the link.
        let target = if existing.is_some() { path.canonicalize()? } else { path.to_owned() };
        match &existing {
            Some(_) if is_input(&target) => {
                bail!("cannot write {}: it is one of the inputs; choose another name", path.display())
            }
            Some(metadata) if !metadata.is_file() => bail!("cannot write {}: it is not a regular file", path.display()),
            _ => {}
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".hitaudit-").suffix(".part");
        #[cfg(unix)]
        builder
            .permissions(existing.map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions()));
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut unfinished = unfinished();
        // The error itself would name the temporary file.
        let cause = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => anyhow!("there is no folder {}", folder.display()),
            kind => anyhow!(kind),
        };
        let file = builder.tempfile_in(folder).map_err(cause).with_context(|| cannot_write(path))?;
        unfinished.insert(file.path().to_owned());
        Ok(Draft { _listed: Listed(file.path().to_owned()), file, target, shown: path.to_owned() })
    }

    pub fn writer(&self) -> io::Result<File> {
        self.file.as_file().try_clone()
    }

    /// Names the file in the error of a write to it.
    pub fn explain<T>(&self, result: io::Result<T>) -> Result<T> {
        result.with_context(|| cannot_write(&self.shown))
    }

    pub fn commit(self) -> Result<()> {
        self.file
            .persist(&self.target)
            .map(drop)
            .map_err(|error| error.error)
            .with_context(|| cannot_write(&self.shown))
    }

    pub fn commit_with(self, content: &[u8]) -> Result<()> {
        self.explain(self.file.as_file().write_all(content))?;
        self.commit()
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
