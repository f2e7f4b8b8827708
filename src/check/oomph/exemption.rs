//! The inputs at which Oomph does not measure reach, because it is not sure where the attacker is.

use super::Applies;
use crate::model::{Moment, Span};
use crate::timeline::{Detail, Fight, GapKind, NoticeKind};
use std::ops::Range;

const TELEPORT_TICKS: usize = 20;
/// By then a teleport or a correction that a gap hid has been answered.
const ANSWERED_WITHIN: Span = Span::seconds(1);

/// For each tick, whether the reach rules apply to an attack that is measured at it. `None` where Oomph does not
/// even take the distances.
pub(super) fn by_tick(fight: &Fight, detail: &Detail) -> Vec<Option<Applies>> {
    let ticks = &fight.ticks;
    let before = |moment: Option<Moment>| moment.map_or(ticks.len(), |it| ticks.partition_point(|tick| tick.at < it));
    let mut all = vec![Some(Applies::Yes); ticks.len()];
    let mut lower = |range: Range<usize>, to: Option<Applies>| {
        all.iter_mut().take(range.end).skip(range.start).for_each(|applies| *applies = to.min(*applies));
    };
    for notice in &detail.notices {
        let answered = before(notice.echo);
        match notice.kind {
            NoticeKind::Teleport => lower(answered..answered + TELEPORT_TICKS, Some(Applies::No)),
            NoticeKind::PossibleTeleport => lower(answered..answered + TELEPORT_TICKS, Some(Applies::Unlikely)),
            NoticeKind::Correction(number) => {
                let sent = before(Some(notice.sent));
                let corrected = ticks[..sent].iter().rposition(|tick| tick.number == number).unwrap_or(sent);
                lower(corrected..answered, None);
                // Until the client has the correction, each input is as wrong as the first. Oomph waits for an answer
                // to each of those too, though it sends nothing for them.
                let last_wrong = answered.checked_sub(1).and_then(|tick| detail.inputs[tick]);
                let cleared = last_wrong.map_or(answered, |input| before(input.echo));
                lower(answered..cleared, Some(Applies::Unlikely));
                // A knockback in the next tick would hold the exemption over it.
                lower(cleared..cleared + 1, Some(Applies::Likely));
            }
        }
    }
    for gap in fight.gaps.iter().filter(|gap| gap.kind != GapKind::Ack) {
        let [start, end] =
            [gap.since, gap.until.time + ANSWERED_WITHIN].map(|it| ticks.partition_point(|tick| tick.at.time < it));
        if end > 0 {
            lower(start..end + TELEPORT_TICKS, Some(Applies::Likely));
        }
    }
    all
}
