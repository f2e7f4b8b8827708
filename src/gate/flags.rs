//! The flags of a check that raises them. They are counted by file, since a mouse-over can raise one outside any fight.

use super::{Case, Failure, Pointer};
use crate::engine::{Flag, FlagReport};
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct FlagCounts(BTreeMap<String, (u64, Option<Pointer>)>);

pub(super) fn pointer(session: u32, flag: &Flag) -> Option<Pointer> {
    Some(Pointer { file: None, session, attack: flag.attack? })
}

impl FlagCounts {
    pub(super) fn add(&mut self, report: &FlagReport) {
        for flag in &report.flags {
            let name = format!("{} {}", flag.files.locate(flag.at.frame()).0.relative, flag.rule);
            let (count, first) = self.0.entry(name).or_default();
            *count += 1;
            *first = first.take().or_else(|| pointer(report.session, flag));
        }
    }

    /// As a baseline holds them, without zeros.
    pub(super) fn figures(&self) -> BTreeMap<String, u64> {
        self.0.iter().map(|(name, (count, _))| (name.clone(), *count)).collect()
    }

    pub(super) fn against(&self, baseline: &BTreeMap<String, u64>) -> Case {
        let failures = self.0.iter().filter_map(|(name, (now, pointer))| {
            let old = baseline.get(name).unwrap_or(&0);
            (now > old)
                .then(|| Failure { message: format!("{name} was {old}, and is now {now}"), pointer: pointer.clone() })
        });
        Case { name: "flags".into(), failures: failures.collect() }
    }
}
