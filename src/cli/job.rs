//! What all commands share: options resolved once, and a run of the pipeline with its diagnostics.

use super::args::{AnalyzeArgs, AuditArgs, InputArgs};
use super::console::Console;
use super::diagnostics::Diagnostics;
use super::files::{Draft, load};
use super::inputs::{Inputs, KeyRules};
use super::interrupt;
use super::redaction::Redaction;
use super::roster::{Roster, may_be_chosen};
use super::wildcards;
use super::window::{Extent, TypedWindow, widen};
use crate::audit::AttackRecord;
use crate::engine::{Depth, Event, FightReport, FlagReport, Options, Selection};
use crate::flag_log::{FlagLog, LogOutcome, Record};
use crate::report::Context;
use crate::report::totals::Per;
use crate::runner;
use crate::runner::external::TrackerSpec;
use crate::settings::Settings;
use crate::timeline::Builtin;
use anyhow::{Result, bail, ensure};
use jiff::tz::TimeZone;
use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use strum::VariantArray;

pub(crate) struct Job<'a> {
    pub inputs: Inputs,
    pub options: Options,
    workers: runner::Workers,
    pub context: Context,
    pub diagnostics: Diagnostics,
    /// Each session's, once the run is over.
    pub flags: Vec<FlagReport>,
    /// Kept only where a log is to be held against the run.
    pub record: Option<Record>,
    redaction: Option<Redaction>,
    key_rules: KeyRules,
    /// The warnings that did not wait for the end.
    printed: HashSet<String>,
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
        Job::build(input, audit, trackers, depth, KeyRules { may_grow: false, hides_paths: false }, console)
    }

    /// Only an analysis follows a running capture. A gate must not pass on the part before a Ctrl-C.
    pub(crate) fn analysis(args: &AnalyzeArgs, console: &'a Console) -> Result<Job<'a>> {
        let key_rules = KeyRules { may_grow: true, hides_paths: args.redact };
        let mut job = Job::build(&args.input, &args.audit, &args.trackers.tracker, Depth::Audit, key_rules, console)?;
        job.redaction = args.redact.then(|| Redaction::new(args.audit.filter.attacker.as_deref()));
        job.context.is_redacted = args.redact;
        job.context.per = args.per.unwrap_or_default();
        Ok(job)
    }

    fn build(
        input: &InputArgs,
        audit: &AuditArgs,
        trackers: &[TrackerSpec],
        depth: Depth,
        mut key_rules: KeyRules,
        console: &'a Console,
    ) -> Result<Job<'a>> {
        let read = |text: &str| Settings::for_check(audit.check, text);
        let mut settings =
            audit.profile.as_deref().map_or_else(|| Ok(read("")?), |path| load("profile", path, read))?;
        settings.model = audit.model.or(settings.model);
        ensure!(
            settings.model.is_none() || settings.check.is_default(),
            "`model` chooses a reading of hitbox.b, and {} has only one; leave it out",
            settings.check().name()
        );
        if let Some(entry) = settings.changed_in_vain() {
            bail!("the profile's `{entry}` does not apply to {}; leave it out", settings.check().name());
        }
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

        let (mut inputs, mut diagnostics) = (Inputs::find(&wildcards::expand(&input.paths)?)?, Diagnostics::default());
        key_rules.may_grow &= inputs.has_pipe();
        let keys = wildcards::expand(&input.reading.keys)?;
        let keyring = inputs.keyring(&keys, key_rules, |warning| diagnostics.warn(warning))?;
        inputs.side_files.extend(audit.profile.clone());
        let filter = &audit.filter;
        let jobs = input.reading.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into()));
        let options = Options {
            keyring: Arc::new(keyring),
            protocol: input.reading.protocol,
            awaits_keys: key_rules.may_grow,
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
        let trackers = trackers.iter().map(|spec| TrackerSpec { survives_ctrl_c: key_rules.may_grow, ..spec.clone() });
        let mut job = Job {
            inputs,
            options,
            workers: runner::Workers { count, trackers: trackers.collect() },
            context: Context {
                settings,
                trackers: names,
                all_rows: false,
                per: Per::Attack,
                window: None,
                is_redacted: false,
            },
            diagnostics,
            flags: Vec::new(),
            record: None,
            redaction: None,
            printed: HashSet::new(),
            key_rules,
            console,
        };
        if filter.since.is_some() || filter.until.is_some() {
            let typed = TypedWindow { since: filter.since.clone(), until: filter.until.clone() };
            let extent = if typed.lacks_date() { job.extent()? } else { None };
            job.context.window = Some(typed.resolve(TimeZone::try_system().unwrap_or(TimeZone::UTC), extent)?);
        }
        Ok(job)
    }

    /// Reads the input for the time that the chosen sessions take up.
    fn extent(&self) -> Result<Option<Extent>> {
        ensure!(
            self.inputs.can_be_read_twice(),
            "standard input or a pipe cannot be searched for the day that is meant; give the date too, as in \"2027-01-04 18:49\""
        );
        let (options, mut extent) = (Options { depth: Depth::Inspect, ..self.options.clone() }, None);
        runner::run(self.inputs.open(&self.console.progress, None)?, &options, &self.workers, |event| {
            if let Event::Session(session) = event
                && session.attacks > 0
                && may_be_chosen(&options.selection, &session)
            {
                widen(&mut extent, (session.start, session.start + session.duration));
            }
            anyhow::Ok(())
        })?;
        self.console.progress.reset();
        Ok(extent)
    }

    /// Whether an input is followed as it is written.
    pub(crate) fn is_running(&self) -> bool {
        self.key_rules.may_grow
    }

    pub(crate) fn draft(&self, path: &Path) -> Result<Draft> {
        Draft::new(path, |real_path| self.inputs.contains(real_path))
    }

    pub(crate) fn run(&mut self, mut consume: impl FnMut(Event, &Inputs) -> Result<()>) -> Result<()> {
        let (mut roster, selection) = (Roster::default(), &self.options.selection);
        let stop = self.is_running().then(Arc::<AtomicBool>::default);
        stop.iter().try_for_each(interrupt::catch)?;
        let inputs = self.inputs.open(&self.console.progress, stop.as_ref())?;
        let mut flags_by_fight = BTreeMap::new();
        let outcome = runner::run(inputs, &self.options, &self.workers, |mut event| {
            match &mut event {
                Event::File(_) => {}
                Event::Session(session) => {
                    roster.session(session, selection);
                    if !may_be_chosen(selection, session) {
                        self.diagnostics.unselected_session(session);
                        return if self.redaction.is_some() { Ok(()) } else { consume(event, &self.inputs) };
                    }
                }
                Event::Flags(report) => {
                    report.flags.retain(|flag| self.context.covers(flag.at.time));
                    report.unraised.retain(|flag| self.record.is_some() && self.context.covers(flag.at.time));
                    flags_by_fight = report.by_fight();
                }
                Event::Fight(fight) => {
                    roster.fight(fight);
                    if !narrow(fight, &self.context) {
                        return Ok(());
                    }
                    // The window has taken some of the session's flags away.
                    if self.context.window.is_some() {
                        fight.flags = flags_by_fight.remove(&fight.number).unwrap_or_default();
                    }
                    roster.has_shown_attack = true;
                }
            }
            if let Some(redaction) = &mut self.redaction {
                redaction.apply(&mut event);
            }
            self.record.iter_mut().for_each(|record| record.add(&event));
            match &event {
                Event::File(file) => self.diagnostics.file(file),
                Event::Session(session) => {
                    self.diagnostics.session(session);
                    // Somebody can still mend it, as by logging the keys.
                    if let Some(problem) = self.diagnostics.take_latest_refusal().filter(|_| stop.is_some()) {
                        self.console.warning(&problem);
                        self.printed.insert(problem);
                    }
                }
                Event::Flags(report) => {
                    if report.is_check_absent {
                        let (check, session) = (self.context.settings.check().name(), report.session);
                        self.diagnostics
                            .warn(format!("{check} was not in session {session}: it has no regular latency probes"));
                    }
                    self.flags.push(FlagReport { unraised: Vec::new(), ..FlagReport::clone(report) });
                }
                Event::Fight(_) => {}
            }
            consume(event, &self.inputs)
        });
        self.console.progress.finish_and_clear();
        outcome?;
        self.inputs.unwritten_keys(self.key_rules).for_each(|error| self.diagnostics.warn(format!("{error:#}")));
        if stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            self.diagnostics.warn("Ctrl-C ended the input; open sessions were audited as far as they went".to_owned());
        }
        // What could not be read is the likelier cause of a filter's finding nothing.
        let matched = roster.require_a_match(selection, &self.context);
        matched.or_else(|error| {
            if roster.has_fights() { Err(error) } else { self.diagnostics.fail_with_first_cause().and(Err(error)) }
        })
    }

    /// Hands on the fights, and fails if no session could be read.
    pub(crate) fn audit(&mut self, mut consume: impl FnMut(Box<FightReport>, &Inputs) -> Result<()>) -> Result<()> {
        self.run(|event, inputs| match event {
            Event::Fight(fight) => consume(fight, inputs),
            Event::Session(_) | Event::File(_) | Event::Flags(_) => Ok(()),
        })?;
        self.diagnostics.require_a_session().inspect_err(|_| self.print_warnings())
    }

    /// Reads the fights ahead of the run itself, which is the one to tell of any trouble with the input.
    pub(crate) fn look_ahead(&mut self, mut consume: impl FnMut(Box<FightReport>)) -> Result<()> {
        let workers = runner::Workers { count: self.workers.count, trackers: Vec::new() };
        runner::run(self.inputs.open(&self.console.progress, None)?, &self.options, &workers, |event| {
            if let Event::Fight(mut fight) = event
                && narrow(&mut fight, &self.context)
            {
                if let Some(redaction) = &mut self.redaction {
                    redaction.fight(&mut fight);
                }
                consume(fight);
            }
            anyhow::Ok(())
        })?;
        self.console.progress.reset();
        Ok(())
    }

    /// Must follow the run.
    pub(crate) fn tie(&mut self, mut log: FlagLog) -> Option<LogOutcome> {
        if let Some(redaction) = &mut self.redaction {
            log.flags.iter_mut().for_each(|line| line.player = redaction.player(&line.player));
        }
        Some(self.record.take()?.tie(log, |time| self.context.covers(time)))
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        [self.diagnostics.unread(), self.diagnostics.survived()].concat()
    }

    /// They come after the tables, where they stay in view.
    pub(crate) fn print_warnings(&self) {
        self.warnings()
            .iter()
            .filter(|warning| !self.printed.contains(*warning))
            .for_each(|warning| self.console.warning(warning));
    }
}

/// Drops the attacks outside the window, and returns whether any is inside. A fight with its timeline stays whole.
fn narrow(fight: &mut FightReport, context: &Context) -> bool {
    let Some(window) = &context.window else { return true };
    let is_inside = |attack: &AttackRecord| window.contains(attack.at.time);
    let is_shown = fight.attacks.iter().any(is_inside);
    if is_shown && fight.trace.is_none() {
        fight.keep_attacks(is_inside, &context.settings);
    }
    is_shown
}
