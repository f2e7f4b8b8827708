//! A rule that measures something other than the attack's click.

use super::{comparison, point};
use crate::audit::{AttackRecord, Measured};
use crate::check::{Rule, Subject};
use crate::replay::Hitbox;
use crate::report::{Document, Table};
use crate::settings::Settings;

pub(super) fn ruling(attack: &AttackRecord, measured: &Measured, rule: Rule, settings: &Settings) -> Document {
    let (mut document, check, ruling) = (Document::default(), settings.check(), &measured.rulings[rule]);
    document.heading(format!("{}'s side, under {}", check.name(), rule.title));
    let Some(deviation) = ruling.recorded else {
        let none = if rule.subject == Subject::MouseOver { "no mouse-over came before the attack, " } else { "" };
        document.lines([format!("Not measured: {none}the rule exempts it, or the input does not show enough.")]);
        return document;
    };
    let mut table = Table::default().left(["Box", "Target's feet", "From", "To"]);
    for (name, feet) in [("older", ruling.positions.older), ("newer", ruling.positions.newer)] {
        let hitbox = Hitbox::new(feet, ruling.size, settings.padding);
        table.row([name.to_owned(), point(feet), point(hitbox.min), point(hitbox.max)]);
    }
    document.table(table);
    let sum = check.workings(rule, &attack.readings).unwrap_or_else(|| {
        let sum = comparison(deviation.total, check.threshold(rule, settings));
        format!("The last mouse-over's distance from the nearer box is {sum}.")
    });
    document.footnote(sum);
    match measured.fouls[rule] {
        Some(foul) => {
            document.footnote(format!("Foul {}, {}: {}.", foul.number, foul.cause, foul.cause.meaning()));
            document.footnote(match foul.is_flagged {
                true => format!("{} raises a flag here.", check.name()),
                false => "The fouls before it do not add up to a flag.".to_owned(),
            });
        }
        None => document.footnote("A pass."),
    }
    document
}
