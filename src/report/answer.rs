//! The run's answer in one sentence, which always says how much of the evidence was judged.

use super::Summary;
use crate::check::Cause;
use crate::settings::Settings;
use serde::Serialize;

/// The least share of a session's attacks, in percent, that must be judged before anything is cleared.
pub(crate) const ENOUGH_JUDGED: u64 = 90;

pub(crate) const NO_FOULS: &str = "No judged attack is a foul.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tone {
    Explained,
    Unexplained,
    None,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Answer {
    pub tone: Tone,
    pub sentence: String,
}

pub(crate) fn answer(summary: &Summary, settings: &Settings) -> Answer {
    let tally = &summary.tally;
    let has = |cause| settings.shown_rules().iter().any(|&rule| tally.recorded[rule].count(cause) > 0);
    let has_fouls = settings.shown_rules().iter().any(|&rule| tally.recorded[rule].fouls > 0);
    let (tone, finding) = if tally.attacks == 0 {
        (Tone::None, "No attacks were found, so this is no evidence either way.")
    } else if tally.judged == 0 {
        (Tone::None, "No attack could be judged, so this is no evidence either way.")
    } else if has(Cause::Unexplained) {
        (Tone::Unexplained, "Some fouls are unexplained. That is evidence and not proof.")
    } else if summary.has_unread_input {
        (Tone::None, "Part of the input could not be read, so this clears nobody.")
    } else if summary.thinly_judged_sessions > 0 {
        (Tone::None, "Too little of a session could be judged, so this clears nobody.")
    } else if has(Cause::Uncertain) {
        (Tone::None, "No foul is unexplained, though for some the cause is uncertain.")
    } else if has_fouls {
        (Tone::Explained, "Every recorded foul has a cause that honest play produces.")
    } else {
        (Tone::Explained, NO_FOULS)
    };
    // Rounded down, so that 100% means all.
    let sentence = match (tally.judged * 100).checked_div(tally.attacks) {
        Some(percent) => format!("{finding} Judged: {} of {} ({percent}%).", tally.judged, tally.attacks),
        None => finding.to_owned(),
    };
    Answer { tone, sentence }
}
