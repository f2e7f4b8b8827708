//! The verdict on a player, from what their attacks show.

use crate::replay::client::Standing;
use crate::replay::{ClickKind, Extent, Reach, Status};
use crate::timeline::Doubt;
use serde::Serialize;

/// One or two proven hits could be a fault in the capture, or in what is known of honest clients.
pub(crate) const LEAST_PROVEN: u64 = 3;
pub(crate) const LEAST_JUDGED_PERCENT: u64 = 90;
/// With this many clicks on the box, a client that is off it on one swing in four would have shown that 99 times in 100.
pub(crate) const LEAST_ON_BOX: u64 = 16;
/// The search loses a few of an honest client's clicks to stalls and resends, but not this many.
pub(crate) const MOST_OFF_BOX_PERCENT: u64 = 5;
/// A teleport or a stale aim makes a few honest hits look too long, but not this many.
pub(crate) const MOST_UNSURE_REACH_PERCENT: u64 = 5;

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
    UnknownReach,
    UnsureReach,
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
    /// Judged hits that are proven to be off every honest box, or beyond reach.
    pub proven: u64,
    /// The largest padding that clicks were proven to lie on, if that is larger than the game's.
    pub larger_padding: Option<f64>,
    /// The proven hits that are beyond reach, and the longest distance that is proven.
    pub beyond_reach: u64,
    pub longest_reach: Option<f64>,
    /// Hits beyond survival mode's reach that cannot be held against a limit, and the foremost reason.
    pub unknown_reach: u64,
    pub reach_doubt: Option<Doubt>,
    /// Judged hits that look too long, but whose camera may have been nearer.
    pub unsure_reach: u64,
}

impl Findings {
    pub(super) fn add(&mut self, status: Status, click: ClickKind, standing: Standing, reach: Option<Reach>) {
        self.attacks += 1;
        self.without_click += u64::from(status == Status::NoClick);
        match reach.map(|reach| reach.extent) {
            Some(Extent::Beyond { at_least, .. }) => {
                // Rounded down, so that no more is claimed than is proven.
                let longest_reach = Some((at_least * 1e3).floor() / 1e3);
                self.merge(&Findings { beyond_reach: 1, longest_reach, ..Findings::default() });
            }
            Some(Extent::Unknown(doubt)) => {
                self.merge(&Findings { unknown_reach: 1, reach_doubt: Some(doubt), ..Findings::default() });
            }
            Some(Extent::Unsure) => self.unsure_reach += u64::from(status == Status::Judged),
            Some(Extent::Within) | None => {}
        }
        if status != Status::Judged {
            return;
        }
        self.judged += 1;
        match (standing, click) {
            _ if reach.and_then(Reach::proven).is_some() => self.proven += 1,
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
        self.beyond_reach += other.beyond_reach;
        self.longest_reach = self.longest_reach.into_iter().chain(other.longest_reach).reduce(f64::max);
        self.unknown_reach += other.unknown_reach;
        self.reach_doubt = self.reach_doubt.into_iter().chain(other.reach_doubt).min();
        self.unsure_reach += other.unsure_reach;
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
        } else if self.unknown_reach > 0 {
            Ground::UnknownReach
        } else if self.unsure_reach * 100 > self.judged * MOST_UNSURE_REACH_PERCENT {
            Ground::UnsureReach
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
