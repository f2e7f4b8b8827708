//! What is kept of the fights before a fix, or of those after it.

use super::rate::Rate;
use crate::audit::Tally;
use crate::check::{Cause, PerRule, Rule};
use crate::engine::{FightReport, FlagReport};
use crate::replay::Status;
use crate::replay::server::AckSource;
use crate::settings::Settings;
use crate::timeline::{Builtin, ClientFit};
use std::collections::{BTreeMap, BTreeSet};
use strum::VariantArray;

/// Longer ones count as this, which bounds the memory.
const LONGEST_ROUND_TRIP_MS: u16 = 10_000;

/// The others are down to the link, the server's padding or its floats.
pub(super) fn is_clients_own(cause: Cause) -> bool {
    !matches!(cause, Cause::LateAck | Cause::ThinPadding | Cause::Precision | Cause::StrictReach)
}

#[derive(Debug)]
pub(crate) struct Side {
    pub(super) tally: Tally,
    pub(super) fights: u64,
    pub(super) fits: BTreeSet<ClientFit>,
    pub(super) ack_sources: Vec<AckSource>,
    /// Judged hits that are proven to be outside any honest box, or beyond reach.
    pub(super) proven: u64,
    /// By rule, how many flags have each cause.
    pub(super) flags: PerRule<BTreeMap<Cause, u64>>,
    /// The sum of the target's speed over the judged attacks.
    travel: f64,
    /// Judged attacks by their round trip in milliseconds.
    round_trips: BTreeMap<u16, u64>,
    pub is_read_whole: bool,
    pub warnings: Vec<String>,
}

impl Side {
    pub(crate) fn new(settings: &Settings) -> Side {
        Side {
            tally: Tally::new(settings.rules(), Builtin::VARIANTS.len()),
            fights: 0,
            fits: BTreeSet::new(),
            ack_sources: Vec::new(),
            proven: 0,
            flags: PerRule::default(),
            travel: 0.0,
            round_trips: BTreeMap::new(),
            is_read_whole: true,
            warnings: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, fight: &FightReport) {
        self.tally.merge(&fight.tally);
        self.fights += 1;
        self.fits.insert(fight.session.calibration.fit);
        if !self.ack_sources.contains(&fight.session.source) {
            self.ack_sources.push(fight.session.source);
        }
        self.proven += crate::report::narrowing::proven(&fight.attacks);
        let judged = fight.attacks.iter().filter(|attack| attack.status == Status::Judged);
        for measured in judged.filter_map(|attack| attack.measured.as_ref()) {
            self.travel += measured.speed;
            let round_trip = (measured.round_trip.as_millis().round() as u16).min(LONGEST_ROUND_TRIP_MS);
            *self.round_trips.entry(round_trip).or_default() += 1;
        }
    }

    pub(crate) fn add_flags(&mut self, reports: &[FlagReport]) {
        for flag in reports.iter().flat_map(|report| &report.flags) {
            *self.flags[flag.rule].entry(flag.cause).or_default() += 1;
        }
    }

    pub(super) fn flag_count(&self, rule: Rule) -> u64 {
        self.flags[rule].values().sum()
    }

    /// The fits of the sessions that have enough clicks to show one.
    pub(super) fn known_fits(&self) -> Vec<ClientFit> {
        self.fits.iter().copied().filter(|&fit| fit != ClientFit::Unknown).collect()
    }

    /// The tracker that replays this client exactly, if one does.
    pub(super) fn tracker(&self) -> Option<Builtin> {
        match self.known_fits()[..] {
            [ClientFit::Snap] => Some(Builtin::Snap),
            [ClientFit::Lerp] => Some(Builtin::Lerp),
            _ => None,
        }
    }

    pub(super) fn fouls(&self, rule: Rule) -> Rate {
        Rate { count: self.tally.recorded[rule].fouls, of: self.tally.recorded[rule].measured }
    }

    pub(super) fn clients_own_fouls(&self, rule: Rule) -> Rate {
        let own = self.tally.recorded[rule].causes.iter().filter(|&(&cause, _)| is_clients_own(cause));
        Rate { count: own.map(|(_, count)| count).sum(), of: self.tally.recorded[rule].measured }
    }

    /// The hits that this tracker would have fouled on or missed. Both show that it had the target elsewhere.
    pub(super) fn spoiled_by(&self, tracker: Builtin, rule: Rule) -> Rate {
        let replayed = &self.tally.trackers[tracker as usize];
        let of = if rule.is_replayed() { self.tally.replayed } else { 0 };
        Rate { count: replayed.fouls[rule].likely + replayed.misses.likely, of }
    }

    /// The mean at the judged attacks, in blocks a tick.
    pub(super) fn target_speed(&self) -> Option<f64> {
        (self.tally.judged > 0).then(|| self.travel / self.tally.judged as f64)
    }

    /// The median at the judged attacks.
    pub(super) fn round_trip_ms(&self) -> Option<u16> {
        let mut seen = 0;
        self.round_trips.iter().find_map(|(&round_trip, count)| {
            seen += count;
            (seen * 2 >= self.tally.judged).then_some(round_trip)
        })
    }
}
