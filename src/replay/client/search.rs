//! Finds the likeliest history: how many events the client held at each tick and attack.
//!
//! It is a beam search. At each slot every path branches on which batches have arrived, weighted by the timing, and
//! each click reweights the paths by how well it fits their box. A narrow beam nearly always holds the truth. When
//! no path fits a click, the search goes back a second and runs wide until one does.

use super::fit::Fit;
use super::{Client, Holding};
use crate::replay::{Click, Step};
use crate::timeline::{ClientKind, ClientModel};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Breadth {
    paths: usize,
    /// The least weight that a path may have, against the best one's.
    cutoff: f64,
}

/// Where no click can tell the paths apart any more.
const GREEDY: Breadth = Breadth { paths: 1, cutoff: 0.1 };
const NARROW: Breadth = Breadth { paths: 8, cutoff: 0.02 };
/// An exact fit is about 100,000 times as likely as a miss, so no lighter path could win by one.
const WIDE: Breadth = Breadth { paths: 128, cutoff: 1e-6 };
const _: () = assert!(WIDE.paths <= u128::BITS as usize, "`fork` has a bit for each holding");
/// Slots to go back: enough ticks, with the attacks between them, for a lerp to forget a wrong step.
const REWIND: usize = 20;
/// Paths that agree on this many ticks have nearly the same box, and are merged. See [`super::fit::NEAR`].
const REMEMBERED_TICKS: u32 = 7;
/// A step this many ticks before a click has left too little in the lerp to show in it.
const FORGOTTEN_TICKS: u32 = 11;
/// No arrival is taken as surer than this, so that a click can overrule the timing.
const SUREST: f64 = 0.9999;
/// Half a minute of moves. No path falls further behind, which bounds the work at each slot.
const MOST_IN_DOUBT: usize = 600;
/// The choices kept before the best path is written down and the others are dropped, which keeps memory flat.
const LONGEST_TRAIL: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Stays narrow. Enough to see whether a model is worth a closer look.
    Glance,
    Thorough,
    /// For a model that is known to fit, through a long stall or a run of losses.
    Patient,
}

impl Effort {
    /// A wide search is slow, and useless on a client that the model does not fit. So it is given up after this many
    /// clicks that it could not fit exactly, and each exact fit earns two back.
    fn patience(self) -> usize {
        match self {
            Effort::Glance => 0,
            Effort::Thorough => 10,
            Effort::Patient => 40,
        }
    }
}

pub(crate) struct Found {
    pub history: Vec<usize>,
    /// The log of the clicks' likelihood under the model.
    pub evidence: f64,
}

/// One history, as far as the slot in hand.
#[derive(Clone, Copy)]
struct Path {
    held: usize,
    /// The low byte of `held` at each of the last ticks, with the newest on top.
    recent: u64,
    weight: f64,
    /// The chance that the next batch would be as late as this path already has it.
    late: f64,
    /// Its places in the search's `holdings` and `trail`. A branch has its parent's until it is kept.
    holding: u32,
    trail: u32,
}

struct Search<'a> {
    client: &'a Client<'a>,
    model: &'a ClientModel,
    /// The heaviest has a weight of 1. Those that agree on their last ticks are neighbours, so merging takes no search.
    beam: Vec<Path>,
    branches: Vec<Path>,
    /// Kept apart from the paths, which are copied at every slot. These are large, and copied only at a fork.
    holdings: Vec<Holding>,
    /// Room for sorting the paths by weight.
    ranks: Vec<u64>,
    /// Each surviving choice since the last written slot: the index of the choice before it, and its count.
    trail: Vec<(u32, usize)>,
    history: Vec<usize>,
    /// Each slot's share of the evidence, so that a rewind can take it back.
    evidence: Vec<f64>,
}

