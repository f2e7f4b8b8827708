//! The flags of a check that adds fouls up: how many each player has under each rule, and why.

use super::counts::cause_label;
use super::numbers::{UNKNOWN, brief_blocks, counted, rounded};
use super::players::Identity;
use super::text::text;
use super::{Context, Document, Role, Summary, Table, Text};
use crate::audit::verdict::Verdict;
use crate::check::{Cause, Rule};
use crate::engine::{Flag, FlagReport};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Those of one player.
pub(super) type PlayerFlags<'a> = BTreeMap<Identity, Vec<&'a Flag>>;

fn identity(report: &FlagReport, flag: &Flag) -> Identity {
    Identity::new(&report.attacker, &flag.files, report.session)
}

fn all(summary: &Summary) -> impl Iterator<Item = (&FlagReport, &Flag)> {
    summary.flags.iter().flat_map(|report| report.flags.iter().map(move |flag| (report, flag)))
}

pub(super) fn by_player(summary: &Summary) -> PlayerFlags<'_> {
    let mut players = PlayerFlags::new();
    all(summary).for_each(|(report, flag)| players.entry(identity(report, flag)).or_default().push(flag));
    players
}

/// `3 late-ack, 1 uncertain`.
pub(super) fn cause_counts(causes: impl Iterator<Item = Cause>) -> Text {
    let mut counts: BTreeMap<Cause, u64> = BTreeMap::new();
    causes.for_each(|cause| *counts.entry(cause).or_default() += 1);
    counts.into_iter().enumerate().fold(Text::default(), |line, (place, (cause, count))| {
        text![line, if place == 0 { "" } else { ", " }, format!("{count} "), cause_label(cause, Role::Plain)]
    })
}

/// The `most` items with the highest `rank`, in their own order.
pub(super) fn most_listed<T, R: Ord>(items: impl Iterator<Item = T>, most: usize, rank: impl Fn(&T) -> R) -> Vec<T> {
    let mut items: Vec<_> = items.enumerate().collect();
    items.sort_by_key(|(_, item)| Reverse(rank(item)));
    items.truncate(most);
    items.sort_by_key(|&(place, _)| place);
    items.into_iter().map(|(_, item)| item).collect()
}

/// The distance, frame, attack and cause, with which the table's next row ends.
pub(super) fn place_cells(flag: &Flag, table: &mut Table) -> [Text; 4] {
    if let Some((fight, attack)) = flag.fight.zip(flag.attack) {
        table.link_next_row(fight, attack, flag.rule);
    }
    [
        if flag.value > 0.0 { brief_blocks(flag.value).into() } else { UNKNOWN.into() },
        flag.files.locate(flag.at.frame()).1.to_string().into(),
        flag.attack.map_or_else(|| UNKNOWN.to_owned(), |attack| attack.to_string()).into(),
        cause_label(flag.cause, Role::Plain),
    ]
}

fn absence(summary: &Summary, check: &str) -> Option<String> {
    let (absent, all) = (summary.flags.iter().filter(|report| report.is_check_absent).count(), summary.flags.len());
    let place = if absent == all { "this capture".to_owned() } else { format!("{absent} of {all} sessions") };
    (absent > 0).then(|| format!("{check} was not in {place}: the latency probes that it sends are missing."))
}

fn doubts(summary: &Summary) -> Vec<String> {
    let unsure = all(summary).filter(|(_, flag)| !flag.is_sure).count();
    let possible: u64 = summary.flags.iter().flat_map(|report| report.possible.values()).sum();
    let unsure = (unsure > 0)
        .then(|| format!("Likely but not certain, as the input does not show all they depend on: {unsure}."));
    let possible =
        (possible > 0).then(|| format!("Up to {possible} more may have been raised, which the input cannot settle."));
    unsure.into_iter().chain(possible).collect()
}

