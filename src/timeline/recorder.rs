//! Keeps the last seconds of what goes into a fight's [`Detail`].

use super::probes::Probe;
use super::{Detail, Input, MouseOver, Notice, NoticeKind, Pose};
use crate::bedrock::packets::{ClientInput, InputFlag, MoveForm, Movement};
use crate::model::{Moment, RuntimeId, Timestamp};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::rc::Rc;

/// Each input and notice is kept with the probe that follows it.
#[derive(Debug, Default)]
pub(super) struct Recorder {
    pub own_id: Option<RuntimeId>,
    /// In step with the timeline's ticks.
    inputs: VecDeque<(Option<Input>, Rc<Probe>)>,
    notices: VecDeque<(NoticeKind, Moment, Rc<Probe>)>,
    /// Those that no fight or watch has taken yet. No list is empty.
    mouse_overs: BTreeMap<RuntimeId, Vec<MouseOver>>,
    first_attack: Option<u32>,
}

impl Recorder {
    pub(super) fn input(&mut self, input: &ClientInput, pose: Option<Pose>, next_probe: &Rc<Probe>) {
        let ClientInput { position, rotation, aim, flags, touch, .. } = *input;
        let sneak_held = flags.has(InputFlag::StartSneaking)
            || (flags.has(InputFlag::SneakDown) && !flags.has(InputFlag::StopSneaking));
        let first_attack = self.first_attack.take();
        let pose = pose.filter(|_| rotation.direction().is_finite());
        let input =
            pose.map(|pose| Input { position, rotation, aim, pose, sneak_held, touch, first_attack, echo: None });
        self.inputs.push_back((input, Rc::clone(next_probe)));
    }

    pub(super) fn attack_on_player(&mut self, number: u32) {
        self.first_attack.get_or_insert(number);
    }

    pub(super) fn mouse_over(&mut self, target: RuntimeId, mouse_over: MouseOver) {
        self.mouse_overs.entry(target).or_default().push(mouse_over);
    }

    pub(super) fn notice(&mut self, kind: NoticeKind, sent: Moment, next_probe: &Rc<Probe>) {
        self.notices.push_back((kind, sent, Rc::clone(next_probe)));
    }

    /// What a move says of the attacker, if anything. `is_named` is whether its actor's spawn was seen.
    pub(super) fn placement(&self, movement: &Movement, is_named: bool) -> Option<NoticeKind> {
        let places = movement.form.is_of_player() || (movement.form == MoveForm::Absolute && movement.teleport);
        match self.own_id {
            Some(own) => (places && own == movement.actor).then_some(NoticeKind::Teleport),
            None => (places && movement.teleport && !is_named).then_some(NoticeKind::PossibleTeleport),
        }
    }

    /// Each target that has mouse-overs waiting, and the time of the first.
    pub(super) fn waiting(&self) -> impl Iterator<Item = (RuntimeId, Timestamp)> {
        self.mouse_overs.iter().map(|(&target, all)| (target, all[0].at.time))
    }

    pub(super) fn take_mouse_overs(&mut self, target: RuntimeId, is_taken: impl Fn(Moment) -> bool) -> Vec<MouseOver> {
        let Some(all) = self.mouse_overs.get_mut(&target) else { return Vec::new() };
        let taken = all.extract_if(.., |mouse_over| is_taken(mouse_over.at)).collect();
        if all.is_empty() {
            self.mouse_overs.remove(&target);
        }
        taken
    }

    /// The inputs at these places among the ticks, and the notices of that time.
    pub(super) fn detail(&self, ticks: Range<usize>, start: Timestamp, end: Timestamp) -> Detail {
        let echo = |probe: &Probe| probe.answered.get().copied();
        let inputs =
            self.inputs.range(ticks).map(|(input, probe)| input.map(|input| Input { echo: echo(probe), ..input }));
        let notices = self.notices.range(self.obsolete_notices(start)..).take_while(|notice| notice.1.time <= end);
        Detail {
            inputs: inputs.collect(),
            notices: notices.map(|&(kind, sent, ref probe)| Notice { kind, sent, echo: echo(probe) }).collect(),
            ..Detail::default()
        }
    }

    /// The last from before `time` still counts, since a client may send no input for long after it joins.
    fn obsolete_notices(&self, time: Timestamp) -> usize {
        self.notices.partition_point(|notice| notice.1.time < time).saturating_sub(1)
    }

    /// Keeps the last `ticks` inputs, and returns how many notices and mouse-overs are left.
    pub(super) fn forget(&mut self, ticks: usize, before: Timestamp) -> usize {
        self.inputs.drain(..self.inputs.len() - ticks);
        self.notices.drain(..self.obsolete_notices(before));
        self.notices.len() + self.mouse_overs.values().map(Vec::len).sum::<usize>()
    }
}
