//! The baseline file: sorted TOML with the settings and each fight's figures. Users keep it, so it is versioned.

use super::figures::Figures;
use crate::audit::Settings;
use crate::model::toml_problem;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FORMAT: &str = "hitaudit-baseline";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    format: String,
    version: u32,
    /// Names only: a tracker's command holds one machine's paths.
    pub trackers: Vec<String>,
    pub settings: Settings,
    pub fights: BTreeMap<String, Figures>,
}

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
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
struct Versioned {
    version: u32,
}

impl Baseline {
    pub fn new(settings: Settings, trackers: Vec<String>) -> Baseline {
        Baseline { format: FORMAT.into(), version: VERSION, trackers, settings, fights: BTreeMap::new() }
    }

    pub fn parse(text: &str) -> Result<Baseline, BaselineError> {
        if !text.contains(FORMAT) {
            return Err(BaselineError::Foreign);
        }
        let parsed = toml::from_str::<Baseline>(text);
        let version = parsed
            .as_ref()
            .map(|baseline| baseline.version)
            .or_else(|_| toml::from_str(text).map(|Versioned { version }| version));
        match version {
            Ok(version) if version != VERSION => Err(BaselineError::Version(version)),
            _ => parsed.map_err(|error| BaselineError::Damaged(toml_problem(text, &error))),
        }
    }

    pub fn to_text(&self) -> String {
        format!("# Written by `hitaudit gate --update`.\n{}", toml::to_string(self).unwrap_or_default())
    }

    pub(super) fn is_comparable_with(&self, current: &Baseline) -> Result<(), BaselineError> {
        let words = |baseline: &Baseline| {
            let mut trackers = baseline.trackers.clone();
            trackers.sort();
            let model = if baseline.settings.model.is_none() { "model=both " } else { "" };
            format!("{model}{} trackers={}", baseline.settings.describe(), trackers.join(","))
        };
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
