//! The run's answer, from its players' verdicts. It always says how much of the evidence was judged.

use super::Summary;
use super::numbers::counted;
use crate::audit::verdict::Verdict;
use serde::Serialize;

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
    /// The sentence in its two parts, for a format that sets them apart.
    #[serde(skip)]
    pub headline: Headline,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Headline {
    finding: String,
    judged: Option<String>,
}

pub(crate) fn answer(summary: &Summary) -> Answer {
    let Summary { tally, players, .. } = summary;
    let share_with = |verdict| {
        let count = players.with_verdict(verdict).count();
        (count > 0).then(|| format!("{count} of {}", counted(players.len() as u64, "player")))
    };
    let (tone, finding) = if tally.attacks == 0 {
        (Tone::None, "No attacks were found, so this is no evidence either way.".to_owned())
    } else if let Some(share) = share_with(Verdict::Unexplained) {
        (Tone::Unexplained, format!("No known honest client explains the hits of {share}."))
    } else if tally.judged == 0 {
        (Tone::None, "No attack could be judged, so this is no evidence either way.".to_owned())
    } else if players.has_unread_input() {
        (Tone::None, "No player is unexplained, but part of the input could not be read.".to_owned())
    } else if let Some(share) = share_with(Verdict::Inconclusive) {
        (Tone::None, format!("No player is unexplained, but the evidence is inconclusive for {share}."))
    } else {
        (Tone::Explained, "Honest play explains every player's clicks.".to_owned())
    };
    // Rounded down, so that 100% means all.
    let percent = (tally.judged * 100).checked_div(tally.attacks);
    let judged = percent.map(|percent| format!("Judged: {} of {} ({percent}%).", tally.judged, tally.attacks));
    let sentence = judged.as_ref().map_or_else(|| finding.clone(), |judged| format!("{finding} {judged}"));
    Answer { tone, sentence, headline: Headline { finding, judged } }
}
