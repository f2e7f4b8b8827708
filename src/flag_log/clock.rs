//! How far the log's clock is from the capture's, as the flags themselves show it.

use super::group::{Group, SLACK};
use crate::model::Span;
use std::cmp::Reverse;

/// Every time zone is a whole number of these from UTC.
const ZONE_STEP: Span = Span::seconds(15 * 60);
const FURTHEST_ZONE: Span = Span::seconds(26 * 3600);
/// Any one line fits any one flag at some offset, and runs of attacks look alike. So an offset that is no time zone
/// must tie this many more lines than any other does.
const MARGIN: usize = 3;
const FINE_STEP: Span = Span::millis(10);
/// These bound the work on a long log.
const MOST_VOTES: usize = 2_000_000;
const MOST_TRIED: usize = 8;

struct Trial {
    offset: Span,
    tied: usize,
    /// Whether it ties most of the lines that it puts among the packets.
    fits_most: bool,
}

/// What to take from the log's times to get the capture's. Zero, unless the flags leave no doubt of another.
pub(super) fn offset(groups: &[Group], has_dates: bool) -> Span {
    let Some(width) = groups.iter().map(|group| group.resolution + SLACK + SLACK).max() else { return Span::ZERO };
    let trial = |offset| {
        let tied = groups.iter().map(|group| group.raised_ties(offset)).sum();
        Trial { offset, tied, fits_most: tied * 2 > groups.iter().map(|group| group.lines_in_span(offset)).sum() }
    };
    let votes = votes(groups);
    let mut any: Vec<Trial> = peaks(&votes, width).into_iter().map(trial).collect();
    any.sort_by_key(|trial| Reverse(trial.tied));

    let in_zones =
        votes.iter().filter(|&&vote| (vote - nearest_zone(vote)).abs() <= width).map(|&vote| nearest_zone(vote));
    let in_zones: Vec<Span> =
        in_zones.filter(|zone| *zone != Span::ZERO && (!has_dates || zone.abs() <= FURTHEST_ZONE)).collect();
    let mut zones: Vec<Trial> = peaks(&in_zones, width).into_iter().map(trial).collect();
    zones.sort_by_key(|trial| Reverse(trial.tied));

    let same = trial(Span::ZERO);
    let plain = leader(&zones, 1).filter(|zone| same.tied == 0 || zone.tied >= same.tied + MARGIN).unwrap_or(&same);
    let better = leader(&any, MARGIN).filter(|best| best.tied >= plain.tied + MARGIN);
    better.map_or(plain.offset, |best| refined(groups, best.offset))
}

/// Times in whole seconds give an offset only roughly. At the true one, every packet lies within its line's second.
fn refined(groups: &[Group], rough: Span) -> Span {
    let resolution = groups.iter().map(|group| group.resolution).max().unwrap_or_default();
    let steps = resolution.0 / 2 / FINE_STEP.0;
    let score = |offset| groups.iter().map(|group| group.exact_ties(offset)).sum::<usize>();
    let offsets = (-steps..=steps).map(|step| rough + Span(step * FINE_STEP.0));
    offsets.max_by_key(|&offset| (score(offset), Reverse((offset - rough).abs()))).unwrap_or(rough)
}

pub(crate) fn nearest_zone(offset: Span) -> Span {
    Span((offset + ZONE_STEP / 2).0.div_euclid(ZONE_STEP.0).saturating_mul(ZONE_STEP.0))
}

fn leader(ranked: &[Trial], margin: usize) -> Option<&Trial> {
    let second = ranked.get(1).map_or(0, |second| second.tied);
    ranked.first().filter(|first| first.fits_most && first.tied >= second + margin)
}

/// The offset that each pair of a line and a like flag would mean, in order.
fn votes(groups: &[Group]) -> Vec<Span> {
    let pairs: usize = groups.iter().map(Group::pair_count).sum();
    let stride = pairs.div_ceil(MOST_VOTES).max(1);
    let mut votes: Vec<Span> = groups.iter().flat_map(|group| group.offsets(stride)).collect();
    votes.sort_unstable();
    votes
}

/// The middle vote of each of the fullest stretches of `width`.
fn peaks(votes: &[Span], width: Span) -> Vec<Span> {
    let stretch = |start: usize| {
        let length = votes[start..].partition_point(|&vote| vote - votes[start] <= width);
        (Reverse(length), votes[start + length / 2])
    };
    let mut stretches: Vec<_> = (0..votes.len()).map(stretch).collect();
    stretches.sort_unstable();
    let mut peaks: Vec<Span> = Vec::new();
    for (_, middle) in stretches {
        if peaks.len() < MOST_TRIED && peaks.iter().all(|&known| (known - middle).abs() > width) {
            peaks.push(middle);
        }
    }
    peaks
}
