//! The limit on fouls, which the recorded clicks and each of the user's trackers must meet on their own.

use super::source::{ClickResult, ClickSource};
use super::{Case, Failure, failure, pointer};
use crate::audit::AttackRecord;
use crate::check::{Cause, Rule};
use crate::engine::{FightReport, Flag, FlagReport, SessionReport};
use crate::model::DamageKind;
use crate::settings::Settings;
use crate::timeline::Builtin;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use strum::VariantArray;

/// The fights that draw the most fouls are named when the limit is passed.
const WORST_NAMED: usize = 5;

/// So many fouls of one cause do not count against the limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub cause: Cause,
    pub most: u64,
}

pub(crate) struct FoulLimit {
    most: u64,
    sources: Vec<SourceCount>,
    /// By session, how often data went missing that could have held an attack.
    losses: BTreeMap<u32, u64>,
    /// Only their losses count, since filters may leave out the others.
    sessions_with_fights: BTreeSet<u32>,
    /// The current session's flags that no attack's foul has stood for so far.
    loose_flags: Vec<Flag>,
}

struct SourceCount {
    name: String,
    source: ClickSource,
    counts: Vec<RuleCount>,
}

/// One source of clicks under one rule.
struct RuleCount {
    rule: Rule,
    /// Those that count.
    fouls: u64,
    causes: BTreeMap<Option<Cause>, u64>,
    allowances: BTreeMap<Cause, u64>,
    allowed: BTreeMap<Cause, u64>,
    unknown: u64,
    /// Those of the fouls that are flags without a judged attack.
    loose: u64,
    worst: Vec<(u64, Failure)>,
}

impl FoulLimit {
    pub(crate) fn new(most: u64, allowances: &[Allowance], settings: &Settings, trackers: &[String]) -> FoulLimit {
        let count = |&rule: &Rule| RuleCount {
            rule,
            fouls: 0,
            causes: BTreeMap::new(),
            allowances: allowances.iter().map(|allowance| (allowance.cause, allowance.most)).collect(),
            allowed: BTreeMap::new(),
            unknown: 0,
            loose: 0,
            worst: Vec::new(),
        };
        let counted = |name, source: ClickSource| {
            let rules = settings.shown_rules().iter().filter(|&&rule| source.comes_under(rule));
            SourceCount { name, source, counts: rules.map(count).collect() }
        };
        let mut sources = vec![counted("recorded fouls".to_owned(), ClickSource::Recorded)];
        for (index, name) in trackers.iter().enumerate().skip(Builtin::VARIANTS.len()) {
            sources.push(counted(format!("fouls of tracker {name}"), ClickSource::Tracker(index)));
        }
        FoulLimit {
            most,
            sources,
            losses: BTreeMap::new(),
            sessions_with_fights: BTreeSet::new(),
            loose_flags: Vec::new(),
        }
    }

    pub(crate) fn add_fight(&mut self, title: &str, fight: &FightReport) {
        self.sessions_with_fights.insert(fight.session.facts.number);
        self.loose_flags.retain(|flag| {
            let place = flag.attack.and_then(|number| fight.attacks.binary_search_by_key(&number, |it| it.number).ok());
            place
                .is_none_or(|place| ClickSource::Recorded.result(&fight.attacks[place], flag.rule) != ClickResult::Foul)
        });
        for counted in &mut self.sources {
            for count in &mut counted.counts {
                count.add(counted.source, title, fight);
            }
        }
    }

    pub(crate) fn add_flags(&mut self, report: &FlagReport) {
        self.count_loose_flags();
        self.loose_flags.clone_from(&report.flags);
    }

    /// A flag at a mouse-over alone, or at an attack that was not judged, is a recorded foul too.
    pub(crate) fn count_loose_flags(&mut self) {
        for flag in self.loose_flags.drain(..) {
            for count in self.sources[0].counts.iter_mut().filter(|count| count.rule == flag.rule) {
                let is_counted = count.count_foul(Some(flag.cause));
                count.loose += u64::from(is_counted);
            }
        }
    }

