//! `hitaudit extract`

use super::args::ExtractArgs;
use super::console::Console;
use super::files::Draft;
use super::job::Job;
use super::pseudonyms::Pseudonyms;
use crate::engine::{Depth, FightReport};
use crate::model::printable;
use crate::timeline::Fight;
use crate::timeline::file::{self, Provenance};
use anyhow::{Context, Result};
use std::io::Write;

pub(crate) fn run(args: &ExtractArgs, console: &Console) -> Result<()> {
    let mut job = Job::new(&args.input, &args.audit, &[], Depth::Trace, console)?;
    let (mut written, mut content) = (0, Vec::new());
    let mut pseudonyms = (!args.keep_names).then(Pseudonyms::default);
    job.audit(|mut fight, inputs| {
        if written == 0 {
            std::fs::create_dir_all(&args.output)
                .with_context(|| format!("cannot make the folder {}", args.output.display()))?;
        }
        content.clear();
        let (timeline, _) = fight.trace.take().context("a fight came without its timeline")?;
        let path = args.output.join(file_name(&fight, &timeline)?);
        encode(&fight, timeline, pseudonyms.as_mut(), &mut content)?;
        Draft::new(&path, |real_path| inputs.contains(real_path))?.commit_with(&content)?;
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

/// Sorts a session's fights in order, and depends on the fight alone. A capture's own name could name a player.
fn file_name(fight: &FightReport, timeline: &Fight) -> Result<String> {
    let start = fight.session_start.civil().strftime("%Y%m%dT%H%M%S%.3f");
    let fingerprint = timeline.fingerprints().pop().context("a fight came without attacks")?;
    Ok(format!("{start}-a{:05}-{fingerprint}.jsonl", timeline.first_attack().number))
}

fn encode(
    fight: &FightReport,
    mut timeline: Fight,
    pseudonyms: Option<&mut Pseudonyms>,
    out: &mut Vec<u8>,
) -> Result<()> {
    let mut facts = fight.session.facts.clone();
    let pseudonymous = pseudonyms.is_some() || fight.pseudonymous == Some(true);
    // Pseudonyms are replaced too: a stored one may be a hash of the name.
    if let Some(pseudonyms) = pseudonyms {
        pseudonyms.replace(&mut facts.attacker)?;
        if timeline.target_is_player {
            pseudonyms.replace(&mut timeline.target)?;
        }
        let watches = timeline.detail.iter_mut().flat_map(|detail| &mut detail.watches);
        watches.filter(|watch| watch.target_is_player).try_for_each(|watch| pseudonyms.replace(&mut watch.target))?;
    }
    let provenance = Provenance {
        facts,
        calibration: Some(fight.session.calibration),
        session_start: fight.session_start,
        pseudonymous,
    };
    Ok(file::write(out, &timeline, &provenance, fight.files.first().0)?)
}
