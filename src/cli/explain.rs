//! `hitaudit explain`

use super::args::ExplainArgs;
use super::console::Console;
use super::job::Job;
use crate::audit::AttackRecord;
use crate::engine::Depth;
use crate::render::Page;
use crate::report::{explain, explain_record};
use anyhow::{Result, bail};
use std::io::{BufWriter, Write};

const MOST_LISTED: usize = 8;

pub(crate) fn run(args: &ExplainArgs, console: &Console) -> Result<()> {
    let mut job = Job::new(&args.input, &args.audit, &args.trackers.tracker, Depth::Trace, console)?;
    job.options.selection.attack = args.attack;
    let rule = job.context.settings.shown_rules()[0];
    let is_wanted = |attack: &AttackRecord| match args.foul {
        Some(number) => {
            attack.measured.as_ref().and_then(|own| own.fouls[rule]).is_some_and(|foul| foul.number == number)
        }
        None => Some(attack.number) == args.attack,
    };
    let (article, wanted, hint) = match args.foul {
        Some(number) => (
            "a",
            format!("foul {number} under {rule}"),
            "`hitaudit analyze` lists the fouls under each rule, with their attacks",
        ),
        None => {
            ("an", format!("attack {}", args.attack.unwrap_or_default()), "`hitaudit inspect` shows how many each has")
        }
    };
    let (mut first, mut choices, mut matches) = (None, Vec::new(), 0);
    job.audit(|fight, _| {
        if !fight.attacks.iter().any(is_wanted) {
            return Ok(());
        }
        matches += 1;
        if choices.len() < MOST_LISTED {
            choices.push(format!(
                "--fight {} ({}, session {})",
                fight.number,
                fight.names().0,
                fight.session.facts.number
            ));
        }
        first.get_or_insert(fight);
        Ok(())
    })?;
    job.print_warnings();
    if matches > 1 {
        let more = if matches > choices.len() { ", ..." } else { "" };
        bail!(
            "{matches} sessions have {article} {wanted}; choose one with --attacker, --session or {}{more}",
            choices.join(", ")
        );
    }
    let Some((fight, attack)) =
        first.as_ref().and_then(|fight| Some((fight, fight.attacks.iter().find(|attack| is_wanted(attack))?)))
    else {
        bail!("there is no {wanted} in the selected sessions; {hint}");
    };
    if args.json {
        return Ok(writeln!(console.stdout(), "{:#}", explain_record(fight, attack, &job.context))?);
    }
    let mut page = Page::new(BufWriter::new(console.stdout()), console.style());
    page.write(&explain(fight, attack, &job.context))?;
    Ok(page.out.flush()?)
}
