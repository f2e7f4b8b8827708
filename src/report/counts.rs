//! A tally in words and tables.

use super::numbers::UNKNOWN;
use super::text::text;
use super::{Context, Document, Role, Table, Text};
use crate::audit::{Count, Tally};
use crate::check::{Cause, PerRule, Rule, Subject};
use crate::replay::Status;
use crate::timeline::Builtin;
use std::collections::BTreeSet;
use strum::VariantArray;

/// One of the clicks that an attack has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Series {
    /// The click on the wire.
    Recorded,
    /// The click of the tracker with this index.
    Replayed(usize),
}

impl Series {
    /// The recorded click first.
    pub(crate) fn all(context: &Context) -> impl Iterator<Item = Series> + use<> {
        std::iter::once(Series::Recorded).chain((0..context.trackers.len()).map(Series::Replayed))
    }

    pub(crate) fn name(self, context: &Context) -> &str {
        match self {
            Series::Recorded => "recorded",
            Series::Replayed(tracker) => &context.trackers[tracker],
        }
    }

    fn meaning(self) -> &'static str {
        let Series::Replayed(tracker) = self else { return "the clicks that the server judged" };
        match Builtin::VARIANTS.get(tracker) {
            Some(Builtin::Snap) => "jumps to the newest position",
            Some(Builtin::Lerp) => "interpolates, as the game does",
            None => "your own tracker",
        }
    }

    pub(crate) fn foul_count(self, tally: &Tally, rule: Rule) -> Text {
        match self {
            Series::Recorded => known(tally.recorded[rule].measured, tally.recorded[rule].fouls).into(),
            Series::Replayed(_) if !rule.is_replayed() => UNKNOWN.into(),
            Series::Replayed(_) if rule.subject != Subject::Click && tally.recorded[rule].measured == 0 => {
                UNKNOWN.into()
            }
            Series::Replayed(tracker) => estimate(tally.replayed, tally.trackers[tracker].fouls[rule]),
        }
    }
}

/// A count over `covered` attacks, which is unknown if there are none.
pub(crate) fn known(covered: u64, count: u64) -> String {
    if covered > 0 { count.to_string() } else { UNKNOWN.to_owned() }
}

/// A replayed count, with its range if the arrival times leave it open.
fn estimate(covered: u64, count: Count) -> Text {
    let likely = Text::from(known(covered, count.likely));
    if covered > 0 && count.is_estimated() {
        likely.and(Text::new(Role::Range, format!(" ({}-{})", count.least, count.most)))
    } else {
        likely
    }
}

fn glossed(title: &str, gloss: &str) -> Text {
    text![title, Text::new(Role::Gloss, gloss)]
}

/// The table that answers the question: how many fouls were recorded, and how many each tracker would have drawn.
pub(crate) fn counts_table(tally: &Tally, context: &Context) -> Table {
    let titles = Series::all(context).map(|series| glossed(series.name(context), series.meaning()));
    let gloss =
        if context.settings.check().raises_flags() { "under each rule" } else { "if the server checks against" };
    let mut table = Table::default().left([glossed("Fouls", gloss)]).right(titles);
    for &rule in context.settings.shown_rules() {
        let counts = Series::all(context).map(|series| series.foul_count(tally, rule));
        table.row([glossed(rule.title, rule.meaning)].into_iter().chain(counts));
    }
    let title = glossed("misses", "the ray meets no box, which is not a pass");
    let misses = tally.trackers.iter().map(|tracker| estimate(tally.replayed, tracker.misses));
    table.row([title, Text::default()].into_iter().chain(misses));
    table
}

/// The table of counts, and under it what they leave out.
pub(crate) fn counts(tally: &Tally, context: &Context) -> Document {
    let mut document = Document::default();
    document.table(counts_table(tally, context));
    if let Some(apart) = counted_apart(tally, context) {
        document.footnote(apart);
    }
    document
}

/// Explains the ranges, if any count has one.
pub(crate) fn range_note(tally: &Tally) -> Option<&'static str> {
    let mut counts = tally.trackers.iter().flat_map(|tracker| tracker.fouls.values().chain([&tracker.misses]));
    counts
        .any(Count::is_estimated)
        .then_some("A range in brackets covers the plausible times at which the client had each move.")
}