    pub(crate) fn add_session(&mut self, session: &SessionReport) {
        use DamageKind::{CorruptBatch, MalformedPacket, MissingBatches};
        for damage in &session.damage {
            if matches!(damage.kind, MissingBatches | CorruptBatch | MalformedPacket) {
                *self.losses.entry(session.number).or_default() += damage.count;
            }
        }
    }

    pub(crate) fn allowed(&self) -> Vec<String> {
        let counts = self.sources.iter().flat_map(|source| source.counts.iter().map(move |count| (source, count)));
        let lines = counts.filter(|(_, count)| !count.allowed.is_empty()).map(|(source, count)| {
            let causes: Vec<_> = count.allowed.iter().map(|(cause, fouls)| format!("{fouls} {cause}")).collect();
            format!("Allowed among the {}, under {}: {}.", source.name, count.rule.title, causes.join(", "))
        });
        lines.collect()
    }

    pub(crate) fn finish(self) -> impl Iterator<Item = Case> {
        let losses: u64 = self.sessions_with_fights.iter().filter_map(|session| self.losses.get(session)).sum();
        let most = self.most;
        self.sources.into_iter().map(move |SourceCount { name, counts, .. }| {
            let worse = counts.into_iter().max_by_key(|count| count.most_possible(losses));
            Case { name, failures: worse.map(|count| count.failures(losses, most)).unwrap_or_default() }
        })
    }
}

impl RuleCount {
    fn add(&mut self, source: ClickSource, title: &str, fight: &FightReport) {
        let rule = self.rule;
        let mut counted = BTreeSet::new();
        for attack in &fight.attacks {
            match source.result(attack, rule) {
                ClickResult::Foul if self.count_foul(source.cause(attack, rule)) => _ = counted.insert(attack.number),
                ClickResult::Unknown => self.unknown += 1,
                ClickResult::Foul | ClickResult::Clean => {}
            }
        }
        let fouls = counted.len() as u64;
        if fouls > 0 {
            let is_counted = |attack: &AttackRecord| counted.contains(&attack.number);
            let pointer = pointer(fight, source.clearest_foul(&fight.attacks, rule, is_counted));
            self.worst.push((fouls, Failure { message: format!("{fouls} of them in {title}"), pointer }));
            self.worst.sort_by_key(|(fouls, _)| Reverse(*fouls));
            self.worst.truncate(WORST_NAMED);
        }
    }

    /// Returns whether the foul counts, which it does once its cause's allowance is used up.
    fn count_foul(&mut self, cause: Option<Cause>) -> bool {
        if let Some(cause) = cause
            && self.allowed.get(&cause).unwrap_or(&0) < self.allowances.get(&cause).unwrap_or(&0)
        {
            *self.allowed.entry(cause).or_default() += 1;
            return false;
        }
        self.fouls += 1;
        *self.causes.entry(cause).or_default() += 1;
        true
    }

    /// Fouls come in runs, so the rate among judged attacks says little about a gap. Only a source of clicks that shows no foul
    /// at all gets the benefit of the doubt, without which no damaged capture could meet a limit of 0.
    fn most_possible(&self, losses: u64) -> u64 {
        if self.fouls == 0 { 0 } else { self.fouls + self.unknown + losses }
    }

    fn failures(self, losses: u64, most: u64) -> Vec<Failure> {
        let most_possible = self.most_possible(losses);
        if most_possible <= most {
            return Vec::new();
        }
        let hidden = match most_possible - self.fouls {
            0 => String::new(),
            hidden => format!(", plus {hidden} that unjudged attacks and lost data may hide"),
        };
        let total = failure(format!("{} under {}{hidden}, and the limit is {most}", self.fouls, self.rule.title));
        let causes = self.causes.iter().map(|(cause, fouls)| match cause {
            Some(cause) => format!("{fouls} {cause}"),
            None => format!("{fouls} where the tracker departs from the lerp"),
        });
        let causes = failure(format!("by cause: {}", causes.collect::<Vec<_>>().join(", ")));
        let loose = (self.loose > 0).then(|| {
            failure(format!(
                "{} of them are flags without a judged attack; `hitaudit analyze --all` lists them",
                self.loose
            ))
        });
        [total, causes].into_iter().chain(loose).chain(self.worst.into_iter().map(|(_, failure)| failure)).collect()
    }
}
