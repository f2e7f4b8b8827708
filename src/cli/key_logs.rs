//! Follows the key logs of a running capture, which grow as players join.

use super::files::read_text;
use std::path::PathBuf;
use std::time::SystemTime;

pub(super) struct KeyLog {
    path: PathBuf,
    /// Its length and time when it was last read.
    state: Option<(u64, Option<SystemTime>)>,
    /// The whole lines that have been handed on.
    known: String,
}

impl KeyLog {
    pub(super) fn new(path: PathBuf) -> KeyLog {
        KeyLog { path, state: None, known: String::new() }
    }

    /// What it has gained, or all of it if it was replaced. A line that is not yet ended comes again.
    fn news(&mut self) -> Option<String> {
        let metadata = self.path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        let state = Some((metadata.len(), metadata.modified().ok()));
        if std::mem::replace(&mut self.state, state) == state {
            return None;
        }
        let mut text = read_text(&self.path).ok()?;
        // A PEM block is of no use in parts.
        let news = text.strip_prefix(&self.known).filter(|_| !text.contains("-----BEGIN")).unwrap_or(&text).to_owned();
        text.truncate(text.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        self.known = text;
        Some(news)
    }
}

pub(super) fn news(logs: &mut [KeyLog]) -> Option<String> {
    logs.iter_mut().filter_map(KeyLog::news).reduce(|all, more| all + "\n" + &more)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_is_followed_as_it_appears_grows_and_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = KeyLog::new(folder.path().join("keys"));
        assert_eq!(log.news(), None);
        for (content, news) in [("one\ntw", "one\ntw"), ("one\ntwo\n", "two\n"), ("three\n", "three\n")] {
            std::fs::write(&log.path, content).unwrap();
            assert_eq!(log.news().as_deref(), Some(news));
            assert_eq!(log.news(), None);
        }
    }
}
