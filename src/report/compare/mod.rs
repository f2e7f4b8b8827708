//! Fights before a fix beside fights after it: did the fouls end?

mod outcome;
mod rate;
mod side;

pub(crate) use side::Side;

use super::numbers::{UNKNOWN, brief_blocks, counted, percent, rounded, share};
use super::{Document, Role, Table, Text, settings_line};
use crate::check::{Rule, by_rule};
use crate::settings::Settings;
use outcome::Outcome;
use serde_json::{Value, json};

pub(crate) struct Comparison {
    pub before: Side,
    pub after: Side,
    pub settings: Settings,
}

impl Comparison {
    fn sides(&self) -> [(&'static str, &Side); 2] {
        [("before", &self.before), ("after", &self.after)]
    }

    /// The rule that the answer goes by. Where the server applies them all, it is one that got worse, or else the one
    /// that drew most fouls before.
    fn lead(&self) -> Rule {
        let rules = self.settings.shown_rules();
        let weight = |&rule: &Rule| (self.finding(rule).outcome == Outcome::Worse, self.before.fouls(rule).count);
        let heaviest = rules.iter().copied().rev().filter(|_| self.has_flags()).max_by_key(weight);
        heaviest.unwrap_or(rules[0])
    }

    fn has_flags(&self) -> bool {
        self.settings.check().raises_flags()
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        let sides = self.sides().into_iter();
        sides.flat_map(|(name, side)| side.warnings.iter().map(move |warning| format!("{name}: {warning}")))
    }

    /// At most 20 lines, in the terminal and in Markdown.
    pub(crate) fn document(&self) -> Document {
        let finding = self.finding(self.lead());
        let mut notes = Vec::new();
        if let [_, more @ ..] = &finding.doubts[..]
            && !more.is_empty()
        {
            notes.push(format!("Also, {}.", more.join("; ")));
        }
        if let (Some(tracker), Some(control)) = (self.before.tracker(), self.control(self.lead()))
            && self.after.tracker() != Some(tracker)
            && finding.doubts.is_empty()
        {
            let fouls = share(control.count, control.of);
            notes.push(format!(
                "In the new fights, the old {tracker} tracker would have fouled or missed on about {fouls}."
            ));
        }
        notes.extend(
            self.settings.shown_rules().iter().filter(|&&rule| rule != self.lead()).map(|&rule| self.other_rule(rule)),
        );
        notes.push(settings_line(&self.settings));

        let mut document = Document::default();
        document.lines([Text::new(Role::Strong, finding.sentence)]);
        document.table(self.table());
        document.lines(notes);
        document
    }

    fn table(&self) -> Table {
        let rule = self.lead();
        let mut table = Table::default().left([format!("Under {}", rule.title)]).right(["before", "after"]);
        let mut row = |title: &str, cell: &dyn Fn(&Side) -> Option<String>| {
            let cells = self.sides().map(|(_, side)| cell(side).unwrap_or_else(|| UNKNOWN.to_owned()));
            table.row([title.to_owned()].into_iter().chain(cells));
        };
        let is_judged = |side: &Side| side.fouls(rule).of > 0;
        row("client fits", &|side| listed(side.fits.iter().map(ToString::to_string)));
        row("judged", &|side| {
            Some(format!("{} of {} in {}", side.tally.judged, side.tally.attacks, counted(side.fights, "fight")))
        });
        row("fouls", &|side| Some(share(side.fouls(rule).count, side.fouls(rule).of)));
        if self.has_flags() {
            row("flags", &|side| is_judged(side).then(|| side.flag_count(rule).to_string()));
        }
        row("95% interval", &|side| is_judged(side).then(|| side.fouls(rule).interval().map(percent).join(" to ")));
        row("largest deviation", &|side| {
            is_judged(side).then(|| brief_blocks(side.tally.recorded[rule].max_deviation))
        });
        row("causes", &|side| {
            listed(side.tally.recorded[rule].causes.iter().map(|(cause, count)| format!("{count} {cause}")))
        });
        row("target's speed", &|side| side.target_speed().map(|speed| format!("{speed:.2} block a tick")));
        row("round trip", &|side| side.round_trip_ms().map(|round_trip| format!("{round_trip} ms")));
        table
    }

    fn other_rule(&self, rule: Rule) -> String {
        let [old, new] = self.sides().map(|(_, side)| {
            let flags = self.has_flags().then(|| format!(" with {}", counted(side.flag_count(rule), "flag")));
            share(side.fouls(rule).count, side.fouls(rule).of) + &flags.unwrap_or_default()
        });
        let outcome = match self.finding(rule).outcome {
            Outcome::Fixed => "fixed",
            Outcome::Fewer => "fewer",
            Outcome::NoClearChange => "no clear change",
            Outcome::Worse => "worse",
            Outcome::NoFouls => "none to end",
            Outcome::NotComparable => "not comparable",
            Outcome::TooLittleEvidence => "too little evidence",
        };
        format!("Under {}, fouls went from {old} to {new}: {outcome}.", rule.title)
    }

    /// `docs/columns.md` describes it.
    pub(crate) fn record(&self) -> Value {
        let (rules, finding) = (self.settings.rules(), self.finding(self.lead()));
        let [before, after] = self.sides().map(|(_, side)| {
            let is_judged = |rule| side.fouls(rule).of > 0;
            let mut record = json!({
                "client_fits": side.fits,
                "fights": side.fights,
                "attacks": side.tally.attacks,
                "judged": side.tally.judged,
                "fouls": by_rule(rules, |rule| side.fouls(rule).count),
                "rate": by_rule(rules, |rule| side.fouls(rule).value().map(rounded)),
                "interval": by_rule(rules, |rule| is_judged(rule).then(|| side.fouls(rule).interval().map(rounded))),
                "max_deviation": by_rule(rules, |rule| is_judged(rule).then(|| rounded(side.tally.recorded[rule].max_deviation))),
                "causes": by_rule(rules, |rule| &side.tally.recorded[rule].causes),
                "target_speed": side.target_speed().map(rounded),
                "rtt_ms": side.round_trip_ms(),
            });
            if self.has_flags() {
                record["measured"] = json!(by_rule(rules, |rule| side.fouls(rule).of));
                record["flags"] = json!(by_rule(rules, |rule| side.flag_count(rule)));
            }
            record
        });
        json!({
            "hitaudit": env!("CARGO_PKG_VERSION"),
            "settings": self.settings,
            "model": self.lead().name,
            "outcome": finding.outcome,
            "answer": finding.sentence,
            "doubts": finding.doubts,
            "outcomes": by_rule(rules, |rule| self.finding(rule).outcome),
            "before": before,
            "after": after,
            "warnings": self.warnings().collect::<Vec<_>>(),
        })
    }
}

fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    Some(items.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty())
}
