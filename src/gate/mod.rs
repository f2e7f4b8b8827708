//! The regression gate: compares fights with a baseline or a limit, and never passes on missing evidence.

mod baseline;
mod coverage;
mod departures;
mod figures;
mod flags;
mod limit;
mod source;

pub(crate) use baseline::{Baseline, BaselineError};
pub(crate) use coverage::Coverage;
pub(crate) use departures::{Departures, Sighting};
pub(crate) use limit::Allowance;

use crate::engine::{FightReport, FlagReport, SessionReport};
use crate::settings::Settings;
use figures::{FigureKind, Measurement, kinds};
use flags::FlagCounts;
use limit::FoulLimit;
use std::collections::BTreeMap;

/// Where `hitaudit explain` should look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pointer {
    /// The fight file, if the fight came from one.
    pub file: Option<String>,
    pub session: u32,
    pub attack: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    pub message: String,
    pub pointer: Option<Pointer>,
}

/// One fight, or one rule over all of them. It has passed if it has no failures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Case {
    pub name: String,
    pub failures: Vec<Failure>,
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub cases: Vec<Case>,
    /// The figures of this run.
    pub current: Baseline,
    /// How many fights do better than the baseline in some figure, and worse in none.
    pub improved: usize,
    /// Whether the baseline rests on an earlier estimate of arrival times.
    pub has_earlier_timing: bool,
    pub coverage: Coverage,
    /// Describes each file with too little judged, where no rule fails it for that.
    pub thin_files: Vec<String>,
    pub departures: Departures,
    /// Describes the fouls that were left out of the limit for their cause.
    pub allowed: Vec<String>,
}

impl Outcome {
    pub(crate) fn failed(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| !case.failures.is_empty())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("two inputs hold a fight named `{0}`; give the folder that contains both, so that their paths tell them apart")]
pub(crate) struct NameClash(String);

/// What a run must meet.
pub(crate) struct Requirements {
    pub baseline: Option<Baseline>,
    pub max_fouls: Option<u64>,
    pub allowances: Vec<Allowance>,
    /// In percent of the attacks.
    pub min_judged: f64,
}

pub(crate) struct Gate {
    baseline: Option<Baseline>,
    limit: Option<FoulLimit>,
    departures: Departures,
    flags: FlagCounts,
    min_judged: f64,
    kinds: Vec<(String, FigureKind)>,
    current: Baseline,
    cases: Vec<Case>,
    improved: usize,
    coverage: Coverage,
    file_coverage: BTreeMap<String, Coverage>,
}

fn title(name: &str, fight: &FightReport) -> String {
    let (attacker, target) = fight.names();
    format!("{name} ({attacker} -> {target})")
}

fn pointer(fight: &FightReport, attack: u32) -> Option<Pointer> {
    let file = fight.pseudonymous.map(|_| fight.origin().0.path.clone());
    Some(Pointer { file, session: fight.session.facts.number, attack })
}

fn failure(message: String) -> Failure {
    Failure { message, pointer: None }
}

impl Gate {
    pub(crate) fn new(
        settings: Settings,
        trackers: Vec<String>,
        requirements: Requirements,
    ) -> Result<Gate, BaselineError> {
        let current = Baseline::new(settings, trackers);
        requirements.baseline.as_ref().map_or(Ok(()), |baseline| baseline.is_comparable_with(&current))?;
        Ok(Gate {
            baseline: requirements.baseline,
            limit: requirements
                .max_fouls
                .map(|most| FoulLimit::new(most, &requirements.allowances, &settings, &current.trackers)),
            departures: Departures::new(&current.trackers),
            flags: FlagCounts::default(),
            min_judged: requirements.min_judged,
            kinds: kinds(&settings, &current.trackers),
            current,
            cases: Vec::new(),
            improved: 0,
            coverage: Coverage::default(),
            file_coverage: BTreeMap::new(),
        })
    }

