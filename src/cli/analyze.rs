//! `hitaudit analyze`

use super::args::AnalyzeArgs;
use super::console::{Console, NobodyListens};
use super::files::{Draft, load, require_distinct};
use super::job::Job;
use crate::flag_log::{FlagLog, Record};
use crate::foul_table::{FoulTable, MatchOutcome, Matcher};
use crate::render::{OutputFormat, Sink, Tables};
use crate::report::Summary;
use crate::settings::Settings;
use anyhow::{Context, Result};
use std::path::Path;
use std::sync::Arc;

pub(crate) fn run(args: &AnalyzeArgs, console: &Console) -> Result<()> {
    require_distinct(args.output.iter().chain(&args.save_profile))?;
    require_rows(args)?;
    let mut job = Job::analysis(args, console)?;
    job.context.all_rows = args.all;
    job.inputs.side_files.extend(args.reports.clone());
    let (table, log) = server_reports(args, &job.context.settings)?;
    job.record = log.as_ref().map(|_| Record::default());
    let mut matcher = table.map(|table| Matcher::new(table, job.context.settings));
    let early = matcher.take_if(|_| job.inputs.can_be_read_twice());
    let adopted = early.map(|matcher| adopt_reading(matcher, &mut job)).transpose()?;
    let mut files: Vec<_> = args.output.iter().map(|path| output(path, &job)).collect::<Result<_>>()?;
    let profile = args.save_profile.as_deref().map(|path| job.draft(path)).transpose()?;
    let only_prints = files.is_empty() && profile.is_none();
    let mut terminal = terminal(args, &job, console)?;
    let mut summary = Summary::new(job.context.settings.rules(), job.context.trackers.len());

    job.audit(|fight, _| {
        let fight = Arc::from(fight);
        summary.add(&fight);
        if let Some(matcher) = &mut matcher {
            matcher.add(&fight);
        }
        terminal.fight(&fight).context("cannot write to standard output")?;
        anyhow::ensure!(!(only_prints && console.is_closed()), NobodyListens);
        files.iter_mut().try_for_each(|(sink, draft)| draft.explain(sink.fight(&fight)))
    })?;

    summary.end_session();
    summary.flags = std::mem::take(&mut job.flags);
    summary.log = log.and_then(|log| job.tie(log));
    summary.reports = adopted.or_else(|| matcher.map(Matcher::finish));
    let found = summary.reports.as_ref().and_then(|outcome| outcome.best.as_ref().filter(|_| !outcome.either_model));
    summary.players.set_unread(job.diagnostics.whose_unread.clone());
    let lacks_profile = profile.is_some() && found.is_none();
    summary.warnings = job.warnings();
    // Every file is complete before any takes its name.
    files.iter_mut().try_for_each(|(sink, draft)| draft.explain(sink.finish(&summary)))?;
    for (sink, draft) in files {
        drop(sink);
        draft.commit()?;
    }
    if let Some((draft, found)) = profile.zip(found) {
        draft.commit_with(found.settings.to_profile().as_bytes())?;
    }
    terminal.finish(&summary).context("cannot write to standard output")?;
    job.print_warnings();
    anyhow::ensure!(!lacks_profile, "no profile was written, because no one reading reproduces the foul table");
    Ok(())
}

/// What `--reports` holds: a log for a check that raises flags, and otherwise a table.
fn server_reports(args: &AnalyzeArgs, settings: &Settings) -> Result<(Option<FoulTable>, Option<FlagLog>)> {
    let (Some(path), check) = (args.reports.as_deref(), settings.check()) else { return Ok((None, None)) };
    if check.raises_flags() {
        anyhow::ensure!(
            args.save_profile.is_none(),
            "--save-profile writes the reading that a foul table shows, and {}'s rules are known; leave it out",
            check.name()
        );
        return Ok((None, Some(load("log", path, |text| FlagLog::parse(text, check.rules()))?)));
    }
    let parse = |text: &str| {
        anyhow::ensure!(!FlagLog::is_one(text), "it is a log of Oomph's flags; add `--check oomph`");
        Ok(FoulTable::parse(text)?)
    };
    Ok((Some(load("foul table", path, parse)?), None))
}

/// Matches the server's table first and audits by its reading, so that a foul's number means one attack throughout.
fn adopt_reading(mut matcher: Matcher, job: &mut Job<'_>) -> Result<MatchOutcome> {
    job.look_ahead(|fight| matcher.add(&Arc::from(fight)))?;
    let outcome = matcher.finish();
    job.options.settings = outcome.settings();
    job.context.settings = outcome.settings();
    Ok(outcome)
}

fn terminal(args: &AnalyzeArgs, job: &Job<'_>, console: &Console) -> Result<Box<dyn Sink>> {
    if args.json {
        return Ok(OutputFormat::Json.sink(console.stdout(), &job.context)?);
    }
    let tables = Tables::new(console.stdout(), console.style(), &job.context);
    Ok(Box::new(if job.is_running() { tables.streaming() } else { tables }))
}

fn require_rows(args: &AnalyzeArgs) -> Result<()> {
    let has_rows = |path| matches!(format_of(path), Some(OutputFormat::Csv | OutputFormat::Parquet));
    anyhow::ensure!(
        args.per.is_none() || args.output.iter().any(|path| has_rows(path)),
        "--per chooses the rows of CSV and Parquet; add --output FILE.csv or --output FILE.parquet"
    );
    Ok(())
}

fn format_of(path: &Path) -> Option<OutputFormat> {
    OutputFormat::from_extension(path.extension()?.to_str()?)
}

fn output(path: &Path, job: &Job<'_>) -> Result<(Box<dyn Sink>, Draft)> {
    let format = format_of(path).with_context(|| {
        format!("cannot tell the format of {}; end its name with .csv, .parquet, .json, .html or .md", path.display())
    })?;
    let draft = job.draft(path)?;
    Ok((draft.explain(draft.writer().and_then(|file| format.sink(file, &job.context)))?, draft))
}
