//! Reads small text files, and writes outputs so that each is whole or absent.

use crate::model::decode_text;
use crate::model::limits::TEXT_FILE_SIZE;
use anyhow::{Context, Result, anyhow, bail};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, PersistError};

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(TEXT_FILE_SIZE.most as u64 + 1).read_to_end(&mut bytes)?;
    TEXT_FILE_SIZE.check(bytes.len())?;
    Ok(decode_text(&bytes).into_owned())
}

/// Reads and parses a file, naming it and its part in any error.
pub(crate) fn load<T, E: Into<anyhow::Error>>(
    what: &str,
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T> {
    read_text(path)
        .and_then(|text| parse(&text).map_err(Into::into))
        .with_context(|| format!("{what} {}", path.display()))
}

/// Refuses a run in which one output would replace another.
pub(crate) fn require_distinct<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let mut taken = HashMap::new();
    for path in outputs {
        let target = behind_links(path);
        let place = (folder_of(&target).canonicalize().ok(), target.file_name().map(ToOwned::to_owned));
        // A missing folder is reported when the output is drafted.
        if let (Some(folder), Some(name)) = place
            && let Some(other) = taken.insert(identity(folder.join(name)), path)
        {
            bail!("the outputs {} and {} are the same file; give each its own name", other.display(), path.display());
        }
    }
    Ok(())
}

/// On Windows and macOS, names that differ only in case are as a rule one file.
fn identity(path: PathBuf) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(any(windows, target_os = "macos")) => text.to_lowercase().into(),
        _ => path,
    }
}

/// Removes what an earlier run wrote to `path`. `is_output` is asked about the start of the file.
pub(crate) fn remove_earlier(path: &Path, is_output: impl FnOnce(&str) -> bool) -> Result<()> {
    const START: u64 = 256;
    let mut start = Vec::new();
    let is_read = path.is_file() && File::open(path).and_then(|file| file.take(START).read_to_end(&mut start)).is_ok();
    if is_read && is_output(&decode_text(&start)) {
        std::fs::remove_file(behind_links(path))
            .with_context(|| format!("cannot remove {}, which holds an earlier run's result", path.display()))?;
    }
    Ok(())
}

/// An output that takes its name only when it is complete.
///
/// Until then it is a file without a name, which the system removes however the run ends. So no signal needs a
/// handler, and one that the user has chosen to ignore, as with `nohup`, stays ignored.
pub(crate) struct Draft {
    unnamed: File,
    target: PathBuf,
    shown: PathBuf,
}

/// A complete output under a hidden name, which only has to be renamed.
pub(crate) struct Staged {
    hidden: NamedTempFile,
    target: PathBuf,
    shown: PathBuf,
}

impl Draft {
    /// `is_input` is asked about the real path of a file that would be replaced.
    pub(crate) fn new(path: &Path, is_input: impl FnOnce(&Path) -> bool) -> Result<Draft> {
        survive_file_size_limit();
        let existing = path.metadata().ok();
        // Through a link, the file is replaced and not the link.
        let target = if existing.is_some() { path.canonicalize()? } else { behind_links(path) };
        match &existing {
            Some(_) if is_input(&target) => {
                bail!("cannot write {}: it is one of the inputs; choose another name", path.display())
            }
            Some(metadata) if !metadata.is_file() => bail!("cannot write {}: it is not a regular file", path.display()),
            _ => {}
        }
        let folder = folder_of(&target);
        // The error itself would name the temporary file.
        let cause = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => anyhow!("there is no folder {}", folder.display()),
            kind => anyhow!(kind),
        };
        let unnamed = tempfile::tempfile_in(folder).map_err(cause).with_context(|| cannot_write(path))?;
        Ok(Draft { unnamed, target, shown: path.to_owned() })
    }

    pub(crate) fn writer(&self) -> io::Result<File> {
        self.unnamed.try_clone()
    }

    /// Names the file in the error of a write to it.
    pub(crate) fn explain<T>(&self, result: io::Result<T>) -> Result<T> {
        result.with_context(|| cannot_write(&self.shown))
    }

    /// Takes what has been written to [`Draft::writer`] as the whole output.
    pub(crate) fn stage(mut self) -> Result<Staged> {
        let rewound = self.unnamed.rewind();
        self.explain(rewound)?;
        let hidden = self.explain(self.hidden_copy(&self.unnamed))?;
        Ok(Staged { hidden, target: self.target, shown: self.shown })
    }

    pub(crate) fn stage_with(self, content: &[u8]) -> Result<Staged> {
        let hidden = self.explain(self.hidden_copy(content))?;
        Ok(Staged { hidden, target: self.target, shown: self.shown })
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.stage()?.commit()
    }

    pub(crate) fn commit_with(self, content: &[u8]) -> Result<()> {
        self.stage_with(content)?.commit()
    }

    fn hidden_copy(&self, mut content: impl Read) -> io::Result<NamedTempFile> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".hitaudit-").suffix(".part");
        #[cfg(unix)]
        builder.permissions(match self.target.metadata() {
            Ok(old) => old.permissions(),
            Err(_) => std::os::unix::fs::PermissionsExt::from_mode(0o666),
        });
        let mut hidden = builder.tempfile_in(folder_of(&self.target)).map_err(|error| error.kind())?;
        io::copy(&mut content, hidden.as_file_mut())?;
        Ok(hidden)
    }
}

impl Staged {
    pub(crate) fn commit(self) -> Result<()> {
        let Err(PersistError { error, .. }) = self.hidden.persist(&self.target) else { return Ok(()) };
        // Windows does not replace a file that is open, as in a spreadsheet, and may only say that access is denied.
        let cause = if cfg!(windows) && self.target.exists() {
            anyhow!(error).context("it is open in another program, or read-only")
        } else {
            anyhow!(error)
        };
        Err(cause.context(cannot_write(&self.shown)))
    }
}

/// Turns a file size limit from a kill into a write error.
fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        static REGISTERED: std::sync::Once = std::sync::Once::new();
        REGISTERED.call_once(|| {
            signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default()).ok();
        });
    }
}

/// Where a symbolic link leads, even if nothing is there yet.
fn behind_links(path: &Path) -> PathBuf {
    /// As many as Linux follows, which also ends a loop.
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(next) = path.read_link() else { break };
        path = folder_of(&path).join(next);
    }
    path
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
