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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct TrackerSpec {
    pub name: String,
    pub program: String,
    pub arguments: Vec<String>,
    /// Where Ctrl-C only ends a running capture, the open fights still need the tracker.
    pub survives_ctrl_c: bool,
}

impl ExtraTrackers for Vec<TrackerSpec> {
    fn start(&self) -> Result<Vec<Box<dyn Tracker>>, TrackerError> {
        self.iter().map(|spec| Ok(Box::new(ExternalTracker::start(spec)?) as Box<dyn Tracker>)).collect()
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessFault {
    #[error("could not be started: {0}")]
    Start(io::Error),
    #[error("ended before it had answered every `query` ({0})")]
    Ended(String),
    #[error("gave no answer to `query` in {} s: it hangs, or does not flush its output after each answer", ANSWER_TIME.as_secs())]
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

/// What becomes of a tracker's standard error.
#[derive(Clone, Copy)]
pub(crate) enum Stderr {
    PassedOn,
    Dropped,
}

/// A script in the line protocol.
pub(crate) fn protocol_lines(script: &[Cue]) -> Vec<u8> {
    let mut lines = Vec::new();
    script.iter().for_each(|cue| write_cue(&mut lines, cue));
    lines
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
    fn start(spec: &TrackerSpec) -> Result<ExternalTracker, TrackerError> {
        ExternalTracker::launch(spec, Stderr::PassedOn).map_err(|fault| fault.of(&spec.name))
    }

    pub(crate) fn launch(spec: &TrackerSpec, stderr: Stderr) -> Result<ExternalTracker, ProcessFault> {
        let mut command = Command::new(&spec.program);
        command.args(&spec.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        if let Stderr::Dropped = stderr {
            command.stderr(Stdio::null());
        }
        if spec.survives_ctrl_c {
            give_own_process_group(&mut command);
        }
        let mut child = command.spawn().map_err(ProcessFault::Start)?;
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

    /// Returns how many answers are due.
    pub(crate) fn send(&mut self, script: &[Cue]) -> usize {
        if let Some(scripts) = &self.scripts {
            scripts.send(protocol_lines(script)).ok();
        }
        script.iter().filter(|cue| **cue == Cue::Query).count()
    }

    pub(crate) fn answer(&mut self) -> Result<DVec3, ProcessFault> {
        match self.answers.recv_timeout(self.answer_time) {
            Ok(answer) => answer.map_err(ProcessFault::Nonsense),
            Err(RecvTimeoutError::Timeout) => Err(ProcessFault::Stalled),
            Err(RecvTimeoutError::Disconnected) => Err(ProcessFault::Ended(self.last_status())),
        }
    }

    /// Closes the tracker's input. Output after that would mean that answers were paired with the wrong queries.
    pub(crate) fn close(&mut self) -> Result<(), ProcessFault> {
        self.scripts = None;
        self.answers.recv_timeout(self.answer_time).map_or(Ok(()), |_| Err(ProcessFault::Surplus))
    }

    /// A program may close its output just before it exits, and a kill would then hide its own status.
    fn last_status(&mut self) -> String {
        for _ in 0..100 {
            if let Ok(Some(status)) = self.child.try_wait() {
                return status.to_string();
            }
            thread::sleep(Duration::from_millis(2));
        }
        "it closed its output".to_owned()
    }
}

impl Tracker for ExternalTracker {
    fn follow(&mut self, script: &[Cue]) -> Result<Vec<DVec3>, TrackerError> {
        let answers = (0..self.send(script)).map(|_| self.answer());
        answers.collect::<Result<_, _>>().map_err(|fault| fault.of(&self.name))
    }

    fn finish(&mut self) -> Result<(), TrackerError> {
        self.close().map_err(|fault| fault.of(&self.name))
    }
}

impl Drop for ExternalTracker {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A terminal's Ctrl-C does not reach such a child. If hitaudit is killed, the child still sees its input end.
fn give_own_process_group(command: &mut Command) {
    cfg_select! {
        windows => {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
        }
        _ => {
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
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
        let spec = TrackerSpec { name: "mine".into(), program: "sh".into(), arguments, survives_ctrl_c: false };
        let mut tracker = ExternalTracker::start(&spec).unwrap();
        tracker.answer_time = Duration::ZERO;
        let error = tracker.follow(&[Cue::Query]).unwrap_err().to_string();
        assert!(error.starts_with("tracker `mine` gave no answer to `query`"), "{error}");
    }
}
