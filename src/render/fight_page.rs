//! One fight: its counts, and its foul table under each model.

use super::Context;
use super::page::{Grid, Page, counted};
use crate::audit::{Shot, Tally};
use crate::bedrock::Protocol;
use crate::check::Cause;
use crate::check::Rule;
use crate::replay::Status;
use crate::runner::FightReport;
use std::io::{self, Write};

const MOST_ROWS: usize = 8;

pub fn game_version(protocol: u32) -> String {
    Protocol::new(protocol)
        .ok()
        .and_then(|known| known.game)
        .map_or_else(|| format!("protocol {protocol}"), str::to_owned)
}

/// To the thousandth, with zero as `0`.
pub fn blocks(value: f64) -> String {
    if value < 0.0005 { "0".to_owned() } else { format!("{value:.3}") }
}

pub fn fight_page(page: &mut Page<impl Write>, fight: &FightReport, context: &Context) -> io::Result<()> {
    let (style, session, (attacker, target)) = (page.style, &fight.session, fight.names());
    let [start, end] = [fight.first(), fight.last()].map(|attack| attack.at.time.civil());
    page.heading(&format!(
        "Fight {}   {} -> {}   {}   client fits: {}",
        fight.number,
        style.quote(attacker),
        style.quote(&target),
        counted(fight.tally.attacks, "attack"),
        session.calibration.fit,
    ))?;
    page.lines([format!(
        "{}, session {}   {}-{} UTC   {}, {}",
        style.quote(&fight.origin().0.path),
        session.facts.number,
        start.strftime("%F %T"),
        end.strftime("%T"),
        game_version(session.facts.protocol),
        session.source.label(),
    )])?;
    counts(page, &fight.tally, context)?;
    context.settings.shown_rules().iter().try_for_each(|&model| fouls(page, fight, model, context))
}

/// The table that answers the question: how many fouls were recorded, and how many each tracker would have drawn.
pub fn counts(page: &mut Page<impl Write>, tally: &Tally, context: &Context) -> io::Result<()> {
    // With nothing measured, a zero would read as a clean record.
    let known = |covered: u64, count: String| if covered > 0 { count } else { "-".to_owned() };
    let mut grid = Grid::new().left(["Fouls"]).right(["recorded"]).right(&context.trackers);
    for &model in context.settings.shown_rules() {
        let replayed = tally.trackers.iter().map(|tracker| known(tally.replayed, tracker.fouls[model].to_string()));
        grid.row(
            [model.title.to_owned(), known(tally.judged, tally.recorded[model].fouls.to_string())]
                .into_iter()
                .chain(replayed),
        );
    }
    let misses = tally.trackers.iter().map(|tracker| known(tally.replayed, tracker.misses.to_string()));
    grid.row(["misses".to_owned(), String::new()].into_iter().chain(misses));
    page.grid(&grid)?;

    let assumed = (tally.size_assumed > 0).then(|| {
        let fouls = context
            .settings
            .shown_rules()
            .iter()
            .map(|&model| format!("{} under {model}", tally.recorded[model].size_assumed_fouls));
        format!("{} size-assumed (fouls: {})", tally.size_assumed, fouls.collect::<Vec<_>>().join(", "))
    });
    let reasons: Vec<String> = tally.unverifiable.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
    let unverifiable =
        (!reasons.is_empty()).then(|| format!("{} unverifiable ({})", tally.unverifiable_total(), reasons.join(", ")));
    let apart: Vec<String> = assumed.into_iter().chain(unverifiable).collect();
    if apart.is_empty() { Ok(()) } else { page.footnote(&format!("Counted apart: {}", apart.join("; "))) }
}

fn fouls(page: &mut Page<impl Write>, fight: &FightReport, model: Rule, context: &Context) -> io::Result<()> {
    let fouls = fight.attacks.iter().filter_map(|attack| {
        let measured = attack.measured.as_ref()?;
        measured.fouls[model].map(|foul| (attack, measured, foul.number, foul.cause))
    });
    let mut fouls: Vec<_> = fouls.collect();
    let total = fouls.len();
    if total == 0 {
        return Ok(());
    }
    if !context.all_rows {
        // A shortened table must not hide the fouls that matter most.
        fouls.sort_by_key(|&(.., cause)| cause != Cause::Unexplained);
        fouls.truncate(MOST_ROWS);
        fouls.sort_by_key(|&(_, _, number, _)| number);
    }
    let mut grid = Grid::new()
        .left(["Report"])
        .right(["Deviation H", "ack", "CPS"])
        .right(&context.trackers)
        .right(["ticks", "attack"])
        .left(["Cause"]);
    for &(attack, measured, number, cause) in &fouls {
        let deviation = measured.rulings[model].recorded.unwrap_or_default();
        let report = [
            format!("foul {number}"),
            format!("{:.3}", deviation.horizontal),
            format!("{:.0} ms", measured.ack(&context.settings).as_millis()),
            attack.cps.to_string(),
        ];
        let replays = measured.replays.iter().map(|replay| match replay.shot {
            Shot::Hit { deviations, .. } => blocks(deviations[model]),
            Shot::Miss => "miss".to_owned(),
            Shot::NoRay => "-".to_owned(),
        });
        let ticks = measured.in_ticks(deviation).map_or_else(|| "-".to_owned(), |ticks| format!("{ticks:.1}"));
        let cause =
            if attack.status == Status::SizeAssumed { format!("{cause} (size-assumed)") } else { cause.to_string() };
        grid.row(report.into_iter().chain(replays).chain([ticks, attack.number.to_string(), cause]));
    }
    page.title(&format!("Recorded fouls under {}", model.title))?;
    page.grid(&grid)?;
    if fouls.len() < total {
        page.footnote(&format!("... and {} more; `--all` shows them", total - fouls.len()))
    } else {
        Ok(())
    }
}
