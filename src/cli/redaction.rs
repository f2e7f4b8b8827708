//! Takes other players' names, paths and addresses out of events, before any warning or format sees them.

use crate::audit::SessionAudit;
use crate::engine::{Event, FightReport, FileProblem, InputName};
use crate::timeline::file::FightFileError;
use std::collections::HashMap;
use std::sync::Arc;

/// Labels count up in the order of appearance, so they say nothing of what they stand for.
pub(super) struct Redaction {
    /// The one name that stays, in lower case.
    kept: Option<String>,
    players: HashMap<String, usize>,
    inputs: HashMap<String, Arc<InputName>>,
    /// The last session and its redacted copy, which its fights must go on sharing.
    session: Option<(Arc<SessionAudit>, Arc<SessionAudit>)>,
}

impl Redaction {
    pub(super) fn new(kept: Option<&str>) -> Redaction {
        Redaction { kept: kept.map(str::to_lowercase), players: HashMap::new(), inputs: HashMap::new(), session: None }
    }

    pub(super) fn apply(&mut self, event: &mut Event) {
        match event {
            Event::File(file) => {
                file.name = self.input(&file.name);
                // A parser's message can quote the line.
                if let Some(FileProblem::FightFile(FightFileError::Line { reason, .. })) = &mut file.problem {
                    *reason = "redacted".to_owned();
                }
            }
            Event::Session(session) => {
                session.files = session.files.renamed(|name| self.input(name));
                session.endpoints = None;
                session.player = session.player.as_deref().map(|name| self.player(name));
            }
            Event::Fight(fight) => self.fight(fight),
            Event::Flags(report) => {
                report.attacker = self.player(&report.attacker);
                for flag in report.flags.iter_mut().chain(&mut report.unraised) {
                    flag.files = flag.files.renamed(|name| self.input(name));
                    if flag.target_is_player {
                        flag.target = self.player(&flag.target);
                    }
                }
            }
        }
    }

    pub(super) fn fight(&mut self, fight: &mut FightReport) {
        fight.files = fight.files.renamed(|name| self.input(name));
        let host = &fight.session.facts.attacker;
        let label = self.player(host);
        // A guest is called after the host.
        fight.attacker = format!("{label}{}", fight.attacker.strip_prefix(host).unwrap_or_default());
        self.session.take_if(|(original, _)| !Arc::ptr_eq(original, &fight.session));
        let (_, copy) = self.session.get_or_insert_with(|| {
            let mut copy = SessionAudit::clone(&fight.session);
            copy.facts.attacker = label;
            (Arc::clone(&fight.session), Arc::new(copy))
        });
        fight.session = Arc::clone(copy);
        if fight.target_is_player {
            fight.target = self.player(&fight.target);
        }
        if let Some((timeline, _)) = &mut fight.trace {
            timeline.target.clone_from(&fight.target);
        }
    }

    pub(super) fn player(&mut self, name: &str) -> String {
        if name.is_empty() || self.kept.as_ref() == Some(&name.to_lowercase()) {
            return name.to_owned();
        }
        let next = self.players.len() + 1;
        format!("(player {})", self.players.entry(name.to_owned()).or_insert(next))
    }

    fn input(&mut self, name: &InputName) -> Arc<InputName> {
        let label = format!("(input {})", self.inputs.len() + 1);
        let new = || Arc::new(InputName { path: label.clone(), relative: label });
        Arc::clone(self.inputs.entry(name.path.clone()).or_insert_with(new))
    }
}
