//! Which fights the page has room for. Verdicts are known last, so candidates are stored and then chosen from.

use super::fight::{FightView, fight_view};
use super::worst::{Hit, worst_hits};
use crate::audit::verdict::Verdict;
use crate::engine::FightReport;
use crate::report::numbers::counted;
use crate::report::players::Identity;
use crate::report::{Context, Summary};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;

/// What mail and chat services take as an attachment.
const PAGE_BYTES: u64 = 10_000_000;
/// Whole fights are stored up to this, for explained sessions and again for the others.
const CANDIDATE_BYTES: u64 = 3 * PAGE_BYTES;
/// No attack takes fewer, so a longer fight than this allows is not worth storing.
const LEAST_ATTACK_BYTES: u64 = 200;
/// Room for saying what is left out.
const NOTICE_BYTES: u64 = 1000;
/// This many of a player's worst fights are also stored as this many of their worst hits.
const WORST: usize = 3;

/// A fight, or its worst hits, as it was stored.
#[derive(Clone, Debug)]
struct Candidate {
    worst: Hit,
    attacks: u64,
    bytes: Range<u64>,
}

impl Candidate {
    /// With its entry in [`Contents`].
    fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start + 16
    }
}

#[derive(Default)]
struct Candidates {
    whole: Vec<Candidate>,
    /// Worst first.
    excerpts: Vec<Candidate>,
}

#[derive(Default)]
pub(crate) struct Selection {
    by_player: BTreeMap<Identity, Candidates>,
    /// Of explained sessions, and of the others.
    whole_bytes: [u64; 2],
}

/// What the page holds.
#[derive(Serialize)]
pub(crate) struct Contents {
    /// By fight number, the index of its player.
    owners: BTreeMap<u64, usize>,
    left_out: Option<String>,
    /// Where the fights were stored, in their order.
    #[serde(skip)]
    pub stored: Vec<Range<u64>>,
}

/// The page as it fills. A fight is in it once, with its player's index.
struct Chosen<'a> {
    fights: BTreeMap<u64, (usize, &'a Candidate)>,
    size: u64,
}

impl<'a> Chosen<'a> {
    /// Takes each that adds attacks and keeps the page within `limit`.
    fn take(&mut self, limit: u64, candidates: impl Iterator<Item = (usize, &'a Candidate)>) {
        for (player, candidate) in candidates {
            let held = self.fights.get(&candidate.worst.fight).map(|&(_, held)| held);
            let size = self.size + candidate.size() - held.map_or(0, Candidate::size);
            if size <= limit && held.is_none_or(|held| held.attacks < candidate.attacks) {
                self.fights.insert(candidate.worst.fight, (player, candidate));
                self.size = size;
            }
        }
    }
}

impl Selection {
    /// `store` keeps a view, and says where.
    pub(crate) fn add(
        &mut self,
        fight: &FightReport,
        context: &Context,
        mut store: impl FnMut(&FightView) -> io::Result<Range<u64>>,
    ) -> io::Result<()> {
        let hits = worst_hits(fight, context.settings.shown_rules(), WORST);
        let Some(&worst) = hits.first() else { return Ok(()) };
        let own = self.by_player.entry(Identity::of(fight)).or_default();

        let place = own.excerpts.partition_point(|known| known.worst.severity >= worst.severity);
        if place < WORST {
            let bytes = store(&fight_view(fight, Some(&hits), context))?;
            own.excerpts.insert(place, Candidate { worst, attacks: hits.len() as u64, bytes });
            own.excerpts.truncate(WORST);
        }

        let attacks = fight.attacks.len() as u64;
        let stored = &mut self.whole_bytes[usize::from(fight.session.findings.verdict() != Verdict::Explained)];
        if context.all_rows || (*stored < CANDIDATE_BYTES && attacks * LEAST_ATTACK_BYTES < PAGE_BYTES) {
            let whole = Candidate { worst, attacks, bytes: store(&fight_view(fight, None, context))? };
            *stored += whole.size();
            own.whole.push(whole);
        }
        Ok(())
    }

    pub(super) fn worst_hit(&self, player: &Identity) -> Option<Hit> {
        Some(self.by_player.get(player)?.excerpts.first()?.worst)
    }

    /// Fills a page whose other parts take `taken` bytes.
    pub(crate) fn choose(&self, summary: &Summary, context: &Context, taken: u64) -> Contents {
        let (mut doubted, mut explained) = (Vec::new(), Vec::new());
        for (index, player) in summary.players.iter().enumerate() {
            let group = if player.verdict() == Verdict::Explained { &mut explained } else { &mut doubted };
            group.extend(self.by_player.get(player.identity).map(|own| (index, own)));
        }
        let best = summary.reports.iter().flat_map(|outcome| &outcome.best);
        let matched: BTreeSet<u64> = best.flat_map(|best| &best.rows).map(|row| row.fight).collect();
        let is_matched = |(_, whole): &(usize, &Candidate)| matched.contains(&whole.worst.fight);

        let limit = if context.all_rows { u64::MAX } else { PAGE_BYTES };
        let mut page = Chosen { fights: BTreeMap::new(), size: taken + NOTICE_BYTES };
        page.take(u64::MAX, excerpts(&doubted, 0));
        page.take(limit, wholes(&doubted).chain(wholes(&explained)).filter(is_matched));
        (1..WORST).for_each(|rank| page.take(limit, excerpts(&doubted, rank)));
        // The last quarter is first offered to the explained players, so that they have a hit to show.
        page.take(limit / 4 * 3, wholes(&doubted));
        page.take(limit, excerpts(&explained, 0));
        page.take(limit, wholes(&doubted).chain(wholes(&explained)));

        let attacks = page.fights.values().map(|(_, candidate)| candidate.attacks).sum();
        Contents {
            left_out: (attacks < summary.tally.attacks).then(|| left_out(summary, page.fights.len(), attacks)),
            owners: page.fights.iter().map(|(&number, &(player, _))| (number, player)).collect(),
            stored: page.fights.values().map(|(_, candidate)| candidate.bytes.clone()).collect(),
        }
    }
}

/// Each player's worst fight but `rank`.
fn excerpts<'a>(players: &[(usize, &'a Candidates)], rank: usize) -> impl Iterator<Item = (usize, &'a Candidate)> {
    players.iter().filter_map(move |&(index, own)| Some((index, own.excerpts.get(rank)?)))
}

/// Worst first.
fn wholes<'a>(players: &[(usize, &'a Candidates)]) -> impl Iterator<Item = (usize, &'a Candidate)> {
    let mut all: Vec<_> =
        players.iter().flat_map(|&(index, own)| own.whole.iter().map(move |whole| (index, whole))).collect();
    all.sort_by_key(|(_, whole)| Reverse(whole.worst.severity));
    all.into_iter()
}

fn left_out(summary: &Summary, fights: usize, attacks: u64) -> String {
    format!(
        "To stay small enough to send, this page shows {attacks} of {}, from {fights} of {}. The verdicts and counts \
         cover them all, and each player who is not explained has their worst hits here. For the rest, make the report \
         again with `--attacker NAME`, `--fight N` or `--all`.",
        counted(summary.tally.attacks, "attack"),
        counted(summary.fights, "fight"),
    )
}
