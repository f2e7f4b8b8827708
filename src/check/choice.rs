//! The setting that names a check.

use super::{CHECKS, Check};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One of the checks. The default is the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckChoice(usize);

impl CheckChoice {
    pub(crate) fn get(self) -> &'static dyn Check {
        CHECKS[self.0]
    }

    /// As options and profiles write them.
    pub(crate) fn names() -> impl Iterator<Item = String> {
        CHECKS.iter().map(|check| check.name().to_lowercase())
    }

    pub(crate) fn parse(name: &str) -> Result<CheckChoice, String> {
        let place = CHECKS.iter().position(|check| check.name().eq_ignore_ascii_case(name.trim()));
        place.map(CheckChoice).ok_or_else(|| format!("the checks are {}", Vec::from_iter(Self::names()).join(", ")))
    }

    pub(crate) fn is_default(&self) -> bool {
        self.0 == 0
    }
}

impl Serialize for CheckChoice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.get().name().to_lowercase())
    }
}

impl<'de> Deserialize<'de> for CheckChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<CheckChoice, D::Error> {
        CheckChoice::parse(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
