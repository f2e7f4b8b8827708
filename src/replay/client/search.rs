//! Finds the likeliest history: how many events the client held at each tick and attack.
//!
//! It is a beam search. At each slot every path branches on which batches have arrived, weighted by the timing, and
//! each click reweights the paths by how well it fits their box. A narrow beam nearly always holds the truth. When
//! no path fits a click, the search goes back a second and runs wide until one does.

use super::fit::Fit;
use super::{Client, Holding};
use crate::replay::{Click, Step};
use crate::timeline::{ClientKind, ClientModel};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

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

/// A path's choice at one slot.
#[derive(Clone, Copy)]
struct Branch {
    /// The path that it grows from, as an index into the beam.
    parent: usize,
    held: usize,
    /// The low byte of `held` at each of the last ticks.
    recent: u64,
    weight: f64,
    /// The chance that the next batch would be as late as this path already has it.
    late: f64,
}

#[derive(Clone, Copy)]
struct Path {
    holding: Holding,
    branch: Branch,
    trail: usize,
}

struct Search<'a> {
    client: &'a Client<'a>,
    model: &'a ClientModel,
    /// The heaviest has a weight of 1.
    beam: Vec<Path>,
    grown: Vec<Path>,
    branches: Vec<Branch>,
    /// For the slot in hand: the chance that each event is still to come, from the newest back, as far as it was asked.
    lateness: Vec<Option<f64>>,
    /// For the slot in hand: where the branches that agree are merged, and the weight of the heaviest.
    places: FxHashMap<(usize, u64), (usize, f64)>,
    /// Each surviving choice since the last written slot: the index of the choice before it, and its count.
    trail: Vec<(usize, usize)>,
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
        grown: Vec::new(),
        branches: Vec::new(),
        lateness: Vec::new(),
        places: FxHashMap::default(),
        trail: Vec::new(),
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
                search.restart(search.best().holding);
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
        let branch = Branch { parent: 0, held: holding.held, recent: 0, weight: 1.0, late };
        self.trail.clear();
        self.beam.clear();
        self.beam.push(Path { holding, branch, trail: 0 });
    }

    fn write_best(&mut self) {
        let (written, mut choice) = (self.history.len(), self.best().trail);
        self.history.resize(self.evidence.len(), 0);
        for held in self.history[written..].iter_mut().rev() {
            (choice, *held) = self.trail[choice];
        }
    }

    /// Takes the beam through one slot. Returns how its click fared, if it has one that can tell.
    fn step(&mut self, index: usize, breadth: Breadth) -> Option<Outcome> {
        let breadth = if self.client.slots[index].ticks_to_attack > FORGOTTEN_TICKS { GREEDY } else { breadth };
        // A full beam's lightest path will have a branch of about its own weight, so none much lighter can get in.
        let lightest = self.beam.iter().map(|path| path.branch.weight).fold(1.0, f64::min);
        let floor = if self.beam.len() == breadth.paths { breadth.cutoff.max(lightest / 4.0) } else { breadth.cutoff };
        self.branches.clear();
        self.lateness.clear();
        (0..self.beam.len()).for_each(|parent| self.branch(parent, index, floor));
        if self.branches.len() > 1 {
            self.select(breadth);
        }
        // Mostly each path goes on in one way and keeps its place, and then none needs to be copied.
        if self.branches.iter().enumerate().all(|(place, branch)| branch.parent == place) {
            self.beam.truncate(self.branches.len());
        } else {
            self.grown.clear();
            self.grown.extend(self.branches.iter().map(|branch| self.beam[branch.parent]));
            std::mem::swap(&mut self.beam, &mut self.grown);
        }
        for (path, &branch) in self.beam.iter_mut().zip(&self.branches) {
            self.trail.push((path.trail, branch.held));
            (path.branch, path.trail) = (branch, self.trail.len() - 1);
            self.client.advance(&mut path.holding, branch.held, index);
        }

        let click = match self.client.slots[index].step {
            Step::Attack(attack) => Some(&self.client.clicks[attack]),
            Step::Tick(_) => None,
        };
        let (outcome, evidence) = click.filter(|click| click.is_in_world()).map(|click| self.weigh(click)).unzip();
        self.evidence.push(evidence.unwrap_or_default());
        let scale = self.best().branch.weight.recip();
        self.beam.iter_mut().for_each(|path| path.branch.weight *= scale);
        outcome
    }

    fn best(&self) -> &Path {
        self.beam[1..]
            .iter()
            .fold(&self.beam[0], |best, path| if path.branch.weight > best.branch.weight { path } else { best })
    }

    /// Adds a branch for each number of batches that can have arrived since the path's last slot.
    fn branch(&mut self, parent: usize, index: usize, floor: f64) {
        let (slot, bound, timing) = (&self.client.slots[index], self.client.bounds[index], &self.client.timing);
        let mut next = Branch { parent, ..self.beam[parent].branch };
        let least = bound.least.max(bound.most.saturating_sub(MOST_IN_DOUBT));
        if next.held < least {
            (next.held, next.late) = (least, 1.0);
        }
        let remembers = matches!(slot.step, Step::Tick(_)) && self.model.kind != ClientKind::Snap;
        let branches = &mut self.branches;
        let mut add = |mut branch: Branch| {
            if remembers {
                branch.recent = (branch.recent << 8 | branch.held as u64 & 0xff) & ((1 << (8 * REMEMBERED_TICKS)) - 1);
            }
            // However the weights fall, some branch must go on.
            if branch.weight >= floor || branches.is_empty() {
                branches.push(branch);
            }
        };
        while next.held < bound.most && next.weight >= floor {
            // Paths ask about the same few batches, which are mostly the newest.
            let from_newest = bound.most - 1 - next.held;
            self.lateness.resize(self.lateness.len().max(from_newest + 1), None);
            let late =
                self.lateness[from_newest].get_or_insert_with(|| timing.still_to_come(next.held, slot, self.model.lag));
            let late = late.min(next.late);
            let stays = (late / next.late.max(f64::MIN_POSITIVE)).clamp(1.0 - SUREST, SUREST);
            add(Branch { weight: next.weight * stays, late, ..next });
            next.weight *= 1.0 - stays;
            (next.held, next.late) = (timing.batch_end(next.held).min(bound.most), 1.0);
        }
        add(next);
    }

    /// Merges the branches that have come to the same thing, and keeps the heaviest.
    fn select(&mut self, breadth: Breadth) {
        let least = self.branches.iter().map(|branch| branch.weight).fold(0.0, f64::max) * breadth.cutoff;
        self.branches.retain(|branch| branch.weight >= least);
        if self.branches.len() == 1 {
            return;
        }
        self.places.clear();
        let mut kept = 0;
        for index in 0..self.branches.len() {
            let branch = self.branches[index];
            let (place, heaviest) = self.places.entry((branch.held, branch.recent)).or_insert((kept, 0.0));
            let merged = if *place == kept { 0.0 } else { self.branches[*place].weight };
            kept = kept.max(*place + 1);
            // The merged path has the weight of all, and the past of the heaviest.
            if branch.weight >= *heaviest {
                (self.branches[*place], *heaviest) = (branch, branch.weight);
            }
            self.branches[*place].weight = merged + branch.weight;
        }
        self.branches.truncate(kept);
        if kept > breadth.paths {
            // Weights are positive, so their bits sort as they do.
            self.branches.select_nth_unstable_by_key(breadth.paths, |branch| Reverse(branch.weight.to_bits()));
            self.branches.truncate(breadth.paths);
        }
    }

    /// Reweights the paths by a click, and returns the log of its likelihood.
    fn weigh(&mut self, click: &Click) -> (Outcome, f64) {
        let paddings = [Some(self.client.settings.client_padding), self.model.larger_padding];
        let (mut before, mut after, mut outcome) = (0.0, 0.0, Outcome::NoneFits);
        let (mut heaviest, mut is_best_exact) = (0.0, false);
        for Path { holding, branch, .. } in &mut self.beam {
            let (mut likelihood, mut is_exact) = (0.0_f64, false);
            for &padding in paddings.iter().flatten() {
                let fit = Fit::of(click, &holding.view, self.model.kind, padding);
                likelihood = likelihood.max(fit.likelihood());
                is_exact |= fit.is_exact();
                if fit.is_near() {
                    outcome = Outcome::SomeAreNear;
                }
            }
            before += branch.weight;
            branch.weight *= likelihood;
            after += branch.weight;
            if branch.weight > heaviest {
                (heaviest, is_best_exact) = (branch.weight, is_exact);
            }
        }
        (if is_best_exact { Outcome::BestIsExact } else { outcome }, libm::log(after / before))
    }
}
