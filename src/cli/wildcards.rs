//! `*` and `?` in the paths of inputs and keys, which Windows shells leave to the program.

use anyhow::Result;
use std::path::PathBuf;

#[cfg(not(windows))]
pub(super) fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    Ok(paths.to_vec())
}

/// No Windows file has either character in its name, so a quoted pattern is expanded too.
#[cfg(windows)]
pub(super) fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    use anyhow::{Context, ensure};

    let options = glob::MatchOptions { case_sensitive: false, require_literal_leading_dot: true, ..Default::default() };
    let mut expanded = Vec::new();
    for path in paths {
        // The prefix of a long path is no wildcard.
        let is_pattern = |text: &&str| text.trim_start_matches(r"\\?\").contains(['*', '?']);
        let Some(pattern) = path.to_str().filter(is_pattern) else {
            expanded.push(path.clone());
            continue;
        };
        // Brackets are ordinary characters.
        let matches = glob::glob_with(&pattern.replace('[', "[[]"), options)
            .map_err(|error| anyhow::anyhow!(error.msg))
            .and_then(|matches| Ok(matches.collect::<Result<Vec<_>, _>>()?))
            .with_context(|| format!("cannot expand {pattern}"))?;
        ensure!(!matches.is_empty(), "no file matches {pattern}");
        expanded.extend(matches);
    }
    Ok(expanded)
}
