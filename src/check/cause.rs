//! The causes that a foul can have.

/// Why a recorded foul fired.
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
pub enum Cause {
    TrackerAhead,
    TrackerBehind,
    LateAck,
    ThinPadding,
    RelativeClick,
    Precision,
    StrictReach,
    Uncertain,
    Unexplained,
}

impl Cause {
    pub fn meaning(self) -> &'static str {
        match self {
            Cause::TrackerAhead => "the click fits the client's own box, which was newer than the server's two",
            Cause::TrackerBehind => "the click fits the client's own box, which was older than the server's two",
            Cause::LateAck => "it would have passed had the server confirmed what the client already held",
            Cause::ThinPadding => "it would have passed had the server padded the box as much as the client does",
            Cause::RelativeClick => "the client sent the click relative to the target's feet, not in world coordinates",
            Cause::Precision => "32-bit floats are too coarse this far from the origin",
            Cause::StrictReach => "the hit was within the game's reach, which the check measures more strictly",
            Cause::Uncertain => {
                "an honest client could have held a box there, but the evidence does not show that it did"
            }
            Cause::Unexplained => "the click is proven to be outside any box that an honest client can have held",
        }
    }
}
