//! One attack, step by step.

mod moves;
mod other_rule;
mod record;

pub(crate) use record::explain_record;

use super::counts::status_line;
use super::fight::{box_of, client_fit, opponents};
use super::numbers::{UNKNOWN, game_version};
use super::players::verdict_line;
use super::reason::reason;
use super::text::text;
use super::{Context, Document, Table, Text, settings_line};
use crate::audit::{AgainstLerp, AttackRecord, Foul, Measured, Shot};
use crate::check::{Rule, Subject};
use crate::engine::FightReport;
use crate::model::Moment;
use crate::replay::client::{Proof, Standing};
use crate::replay::{ClickKind, Hitbox, Status};
use crate::settings::BoxRule;
use crate::timeline::{Builtin, Change, Event};
use glam::DVec3;
use moves::{MoveRow, State, last_moves};
use strum::VariantArray;

/// `0.0127 > 0.0085`, with as many digits as it takes to be true as written.
fn comparison(deviation: f64, threshold: f64) -> String {
    let is_over = deviation > threshold;
    let mut texts = (4..17).map(|digits| format!("{deviation:.digits$}"));
    let text = texts.find(|text| text.parse().is_ok_and(|shown: f64| (shown > threshold) == is_over));
    format!("{} {} {threshold}", text.unwrap_or_else(|| deviation.to_string()), if is_over { ">" } else { "<=" })
}

fn point(point: DVec3) -> String {
    format!("({:.4}, {:.4}, {:.4})", point.x, point.y, point.z)
}

struct Explanation<'a> {
    document: Document,
    fight: &'a FightReport,
    attack: &'a AttackRecord,
    context: &'a Context,
}

pub(crate) fn explain(fight: &FightReport, attack: &AttackRecord, context: &Context) -> Document {
    let mut explanation = Explanation { document: Document::default(), fight, attack, context };
    explanation.introduction();
    explanation.events();
    if let Some(measured) = &attack.measured {
        explanation.trackers(measured);
        for &rule in context.settings.shown_rules() {
            match rule.subject {
                Subject::Click => explanation.ruling(measured, rule),
                _ => explanation.document.append(other_rule::ruling(attack, measured, rule, &context.settings)),
            }
        }
    }
    let findings = &fight.session.findings;
    let verdict = verdict_line(findings.verdict(), &reason(findings, &context.settings));
    explanation.document.lines([text!["The session, as far as it was read: ", verdict]]);
    if let Some(measured) = &attack.measured {
        explanation.own_trackers(measured);
    }
    explanation.document.lines([settings_line(&context.settings)]);
    explanation.document
}