pub(crate) fn search(client: &Client<'_>, model: &ClientModel, effort: Effort) -> Found {
    let slots = client.slots.len();
    let mut search = Search {
        client,
        model,
        beam: Vec::new(),
        branches: Vec::new(),
        holdings: Vec::new(),
        ranks: Vec::new(),
        trail: Vec::with_capacity(LONGEST_TRAIL.min(slots * NARROW.paths)),
        history: Vec::with_capacity(slots),
        evidence: Vec::with_capacity(slots),
    };
    search.restart(Holding::default());
    // The earliest slot that a rewind can still reach, and the client just before it.
    let (mut anchor, mut anchored) = (0, Holding::default());
    let (mut breadth, mut wide_until) = (NARROW, 0);
    let mut patience = effort.patience();
    while search.evidence.len() < slots {
        let index = search.evidence.len();
        let outcome = search.step(index, breadth);
        match outcome {
            Some(Outcome::BestIsExact) => patience = effort.patience().min(patience + 2),
            Some(_) if breadth == WIDE && index >= wide_until => patience = patience.saturating_sub(1),
            _ => {}
        }
        match outcome {
            Some(Outcome::NoneFits) if breadth == NARROW && patience > 0 && client.is_in_doubt => {
                search.write_best();
                while anchor + REWIND < index {
                    client.advance(&mut anchored, search.history[anchor], anchor);
                    anchor += 1;
                }
                search.history.truncate(anchor);
                search.evidence.truncate(anchor);
                search.restart(anchored);
                (breadth, wide_until) = (WIDE, index);
            }
            Some(outcome)
                if breadth == WIDE && index >= wide_until && (outcome != Outcome::NoneFits || patience == 0) =>
            {
                breadth = NARROW;
            }
            _ if search.trail.len() > LONGEST_TRAIL => {
                search.write_best();
                search.restart(search.holdings[search.best().holding as usize]);
            }
            _ => {}
        }
    }
    search.write_best();
    Found { history: search.history, evidence: search.evidence.iter().sum() }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    BestIsExact,
    SomeAreNear,
    NoneFits,
}

