//! The start of a session's fighting, from which its client is calibrated.

use crate::replay::Click;
use crate::replay::client::{Client, calibrate, is_telling};
use crate::replay::server::{clicks, confirm};
use crate::settings::Settings;
use crate::timeline::{Calibration, Fight, SessionFacts};

/// Enough telling clicks to fix a lag to a few milliseconds, and few enough to keep the cost of a session flat.
const MOST_CLICKS: usize = 128;
/// Ten minutes, which bounds the sample where few clicks are telling.
const MOST_TICKS: usize = 12_000;

#[derive(Default)]
pub(crate) struct Sample {
    fights: Vec<(Fight, Vec<Click>)>,
    clicks: usize,
    ticks: usize,
}

impl Sample {
    pub(crate) fn is_full(&self) -> bool {
        self.clicks >= MOST_CLICKS || self.ticks >= MOST_TICKS
    }

    /// Takes as much of the fight as there is room for.
    pub(crate) fn add(&mut self, fight: &Fight, facts: &SessionFacts, settings: &Settings) {
        let server = confirm(fight, facts, settings);
        let mut clicks = clicks(fight, &server, settings);
        if !clicks.iter().any(Click::is_recorded) {
            return;
        }
        let out_of_room = fight.ticks.get(MOST_TICKS.saturating_sub(self.ticks)).map(|tick| tick.at);
        let mut last = 0;
        for (index, (click, server)) in clicks.iter().zip(&server).enumerate() {
            last = index;
            self.clicks += usize::from(server.as_ref().is_ok_and(|server| is_telling(click, &server.view)));
            if self.clicks >= MOST_CLICKS || out_of_room.is_some_and(|end| fight.attacks[index].at > end) {
                break;
            }
        }
        clicks.truncate(last + 1);
        let end = fight.attacks[last].at;
        // The inputs that follow show when the last ones before were due.
        let ticks = fight.ticks.partition_point(|tick| tick.at <= end) + 20;
        let fight = Fight {
            target: String::new(),
            events: fight.events.iter().take_while(|event| event.sent <= end).copied().collect(),
            ticks: fight.ticks.iter().take(ticks).copied().collect(),
            attacks: fight.attacks[..=last].to_vec(),
            gaps: Vec::new(),
            detail: None,
            ..*fight
        };
        self.ticks += fight.ticks.len();
        self.fights.push((fight, clicks));
    }

    pub(crate) fn calibrate(&self, facts: &SessionFacts, settings: &Settings) -> Calibration {
        let clients: Vec<_> = self.fights.iter().map(|(fight, clicks)| Client::new(fight, clicks, settings)).collect();
        calibrate(&clients, facts, settings)
    }
}
