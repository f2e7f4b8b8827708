//! From the user's paths to inputs and keys.

use super::files::read_text;
use super::key_logs::{self, KeyLog};
use crate::capture::{self, Stream};
use crate::engine::InputName;
use crate::keys::Keyring;
use crate::runner::{Input, Watch};
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use walkdir::WalkDir;

struct Found {
    /// `None` is standard input.
    path: Option<PathBuf>,
    name: Arc<InputName>,
    size: Option<u64>,
    incidental: bool,
    /// It may be written while it is read.
    is_pipe: bool,
}

pub(crate) struct Inputs {
    found: Vec<Found>,
    /// Keys, profiles and the like, which no output may replace either.
    pub side_files: Vec<PathBuf>,
    /// The key files that are followed while a pipe is read, whether or not they exist yet.
    key_logs: Vec<PathBuf>,
    real_paths: OnceCell<HashSet<PathBuf>>,
}

/// The path without a compression suffix.
fn unpacked(path: &Path) -> PathBuf {
    let packed = path.extension().is_some_and(|extension| extension == "gz" || extension == "zst");
    if packed { path.with_extension("") } else { path.to_owned() }
}

/// A file with such a name must be readable. Other files in a folder are read only if they turn out to be recordings.
fn promises_recording(path: &Path) -> bool {
    let extension = unpacked(path).extension().map(|extension| extension.to_string_lossy().to_lowercase());
    extension.is_some_and(|extension| {
        ["pcap", "pcapng", "cap", "jsonl"].contains(&extension.trim_end_matches(|c: char| c.is_ascii_digit()))
    })
}

/// Spells out bytes that are not UTF-8, as `\xFF`. One replacement character for all would give two files one name.
fn spelled(name: &OsStr) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}

#[cfg(unix)]
fn stdin_is_file() -> bool {
    let own = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    own.and_then(|own| File::from(own).metadata()).is_ok_and(|metadata| metadata.is_file())
}

/// Here `Metadata::is_file` holds for whatever is no folder or link, and so for a pipe.
#[cfg(windows)]
fn stdin_is_file() -> bool {
    winapi_util::file::typ(winapi_util::HandleRef::stdin()).is_ok_and(|kind| kind.is_disk())
}

/// Whether a key log holds no key only because nobody has joined yet.
fn is_unwritten(path: &Path) -> bool {
    let is_blank = |text: String| text.lines().all(|line| line.trim().is_empty() || line.starts_with('#'));
    !path.exists() || (path.is_file() && read_text(path).is_ok_and(is_blank))
}

/// How key files are read.
#[derive(Clone, Copy)]
pub(crate) struct KeyRules {
    /// They may still be empty or missing.
    pub may_grow: bool,
    pub hides_paths: bool,
}

impl KeyRules {
    fn load(self, path: &Path, keyring: &mut Keyring) -> Result<()> {
        let loaded = read_text(path).and_then(|text| Ok(keyring.add(&text)?));
        loaded.with_context(
            || if self.hides_paths { "a key file".into() } else { format!("key file {}", path.display()) },
        )
    }
}

