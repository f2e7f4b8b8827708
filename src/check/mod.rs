//! Judges clicks as an anti-cheat does. Each check is a folder behind [`Check`].

mod cause;
mod choice;
mod flag;
pub(crate) mod hitbox_b;
mod oomph;
mod rule;

pub(crate) use cause::Cause;
pub(crate) use choice::CheckChoice;
pub(crate) use flag::{Effect, Effects, Raised, Trial};
pub(crate) use rule::{ByRule, PerRule, Rule, Subject, by_rule};

use crate::model::Timestamp;
use crate::replay::client::ClientSide;
use crate::replay::server::Confirmed;
use crate::replay::{Click, Positions, Sides};
use crate::settings::Settings;
use crate::timeline::{Calibration, Fight, SessionFacts, Size};
use glam::DVec3;
use strum::VariantArray;

const CHECKS: &[&dyn Check] = &[&hitbox_b::HitboxB, &oomph::Oomph];

/// How far a click lies outside what a rule allows, in blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deviation {
    pub total: f64,
    pub horizontal: f64,
}

/// What one rule makes of one attack.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ruling {
    /// Where the rule has the target, and how large.
    pub positions: Positions,
    pub size: Size,
    /// `None` if the rule had nothing to measure.
    pub recorded: Option<Deviation>,
    pub is_foul: bool,
    /// For a foul that is not about the attack's own click. Otherwise [`Check::cause`] gives it.
    pub cause: Option<Cause>,
}

impl Ruling {
    /// Whether the input shows where the rule had the target.
    pub fn has_target(&self) -> bool {
        self.recorded.is_some() || (self.positions, self.size) != Default::default()
    }
}

/// A fight or a watch, with both sides replayed.
pub struct Case<'a> {
    pub fight: &'a Fight,
    pub facts: &'a SessionFacts,
    pub calibration: &'a Calibration,
    pub sides: &'a Sides,
    pub settings: &'a Settings,
}

impl Case<'_> {
    /// `None` if the attack is unverifiable.
    pub fn evidence(&self, attack: usize) -> Option<Evidence<'_>> {
        Some(Evidence {
            click: &self.sides.clicks[attack],
            server: self.sides.server[attack].as_ref().ok()?,
            client: &self.sides.client.attacks[attack],
        })
    }
}

/// What a check makes of a case.
#[derive(Debug, Default)]
pub struct Judgement {
    /// One per attack. That of an unverifiable attack is not read.
    pub rulings: Vec<PerRule<Ruling>>,
    /// For each attack, the values of the check's own columns.
    pub readings: Vec<Box<[Option<f64>]>>,
    /// In any order.
    pub trials: Vec<Trial>,
}

/// What is known of both sides at one attack.
pub struct Evidence<'a> {
    pub click: &'a Click,
    pub server: &'a Confirmed,
    pub client: &'a ClientSide,
}

pub trait Check: Sync {
    /// In lower case, it is the value of the `check` setting.
    fn name(&self) -> &'static str;

    /// The settings where none are given.
    fn defaults(&self) -> Settings {
        Settings::default()
    }

    /// Whether it reads a fight's detail and the session's watches, which are otherwise not kept.
    fn needs_detail(&self) -> bool {
        false
    }

    /// Whether a session shows that the check did not run in it.
    fn is_absent(&self, _: &SessionFacts) -> bool {
        false
    }

    /// The names of its own columns.
    fn readings(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a foul of its can have this cause.
    fn can_give(&self, _: Cause) -> bool {
        true
    }

    /// Whether it has flags, as distinct from fouls.
    fn raises_flags(&self) -> bool {
        false
    }

    /// One answer for each of a session's trials, which are in capture order.
    fn raise(&self, _trials: &[Trial], _session_start: Timestamp) -> Vec<Raised> {
        Vec::new()
    }

    /// Each gives fouls of its own, which are numbered and counted apart.
    fn rules(&self) -> &'static [Rule];

    /// The rules that reports and the gate go by.
    fn shown_rules(&self, _: &Settings) -> &'static [Rule] {
        self.rules()
    }

    /// Only causes may rest on the client's side: the check itself has what the server knew.
    fn judge(&self, case: &Case<'_>) -> Judgement;

    /// The deviation, had the same attack come with another click.
    fn remeasure(&self, rule: Rule, ruling: &Ruling, click: DVec3, settings: &Settings) -> Deviation;

    /// From the nearest point that the rule allows to a click, which is the line that a drawing shows.
    fn offset(&self, rule: Rule, ruling: &Ruling, click: DVec3, settings: &Settings) -> DVec3;

    /// A deviation above this is a foul.
    fn threshold(&self, rule: Rule, settings: &Settings) -> f64;

    /// The profile's keys that mean nothing to it.
    fn unused_settings(&self) -> &'static [&'static str] {
        &[]
    }

    /// A rule's arithmetic in words, from an attack's readings, where boxes and a click do not show it.
    fn workings(&self, _: Rule, _readings: &[Option<f64>]) -> Option<String> {
        None
    }

    /// Why a foul fired.
    fn cause(&self, rule: Rule, ruling: &Ruling, evidence: &Evidence<'_>, settings: &Settings) -> Cause;
}

impl Settings {
    /// The check that these settings describe.
    pub fn check(&self) -> &'static dyn Check {
        self.check.get()
    }

    /// The causes that the check's fouls can have.
    pub fn causes(&self) -> impl Iterator<Item = Cause> {
        Cause::VARIANTS.iter().copied().filter(|&cause| self.check().can_give(cause))
    }

    /// The check's rules, which index each attack's rulings and fouls.
    pub fn rules(&self) -> &'static [Rule] {
        self.check().rules()
    }

    /// Those that reports and the gate go by.
    pub fn shown_rules(&self) -> &'static [Rule] {
        self.check().shown_rules(self)
    }
}
