//! Replays both sides of a fight.

use super::client::{Client, Reconstruction, reconstruct};
use super::server::{self, Confirmed};
use super::{Click, ClickKind, Reach, Status};
use crate::settings::Settings;
use crate::timeline::{Calibration, Fight, SessionFacts};

/// Each list has one entry per attack.
#[derive(Default)]
pub struct Sides {
    pub server: Vec<Result<Confirmed, Status>>,
    pub clicks: Vec<Click>,
    pub(crate) client: Reconstruction,
    pub reaches: Vec<Option<Reach>>,
}

impl Sides {
    pub(crate) fn of(fight: &Fight, facts: &SessionFacts, calibration: &Calibration, settings: &Settings) -> Sides {
        let mut server = server::confirm(fight, facts, settings);
        let clicks = server::clicks(fight, &server, settings);
        let client = reconstruct(&Client::new(fight, &clicks, settings), &mut server, facts, calibration);
        let mut sides = Sides { server, clicks, client, reaches: Vec::new() };
        let reaches = fight.attacks.iter().enumerate().map(|(index, attack)| {
            let judged = sides.server[index].as_ref().ok().filter(|_| sides.status(index) == Status::Judged);
            Reach::of(attack, &sides.clicks[index], judged.map(|confirmed| confirmed.size), settings)
        });
        sides.reaches = reaches.collect();
        sides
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

    /// Roughly how much memory it takes, in bytes.
    pub(crate) fn weight(&self) -> usize {
        let Sides { server, clicks, client, reaches } = self;
        let own = size_of_val(&server[..]) + size_of_val(&clicks[..]) + size_of_val(&reaches[..]);
        own + size_of_val(&client.attacks[..]) + size_of_val(&client.arrivals[..]) + size_of_val(&client.script[..])
    }
}
