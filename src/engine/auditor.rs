//! Audits the fights of a session that has ended.

use super::shard::{Emit, ShardError, ShardOutput};
use super::store::{FightStore, Stored};
use super::{Depth, FightReport, Files, FlagReport, Options};
use crate::audit::{AttackRecord, FightAudit, Sample, Survey, Tally, audit_fight};
use crate::model::Timestamp;
use crate::replay::{Tracker, TrackerError, builtin_trackers};
use crate::settings::Settings;
use crate::timeline::{Builtin, Calibration, SessionFacts};
use std::collections::BTreeMap;
use std::sync::Arc;
use strum::VariantArray;

/// The bytes of examined fights that wait for their session's verdict. The rest are examined again.
const MOST_KEPT: usize = 16 << 20;

/// Supplies trackers to be replayed after the built-in ones.
pub(crate) trait ExtraTrackers {
    /// Called once in each shard, at its first fight.
    fn start(&self) -> Result<Vec<Box<dyn Tracker>>, TrackerError>;
}

pub(crate) struct NoExtraTrackers;

impl ExtraTrackers for NoExtraTrackers {
    fn start(&self) -> Result<Vec<Box<dyn Tracker>>, TrackerError> {
        Ok(Vec::new())
    }
}

/// A session that is ready to be audited.
pub(crate) struct EndedSession<H> {
    pub facts: SessionFacts,
    /// The one that its fight files record.
    pub calibration: Option<Calibration>,
    pub start: Timestamp,
    /// `Some` for fight files: whether their names are pseudonyms.
    pub pseudonymous: Option<bool>,
    pub files: Files,
    pub fights: Vec<(Stored<H>, Files)>,
    /// Those that are not stored with a fight.
    pub watches: Vec<H>,
}

pub(crate) fn tally(attacks: &[AttackRecord], settings: &Settings, extra_trackers: usize) -> Tally {
    let mut tally = Tally::new(settings.rules(), Builtin::VARIANTS.len() + extra_trackers);
    attacks.iter().for_each(|attack| tally.add(attack));
    tally
}

pub(crate) struct Auditor<T> {
    extra: T,
    /// The built-in ones and then the extra ones, from the first fight on.
    trackers: Option<Vec<Box<dyn Tracker>>>,
}

impl<T: ExtraTrackers> Auditor<T> {
    pub(crate) fn new(extra: T) -> Auditor<T> {
        Auditor { extra, trackers: None }
    }

    /// Takes the session's fights out of the store. They are numbered from `first_number`, selected or not.
    pub(crate) fn audit<S: FightStore>(
        &mut self,
        ended: EndedSession<S::Handle>,
        first_number: u64,
        options: &Options,
        store: &mut S,
        emit: Emit<'_>,
    ) -> Result<(), ShardError> {
        let EndedSession { facts, calibration, start, pseudonymous, files, mut fights, watches } = ended;
        let Options { settings, selection, depth, .. } = options;
        let has_flags = settings.check().raises_flags();
        if (fights.is_empty() && !has_flags) || *depth == Depth::Inspect || !selection.wants_session(&facts) {
            return Ok(store.discard(fights.into_iter().map(|(fight, _)| fight.handle).chain(watches))?);
        }
        fights.sort_by_key(|(fight, _)| fight.first_attack);

        let calibration = match calibration.filter(|stored| stored.holds_for(settings)) {
            Some(stored) => stored,
            None => {
                let mut sample = Sample::default();
                for (fight, _) in &mut fights {
                    if !sample.is_full() {
                        sample.add(&*store.read(&mut fight.handle)?, &facts, settings);
                    }
                }
                sample.calibrate(&facts, settings)
            }
        };

        // Every record carries the session's verdict, so every fight is examined before any is reported.
        let (mut survey, mut kept, mut weight) = (Survey::new(facts, calibration, settings), Vec::new(), 0);
        let (mut starts, is_alone) = (Vec::with_capacity(fights.len()), fights.len() == 1);
        for (place, (fight, _)) in fights.iter_mut().enumerate() {
            let fight = store.read(&mut fight.handle)?;
            starts.push(fight.first_attack().at);
            let examined = survey.add(&fight, place, settings);
            weight += examined.weight();
            if weight <= MOST_KEPT || is_alone {
                kept.push(examined);
            }
        }
        // A watch is saved with the last fight that starts before it, or else with the first.
        let mut carried: BTreeMap<usize, Vec<S::Handle>> = BTreeMap::new();
        for mut handle in watches {
            let watch = store.read(&mut handle)?;
            survey.watch(&watch, None, settings);
            let place = starts.partition_point(|&start| start < watch.mouse_overs()[0].at).saturating_sub(1);
            if *depth == Depth::Trace && !fights.is_empty() {
                carried.entry(place).or_default().push(handle);
            } else {
                store.discard([handle])?;
            }
        }
        let (session, raised) = survey.finish(start, settings);
        let (session, mut kept) = (Arc::new(session), kept.into_iter());
        let mut flags_by_fight = BTreeMap::new();
        if has_flags {
            let locate = |place: Option<usize>| {
                (place.map_or(&files, |place| &fights[place].1).clone(), place.map(|place| first_number + place as u64))
            };
            let is_absent = settings.check().is_absent(&session.facts);
            let report = FlagReport::new(&session.facts, is_absent, raised, selection, locate);
            flags_by_fight = report.by_fight();
            emit(ShardOutput::Flags(Box::new(report)))?;
        }

        for ((place, number), (fight, files)) in (first_number..).enumerate().zip(fights) {
            let examined = kept.next();
            let mut fight = store.take(fight.handle)?;
            for handle in carried.remove(&place).unwrap_or_default() {
                fight.detail.get_or_insert_default().watches.push(store.take(handle)?);
            }
            if !selection.wants_fight(&fight) {
                continue;
            }
            let fingerprints = fight.fingerprints();
            let trackers = self.trackers(settings)?;
            let examined = examined.unwrap_or_else(|| session.examine(&fight, settings));
            let FightAudit { attacks, arrivals, lerp_rules } =
                audit_fight(&fight, examined, &session, settings, trackers)?;
            let player = &session.facts.attacker;
            let report = FightReport {
                number,
                session: Arc::clone(&session),
                session_start: start,
                files,
                pseudonymous,
                attacker: if fight.guest == 0 { player.clone() } else { format!("{player} (guest {})", fight.guest) },
                target: fight.target.clone(),
                target_is_player: fight.target_is_player,
                target_id: fight.target_id,
                tally: tally(&attacks, settings, trackers.len() - Builtin::VARIANTS.len()),
                attacks,
                flags: flags_by_fight.remove(&number).unwrap_or_default(),
                lerp_rules,
                trace: (*depth == Depth::Trace).then_some((fight, arrivals)),
            };
            emit(ShardOutput::Fight(Box::new(report), fingerprints))?;
        }
        Ok(())
    }

    fn trackers(&mut self, settings: &Settings) -> Result<&mut [Box<dyn Tracker>], TrackerError> {
        Ok(match &mut self.trackers {
            Some(trackers) => trackers,
            none => none.insert(builtin_trackers(settings).into_iter().chain(self.extra.start()?).collect()),
        })
    }

    /// Stops the trackers, some of whose faults show only then.
    pub(crate) fn finish(self) -> Result<(), TrackerError> {
        self.trackers.into_iter().flatten().try_for_each(|mut tracker| tracker.finish())
    }
}
