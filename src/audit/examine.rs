//! Replays both sides of a fight, which is all that a verdict needs.

use super::Findings;
use crate::check::{Case, Judgement};
use crate::replay::client::{Client, Reconstruction, reconstruct};
use crate::replay::server::{self, Confirmed};
use crate::replay::{Click, ClickKind, Reach, Status};
use crate::settings::Settings;
use crate::timeline::{Calibration, Fight, SessionFacts};

/// Each list has one entry per attack.
pub(crate) struct Examined {
    pub server: Vec<Result<Confirmed, Status>>,
    pub clicks: Vec<Click>,
    pub client: Reconstruction,
    pub reaches: Vec<Option<Reach>>,
    /// Empty if there is an `absence`.
    pub judgement: Judgement,
    /// Why the check can say nothing of the fight. The verdict does not depend on the check.
    pub absence: Option<Status>,
}

impl Examined {
    pub(crate) fn new(fight: &Fight, facts: &SessionFacts, calibration: &Calibration, settings: &Settings) -> Examined {
        let mut server = server::confirm(fight, facts, settings);
        let clicks = server::clicks(fight, &server, settings);
        let client = reconstruct(&Client::new(fight, &clicks, settings), &mut server, facts, calibration);
        let case =
            Case { fight, facts, calibration, server: &server, clicks: &clicks, client: &client.attacks, settings };
        let absence = absence(fight, facts, settings);
        let judgement = absence.map_or_else(|| settings.check().judge(&case), |_| Judgement::default());
        let mut examined = Examined { server, clicks, client, reaches: Vec::new(), judgement, absence };
        let reaches = fight.attacks.iter().enumerate().map(|(index, attack)| {
            let judged = examined.server[index].as_ref().ok().filter(|_| examined.status(index) == Status::Judged);
            Reach::of(attack, &examined.clicks[index], judged.map(|confirmed| confirmed.size), settings)
        });
        examined.reaches = reaches.collect();
        examined
    }

    pub(crate) fn status(&self, attack: usize) -> Status {
        match (&self.server[attack], self.clicks[attack].kind) {
            (Err(unverifiable), _) => *unverifiable,
            (_, ClickKind::Invalid) => Status::InvalidClick,
            (Ok(confirmed), _) if confirmed.view.shape.assumed => Status::SizeAssumed,
            (_, ClickKind::Zero) => Status::NoClick,
            _ => Status::Judged,
        }
    }

    pub(crate) fn findings(&self) -> Findings {
        // The clicks show it to about a thousandth of a block.
        let larger_padding = self.client.larger_padding.map(|padding| (padding * 1e3).round() / 1e3);
        let mut findings = Findings { larger_padding, ..Findings::default() };
        for (attack, (click, client)) in self.clicks.iter().zip(&self.client.attacks).enumerate() {
            findings.add(self.status(attack), click.kind, client.standing, self.reaches[attack]);
        }
        findings
    }

    /// Roughly how much memory it takes, in bytes.
    pub(crate) fn weight(&self) -> usize {
        let Examined { server, clicks, judgement: Judgement { rulings, .. }, client, reaches, .. } = self;
        let own =
            size_of_val(&server[..]) + size_of_val(&clicks[..]) + size_of_val(&rulings[..]) + size_of_val(&reaches[..]);
        own + size_of_val(&client.attacks[..]) + size_of_val(&client.arrivals[..]) + size_of_val(&client.script[..])
    }
}

pub(super) fn absence(fight: &Fight, facts: &SessionFacts, settings: &Settings) -> Option<Status> {
    if settings.check().is_absent(facts) {
        return Some(Status::CheckAbsent);
    }
    (settings.check().needs_detail() && fight.detail.is_none()).then_some(Status::NotRecorded)
}
