//! Judges clicks as an anti-cheat does. Each check is a folder behind [`Check`].

mod cause;
pub(crate) mod hitbox_b;
mod rule;

pub(crate) use cause::Cause;
pub(crate) use rule::{ByRule, PerRule, Rule, by_rule};

use crate::replay::client::ClientSide;
use crate::replay::server::Confirmed;
use crate::replay::{Click, Positions, Status};
use crate::settings::Settings;
use crate::timeline::{Fight, Size};
use glam::DVec3;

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
}

/// What is known of both sides at one attack.
pub struct Evidence<'a> {
    pub click: &'a Click,
    pub server: &'a Confirmed,
    pub client: &'a ClientSide,
}

pub trait Check: Sync {
    fn name(&self) -> &'static str;

    /// Each gives fouls of its own, which are numbered and counted apart.
    fn rules(&self) -> &'static [Rule];

    /// The rules that reports and the gate go by.
    fn shown_rules(&self, _: &Settings) -> &'static [Rule] {
        self.rules()
    }

    /// One entry per attack, from what the server alone knew. That of an unverifiable attack is not read.
    fn judge(
        &self,
        fight: &Fight,
        server: &[Result<Confirmed, Status>],
        clicks: &[Click],
        settings: &Settings,
    ) -> Vec<PerRule<Ruling>>;

    /// The deviation, had the same attack come with another click.
    fn remeasure(&self, rule: Rule, ruling: &Ruling, click: DVec3, settings: &Settings) -> Deviation;

    /// From the nearest point that the rule allows to a click, which is the line that a drawing shows.
    fn offset(&self, rule: Rule, ruling: &Ruling, click: DVec3, settings: &Settings) -> DVec3;

    /// A deviation above this is a foul.
    fn threshold(&self, rule: Rule, settings: &Settings) -> f64;

    /// Why a foul fired.
    fn cause(&self, rule: Rule, ruling: &Ruling, evidence: &Evidence<'_>, settings: &Settings) -> Cause;
}

impl Settings {
    /// The check that these settings describe.
    pub fn check(&self) -> &'static dyn Check {
        &hitbox_b::HitboxB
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