impl Inputs {
    pub(crate) fn find(paths: &[PathBuf]) -> Result<Inputs> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for given in paths {
            if given.as_os_str() == "-" {
                let name = Arc::new(InputName { path: "stdin".into(), relative: "stdin".into() });
                found.extend(seen.insert(given.clone()).then_some(Found {
                    path: None,
                    name,
                    size: None,
                    incidental: false,
                    is_pipe: !stdin_is_file(),
                }));
                continue;
            }
            given.metadata().with_context(|| format!("cannot read {}", given.display()))?;
            let real = given.canonicalize().unwrap_or_else(|_| given.clone());
            let visible = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            };
            for entry in WalkDir::new(given).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
                let entry = match entry {
                    Err(error)
                        if error.loop_ancestor().is_some()
                            || error.path().is_some_and(|path| path.is_symlink() && !promises_recording(path)) =>
                    {
                        continue;
                    }
                    entry => entry.map_err(|error| anyhow::anyhow!("{error}"))?,
                };
                let (path, is_file, in_folder) = (entry.path(), entry.file_type().is_file(), entry.depth() > 0);
                let inner = path.strip_prefix(given).unwrap_or(path);
                // A file that is named twice would count every attack twice.
                let identity = if entry.path_is_symlink() { path.canonicalize().ok() } else { None };
                if entry.file_type().is_dir()
                    || (in_folder && !is_file)
                    || !seen.insert(identity.unwrap_or_else(|| real.join(inner)))
                {
                    continue;
                }
                let parts: Vec<_> = if in_folder { inner.iter().collect() } else { vec![entry.file_name()] };
                let relative = parts.into_iter().map(spelled).collect::<Vec<_>>().join("/");
                found.push(Found {
                    path: Some(path.to_owned()),
                    name: Arc::new(InputName { path: spelled(path.as_os_str()), relative }),
                    size: entry.metadata().ok().filter(|_| is_file).map(|metadata| metadata.len()),
                    incidental: in_folder && !promises_recording(path),
                    is_pipe: !is_file,
                });
            }
        }
        Ok(Inputs { found, side_files: Vec::new(), key_logs: Vec::new(), real_paths: OnceCell::new() })
    }

    /// Keys that the user did not name are a convenience, so trouble with them is only a warning.
    pub(crate) fn keyring(
        &mut self,
        given: &[PathBuf],
        rules: KeyRules,
        mut warn: impl FnMut(String),
    ) -> Result<Keyring> {
        let mut keyring = Keyring::default();
        let is_due = |path: &&PathBuf| !(rules.may_grow && is_unwritten(path));
        for path in given.iter().filter(is_due) {
            rules.load(path, &mut keyring)?;
        }
        let from_environment = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let mut implied: BTreeSet<PathBuf> =
            from_environment("SSLKEYLOGFILE").into_iter().filter(|path| path.exists()).collect();
        if given.is_empty() {
            let beside =
                self.found.iter().filter_map(|found| Some(unpacked(found.path.as_ref()?).with_extension("keys")));
            implied.extend(beside.filter(|path| path.is_file()).chain(from_environment("BEDROCK_KEYLOGFILE")));
        }
        for path in implied.iter().filter(is_due) {
            if let Err(error) = rules.load(path, &mut keyring) {
                warn(format!("{error:#}"));
            }
        }
        self.side_files.extend(given.iter().cloned().chain(implied));
        if rules.may_grow {
            self.key_logs.clone_from(&self.side_files);
        }
        Ok(keyring)
    }

    /// What is wrong with the followed key logs that never got a key, as one whose name is mistyped does not.
    pub(crate) fn unwritten_keys(&self, rules: KeyRules) -> impl Iterator<Item = anyhow::Error> {
        let unwritten = self.key_logs.iter().filter(|path| is_unwritten(path));
        unwritten.filter_map(move |path| rules.load(path, &mut Keyring::default()).err())
    }

    pub(crate) fn has_pipe(&self) -> bool {
        self.found.iter().any(|found| found.is_pipe)
    }

    pub(crate) fn can_be_read_twice(&self) -> bool {
        self.found.iter().all(|found| found.size.is_some())
    }

    fn watch(&self, stop: &Arc<AtomicBool>) -> Watch {
        // It is followed even if it does not exist yet, but never missed: it may be a browser's.
        let tls = std::env::var_os("SSLKEYLOGFILE").map(PathBuf::from).filter(|path| !self.key_logs.contains(path));
        let mut logs: Vec<_> = self.key_logs.iter().cloned().chain(tls).map(KeyLog::new).collect();
        Watch { new_keys: Box::new(move || key_logs::news(&mut logs)), stop: Arc::clone(stop) }
    }

    /// Whether the file at this real path is read by the run.
    pub(crate) fn contains(&self, real_path: &Path) -> bool {
        let is_recording = |path: &Path| File::open(path).is_ok_and(|file| capture::open(Box::new(file)).is_ok());
        let real_paths = self.real_paths.get_or_init(|| {
            let read = self
                .found
                .iter()
                .filter_map(|found| found.path.as_ref().filter(|path| !found.incidental || is_recording(path)));
            read.chain(&self.side_files).filter_map(|path| path.canonicalize().ok()).collect()
        });
        real_paths.contains(real_path)
    }

    /// With `stop`, pipes are followed as running captures until it is set.
    pub(crate) fn open(&self, progress: &ProgressBar, stop: Option<&Arc<AtomicBool>>) -> Result<Vec<Input>> {
        let sizes = self.found.iter().filter(|found| !found.incidental).map(|found| found.size);
        match sizes.sum::<Option<u64>>() {
            Some(total) => progress.set_length(total),
            None => progress.set_style(indicatif::ProgressStyle::with_template("{spinner} {bytes}")?),
        }
        let input = |found: &Found| {
            let (path, progress) = (found.path.clone(), progress.clone());
            let open = move |counted: bool| -> io::Result<Stream> {
                let stream: Stream = match &path {
                    Some(path) => Box::new(File::open(path)?),
                    None => Box::new(io::stdin()),
                };
                Ok(if counted && !progress.is_hidden() { Box::new(progress.wrap_read(stream)) } else { stream })
            };
            let preview = found.size.map(|_| {
                let open = open.clone();
                Box::new(move || open(false)) as _
            });
            Input {
                name: Arc::clone(&found.name),
                open: Box::new(move || open(true)),
                preview,
                watch: stop.filter(|_| found.is_pipe).map(|stop| self.watch(stop)),
                incidental: found.incidental,
            }
        };
        Ok(self.found.iter().map(input).collect())
    }
}
