//! Whether an attack can be judged.

/// Whether an attack was judged, and if not, why.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Status {
    Judged,
    SizeAssumed,
    NoClick,
    InvalidClick,
    Gap,
    WarmingUp,
    UnknownTarget,
    UnknownSize,
    UnknownBase,
    Mounted,
    CustomHitbox,
    SplitScreen,
    SparseProbes,
    NoAcks,
    CheckAbsent,
    NotRecorded,
}

impl Status {
    pub fn is_unverifiable(self) -> bool {
        !matches!(self, Status::Judged | Status::SizeAssumed)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Status::Judged => "judged",
            Status::SizeAssumed => {
                "a gap may have hidden a change of size, or the scale may count twice, so the last size sent is used"
            }
            Status::NoClick => "the client sent no click position, as the game does before 1.26.30",
            Status::InvalidClick => "the click or the attacker's position is not a number",
            Status::Gap => "the capture missed something, and the trackers had not converged again",
            Status::WarmingUp => "the target's earlier movement is unknown, and the trackers had not converged yet",
            Status::UnknownTarget => {
                "the server had confirmed no spawn or position for the target, or had confirmed its removal"
            }
            Status::UnknownSize => "the target is a mob whose size was never sent",
            Status::UnknownBase => {
                "the target is a minecart, boat, TNT, falling block or sleeper, which servers send at different heights"
            }
            Status::Mounted => "the target is placed by what it rides, or has just got off",
            Status::CustomHitbox => "the target has custom hit boxes",
            Status::SplitScreen => "a split-screen guest attacked, and what guests are shown is undocumented",
            Status::SparseProbes => "the server sent too few latency probes to show when the client had each move",
            Status::NoAcks => "transport acknowledgements were asked for, and a proxy log has none",
            Status::CheckAbsent => "the check was not in this session, which lacks the latency probes that it sends",
            Status::NotRecorded => "the fight file is of version 1, which lacks what the check measures",
        }
    }
}