impl Explanation<'_> {
    fn introduction(&mut self) {
        let (fight, attack, session) = (self.fight, self.attack, &self.fight.session);
        let (file, frame) = fight.files.locate(attack.at.frame());
        self.document.heading(text![
            format!("Attack {}   ", attack.number),
            opponents(fight, " -> "),
            format!("   {}", client_fit(fight)),
        ]);
        let prefix = if attack.status.is_unverifiable() { "Unverifiable, " } else { "" };
        let status = (attack.status != Status::Judged).then(|| text![prefix, status_line(attack.status)]);
        let place = [
            text![
                Text::foreign(&file.path),
                format!(", frame {frame}, session {}, fight {}", session.facts.number, fight.number),
            ],
            format!(
                "{}   {}, confirmed by {}   CPS {}",
                attack.at.time,
                game_version(session.facts.protocol),
                session.source.label(),
                attack.cps
            )
            .into(),
        ];
        self.document.lines(place.into_iter().chain(status))
    }

    /// The frame, and the time from the attack.
    fn moment(&self, at: Moment) -> Text {
        let (file, frame) = self.fight.files.locate(at.frame());
        let elsewhere = file != self.fight.files.locate(self.attack.at.frame()).0;
        let file = if elsewhere { text![Text::foreign(&file.relative), " "] } else { Text::default() };
        file.and(format!("#{frame} {:+7.1} ms", (at.time - self.attack.at.time).as_millis()))
    }

    fn events(&mut self) {
        let mut table = Table::default()
            .left(["Event", "Feet"])
            .right(["sent", "received by", "confirmed"])
            .left(["At the attack"]);
        let rows = last_moves(self.fight, self.attack, &self.context.settings);
        for &MoveRow { event, arrival, confirmed, state } in &rows {
            let received = arrival.map(|arrival| text![if arrival.exact { "" } else { "~" }, self.moment(arrival.by)]);
            let moments = [Some(self.moment(event.sent)), received, confirmed.map(|at| self.moment(at))];
            table.row(
                describe(event)
                    .map(Text::from)
                    .into_iter()
                    .chain(moments.map(|moment| moment.unwrap_or_else(|| UNKNOWN.into())))
                    .chain([state.label().into()]),
            );
        }
        if table.rows.is_empty() {
            return self.document.lines(["The capture holds nothing about the target from before the attack."]);
        }
        self.document.heading("The target's last moves");
        self.document.table(table);
        self.document.footnote("# is the frame number, and times count from the attack.");
        self.document.footnote(
            "\"received by\" is the client's first input or attack with the move in hand; ~ marks an estimate.",
        );
        if rows.iter().any(|row| matches!(row.state, State::HeldFirst | State::ConfirmedFirst)) {
            self.document
                .footnote("A move that one side had a tick before the other keeps their lerps apart for several more.");
        }
    }

    fn trackers(&mut self, measured: &Measured) {
        let attack = self.attack;
        let click = match attack.click_kind {
            ClickKind::World | ClickKind::Invalid => "",
            ClickKind::Eye => ", the camera itself",
            ClickKind::Relative => ", relative to the target's feet but judged as sent",
            ClickKind::Zero => ", which means none",
        };
        let through = if attack.click_kind == ClickKind::World {
            "from the camera through the click"
        } else {
            "from the latest input's aim"
        };
        self.document.heading("The client's side");
        self.document.lines([
            format!("eye     {}", point(attack.eye)),
            format!("camera  {}", point(measured.camera)),
            format!("click   {}{click}", point(attack.click.unwrap_or_default())),
            measured.ray.map_or("ray     unknown".to_owned(), |ray| format!("ray     {}, {through}", point(ray))),
            match measured.standing {
                Standing::OnBoxOf(kind) => format!("client  {kind}: the click lies on {}", box_of(kind)),
                Standing::Outside(proof) => format!("proof   {proof}: {}", proof.meaning()),
                Standing::Unsure => {
                    "client  the click is neither shown to lie on a known client's box nor proven off one".to_owned()
                }
            },
        ]);
        self.document.lines(attack.reach.map(|reach| format!("reach   {}", super::reason::reach_sentence(reach))));
        if attack.reach.is_some_and(|reach| reach.proven().is_some()) {
            self.document.lines([format!("proof   {}: {}", Proof::LongReach, Proof::LongReach.meaning())]);
        }
        let rules: Vec<_> = self.context.settings.shown_rules().iter().copied().filter(Rule::is_replayed).collect();
        let mut table = Table::default()
            .left(["Tracker", "Target's feet", "The ray meets its box at"])
            .right(rules.iter().map(|rule| format!("{rule} deviation")));
        for (tracker, (name, replay)) in self.context.trackers.iter().zip(&measured.replays).enumerate() {
            let met = match replay.shot {
                Shot::Hit { click, .. } => point(click),
                Shot::Miss => format!("nowhere within {} blocks: a miss", self.context.settings.reach),
                Shot::NoRay => UNKNOWN.to_owned(),
            };
            let deviations = rules.iter().map(|&rule| {
                measured
                    .shot_under(rule, tracker)
                    .deviations()
                    .map_or(UNKNOWN.to_owned(), |all| format!("{:.4}", all[rule]))
            });
            table.row([name.clone(), point(replay.feet), met].into_iter().chain(deviations));
        }
        self.document.table(table)
    }

    /// They come last, since whoever gives a tracker asks about that one.
    fn own_trackers(&mut self, measured: &Measured) {
        let settings = &self.context.settings;
        for (tracker, (name, replay)) in
            self.context.trackers.iter().zip(&measured.replays).enumerate().skip(Builtin::VARIANTS.len())
        {
            self.document.heading(format!("Your tracker, {name}"));
            let (feet, lerp) = (point(replay.feet), point(measured.replays[Builtin::Lerp as usize].feet));
            let place = match replay.against_lerp {
                Some(AgainstLerp::Departs(blocks)) => {
                    format!("It has the target at {feet}, {blocks:.4} blocks from the lerp's {lerp}.")
                }
                Some(AgainstLerp::Agrees(_)) => format!("It has the target at {feet}, as the lerp does."),
                None => "By the estimate of arrival times, it had not been sent the target yet.".to_owned(),
            };
            let mut lines = vec![place];
            match replay.shot {
                Shot::NoRay => lines.push("The attack has no ray to replay.".to_owned()),
                Shot::Miss => {
                    lines.push(format!("The ray does not meet its box within {} blocks: a miss.", settings.reach))
                }
                Shot::Hit { deviations, .. } => {
                    let mut rules = settings.shown_rules().to_vec();
                    rules.retain(|&rule| measured.shot_under(rule, tracker) != Shot::NoRay);
                    rules.sort_by_key(|&rule| replay.fouls[rule].likely);
                    lines.extend(rules.into_iter().map(|rule| {
                        let result = match (replay.fouls[rule].likely, replay.cause(rule)) {
                            (true, Some(cause)) => format!("a foul, {cause}"),
                            (true, None) => "a foul".to_owned(),
                            (false, _) => "no foul".to_owned(),
                        };
                        let sum = comparison(deviations[rule], settings.check().threshold(rule, settings));
                        format!("Under {}, {sum}: {result}.", rule.title)
                    }));
                }
            }
            if replay.departure().is_some() {
                lines.push(format!(
                    "Tracker {name} departs from the lerp; `hitaudit test-tracker` names the rule that it breaks."
                ));
            }
            self.document.lines(lines);
        }
    }

    fn ruling(&mut self, measured: &Measured, rule: Rule) {
        let (settings, result, size) = (&self.context.settings, &measured.rulings[rule], measured.rulings[rule].size);
        let threshold = settings.check().threshold(rule, settings);
        let click = self.attack.click.filter(|_| result.recorded.is_some());
        self.document.heading(format!("The server's side, under {}", rule.title));
        let mut table = Table::default().left(["Box", "Target's feet", "From", "To", "Click outside it by"]);
        for (name, feet) in ["older", "newer"].into_iter().zip([result.positions.older, result.positions.newer]) {
            let hitbox = Hitbox::new(feet, size, settings.padding);
            let outside = click.map_or(UNKNOWN.to_owned(), |click| point(hitbox.offset(click)));
            table.row([name.to_owned(), point(feet), point(hitbox.min), point(hitbox.max), outside]);
        }
        self.document.table(table);
        self.document.footnote(format!(
            "Each is {:.3} x {:.3} blocks, grown by {} on every side. ack {:.1} ms, round trip {:.1} ms.",
            size.width,
            size.height,
            settings.padding,
            measured.since_confirmation.as_millis(),
            measured.round_trip.as_millis(),
        ));
        let Some(deviation) = result.recorded else { return };
        let from = if settings.boxes == BoxRule::Swept {
            "the distance to the box swept between them"
        } else {
            "the shorter of those distances"
        };
        let ticks = measured
            .in_ticks(deviation)
            .map(|ticks| format!(", or {ticks:.1} ticks at {:.3} blocks a tick", measured.speed));
        self.document.footnote(format!(
            "Deviation = {from} = {:.4} (H {:.4}){}.",
            deviation.total,
            deviation.horizontal,
            ticks.unwrap_or_default()
        ));
        let whose = if measured.replays.len() > Builtin::VARIANTS.len() { " for the recorded click" } else { "" };
        self.document.footnote(match measured.fouls[rule] {
            Some(Foul { number, cause, .. }) => {
                format!("{}: foul {number}, {cause}: {}.", comparison(deviation.total, threshold), cause.meaning())
            }
            None => format!("{}: a pass{whose}.", comparison(deviation.total, threshold)),
        })
    }
}

fn describe(event: &Event) -> [String; 2] {
    match event.change {
        Change::Spawn { feet } => ["spawn".into(), point(feet)],
        Change::Move(step) => {
            let ticks = if step.ticks > 0 { format!(", {} ticks", step.ticks) } else { String::new() };
            [
                format!(
                    "{}{ticks}{}",
                    if step.teleport { "teleport" } else { "move" },
                    if step.forced { ", forced" } else { "" }
                ),
                point(step.feet),
            ]
        }
        Change::Shape(shape) => {
            let size = shape
                .size
                .map_or("size unknown".to_owned(), |size| format!("size {:.2} x {:.2}", size.width, size.height));
            [format!("{size}{}", if shape.mounted { ", mounted" } else { "" }), String::new()]
        }
        Change::Remove => ["removal".into(), String::new()],
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comparison_is_true_as_written() {
        assert_eq!(super::comparison(0.01271, 0.0085), "0.0127 > 0.0085");
        assert_eq!(super::comparison(0.008_503, 0.0085), "0.008503 > 0.0085");
        assert_eq!(super::comparison(0.008_46, 0.008_47), "0.00846 <= 0.00847");
    }
}
