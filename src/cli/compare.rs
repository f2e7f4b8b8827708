//! `hitaudit compare`

use super::args::{CompareArgs, InputArgs};
use super::console::Console;
use super::files::{Draft, require_distinct};
use super::job::Job;
use crate::engine::Depth;
use crate::render::{OutputFormat, Page, Style};
use crate::report::compare::{Comparison, Side};
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
enum Form {
    Json,
    Text(Style),
}

pub(crate) fn run(args: &CompareArgs, console: &Console) -> Result<()> {
    require_distinct(&args.output)?;
    let is_stdin = |path: &Path| path.as_os_str() == "-";
    ensure!(!(is_stdin(&args.before) && is_stdin(&args.after)), "only one of BEFORE and AFTER can be standard input");
    let job = |path: &PathBuf| {
        let input = InputArgs { paths: vec![path.clone()], reading: args.reading.clone() };
        Job::new(&input, &args.audit, &[], Depth::Audit, console)
    };
    let (before, after) = (job(&args.before)?, job(&args.after)?);
    let is_input = |real_path: &Path| before.inputs.contains(real_path) || after.inputs.contains(real_path);
    let output = |path: &PathBuf| Ok((form_of(path)?, Draft::new(path, is_input)?));
    let files: Vec<_> = args.output.iter().map(output).collect::<Result<_>>()?;

    let comparison = Comparison {
        settings: before.context.settings,
        before: side(before).context("before")?,
        after: side(after).context("after")?,
    };
    // Every file is complete before any takes its name.
    let stage = |(form, draft): (Form, Draft)| draft.stage_with(&written(&comparison, form)?);
    for staged in files.into_iter().map(stage).collect::<Result<Vec<_>>>()? {
        staged.commit()?;
    }
    let form = if args.json { Form::Json } else { Form::Text(console.style()) };
    console.stdout().write_all(&written(&comparison, form)?).context("cannot write to standard output")?;
    comparison.warnings().for_each(|warning| console.warning(&warning));
    Ok(())
}

fn side(mut job: Job<'_>) -> Result<Side> {
    let mut side = Side::new(&job.context.settings);
    job.audit(|fight, _| {
        side.add(&fight);
        Ok(())
    })?;
    side.add_flags(&job.flags);
    side.is_read_whole = job.diagnostics.unread().is_empty();
    side.warnings = job.warnings();
    Ok(side)
}

fn form_of(path: &Path) -> Result<Form> {
    match path.extension().and_then(|extension| OutputFormat::from_extension(extension.to_str()?)) {
        Some(OutputFormat::Json) => Ok(Form::Json),
        Some(OutputFormat::Markdown) => Ok(Form::Text(Style::Markdown)),
        _ => bail!("cannot write a comparison to {}; end its name with .md or .json", path.display()),
    }
}

fn written(comparison: &Comparison, form: Form) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match form {
        Form::Json => writeln!(bytes, "{:#}", comparison.record())?,
        Form::Text(style) => Page::new(&mut bytes, style).write(&comparison.document())?,
    }
    Ok(bytes)
}