/// The attacks that are in none of the recorded counts, if there are any.
pub(crate) fn counted_apart(tally: &Tally, context: &Context) -> Option<String> {
    let mut parts = Vec::new();
    if tally.size_assumed > 0 {
        let rules = context.settings.shown_rules().iter();
        let fouls: Vec<_> =
            rules.map(|&rule| format!("{} under {rule}", tally.recorded[rule].size_assumed_fouls)).collect();
        parts.push(format!("{} size-assumed (fouls: {})", tally.size_assumed, fouls.join(", ")));
    }
    if !tally.unverifiable.is_empty() {
        let reasons: Vec<_> = tally.unverifiable.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
        parts.push(format!("{} unverifiable ({})", tally.unverifiable_total(), reasons.join(", ")));
    }
    (!parts.is_empty()).then(|| format!("Counted apart: {}", parts.join("; ")))
}

pub(crate) fn status_line(status: Status) -> String {
    format!("{status}: {}.", status.meaning())
}

/// What each status in [`counted_apart`] means.
pub(crate) fn status_lines(tally: &Tally) -> impl Iterator<Item = String> {
    let size_assumed = (tally.size_assumed > 0).then_some(Status::SizeAssumed);
    tally.unverifiable.keys().copied().chain(size_assumed).map(status_line)
}

/// Each cause that a shown rule has, with its count under each of them.
pub(crate) fn causes(tally: &Tally, context: &Context) -> Vec<(Cause, Vec<Text>)> {
    let rules = context.settings.shown_rules();
    let found: BTreeSet<Cause> = rules.iter().flat_map(|&rule| tally.recorded[rule].causes.keys().copied()).collect();
    let counts = |cause| rules.iter().map(|&rule| tally.recorded[rule].count(cause).to_string().into()).collect();
    found.into_iter().map(|cause| (cause, counts(cause))).collect()
}

/// A cause's name, which stands out if it counts against the player and otherwise has the `usual` role.
pub(crate) fn cause_label(cause: Cause, usual: Role) -> Text {
    Text::new(if cause == Cause::Unexplained { Role::Alert } else { usual }, cause.into_str())
}

/// Adds the columns with which a list of players or of fights ends.
pub(crate) fn with_total_columns(table: Table, context: &Context) -> Table {
    let rules = context.settings.shown_rules().iter();
    table.right(["attacks", "judged"]).right(rules.flat_map(|rule| [format!("{rule} fouls"), "unexplained".to_owned()]))
}

/// The few counts of a tally that a list shows, and that are worth keeping for every session.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub attacks: u64,
    pub judged: u64,
    pub measured: PerRule<u64>,
    pub fouls: PerRule<u64>,
    pub unexplained: PerRule<u64>,
}

impl Totals {
    pub(crate) fn of(tally: &Tally, rules: &[Rule]) -> Totals {
        Totals {
            attacks: tally.attacks,
            judged: tally.judged,
            measured: PerRule::from_fn(rules, |rule| tally.recorded[rule].measured),
            fouls: PerRule::from_fn(rules, |rule| tally.recorded[rule].fouls),
            unexplained: PerRule::from_fn(rules, |rule| tally.recorded[rule].count(Cause::Unexplained)),
        }
    }

    pub(crate) fn merge(&mut self, other: &Totals) {
        self.attacks += other.attacks;
        self.judged += other.judged;
        self.measured.values_mut().zip(other.measured.values()).for_each(|(sum, more)| *sum += more);
        self.fouls.values_mut().zip(other.fouls.values()).for_each(|(sum, more)| *sum += more);
        self.unexplained.values_mut().zip(other.unexplained.values()).for_each(|(sum, more)| *sum += more);
    }

    /// The cells under [`with_total_columns`].
    pub(crate) fn cells(&self, context: &Context) -> Vec<Text> {
        let mut cells = vec![self.attacks.to_string().into(), self.judged.to_string().into()];
        for &rule in context.settings.shown_rules() {
            let (fouls, unexplained) = (self.fouls[rule], self.unexplained[rule]);
            let role = if unexplained > 0 { Role::Alert } else { Role::Plain };
            cells.extend([
                known(self.measured[rule], fouls).into(),
                Text::new(role, known(self.measured[rule], unexplained)),
            ]);
        }
        cells
    }
}
