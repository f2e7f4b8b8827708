//! Who is in the input, so that a filter which matches nobody can be an error that offers the names.

use super::window::{Extent, widen};
use crate::engine::{FightReport, Selection, SessionReport};
use crate::report::{Context, local_time};
use anyhow::{Result, bail};
use std::collections::BTreeSet;

const MOST_OFFERED: usize = 20;

#[derive(Default)]
pub(crate) struct Roster {
    attackers: BTreeSet<String>,
    has_more_attackers: bool,
    /// Whether a session passed the filters that choose sessions, and how many attacks such sessions have.
    has_chosen_session: bool,
    chosen_attacks: u64,
    fights: u64,
    /// When the attacks are that the other filters keep, and whether the window holds any of them.
    attack_times: Option<Extent>,
    pub has_shown_attack: bool,
}

/// Whether the filters may keep the session. One whose player is unknown could be anybody's.
pub(crate) fn may_be_chosen(selection: &Selection, session: &SessionReport) -> bool {
    selection.session.is_none_or(|number| number == session.number)
        && (session.player.is_none() || is_named(selection, session))
}

fn is_named(selection: &Selection, session: &SessionReport) -> bool {
    let player = session.player.as_deref().unwrap_or_default();
    selection.attacker.as_ref().is_none_or(|name| name.to_lowercase() == player.to_lowercase())
}

impl Roster {
    pub(crate) fn session(&mut self, session: &SessionReport, selection: &Selection) {
        if may_be_chosen(selection, session) && is_named(selection, session) {
            self.has_chosen_session = true;
            self.chosen_attacks += session.attacks;
        }
        self.attackers.extend(session.player.clone().filter(|_| session.attacks > 0));
        if self.attackers.len() > MOST_OFFERED {
            self.attackers.pop_last();
            self.has_more_attackers = true;
        }
    }

    pub(crate) fn fight(&mut self, fight: &FightReport) {
        self.fights += 1;
        widen(&mut self.attack_times, (fight.first().at.time, fight.last().at.time));
    }

    pub(crate) fn has_fights(&self) -> bool {
        self.fights > 0
    }

    /// Fails if it is the filters' doing that there are no fights.
    pub(crate) fn require_a_match(&self, selection: &Selection, context: &Context) -> Result<()> {
        let chooses_sessions = selection.attacker.is_some() || selection.session.is_some();
        let chooses_fights = selection.target.is_some() || selection.fight.is_some();
        if chooses_sessions && !self.has_chosen_session {
            let names: Vec<&str> = self.attackers.iter().filter(|_| !context.is_redacted).map(String::as_str).collect();
            let more = if self.has_more_attackers { ", ..." } else { "" };
            let offer = match names[..] {
                [] => "`hitaudit inspect` lists them".to_owned(),
                _ => format!("the attackers are {}{more}", names.join(", ")),
            };
            bail!("the filters match none of the input's sessions; {offer}");
        }
        if chooses_fights && self.fights == 0 && self.chosen_attacks > 0 {
            bail!("the filters match none of the input's fights; `hitaudit analyze` without them lists every fight");
        }
        if let (Some(window), Some((first, last)), false) = (&context.window, self.attack_times, self.has_shown_attack)
        {
            let [first, last] = [first, last].map(|time| local_time(time, &window.zone));
            bail!("there is no attack {window}; the attacks run from {first} to {last}");
        }
        Ok(())
    }
}
