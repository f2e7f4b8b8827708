//! `hitaudit explain`

use super::args::ExplainArgs;
use super::console::Console;
use super::job::Job;
use crate::engine::Depth;
use crate::render::Page;
use crate::report::explain;
use anyhow::{Result, bail};
use std::io::{BufWriter, Write};

const MOST_LISTED: usize = 8;

pub(crate) fn run(args: &ExplainArgs, console: &Console) -> Result<()> {
    let mut job = Job::new(&args.input, &args.audit, &args.trackers.tracker, Depth::Trace, console)?;
    let number = args.attack;
    job.options.selection.attack = Some(number);
    let (mut first, mut choices, mut matches) = (None, Vec::new(), 0);
    job.audit(|fight, _| {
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
            "{matches} sessions have an attack {number}; choose one with --attacker, --session or {}{more}",
            choices.join(", ")
        );
    }
    let Some((fight, attack)) =
        first.as_ref().and_then(|fight| Some((fight, fight.attacks.iter().find(|attack| attack.number == number)?)))
    else {
        bail!("there is no attack {number} in the selected sessions; `hitaudit inspect` shows how many each has");
    };
    let mut page = Page::new(BufWriter::new(console.stdout()), console.style());
    page.write(&explain(fight, attack, &job.context))?;
    Ok(page.out.flush()?)
}
