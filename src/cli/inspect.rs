//! `hitaudit inspect`

use super::args::{AuditArgs, InspectArgs};
use super::console::{Console, NobodyListens};
use super::job::Job;
use crate::engine::{Depth, Event};
use crate::render::Inspection;
use anyhow::{Result, ensure};

pub(crate) fn run(args: &InspectArgs, console: &Console) -> Result<()> {
    let mut job = Job::new(&args.input, &AuditArgs::default(), &[], Depth::Inspect, console)?;
    // What is wrong with a session is part of the listing, and not a warning as well.
    job.diagnostics.files_only = true;
    let mut inspection = Inspection::new(console.stdout(), console.style(), args.json);
    job.run(|event, _| {
        match event {
            Event::File(file) => inspection.file(&file),
            Event::Session(session) => inspection.session(&session)?,
            Event::Fight(_) | Event::Flags(_) => {}
        }
        ensure!(!console.is_closed(), NobodyListens);
        Ok(())
    })?;
    job.diagnostics.require_a_file().inspect_err(|_| job.print_warnings())?;
    inspection.finish()?;
    job.print_warnings();
    Ok(())
}
