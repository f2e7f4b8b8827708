//! What all commands share: options resolved once, and a run of the pipeline with its diagnostics.

use super::args::{AuditArgs, InputArgs};
use super::console::Console;
use super::diagnostics::Diagnostics;
use super::files::{Draft, load};
use super::inputs::Inputs;
use super::roster::{Roster, may_be_chosen};
use crate::engine::{Depth, Event, FightReport, Options, Selection};
use crate::report::Context;
use crate::runner;
use crate::runner::external::TrackerSpec;
use crate::settings::Settings;
use crate::timeline::Builtin;
use anyhow::{Result, bail};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use strum::VariantArray;

pub(crate) struct Job<'a> {
    pub inputs: Inputs,
    pub options: Options,
    workers: runner::Workers,
    pub context: Context,
    pub diagnostics: Diagnostics,
    console: &'a Console,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        input: &InputArgs,
        audit: &AuditArgs,
        trackers: &[TrackerSpec],
        depth: Depth,
        console: &'a Console,
    ) -> Result<Job<'a>> {
        let mut settings = audit
            .profile
            .as_deref()
            .map_or(Ok(Settings::default()), |path| load("profile", path, Settings::from_profile))?;
        settings.model = audit.model.or(settings.model);
        settings.threshold = audit.threshold.unwrap_or(settings.threshold);
        settings.padding = audit.padding.unwrap_or(settings.padding);
        settings.ack_source = audit.ack_source.unwrap_or(settings.ack_source);

        let mut names: Vec<String> = Builtin::VARIANTS.iter().map(ToString::to_string).collect();
        for TrackerSpec { name, .. } in trackers {
            if names.iter().any(|taken| taken.eq_ignore_ascii_case(name)) {
                bail!("two trackers are named `{name}`");
            }
            names.push(name.clone());
        }

        let (mut inputs, mut diagnostics) = (Inputs::find(&input.paths)?, Diagnostics::default());
        let keyring = inputs.keyring(&input.reading.keys, |warning| diagnostics.warn(warning))?;
        inputs.side_files.extend(audit.profile.clone());
        let filter = &audit.filter;
        let jobs = input.reading.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into()));
        let options = Options {
            keyring: Arc::new(keyring),
            protocol: input.reading.protocol,
            settings,
            selection: Selection {
                attacker: filter.attacker.clone(),
                target: filter.target.clone(),
                session: filter.session,
                fight: filter.fight,
                attack: None,
            },
            depth,
        };
        let count = jobs.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        Ok(Job {
            inputs,
            options,
            workers: runner::Workers { count, trackers: trackers.to_vec() },
            context: Context { settings, trackers: names, all_rows: false },
            diagnostics,
            console,
        })
    }

    pub(crate) fn draft(&self, path: &Path) -> Result<Draft> {
        Draft::new(path, |real_path| self.inputs.contains(real_path))
    }

    pub(crate) fn run(&mut self, mut consume: impl FnMut(Event, &Inputs) -> Result<()>) -> Result<()> {
        let (mut roster, selection) = (Roster::default(), &self.options.selection);
        let outcome = runner::run(self.inputs.open(&self.console.progress)?, &self.options, &self.workers, |event| {
            match &event {
                Event::File(file) => self.diagnostics.file(file),
                Event::Session(session) => {
                    roster.session(session, selection);
                    if may_be_chosen(selection, session) {
                        self.diagnostics.session(session);
                    } else {
                        self.diagnostics.unselected_session(session);
                    }
                }
                Event::Fight(_) => roster.fight(),
            }
            consume(event, &self.inputs)
        });
        self.console.progress.finish_and_clear();
        outcome?;
        // What could not be read is the likelier cause of a filter's finding nothing.
        roster.require_a_match(selection).or_else(|error| self.diagnostics.fail_with_first_cause().and(Err(error)))
    }

    /// Hands on the fights, and fails if no session could be read.
    pub(crate) fn audit(&mut self, mut consume: impl FnMut(Box<FightReport>, &Inputs) -> Result<()>) -> Result<()> {
        self.run(|event, inputs| match event {
            Event::Fight(fight) => consume(fight, inputs),
            Event::Session(_) | Event::File(_) => Ok(()),
        })?;
        self.diagnostics.require_a_session().inspect_err(|_| self.print_warnings())
    }

    /// Reads the fights ahead of the run itself, which is the one to tell of any trouble with the input.
    pub(crate) fn look_ahead(&self, mut consume: impl FnMut(Box<FightReport>)) -> Result<()> {
        let workers = runner::Workers { count: self.workers.count, trackers: Vec::new() };
        runner::run(self.inputs.open(&self.console.progress)?, &self.options, &workers, |event| {
            if let Event::Fight(fight) = event {
                consume(fight);
            }
            anyhow::Ok(())
        })?;
        self.console.progress.reset();
        Ok(())
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        [self.diagnostics.unread(), self.diagnostics.survived()].concat()
    }

    /// They come after the tables, where they stay in view.
    pub(crate) fn print_warnings(&self) {
        self.warnings().iter().for_each(|warning| self.console.warning(warning));
    }
}
