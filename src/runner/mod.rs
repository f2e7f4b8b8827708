//! Runs inputs through every stage in one pass: a reader thread, workers that own sessions, and the caller.
//!
//! The reader alone decides when a session ends, and tells the caller which worker to listen to next. So reports
//! come in the same order with any number of workers.

mod dispatch;
pub mod external;
mod flow;
mod peek;
mod playlist;
mod probation;
mod reader;
mod repeats;
mod report;
mod router;
mod saved;
mod session;
mod spool;
mod worker;

pub use report::{Encryption, FightReport, FileProblem, FileReport, Files, Report, SessionReport};

use crate::capture::Stream;
use crate::keys::Keyring;
use crate::replay::TrackerError;
use crate::settings::Settings;
use crate::timeline::{Fight, SessionFacts};
use crossbeam_channel::{Receiver, bounded, unbounded};
use dispatch::{Dispatcher, Ticket};
use external::TrackerSpec;
use repeats::Repeats;
use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread;
use worker::{Output, Worker};

/// For the same memory, few large parcels are faster than many small ones.
const PARCELS_AHEAD: usize = 1;
const REPORTS_AHEAD: usize = 32;

/// How an input is called in reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputName {
    /// As the user gave it.
    pub path: String,
    /// From the folder that the user gave, so that it is the same on every machine.
    pub relative: String,
}

pub type Opener = Box<dyn Fn() -> io::Result<Stream> + Send>;

pub struct Input {
    pub name: Arc<InputName>,
    pub open: Opener,
    /// Opens it for a look at its start, unless it can be read only once.
    pub peek: Option<Opener>,
    /// Found in a folder, under a name that does not promise a recording.
    pub incidental: bool,
}

/// Narrows the audit. Names are compared without regard to case.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub attacker: Option<String>,
    /// A name or a runtime id.
    pub target: Option<String>,
    pub session: Option<u32>,
    pub fight: Option<u64>,
    pub attack: Option<u32>,
}

impl Selection {
    fn wants_session(&self, facts: &SessionFacts) -> bool {
        self.session.is_none_or(|number| number == facts.number)
            && self.attacker.as_ref().is_none_or(|name| name.to_lowercase() == facts.attacker.to_lowercase())
    }

    fn wants_fight(&self, fight: &Fight) -> bool {
        let is_target =
            |name: &String| name.to_lowercase() == fight.target.to_lowercase() || name.parse() == Ok(fight.target_id.0);
        self.target.as_ref().is_none_or(is_target)
            && self.attack.is_none_or(|number| fight.attacks.iter().any(|attack| attack.number == number))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Sessions only.
    Inspect,
    Audit,
    /// Also hands on each fight's timeline.
    Trace,
}

#[derive(Clone)]
pub struct Options {
    pub keyring: Arc<Keyring>,
    /// For sessions whose start was not captured.
    pub protocol: Option<u32>,
    pub settings: Settings,
    pub trackers: Vec<TrackerSpec>,
    pub selection: Selection,
    pub depth: Depth,
    pub jobs: NonZeroUsize,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Tracker(#[from] TrackerError),
    #[error("cannot keep fights in the temporary folder ({0}); free some space, or set TMPDIR to another folder")]
    Spool(io::Error),
    #[error("cannot start a thread ({0}); try a lower --jobs")]
    Thread(io::Error),
    #[error("a thread stopped unexpectedly, which is a bug in hitaudit")]
    Bug,
}

/// Hands each report to `consume`, and stops at its first error. Threads that are left end at their next send.
pub fn run<E: From<RunError>>(
    inputs: Vec<Input>,
    options: &Options,
    mut consume: impl FnMut(Report) -> Result<(), E>,
) -> Result<(), E> {
    let spawn = |name: &str, work: Box<dyn FnOnce() + Send>| {
        thread::Builder::new().name(name.into()).spawn(work).map_err(RunError::Thread)
    };
    let (mut threads, mut parcels, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
    let (returns, emptied) = unbounded();
    for _ in 0..options.jobs.get() {
        let ((parcel_sender, work), (output_sender, output)) = (bounded(PARCELS_AHEAD), bounded(REPORTS_AHEAD));
        let (options, returns) = (options.clone(), returns.clone());
        threads.push(spawn("worker", Box::new(move || Worker::new(options, output_sender).run(&work, &returns)))?);
        parcels.push(parcel_sender);
        outputs.push(output);
    }
    let (ticket_sender, tickets) = unbounded();
    threads.push(spawn(
        "reader",
        Box::new(move || reader::read_all(inputs, Dispatcher::new(parcels, emptied, ticket_sender))),
    )?);

    let (mut fights_before, mut repeats) = (0, Repeats::default());
    for ticket in tickets {
        match ticket {
            Ticket::File(report) => consume(Report::File(report))?,
            Ticket::Session { worker } => {
                fights_before += relay(&outputs[worker], fights_before, &mut repeats, options, &mut consume)?
            }
        }
    }
    drain(&outputs)?;
    threads.into_iter().try_for_each(|thread| thread.join().map_err(|_| RunError::Bug.into()))
}

/// A failure stops the reader before its tickets go out, so it can lie behind any worker's unclaimed reports.
fn drain(outputs: &[Receiver<Output>]) -> Result<(), RunError> {
    outputs.iter().flatten().try_for_each(|output| match output {
        Output::Failed(error) => Err(error),
        _ => Ok(()),
    })
}

/// Passes on one session's reports, and returns how many fight numbers it takes up.
fn relay<E: From<RunError>>(
    output: &Receiver<Output>,
    fights_before: u64,
    repeats: &mut Repeats,
    options: &Options,
    consume: &mut impl FnMut(Report) -> Result<(), E>,
) -> Result<u64, E> {
    loop {
        match output.recv().map_err(|_| RunError::Bug)? {
            Output::Fight(mut fight, fingerprints) => {
                match repeats.note(&fingerprints) {
                    0 => {}
                    counted if counted >= fight.attacks.len() => continue,
                    counted => {
                        fight.attacks.drain(..counted);
                        fight.tally = worker::tally(&fight.attacks, options);
                    }
                }
                fight.number += fights_before;
                if options.selection.fight.is_none_or(|wanted| wanted == fight.number) {
                    consume(Report::Fight(fight))?;
                }
            }
            Output::Report(report) => consume(report)?,
            Output::SessionEnd { fights } => return Ok(fights),
            Output::Failed(error) => return Err(error.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_found_behind_other_leftovers() {
        let end = || Output::SessionEnd { fights: 1 };
        let outputs = [[end(), end()], [end(), Output::Failed(RunError::Bug)]].map(|leftovers| {
            let (sender, output) = unbounded();
            leftovers.into_iter().for_each(|leftover| assert!(sender.send(leftover).is_ok()));
            output
        });
        assert!(matches!(drain(&outputs), Err(RunError::Bug)));
    }
}
