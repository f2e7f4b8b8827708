//! One player's lines under one rule, beside the packets that they can be about.

use super::{LoggedFlag, Packet};
use crate::model::Span;

/// How far apart a packet's capture and its line may be: one tick, since the proxy handles a packet as it comes.
pub(super) const SLACK: Span = Span::TICK;
/// The log has three decimals of twice the distance, computed in f32.
const DISTANCE_SLACK: f64 = 0.002;
/// Bounds the work where a client sends a flood of packets at once.
const MOST_CHOICES: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Group {
    /// Both in the order of time.
    pub lines: Vec<LoggedFlag>,
    pub packets: Vec<Packet>,
    /// The coarsest of the lines'.
    pub resolution: Span,
}

pub(super) fn distances_agree(line: &LoggedFlag, packet: &Packet) -> bool {
    line.distance.is_none_or(|logged| packet.distance().is_some_and(|own| (own - logged).abs() <= DISTANCE_SLACK))
}

impl Group {
    /// For each line, the index of its packet. No packet has two lines.
    pub(super) fn ties(&self, offset: Span) -> Vec<Option<usize>> {
        let mut choices = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            let from = line.stamp.time - offset;
            let until = from + line.stamp.resolution;
            let first = self.packets.partition_point(|packet| packet.time() < from - SLACK);
            let near = (first..).zip(&self.packets[first..]).take_while(|(_, packet)| packet.time() <= until + SLACK);
            choices.extend(near.take(MOST_CHOICES).filter_map(|(place, packet)| {
                let agrees = distances_agree(line, packet);
                let gap = (from - packet.time()).max(packet.time() - until).max(Span::ZERO);
                // A whole second holds several attacks, so there the time alone does not say which is meant.
                let is_telling =
                    line.stamp.resolution <= SLACK || (agrees && (packet.is_raised || line.distance.is_some()));
                is_telling.then_some((!agrees, !packet.is_raised, gap, index, place))
            }));
        }
        choices.sort_unstable();
        let (mut ties, mut is_taken) = (vec![None; self.lines.len()], vec![false; self.packets.len()]);
        for (.., index, place) in choices {
            if ties[index].is_none() && !is_taken[place] {
                (ties[index], is_taken[place]) = (Some(place), true);
            }
        }
        ties
    }

    fn reproduced(&self, offset: Span) -> impl Iterator<Item = (&LoggedFlag, &Packet)> {
        let tied =
            self.lines.iter().zip(self.ties(offset)).filter_map(|(line, place)| Some((line, &self.packets[place?])));
        tied.filter(|(line, packet)| packet.is_raised && distances_agree(line, packet))
    }

    /// How many lines the replay reproduces at this offset.
    pub(super) fn raised_ties(&self, offset: Span) -> usize {
        self.reproduced(offset).count()
    }

    /// Those of them that need no slack in time.
    pub(super) fn exact_ties(&self, offset: Span) -> usize {
        let is_exact = |(line, packet): &(&LoggedFlag, &Packet)| {
            (Span::ZERO..line.stamp.resolution).contains(&(packet.time() + offset - line.stamp.time))
        };
        self.reproduced(offset).filter(is_exact).count()
    }

    /// How many lines lie between the first packet and the last.
    pub(super) fn lines_in_span(&self, offset: Span) -> usize {
        let Some((first, last)) = self.packets.first().zip(self.packets.last()) else { return 0 };
        let span = first.time() - SLACK - self.resolution..=last.time() + SLACK;
        self.lines.iter().filter(|line| span.contains(&(line.stamp.time - offset))).count()
    }

    fn raised(&self) -> impl Iterator<Item = &Packet> {
        self.packets.iter().filter(|packet| packet.is_raised)
    }

    pub(super) fn pair_count(&self) -> usize {
        self.lines.len() * self.raised().count()
    }

    /// From each flag to each line that could be its own. Of the shorter list, only every `stride`th is taken.
    pub(super) fn offsets(&self, stride: usize) -> Vec<Span> {
        let raised: Vec<&Packet> = self.raised().collect();
        let (line_stride, packet_stride) = if self.lines.len() < raised.len() { (stride, 1) } else { (1, stride) };
        let of_line = |line: &LoggedFlag| {
            let alike = raised.iter().step_by(packet_stride).filter(|packet| distances_agree(line, packet));
            alike.map(|packet| line.stamp.time + line.stamp.resolution / 2 - packet.time()).collect::<Vec<_>>()
        };
        self.lines.iter().step_by(line_stride).flat_map(of_line).collect()
    }
}
