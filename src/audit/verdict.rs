//! The verdict on a player, from what their attacks show.

use crate::replay::client::Standing;
use crate::replay::{ClickKind, Status};
use serde::Serialize;

/// One or two proven hits could be a fault in the capture, or in what is known of honest clients.
pub(crate) const LEAST_PROVEN: u64 = 3;
pub(crate) const LEAST_JUDGED_PERCENT: u64 = 90;
/// With this many clicks on the box, a client that is off it on one swing in four would have shown that 99 times in 100.
pub(crate) const LEAST_ON_BOX: u64 = 16;
/// The search loses a few of an honest client's clicks to stalls and resends, but not this many.
pub(crate) const MOST_OFF_BOX_PERCENT: u64 = 5;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Verdict {
    Explained,
    Inconclusive,
    Unexplained,
}

/// Why a verdict is what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    ProvenHits,
    ClicksFit,
    TooFewProven,
    NoClicks,
    TooFewJudged,
    OffEveryBox,
    TooFewClicks,
}

/// Counts over a player's attacks. Those of several sessions add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    pub attacks: u64,
    pub judged: u64,
    /// Attacks that carry no click position.
    pub without_click: u64,
    /// Judged clicks on the surface of an honest client's box.
    pub on_box: u64,
    /// Judged clicks that are neither on such a box nor proven to be off every one.
    pub off_box: u64,
    pub proven: u64,
    /// The largest padding that clicks were proven to lie on, if that is larger than the game's.
    pub larger_padding: Option<f64>,
}

impl Findings {
    pub(super) fn add(&mut self, status: Status, click: ClickKind, standing: Standing) {
        self.attacks += 1;
        self.without_click += u64::from(status == Status::NoClick);
        if status != Status::Judged {
            return;
        }
        self.judged += 1;
        match (standing, click) {
            (Standing::Outside(_), _) => self.proven += 1,
            (Standing::OnBoxOf(_), ClickKind::World) => self.on_box += 1,
            (Standing::Unsure, ClickKind::World | ClickKind::Eye) => self.off_box += 1,
            // A camera inside the box, or a click relative to it, would be the same on a box of any size or place.
            _ => {}
        }
    }

    pub fn merge(&mut self, other: &Findings) {
        self.attacks += other.attacks;
        self.judged += other.judged;
        self.without_click += other.without_click;
        self.on_box += other.on_box;
        self.off_box += other.off_box;
        self.proven += other.proven;
        self.larger_padding = self.larger_padding.into_iter().chain(other.larger_padding).reduce(f64::max);
    }

    pub fn ground(&self) -> Ground {
        if self.proven >= LEAST_PROVEN {
            Ground::ProvenHits
        } else if self.proven > 0 {
            Ground::TooFewProven
        } else if self.judged * 100 < self.attacks * LEAST_JUDGED_PERCENT {
            let is_mostly_clickless = self.without_click * 2 > self.attacks - self.judged;
            if is_mostly_clickless { Ground::NoClicks } else { Ground::TooFewJudged }
        } else if self.on_box + self.off_box < LEAST_ON_BOX {
            Ground::TooFewClicks
        } else if self.off_box * 100 > (self.on_box + self.off_box) * MOST_OFF_BOX_PERCENT {
            Ground::OffEveryBox
        } else {
            Ground::ClicksFit
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self.ground() {
            Ground::ProvenHits => Verdict::Unexplained,
            Ground::ClicksFit => Verdict::Explained,
            _ => Verdict::Inconclusive,
        }
    }
}
