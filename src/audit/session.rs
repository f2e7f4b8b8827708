//! What a first pass over a session's fights establishes for the second.

use super::calibrate::{Sample, calibrate};
use super::click::{Click, ClickKind};
use super::confirmed::{self, Confirmed, positions};
use super::schedule::Schedule;
use super::{AckChoice, Deviation, Model, PerModel, Settings, Status};
use crate::model::{Carrier, Moment, named_enum};
use crate::timeline::{Calibration, Event, Fight, SessionFacts};

/// Enough clicks to fix a lag to about a millisecond, and few enough to keep the cost of a session flat.
const SAMPLE_CLICKS: usize = 256;
/// Also bounds the sample where few attacks can be judged.
const SAMPLE_TICKS: usize = 20_000;

named_enum! {
    /// What confirms an event.
    AckSource {
        Raknet = "raknet",
        Sctp = "sctp",
        Echo = "echo",
    }
}

impl AckSource {
    fn choose(facts: &SessionFacts, choice: AckChoice) -> AckSource {
        match (facts.carrier, choice) {
            (Carrier::ProxyLog, _) | (_, AckChoice::Echo) => AckSource::Echo,
            (_, AckChoice::Auto) if facts.dense_probes => AckSource::Echo,
            (Carrier::Nethernet, _) => AckSource::Sctp,
            _ => AckSource::Raknet,
        }
    }

    #[inline]
    pub fn confirmation(self, event: &Event) -> Option<Moment> {
        if self == AckSource::Echo { event.echo } else { event.ack.map(|ack| ack.at) }
    }

    pub fn label(self) -> &'static str {
        match self {
            AckSource::Raknet => "RakNet ACKs",
            AckSource::Sctp => "SCTP SACKs",
            AckSource::Echo => "probe echoes",
        }
    }
}

#[derive(Clone, Debug)]
pub struct SessionAudit {
    pub facts: SessionFacts,
    pub source: AckSource,
    pub calibration: Calibration,
    /// The numbers of the attacks that are fouls. Fights overlap, so one fight cannot count them itself.
    fouls: PerModel<Vec<u32>>,
}

impl SessionAudit {
    pub(super) fn foul_number(&self, model: Model, attack: u32) -> u32 {
        self.fouls[model].partition_point(|&foul| foul <= attack) as u32
    }
}

/// The server's view at each attack, or why there is none.
pub(super) fn confirm(fight: &Fight, facts: &SessionFacts, settings: &Settings) -> Vec<Result<Confirmed, Status>> {
    let unconfirmable = match (facts.carrier, settings.ack_source) {
        (Carrier::ProxyLog, AckChoice::Transport) => Status::NoAcks,
        (Carrier::ProxyLog, AckChoice::Auto) if !facts.dense_probes => Status::SparseProbes,
        _ => return confirmed::replay(fight, AckSource::choose(facts, settings.ack_source), settings),
    };
    vec![Err(unconfirmable); fight.attacks.len()]
}

/// The clicks as evidence of what the client held. Those of unverifiable attacks are none.
pub(super) fn clicks(fight: &Fight, confirmed: &[Result<Confirmed, Status>], settings: &Settings) -> Vec<Click> {
    let clicks = fight.attacks.iter().zip(confirmed).map(|(attack, server)| match server {
        Ok(server) => Click::of(attack, Some(server.size), settings.client_padding),
        Err(_) => Click { kind: ClickKind::Invalid, ..Click::of(attack, None, settings.client_padding) },
    });
    clicks.collect()
}

/// The first pass.
pub struct Survey<'a> {
    facts: SessionFacts,
    settings: &'a Settings,
    stored: Option<Calibration>,
    samples: Vec<Sample>,
    sampled_clicks: usize,
    sampled_ticks: usize,
    fouls: PerModel<Vec<u32>>,
}

impl<'a> Survey<'a> {
    /// A `stored` calibration is used unless it was made with other settings.
    pub fn new(facts: SessionFacts, stored: Option<Calibration>, settings: &'a Settings) -> Survey<'a> {
        let stored = stored.filter(|c| {
            (c.client_padding, c.place_when_unloaded) == (settings.client_padding, settings.place_when_unloaded)
        });
        Survey {
            facts,
            settings,
            stored,
            samples: Vec::new(),
            sampled_clicks: 0,
            sampled_ticks: 0,
            fouls: PerModel::default(),
        }
    }

    pub fn add(&mut self, fight: &Fight) {
        let confirmed = confirm(fight, &self.facts, self.settings);
        let clicks = clicks(fight, &confirmed, self.settings);
        for ((attack, server), click) in fight.attacks.iter().zip(&confirmed).zip(&clicks) {
            let (Ok(server), true) = (server, click.is_recorded()) else { continue };
            for &model in Model::ALL {
                if Deviation::measure(click.point, positions(&server.view, model), server.size, self.settings)
                    .is_foul(self.settings)
                {
                    self.fouls[model].push(attack.number);
                }
            }
        }
        if self.stored.is_none() && self.sampled_ticks < SAMPLE_TICKS {
            self.sample(fight, clicks);
        }
    }

    fn sample(&mut self, fight: &Fight, mut clicks: Vec<Click>) {
        let telling = clicks.iter().enumerate().filter(|(_, click)| click.kind == ClickKind::World);
        let Some((count, (last, _))) = (1..).zip(telling).take(SAMPLE_CLICKS - self.sampled_clicks).last() else {
            return;
        };
        clicks.truncate(last + 1);
        let end = fight.attacks[last].at;
        let fight = Fight {
            target: String::new(),
            events: fight.events.iter().take_while(|event| event.sent <= end).copied().collect(),
            ticks: fight.ticks.iter().take_while(|tick| tick.at <= end).copied().collect(),
            attacks: fight.attacks[..=last].to_vec(),
            gaps: Vec::new(),
            ..*fight
        };
        self.sampled_clicks += count;
        self.sampled_ticks += fight.ticks.len();
        self.samples.push(Sample { schedule: Schedule::new(&fight, self.facts.carrier), fight, clicks });
    }

    pub fn finish(mut self) -> SessionAudit {
        Model::ALL.iter().for_each(|&model| self.fouls[model].sort_unstable());
        SessionAudit {
            source: AckSource::choose(&self.facts, self.settings.ack_source),
            calibration: self.stored.unwrap_or_else(|| calibrate(&self.samples, &self.facts, self.settings)),
            facts: self.facts,
            fouls: self.fouls,
        }
    }
}
