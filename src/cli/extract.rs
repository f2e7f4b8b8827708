//! `hitaudit extract`

use super::args::ExtractArgs;
use super::console::Console;
use super::files::Draft;
use super::job::Job;
use crate::model::printable;
use crate::pipeline::{Depth, FightReport};
use crate::timeline::file::{self, Provenance};
use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use std::io::{self, Write};

pub fn run(args: &ExtractArgs, console: &Console) -> Result<()> {
    let mut job = Job::new(&args.input, &args.audit, &[], Depth::Trace, console)?;
    let (mut written, mut content) = (0, Vec::new());
    job.audit(|mut fight, inputs| {
        if written == 0 {
            std::fs::create_dir_all(&args.output)
                .with_context(|| format!("cannot make the folder {}", args.output.display()))?;
        }
        content.clear();
        encode(&mut fight, args.keep_names, &mut content)?;
        Draft::new(&args.output.join(file_name(&fight)), |real_path| inputs.contains(real_path))?
            .commit_with(&content)?;
        written += 1;
        Ok(())
    })?;
    let folder = args.output.display().to_string();
    match written {
        0 => writeln!(console.stdout(), "No attacks were found, so nothing was written."),
        1 => writeln!(console.stdout(), "Wrote 1 fight to {}", printable(&folder)),
        _ => writeln!(console.stdout(), "Wrote {written} fights to {}", printable(&folder)),
    }?;
    job.print_warnings();
    Ok(())
}

/// Sorts a session's fights together and in order, and differs between recordings. A capture's own name could name a player.
fn file_name(fight: &FightReport) -> String {
    let start = fight.session_start.civil().strftime("%Y%m%dT%H%M%S%.3f");
    format!("{start}-s{}-a{:05}.jsonl", fight.session.facts.number, fight.first().number)
}

/// The same for a name in every capture, so that fights can be told apart by player.
fn pseudonym(name: &str) -> String {
    if name.is_empty() {
        return String::new();
    }
    format!(
        "player-{}",
        hex::encode(&Sha256::new_with_prefix("hitaudit pseudonym ").chain_update(name).finalize()[..3])
    )
}

fn encode(fight: &mut FightReport, keep_names: bool, out: &mut Vec<u8>) -> io::Result<()> {
    let (mut timeline, _) = fight.trace.take().ok_or(io::ErrorKind::InvalidInput)?;
    let mut facts = fight.session.facts.clone();
    let was_pseudonymous = fight.pseudonymous == Some(true);
    if !keep_names && !was_pseudonymous {
        facts.attacker = pseudonym(&facts.attacker);
        if timeline.target_is_player {
            timeline.target = pseudonym(&timeline.target);
        }
    }
    let pseudonymous = was_pseudonymous || !keep_names;
    let provenance =
        Provenance { facts, calibration: fight.session.calibration, session_start: fight.session_start, pseudonymous };
    file::write(out, &timeline, &provenance, fight.files.first().0)
}