fn counts_table(summary: &Summary, rules: &[Rule], most_players: usize) -> (Table, usize) {
    let mut table = Table::default()
        .left(["Player", "Rule"])
        .right(["flags"])
        .hinted("no attack", "The flags at a mouse-over that no attack followed")
        .left(["Causes"]);
    let mut players: Vec<_> = by_player(summary).into_iter().collect();
    let unexplained = |flags: &[&Flag]| flags.iter().filter(|flag| flag.cause == Cause::Unexplained).count();
    players.sort_by_cached_key(|(_, flags)| Reverse((unexplained(flags), flags.len())));
    let mut rows = 0;
    for (place, (player, flags)) in players.iter().enumerate() {
        for &rule in rules.iter().filter(|&&rule| flags.iter().any(|flag| flag.rule == rule)) {
            let own = || flags.iter().filter(move |flag| flag.rule == rule);
            let [count, alone] = [own().count(), own().filter(|flag| flag.attack.is_none()).count()];
            rows += 1;
            if place < most_players {
                let counts = [count, alone].map(|count| count.to_string().into());
                let causes = cause_counts(own().map(|flag| flag.cause));
                table.row([player.name(), rule.title.into()].into_iter().chain(counts).chain([causes]));
            }
        }
    }
    let left_out = rows - table.rows.len();
    (table, left_out)
}

fn list(summary: &Summary, most_rows: usize) -> Table {
    let mut table = Table::default()
        .left(["Time (UTC)", "Player", "Rule", "Target"])
        .hinted("distance", "What the rule measured, in blocks")
        .right(["frame", "attack"])
        .left(["Cause"]);
    for (report, flag) in most_listed(all(summary), most_rows, |(_, flag)| flag.cause == Cause::Unexplained) {
        let time = flag.at.time.civil().strftime("%T%.3f").to_string();
        let who = [time.into(), identity(report, flag).name(), flag.rule.title.into(), Text::foreign(&flag.target)];
        let place = place_cells(flag, &mut table);
        table.row(who.into_iter().chain(place));
    }
    table
}

/// Empty for a check that has only fouls.
pub(super) fn flags_document(summary: &Summary, context: &Context, most_rows: usize) -> Document {
    let (mut document, check) = (Document::default(), context.settings.check());
    if !check.raises_flags() || summary.flags.is_empty() {
        return document;
    }
    let (name, total) = (check.name(), all(summary).count());
    let absence = absence(summary, name);
    if summary.flags.iter().all(|report| report.is_check_absent) {
        absence.into_iter().for_each(|sentence| document.heading(sentence));
        return document;
    }
    if total == 0 && context.settings.rules().iter().all(|&rule| summary.tally.recorded[rule].measured == 0) {
        document.heading(format!("No attack could be measured as {name} does, so its flags are unknown."));
    } else {
        document.heading(format!("{name} raises {} in the replay", counted(total as u64, "flag")));
    }
    let meaning = format!("A foul is one failed measurement. {name} raises a flag only once fouls add up.");
    document.lines([meaning].into_iter().chain(absence).chain(doubts(summary)));
    if total > 0 {
        let (table, left_out) = counts_table(summary, context.settings.shown_rules(), most_rows);
        document.table(table);
        document.rows_left_out(left_out);
        document.title("Each flag, by session");
        document.table(list(summary, most_rows));
        document.rows_left_out(total.saturating_sub(most_rows));
    }
    document
}

/// Whom the flags reach, by verdict.
pub(super) fn flagged_players(summary: &Summary, context: &Context) -> Option<String> {
    let (check, flagged) = (context.settings.check(), by_player(summary));
    let share = |verdict: Verdict| {
        let players = || summary.players.with_verdict(verdict);
        let (all, count) =
            (players().count(), players().filter(|player| flagged.contains_key(player.identity)).count());
        (all > 0).then(|| format!("{count} of {}", counted(all as u64, &format!("{verdict} player"))))
    };
    let shares: Vec<_> = [Verdict::Explained, Verdict::Unexplained].into_iter().filter_map(share).collect();
    (check.raises_flags() && !shares.is_empty())
        .then(|| format!("The table counts fouls. {}'s flags reach {}.", check.name(), shares.join(", and ")))
}

/// `docs/columns.md` describes it.
pub(super) fn record(flag: &Flag, attacker: &str, session: u32) -> Value {
    let (capture, frame) = flag.files.locate(flag.at.frame());
    json!({
        "attacker": attacker,
        "check": flag.rule.title,
        "capture": capture.path,
        "session": session,
        "frame": frame,
        "time": flag.at.time.to_string(),
        "target": flag.target,
        "target_id": flag.target_id.0,
        "fight": flag.fight,
        "attack": flag.attack,
        "value": rounded(flag.value),
        "cause": flag.cause,
        "sure": flag.is_sure,
    })
}
