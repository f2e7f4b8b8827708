//! Rows of counts for each fight or player, in CSV and Parquet. `docs/columns.md` describes them.

use super::flags::by_player;
use super::narrowing::proven;
use super::numbers::rounded;
use super::players::Identity;
use super::{Context, Summary};
use crate::audit::{SessionAudit, Tally};
use crate::check::PerRule;
use crate::engine::FightReport;
use crate::model::Timestamp;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a row of CSV or Parquet stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Per {
    #[default]
    Attack,
    Fight,
    Player,
}

pub(crate) enum Cell {
    Text(Option<String>),
    Count(Option<i64>),
    Id(Option<u64>),
    Real(Option<f64>),
    Time(Option<Timestamp>),
}

/// Every row of a run has the same names and kinds of cell, in the same order.
#[derive(Default)]
pub(crate) struct Row(pub Vec<(String, Cell)>);

impl Row {
    fn push(&mut self, name: impl Into<String>, cell: Cell) {
        self.0.push((name.into(), cell));
    }

    fn text(&mut self, name: &str, text: Option<&str>) {
        self.push(name, Cell::Text(text.filter(|text| !text.is_empty()).map(str::to_owned)));
    }

    fn count(&mut self, name: impl Into<String>, count: impl Into<Option<u64>>) {
        self.push(name, Cell::Count(count.into().and_then(|count| count.try_into().ok())));
    }
}

/// Over any number of fights.
struct Sum {
    sessions: u64,
    fights: u64,
    times: Option<(Timestamp, Timestamp)>,
    tally: Tally,
    proven: u64,
}

impl Sum {
    fn new(context: &Context) -> Sum {
        let tally = Tally::new(context.settings.rules(), context.trackers.len());
        Sum { sessions: 0, fights: 0, times: None, tally, proven: 0 }
    }

    fn add(&mut self, fight: &FightReport) {
        let (start, end) = (fight.first().at.time, fight.last().at.time);
        self.times = Some(self.times.map_or((start, end), |known| (known.0.min(start), known.1.max(end))));
        self.fights += 1;
        self.tally.merge(&fight.tally);
        self.proven += proven(&fight.attacks);
    }

    fn write(&self, row: &mut Row, flags: PerRule<u64>, context: &Context) {
        let tally = &self.tally;
        row.push("start", Cell::Time(self.times.map(|times| times.0)));
        row.push("end", Cell::Time(self.times.map(|times| times.1)));
        row.count("attacks", tally.attacks);
        row.count("judged", tally.judged);
        row.count("size_assumed", tally.size_assumed);
        row.count("unverifiable", tally.unverifiable_total());
        row.count("replayed", tally.replayed);
        row.count("proven", self.proven);
        for &rule in context.settings.rules() {
            let recorded = &tally.recorded[rule];
            row.count(format!("{rule}_fouls"), recorded.fouls);
            if context.settings.check().raises_flags() {
                row.count(format!("{rule}_measured"), recorded.measured);
                row.count(format!("{rule}_flags"), flags[rule]);
            }
            row.push(
                format!("{rule}_max_dev"),
                Cell::Real((recorded.measured > 0).then(|| rounded(recorded.max_deviation))),
            );
            for cause in context.settings.causes() {
                row.count(format!("{rule}_{}", cause.into_str().replace('-', "_")), recorded.count(cause));
            }
            for (name, tracker) in context.trackers.iter().zip(&tally.trackers).filter(|_| rule.is_replayed()) {
                row.count(format!("{rule}_{name}_fouls"), tracker.fouls[rule].likely);
            }
        }
        for (name, tracker) in context.trackers.iter().zip(&tally.trackers) {
            row.count(format!("{name}_misses"), tracker.misses.likely);
        }
    }
}

/// Makes the rows of a run as its fights stream past.
pub(crate) struct Totals {
    context: Context,
    players: BTreeMap<Identity, Sum>,
    session: Option<Arc<SessionAudit>>,
}

impl Totals {
    pub(crate) fn new(context: &Context) -> Totals {
        Totals { context: context.clone(), players: BTreeMap::new(), session: None }
    }

    /// A row that stands for nothing, and shows the columns.
    pub(crate) fn blank(&self) -> Row {
        if self.context.per == Per::Fight { self.fight_row(None) } else { self.player_row(None, PerRule::default()) }
    }

    /// The row that the fight completes, if any.
    pub(crate) fn add(&mut self, fight: &FightReport) -> Option<Row> {
        if self.context.per == Per::Fight {
            return Some(self.fight_row(Some(fight)));
        }
        let sum = self.players.entry(Identity::of(fight)).or_insert_with(|| Sum::new(&self.context));
        let last = self.session.replace(Arc::clone(&fight.session));
        sum.sessions += u64::from(last.is_none_or(|last| !Arc::ptr_eq(&last, &fight.session)));
        sum.add(fight);
        None
    }

    /// The rows that only the end of the run completes.
    pub(crate) fn rest(&self, summary: &Summary) -> impl Iterator<Item = Row> {
        let players = summary.players.iter().filter(|_| self.context.per == Per::Player);
        let flagged = by_player(summary);
        players.map(move |player| {
            let mut flags = PerRule::default();
            flagged.get(player.identity).into_iter().flatten().for_each(|flag| flags[flag.rule] += 1);
            self.player_row(Some((player.identity, player.verdict().into_str(), player.findings.attacks)), flags)
        })
    }

    fn fight_row(&self, fight: Option<&FightReport>) -> Row {
        let (mut row, mut sum) = (Row::default(), Sum::new(&self.context));
        fight.inspect(|fight| sum.add(fight));
        let session = fight.map(|fight| &fight.session);
        row.text("capture", fight.map(|fight| fight.origin().0.path.as_str()));
        row.count("session", session.map(|session| u64::from(session.facts.number)));
        row.count("fight", fight.map(|fight| fight.number));
        row.text("attacker", fight.map(|fight| fight.attacker.as_str()));
        row.text("target", fight.map(|fight| fight.target.as_str()));
        row.push("target_id", Cell::Id(fight.map(|fight| fight.target_id.0)));
        row.text("client_fit", session.map(|session| session.calibration.fit.into_str()));
        row.text("verdict", session.map(|session| session.findings.verdict().into_str()));
        sum.write(&mut row, fight.map(|fight| fight.flags).unwrap_or_default(), &self.context);
        row
    }

    /// Takes who it is, their verdict, and how many attacks that covers.
    fn player_row(&self, player: Option<(&Identity, &str, u64)>, flags: PerRule<u64>) -> Row {
        let (mut row, nothing) = (Row::default(), Sum::new(&self.context));
        let sum = player.and_then(|player| self.players.get(player.0)).unwrap_or(&nothing);
        let (name, capture, session) = match player.map(|player| player.0) {
            Some(Identity::Named(name)) => (Some(name.as_str()), None, None),
            Some(Identity::Nameless { capture, session }) => (None, Some(capture.as_str()), Some(u64::from(*session))),
            None => (None, None, None),
        };
        row.text("attacker", name);
        row.text("capture", capture);
        row.count("session", session);
        row.text("verdict", player.map(|player| player.1));
        row.count("verdict_attacks", player.map(|player| player.2));
        row.count("sessions", sum.sessions);
        row.count("fights", sum.fights);
        sum.write(&mut row, flags, &self.context);
        row
    }
}
