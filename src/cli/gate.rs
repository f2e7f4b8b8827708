//! `hitaudit gate`

use super::Finish;
use super::args::GateArgs;
use super::console::Console;
use super::files::{Draft, load, read_text, remove_earlier, require_distinct};
use super::job::Job;
use super::shell::Shell;
use crate::engine::{Depth, Event};
use crate::gate::{Baseline, BaselineError, Gate, Outcome, Pointer, Requirements};
use crate::model::printable;
use crate::render::{Page, Style, is_junit, junit};
use crate::report::Document;
use crate::report::gate::gate_document;
use anyhow::{Context, Result, bail};
use std::fs::OpenOptions;
use std::io::{BufWriter, Write};
use std::path::Path;

pub(crate) fn run(args: &GateArgs, console: &Console) -> Result<Finish> {
    // A run that is killed or ends in an error has no result, and CI must not find a report that says otherwise.
    let remove_report = || args.junit.as_deref().map_or(Ok(()), |path| remove_earlier(path, is_junit));
    remove_report()?;
    judge(args, console).inspect_err(|_| {
        if let Err(error) = remove_report() {
            console.error(&format!("{error:#}"));
        }
    })
}

fn judge(args: &GateArgs, console: &Console) -> Result<Finish> {
    require_distinct(args.baseline.iter().filter(|_| args.update).chain(&args.junit))?;
    let mut job = Job::new(&args.input, &args.audit, &args.trackers.tracker, Depth::Audit, console)?;
    let (baseline, update) = match args.baseline.as_deref() {
        None => (None, None),
        Some(path) if args.update => (None, Some((path, check_replaceable(path).and_then(|()| job.draft(path))?))),
        Some(path) if !path.exists() => bail!("baseline {} does not exist; make it with --update", path.display()),
        Some(path) => {
            job.inputs.side_files.push(path.to_owned());
            (Some(load("baseline", path, Baseline::parse)?), None)
        }
    };
    let report = args.junit.as_deref().map(|path| job.draft(path)).transpose()?;
    let requirements = Requirements {
        baseline,
        max_fouls: args.max_fouls,
        allowances: args.allow.clone(),
        min_judged: args.min_judged,
    };
    let mut gate = Gate::new(job.context.settings, job.context.trackers.clone(), requirements)
        .context("cannot compare with the baseline")?;

    job.run(|event, _| {
        match event {
            Event::Fight(fight) => gate.add_fight(&fight)?,
            Event::Session(session) => gate.add_session(&session),
            Event::Flags(report) => gate.add_flags(&report),
            Event::File(_) => {}
        }
        Ok(())
    })?;

    let unread = job.diagnostics.unread();
    let outcome = gate.finish(&unread);
    let passed = outcome.failed().next().is_none();
    let command = |pointer: &Pointer| explain_command(args, pointer);
    let (accepted, update) = update.filter(|_| passed).unzip();
    // The result is announced only once it is safely on disk.
    write_files(&outcome, update, report, &command)?;
    let document = gate_document(&outcome, &command);
    let mut page = Page::new(BufWriter::new(console.stdout()), console.style());
    page.write(&document)?;
    page.out.flush()?;
    if let Some(path) = accepted {
        writeln!(console.stdout(), "Wrote the baseline {}", printable(&path.display().to_string()))?;
        outcome.thin_files.iter().for_each(|thin| console.warning(thin));
    } else if args.update {
        console.warning("the baseline was not written, because the gate failed");
    }
    if let Err(error) = job_summary(&document) {
        console.warning(&format!("cannot write to $GITHUB_STEP_SUMMARY: {error}"));
    }
    job.diagnostics.survived().iter().for_each(|warning| console.warning(warning));
    unread.iter().for_each(|cause| console.error(cause));
    Ok(match (passed, unread.is_empty()) {
        (true, _) => Finish::Done,
        (false, true) => Finish::GateFailed,
        (false, false) => Finish::Unusable,
    })
}

/// Both files are complete before either takes its name.
fn write_files(
    outcome: &Outcome,
    baseline: Option<Draft>,
    report: Option<Draft>,
    command: &dyn Fn(&Pointer) -> String,
) -> Result<()> {
    let mut staged = Vec::new();
    if let Some(draft) = baseline {
        staged.push(draft.stage_with(outcome.current.to_text().as_bytes())?);
    }
    if let Some(draft) = report {
        draft.explain(draft.writer().and_then(|file| junit(file, outcome, command)))?;
        staged.push(draft.stage()?);
    }
    staged.into_iter().try_for_each(|file| file.commit())
}

/// `--update` replaces only an empty file, or a baseline that this version could have written.
fn check_replaceable(path: &Path) -> Result<()> {
    let text = if path.is_file() { read_text(path) } else { Ok(String::new()) };
    let checked = text.and_then(|text| match Baseline::parse(&text) {
        Err(error @ (BaselineError::Foreign | BaselineError::Version(_))) if !text.trim().is_empty() => {
            Err(error.into())
        }
        _ => Ok(()),
    });
    checked.with_context(|| format!("baseline {}", path.display()))
}

fn job_summary(document: &Document) -> std::io::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return Ok(()) };
    let mut page = Page::new(b"\n".to_vec(), Style::Markdown);
    page.write(document)?;
    OpenOptions::new().create(true).append(true).open(path)?.write_all(&page.out)
}

/// The command that shows an attack as this run saw it.
fn explain_command(args: &GateArgs, pointer: &Pointer) -> String {
    let path = |path: &Path| match path.display().to_string() {
        text if text.starts_with('-') && text != "-" => format!("./{text}"),
        text => text,
    };
    let mut words = vec!["hitaudit".to_owned(), "explain".to_owned()];
    match &pointer.file {
        Some(file) => words.push(path(Path::new(file))),
        None => words.extend(args.input.paths.iter().map(|given| path(given))),
    }
    let mut option = |name: &str, value: Option<String>| {
        words.extend(value.into_iter().flat_map(|value| [format!("--{name}"), value]))
    };
    if pointer.file.is_none() {
        args.input.reading.keys.iter().for_each(|keys| option("keys", Some(path(keys))));
        option("protocol", args.input.reading.protocol.map(|protocol| protocol.to_string()));
        option("session", Some(pointer.session.to_string()));
    }
    option("attack", Some(pointer.attack.to_string()));
    option("profile", args.audit.profile.as_deref().map(path));
    option("check", args.audit.check.map(|check| check.get().name().to_lowercase()));
    option("model", args.audit.model.map(|model| model.to_string()));
    option("threshold", args.audit.threshold.map(|threshold| threshold.to_string()));
    option("padding", args.audit.padding.map(|padding| padding.to_string()));
    option("ack-source", args.audit.ack_source.map(|source| source.to_string()));
    for tracker in &args.trackers.tracker {
        let command = Shell::NATIVE.join([&tracker.program].into_iter().chain(&tracker.arguments));
        option("tracker", Some(format!("{}={command}", tracker.name)));
    }
    Shell::NATIVE.line(&words)
}