    pub(crate) fn add_fight(&mut self, fight: &FightReport) -> Result<(), NameClash> {
        let (file, frame) = fight.origin();
        let name = format!("{} frame {frame} target {}", file.relative, fight.target_id.0);
        let measured: Vec<_> = self.kinds.iter().map(|(name, kind)| Measurement::new(name, *kind, fight)).collect();
        if let Some(baseline) = &mut self.baseline {
            let mut failures = Vec::new();
            match baseline.fights.remove(&name) {
                None => failures.push(Failure {
                    pointer: pointer(fight, fight.first().number),
                    ..failure("is not in the baseline".into())
                }),
                Some(old) => {
                    let is_comparable = !baseline.has_earlier_timing;
                    let is_worse = |figure: &&Measurement<'_>| {
                        if is_comparable {
                            figure.is_worse_than(&old)
                        } else {
                            figure.is_surely_worse_than(&old, fight)
                        }
                    };
                    for figure in measured.iter().filter(is_worse) {
                        failures.push(Failure {
                            message: figure.change_from(&old),
                            pointer: pointer(fight, figure.kind.clearest_attack(fight)),
                        });
                    }
                    let differs = measured.iter().any(|figure| figure.differs_from(&old));
                    self.improved += usize::from(is_comparable && failures.is_empty() && differs);
                }
            }
            self.cases.push(Case { name: title(&name, fight), failures });
        }
        if let Some(limit) = &mut self.limit {
            limit.add_fight(&title(&name, fight), fight);
        }
        self.departures.add_fight(&title(&name, fight), fight);
        self.coverage.add(&fight.tally);
        self.file_coverage.entry(file.relative.clone()).or_default().add(&fight.tally);
        let figures = measured.iter().filter_map(Measurement::entry).collect();
        self.current.fights.insert(name.clone(), figures).map_or(Ok(()), |_| Err(NameClash(name)))
    }

    pub(crate) fn add_session(&mut self, session: &SessionReport) {
        if let Some(limit) = &mut self.limit {
            limit.add_session(session);
        }
    }

    /// A session's come before its fights.
    pub(crate) fn add_flags(&mut self, report: &FlagReport) {
        self.flags.add(report);
        if let Some(limit) = &mut self.limit {
            limit.add_flags(report);
        }
    }

    /// `unread` describes each input or session that could not be read to its end.
    pub(crate) fn finish(mut self, unread: &[String]) -> Outcome {
        self.cases.sort_by(|a, b| a.name.cmp(&b.name));
        let has_earlier_timing = self.baseline.as_ref().is_some_and(|baseline| baseline.has_earlier_timing);
        self.current.flags = self.flags.figures();
        let with_flags = self.baseline.iter().filter(|baseline| baseline.settings.check().raises_flags());
        self.cases.extend(with_flags.map(|baseline| self.flags.against(&baseline.flags)));
        self.limit.iter_mut().for_each(FoulLimit::count_loose_flags);
        let missing = self.baseline.take().into_iter().flat_map(|baseline| baseline.fights.into_keys());
        self.cases.extend(
            missing.map(|name| Case { name, failures: vec![failure("is in the baseline, but was not found".into())] }),
        );
        let (mut lacking, mut thin_files) = (unread.to_vec(), self.thin_files());
        let allowed = self.limit.as_ref().map(FoulLimit::allowed).unwrap_or_default();
        if let Some(limit) = self.limit {
            self.cases.extend(limit.finish());
            // A baseline holds each fight to its judged attacks. A limit would let an unjudged file hide behind the rest.
            lacking.append(&mut thin_files);
        }
        lacking.extend(match self.coverage.attacks {
            0 => Some("no fights were found".to_owned()),
            _ => self.coverage.shortfall("all", self.min_judged),
        });
        self.cases.push(Case { name: "evidence".into(), failures: lacking.into_iter().map(failure).collect() });
        Outcome {
            cases: self.cases,
            current: self.current,
            improved: self.improved,
            has_earlier_timing,
            coverage: self.coverage,
            thin_files,
            departures: self.departures,
            allowed,
        }
    }

    /// A file that is the only one is left to the rule for the whole run.
    fn thin_files(&self) -> Vec<String> {
        let files = self.file_coverage.iter().filter(|_| self.file_coverage.len() > 1);
        files.filter_map(|(name, coverage)| coverage.shortfall(name, self.min_judged)).collect()
    }
}
