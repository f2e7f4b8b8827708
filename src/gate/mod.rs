//! The regression gate: compares fights with a baseline or a limit, and never passes on missing evidence.

mod baseline;
mod figures;

pub use baseline::{Baseline, BaselineError};
pub use figures::Figure;

use crate::audit::{Model, Settings, Tally};
use crate::pipeline::FightReport;
use figures::{Figures, figures_of};
use std::collections::BTreeMap;

/// Where `hitaudit explain` should look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// The fight file, if the fight came from one.
    pub file: Option<String>,
    pub session: u32,
    pub attack: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub message: String,
    pub pointer: Option<Pointer>,
}

/// One fight, or one rule over all of them. It has passed if it has no failures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub name: String,
    pub failures: Vec<Failure>,
}

#[derive(Debug)]
pub struct Outcome {
    pub checks: Vec<Check>,
    /// The figures of this run.
    pub current: Baseline,
    /// How many fights do better than the baseline in some figure, and worse in none.
    pub improved: usize,
}

impl Outcome {
    pub fn failed(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| !check.failures.is_empty())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("two inputs hold a fight named `{0}`; give the folder that contains both, so that their paths tell them apart")]
pub struct NameClash(String);

/// The fights that draw the most fouls are named when the limit is passed.
const WORST_NAMED: usize = 5;

pub struct Gate {
    baseline: Option<Baseline>,
    max_fouls: Option<u64>,
    current: Baseline,
    checks: Vec<Check>,
    improved: usize,
    total: Tally,
    /// Judged attacks and all attacks, per input.
    coverage: BTreeMap<String, (u64, u64)>,
    worst: Vec<(Model, u64, Failure)>,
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
    pub fn new(
        settings: Settings,
        trackers: Vec<String>,
        baseline: Option<Baseline>,
        max_fouls: Option<u64>,
    ) -> Result<Gate, BaselineError> {
        let current = Baseline::new(settings, trackers);
        baseline.as_ref().map_or(Ok(()), |baseline| baseline.is_comparable_with(&current))?;
        Ok(Gate {
            baseline,
            max_fouls,
            current,
            checks: Vec::new(),
            improved: 0,
            total: Tally::default(),
            coverage: BTreeMap::new(),
            worst: Vec::new(),
        })
    }

    pub fn add(&mut self, fight: &FightReport) -> Result<(), NameClash> {
        let (file, frame) = fight.origin();
        let name = format!("{} frame {frame} target {}", file.relative, fight.target_id.0);
        let measured = figures_of(fight, &self.current.settings, &self.current.trackers);
        if let Some(baseline) = &mut self.baseline {
            let mut failures = Vec::new();
            match baseline.fights.remove(&name) {
                None => failures.push(Failure {
                    pointer: pointer(fight, fight.first().number),
                    ..failure("is not in the baseline".into())
                }),
                Some(old) => {
                    for figure in measured.iter().filter(|figure| figure.is_worse_than(&old)) {
                        failures.push(Failure {
                            message: figure.change_from(&old),
                            pointer: pointer(fight, figure.attack),
                        });
                    }
                    self.improved += usize::from(
                        failures.is_empty()
                            && measured.iter().any(|figure| old.get(&figure.name) != Some(&figure.value)),
                    );
                }
            }
            self.checks.push(Check { name: title(&name, fight), failures });
        }
        for &model in self.current.settings.shown_models().iter().filter(|_| self.max_fouls.is_some()) {
            let fouls = fight.tally.recorded[model].fouls;
            let attack = measured
                .iter()
                .find(|figure| figure.name == format!("{model}_fouls"))
                .map_or(0, |figure| figure.attack);
            let message = format!("{fouls} of them in {}", title(&name, fight));
            self.worst
                .extend((fouls > 0).then(|| (model, fouls, Failure { message, pointer: pointer(fight, attack) })));
        }
        self.total.merge(&fight.tally);
        let coverage = self.coverage.entry(file.relative.clone()).or_default();
        *coverage = (coverage.0 + fight.tally.judged, coverage.1 + fight.tally.attacks);
        let figures: Figures = measured.into_iter().map(|figure| (figure.name, figure.value)).collect();
        self.current.fights.insert(name.clone(), figures).map_or(Ok(()), |_| Err(NameClash(name)))
    }

    /// `unread` describes each input or session that could not be read to its end.
    pub fn finish(mut self, unread: &[String]) -> Outcome {
        self.checks.sort_by(|a, b| a.name.cmp(&b.name));
        let missing = self.baseline.take().into_iter().flat_map(|baseline| baseline.fights.into_keys());
        self.checks.extend(
            missing.map(|name| Check { name, failures: vec![failure("is in the baseline, but was not found".into())] }),
        );
        if let Some(limit) = self.max_fouls {
            let failures = self.check_limit(limit);
            self.checks.push(Check { name: "recorded fouls".into(), failures });
        }
        let failures = unread.iter().cloned().chain(self.thin_evidence()).map(failure).collect();
        self.checks.push(Check { name: "evidence".into(), failures });
        Outcome { checks: self.checks, current: self.current, improved: self.improved }
    }

    fn check_limit(&mut self, limit: u64) -> Vec<Failure> {
        let fouls = |model: &&Model| self.total.recorded[**model].fouls;
        let Some(model) =
            self.current.settings.shown_models().iter().max_by_key(fouls).filter(|model| fouls(model) > limit)
        else {
            return Vec::new();
        };
        self.worst.sort_by_key(|(_, fouls, _)| std::cmp::Reverse(*fouls));
        let worst = self.worst.drain(..).filter(|(of, ..)| of == model).take(WORST_NAMED).map(|(.., failure)| failure);
        [failure(format!("{} under {}, and the limit is {limit}", fouls(&model), model.title()))]
            .into_iter()
            .chain(worst)
            .collect()
    }

    fn thin_evidence(&self) -> Vec<String> {
        if self.total.attacks == 0 {
            return vec!["no fights were found".into()];
        }
        // A baseline holds each fight to its judged attacks. A limit alone would let an unjudged input hide behind the rest.
        let each = self.coverage.iter().filter(|_| self.max_fouls.is_some() && self.coverage.len() > 1);
        let parts = each
            .map(|(name, &counts)| (name.as_str(), counts))
            .chain([("all", (self.total.judged, self.total.attacks))]);
        let thin = parts.filter(|(_, (judged, attacks))| judged * 2 < *attacks);
        thin.map(|(name, (judged, attacks))| {
            format!("only {judged} of {attacks} attacks in {name} can be judged; `hitaudit analyze` says why")
        })
        .collect()
    }
}