impl Search<'_> {
    /// Goes on from the end of the written history, with one path.
    fn restart(&mut self, holding: Holding) {
        let Client { slots, bounds, timing, .. } = self.client;
        let last = self.history.len().checked_sub(1).filter(|&last| holding.held < bounds[last].most);
        let late = last.map_or(1.0, |last| timing.still_to_come(holding.held, &slots[last], self.model.lag));
        self.trail.clear();
        self.beam = vec![Path { held: holding.held, recent: 0, weight: 1.0, late, holding: 0, trail: 0 }];
        self.holdings = vec![holding];
    }

    fn write_best(&mut self) {
        let (written, mut choice) = (self.history.len(), self.best().trail);
        self.history.resize(self.evidence.len(), 0);
        for held in self.history[written..].iter_mut().rev() {
            (choice, *held) = self.trail[choice as usize];
        }
    }

    /// Takes the beam through one slot. Returns how its click fared, if it has one that can tell.
    fn step(&mut self, index: usize, breadth: Breadth) -> Option<Outcome> {
        let breadth = if self.client.slots[index].ticks_to_attack > FORGOTTEN_TICKS { GREEDY } else { breadth };
        // A full beam's lightest path will have a branch of about its own weight, so none much lighter can get in.
        let lightest = || self.beam.iter().map(|path| path.weight).fold(1.0, lesser);
        let floor =
            if self.beam.len() == breadth.paths { breadth.cutoff.max(lightest() / 4.0) } else { breadth.cutoff };
        self.branch(index, floor);
        self.select(breadth);
        if self.beam.len() > 1 {
            self.fork();
            // What a path held at an attack parts it from its neighbours, and the next tick forgets that.
            if let Step::Attack(_) = self.client.slots[index].step {
                self.beam.sort_by_key(|path| path.recent);
            }
        }
        for path in &mut self.beam {
            self.trail.push((path.trail, path.held));
            path.trail = self.trail.len() as u32 - 1;
            self.client.advance(&mut self.holdings[path.holding as usize], path.held, index);
        }

        let click = match self.client.slots[index].step {
            Step::Attack(attack) => Some(&self.client.clicks[attack]),
            Step::Tick(_) => None,
        };
        let (outcome, evidence) = click.filter(|click| click.is_in_world()).map(|click| self.weigh(click)).unzip();
        self.evidence.push(evidence.unwrap_or_default());
        let scale = heaviest(&self.beam).recip();
        self.beam.iter_mut().for_each(|path| path.weight *= scale);
        outcome
    }

    fn best(&self) -> &Path {
        self.beam[1..].iter().fold(&self.beam[0], |best, path| if path.weight > best.weight { path } else { best })
    }

    /// Gives each path a branch for each number of batches that can have arrived since the last slot. It goes through
    /// those numbers in turn, which keeps the beam's order.
    fn branch(&mut self, index: usize, floor: f64) {
        const SPENT: usize = usize::MAX;
        let Search { client, model, beam, branches, .. } = self;
        let (slot, bound, timing) = (&client.slots[index], client.bounds[index], &client.timing);
        let least = bound.least.max(bound.most.saturating_sub(MOST_IN_DOUBT));
        for path in beam.iter_mut().filter(|path| path.held < least) {
            (path.held, path.late) = (least, 1.0);
        }
        let remembers = matches!(slot.step, Step::Tick(_)) && model.kind != ClientKind::Snap;
        branches.clear();
        let mut add = |mut branch: Path| {
            if remembers {
                branch.recent = branch.recent >> 8 | (branch.held as u64 & 0xff) << (8 * (REMEMBERED_TICKS - 1));
            }
            // However the weights fall, some branch must go on.
            if branch.weight >= floor || branches.is_empty() {
                branches.push(branch);
            }
        };
        let mut held = beam.iter().map(|path| path.held).fold(SPENT, usize::min);
        while held < bound.most {
            let (chance, after) = (timing.still_to_come(held, slot, model.lag), timing.batch_end(held).min(bound.most));
            let mut next = SPENT;
            for path in beam.iter_mut() {
                if path.held == held {
                    let late = lesser(chance, path.late);
                    let stays = (late / greater(path.late, f64::MIN_POSITIVE)).clamp(1.0 - SUREST, SUREST);
                    add(Path { weight: path.weight * stays, late, ..*path });
                    path.weight *= 1.0 - stays;
                    (path.held, path.late) = (if path.weight >= floor { after } else { SPENT }, 1.0);
                }
                next = next.min(path.held);
            }
            held = next;
        }
        beam.iter().filter(|path| path.held != SPENT).copied().for_each(add);
    }

    /// Makes the beam of the heaviest branches, merging those that have come to the same thing.
    fn select(&mut self, breadth: Breadth) {
        let Search { beam, branches, ranks, .. } = self;
        let (least, mut heaviest_merged) = (heaviest(branches) * breadth.cutoff, 0.0);
        beam.clear();
        for branch in branches.iter().filter(|branch| branch.weight >= least) {
            let Some(path) = beam.last_mut().filter(|path| (path.recent, path.held) == (branch.recent, branch.held))
            else {
                beam.push(*branch);
                heaviest_merged = branch.weight;
                continue;
            };
            // The merged path has the weight of all, and the past of the heaviest.
            let weight = path.weight + branch.weight;
            if branch.weight >= heaviest_merged {
                (*path, heaviest_merged) = (*branch, branch.weight);
            }
            path.weight = weight;
        }
        if let Some(excess @ 1..) = beam.len().checked_sub(breadth.paths) {
            // Weights are positive, so their bits sort as they do. The place settles a tie.
            let rank = |path: &Path, place: u64| path.weight.to_bits() & !0xffff | place & 0xffff;
            ranks.clear();
            ranks.extend(beam.iter().zip(0..).map(|(path, place)| rank(path, place)));
            let (bar, mut places) = (*ranks.select_nth_unstable(excess).1, 0..);
            beam.retain(|path| places.next().is_some_and(|place| rank(path, place) >= bar));
            beam.truncate(breadth.paths);
        }
    }

    /// Leaves a holding to the first path that has it, and gives each other one a copy in a place that is free.
    fn fork(&mut self) {
        let mut in_use = self.beam.iter().fold(0_u128, |places, path| places | 1 << path.holding);
        let mut claimed = 0_u128;
        for path in &mut self.beam {
            if claimed & 1 << path.holding != 0 {
                let (shared, free) = (path.holding as usize, in_use.trailing_ones());
                if free as usize == self.holdings.len() {
                    self.holdings.extend_from_within(shared..=shared);
                } else {
                    self.holdings.copy_within(shared..=shared, free as usize);
                }
                (path.holding, in_use) = (free, in_use | 1 << free);
            }
            claimed |= 1 << path.holding;
        }
    }

    /// Reweights the paths by a click, and returns the log of its likelihood.
    fn weigh(&mut self, click: &Click) -> (Outcome, f64) {
        let paddings = [Some(self.client.settings.client_padding), self.model.larger_padding];
        let (mut before, mut after, mut outcome) = (0.0, 0.0, Outcome::NoneFits);
        let (mut heaviest, mut is_best_exact) = (0.0, false);
        for path in &mut self.beam {
            let (mut likelihood, mut is_exact) = (0.0, false);
            for &padding in paddings.iter().flatten() {
                let fit = Fit::of(click, &self.holdings[path.holding as usize].view, self.model.kind, padding);
                likelihood = greater(likelihood, fit.likelihood());
                is_exact |= fit.is_exact();
                if fit.is_near() {
                    outcome = Outcome::SomeAreNear;
                }
            }
            before += path.weight;
            path.weight *= likelihood;
            after += path.weight;
            if path.weight > heaviest {
                (heaviest, is_best_exact) = (path.weight, is_exact);
            }
        }
        (if is_best_exact { Outcome::BestIsExact } else { outcome }, libm::log(after / before))
    }
}

fn heaviest(paths: &[Path]) -> f64 {
    paths.iter().map(|path| path.weight).fold(0.0, greater)
}

/// One instruction, where `f64::max` takes five to care for NaN. So is [`lesser`].
fn greater(one: f64, other: f64) -> f64 {
    if other > one { other } else { one }
}

fn lesser(one: f64, other: f64) -> f64 {
    if other < one { other } else { one }
}
