//! The baseline file: sorted TOML with the settings and each fight's figures. Users keep it, so it is versioned.

use super::figures::{Figures, kinds};
use crate::model::{printable, toml_problem};
use crate::settings::Settings;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FORMAT: &str = "hitaudit-baseline";
const VERSION: u32 = 1;
const HEADER: &str = "# Written by `hitaudit gate --update`.";
const CONFLICT_MARKS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Baseline {
    format: String,
    version: u32,
    /// Names only: a tracker's command holds one machine's paths.
    pub trackers: Vec<String>,
    pub settings: Settings,
    pub fights: BTreeMap<String, Figures>,
    /// By file and rule, for a check that raises them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub flags: BTreeMap<String, u64>,
    /// Whether its replayed figures rest on an earlier estimate of arrival times, which had no `longest_lag_ms`.
    #[serde(skip)]
    pub has_earlier_timing: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BaselineError {
    #[error("it is not a hitaudit baseline; make one with --update, under a name that is free")]
    Foreign,
    #[error("it is a baseline of format version {0}, and this hitaudit reads version {VERSION}; update hitaudit")]
    Version(u32),
    #[error("it is damaged ({0}); restore it, or write it again with --update")]
    Damaged(String),
    #[error(
        "it was made with {then}, and this run has {now}; pass the same options, or accept the change with --update"
    )]
    Incomparable { then: String, now: String },
}

#[derive(Deserialize)]
struct VersionField {
    version: u32,
}

#[derive(Deserialize)]
struct FormatField {
    format: String,
}

#[derive(Deserialize)]
struct SettingsField {
    settings: toml::Table,
}

/// Whether the text is a baseline, whole or damaged, and not a file that only mentions or quotes one.
fn is_baseline(text: &str) -> bool {
    let declares_format = |text: &str| toml::from_str(text).is_ok_and(|FormatField { format }| format == FORMAT);
    let is_content = |line: &&str| {
        !line.trim().is_empty() && !line.starts_with('#') && !CONFLICT_MARKS.iter().any(|mark| line.starts_with(mark))
    };
    text.lines().next() == Some(HEADER)
        || text.lines().find(is_content).is_some_and(declares_format)
        || declares_format(text)
}

impl Baseline {
    pub(crate) fn new(settings: Settings, trackers: Vec<String>) -> Baseline {
        Baseline {
            format: FORMAT.into(),
            version: VERSION,
            trackers,
            settings,
            fights: BTreeMap::new(),
            flags: BTreeMap::new(),
            has_earlier_timing: false,
        }
    }

    pub(crate) fn parse(text: &str) -> Result<Baseline, BaselineError> {
        if !is_baseline(text) {
            return Err(BaselineError::Foreign);
        }
        let parsed = toml::from_str::<Baseline>(text);
        let version = parsed
            .as_ref()
            .map(|baseline| baseline.version)
            .or_else(|_| toml::from_str(text).map(|VersionField { version }| version));
        if let Ok(version) = version
            && version != VERSION
        {
            return Err(BaselineError::Version(version));
        }
        let baseline = parsed.map_err(|error| BaselineError::Damaged(toml_problem(text, &error)))?;
        baseline.check().map_err(|problem| BaselineError::Damaged(printable(&problem).into_owned()))?;
        let has_earlier_timing =
            toml::from_str(text).is_ok_and(|SettingsField { settings }| !settings.contains_key("longest_lag_ms"));
        Ok(Baseline { has_earlier_timing, ..baseline })
    }

    fn check(&self) -> Result<(), String> {
        if self.format != FORMAT {
            return Err(format!("`format` is not \"{FORMAT}\""));
        }
        let known: BTreeMap<_, _> = kinds(&self.settings, &self.trackers).into_iter().collect();
        for (fight, figures) in &self.fights {
            for (name, &figure) in figures {
                let kind = known.get(name).ok_or_else(|| format!("`{fight}` has the unknown figure `{name}`"))?;
                kind.check(figure).map_err(|expected| format!("`{name}` of `{fight}` must be {expected}"))?;
            }
        }
        Ok(())
    }

    pub(crate) fn to_text(&self) -> String {
        format!("{HEADER}\n{}", toml::to_string(self).unwrap_or_default())
    }

    pub(super) fn is_comparable_with(&self, current: &Baseline) -> Result<(), BaselineError> {
        let words = |baseline: &Baseline| {
            let mut trackers = baseline.trackers.clone();
            trackers.sort();
            let rule = if baseline.settings.model.is_none() { "model=both " } else { "" };
            format!("{rule}{} trackers={}", baseline.settings.describe(), trackers.join(","))
        };
        if self.settings.check != current.settings.check {
            let [then, now] = [self, current].map(|it| format!("check={}", it.settings.check().name().to_lowercase()));
            return Err(BaselineError::Incomparable { then, now });
        }
        let (then, now) = (words(self), words(current));
        if then == now {
            return Ok(());
        }
        let only = |own: &str, other: &str| {
            own.split(' ').filter(|word| !other.split(' ').any(|same| same == *word)).collect::<Vec<_>>().join(" ")
        };
        Err(BaselineError::Incomparable { then: only(&then, &now), now: only(&now, &then) })
    }
}
