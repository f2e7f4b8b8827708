//! A user's own tracker, run as a child process. `docs/trackers.md` describes the line protocol.

use crate::engine::ExtraTrackers;
use crate::model::printable;
use crate::replay::{Cue, Tracker, TrackerError};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use glam::DVec3;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;
use std::time::Duration;

const ANSWER_TIME: Duration = Duration::from_secs(10);
const LONGEST_ANSWER: u64 = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TrackerSpec {
    pub name: String,
    pub program: String,
    pub arguments: Vec<String>,
}

impl ExtraTrackers for Vec<TrackerSpec> {
    fn start(&self) -> Result<Vec<Box<dyn Tracker>>, TrackerError> {
        self.iter().map(|spec| Ok(Box::new(ExternalTracker::start(spec)?) as Box<dyn Tracker>)).collect()
    }
}

#[derive(Debug, thiserror::Error)]
enum ProcessFault {
    #[error("could not be started: {0}")]
    Start(io::Error),
    #[error("ended before it had answered every `query` ({0})")]
    Ended(String),
    #[error("gave no answer to `query` in {} s; it must flush its output after each answer", ANSWER_TIME.as_secs())]
    Stalled,
    #[error("answered `query` with \"{0}\", and not with three finite numbers; print anything else to standard error")]
    Nonsense(String),
    #[error("printed more answers than it got queries; print anything else to standard error")]
    Surplus,
}

impl ProcessFault {
    fn of(self, name: &str) -> TrackerError {
        TrackerError { name: name.to_owned(), problem: self.to_string() }
    }
}

fn write_cue(lines: &mut Vec<u8>, cue: &Cue) {
    match cue {
        Cue::Spawn(feet) => write_position(lines, "spawn", *feet),
        Cue::Move(step) => {
            write_position(lines, "move", step.feet);
            lines.push(b' ');
            lines.extend(itoa::Buffer::new().format(step.ticks).as_bytes());
            for flag in [step.teleport, step.forced, step.unloaded] {
                lines.extend(if flag { b" 1" } else { b" 0" });
            }
        }
        Cue::Tick => lines.extend(b"tick"),
        Cue::Query => lines.extend(b"query"),
    }
    lines.push(b'\n');
}

fn write_position(lines: &mut Vec<u8>, word: &str, feet: DVec3) {
    lines.extend(word.as_bytes());
    let mut digits = zmij::Buffer::new();
    for value in feet.to_array() {
        lines.push(b' ');
        lines.extend(digits.format(value).as_bytes());
    }
}

/// Each pipe has a thread, so that a tracker which stops reading or writing cannot block the audit.
pub(crate) struct ExternalTracker {
    name: String,
    child: Child,
    scripts: Option<Sender<Vec<u8>>>,
    answers: Receiver<Result<DVec3, String>>,
    answer_time: Duration,
}

impl ExternalTracker {
    pub(crate) fn start(spec: &TrackerSpec) -> Result<ExternalTracker, TrackerError> {
        let started =
            Command::new(&spec.program).args(&spec.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| ProcessFault::Start(error).of(&spec.name))?;
        let (scripts, to_write) = crossbeam_channel::unbounded::<Vec<u8>>();
        let (answered, answers) = crossbeam_channel::bounded(1024);
        if let (Some(mut stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) {
            // A failed write shows up as the end of the tracker's output, or as its silence.
            thread::spawn(move || to_write.iter().try_for_each(|script| stdin.write_all(&script)));
            thread::spawn(move || read_answers(stdout, &answered));
        }
        Ok(ExternalTracker {
            name: spec.name.clone(),
            child,
            scripts: Some(scripts),
            answers,
            answer_time: ANSWER_TIME,
        })
    }

    fn stop(&mut self) -> String {
        self.child.kill().ok();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Tracker for ExternalTracker {
    fn follow(&mut self, script: &[Cue]) -> Result<Vec<DVec3>, TrackerError> {
        let mut lines = Vec::new();
        script.iter().for_each(|cue| write_cue(&mut lines, cue));
        let queries = script.iter().filter(|cue| **cue == Cue::Query).count();
        if let Some(scripts) = &self.scripts {
            scripts.send(lines).ok();
        }
        let answers = (0..queries).map(|_| match self.answers.recv_timeout(self.answer_time) {
            Ok(answer) => answer.map_err(ProcessFault::Nonsense),
            Err(RecvTimeoutError::Timeout) => Err(ProcessFault::Stalled),
            Err(RecvTimeoutError::Disconnected) => Err(ProcessFault::Ended(self.stop())),
        });
        answers.collect::<Result<_, _>>().map_err(|fault| fault.of(&self.name))
    }

    /// Closes the tracker's input. Output after that would mean that answers were paired with the wrong queries.
    fn finish(&mut self) -> Result<(), TrackerError> {
        self.scripts = None;
        match self.answers.recv_timeout(self.answer_time) {
            Ok(_) => Err(ProcessFault::Surplus.of(&self.name)),
            Err(_) => Ok(()),
        }
    }
}

impl Drop for ExternalTracker {
    fn drop(&mut self) {
        self.stop();
    }
}

fn read_answers(stdout: ChildStdout, answered: &Sender<Result<DVec3, String>>) {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    while stdout.by_ref().take(LONGEST_ANSWER).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        let text = String::from_utf8_lossy(&line);
        if answered.send(position(&text).ok_or_else(|| printable(text.trim_end()).into_owned())).is_err() {
            return;
        }
        line.clear();
    }
}

fn position(line: &str) -> Option<DVec3> {
    let mut words = line.split_ascii_whitespace();
    let mut number = || words.next()?.parse::<f64>().ok();
    let feet = DVec3::new(number()?, number()?, number()?);
    (feet.is_finite() && words.next().is_none()).then_some(feet)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_tracker_that_never_answers_is_given_up() {
        let arguments = ["-c", "while read line; do :; done"].map(String::from).into();
        let mut tracker =
            ExternalTracker::start(&TrackerSpec { name: "mine".into(), program: "sh".into(), arguments }).unwrap();
        tracker.answer_time = Duration::ZERO;
        let error = tracker.follow(&[Cue::Query]).unwrap_err().to_string();
        assert!(error.starts_with("tracker `mine` gave no answer to `query`"), "{error}");
    }
}
