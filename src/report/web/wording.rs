//! The page's labels, and the sentences that would otherwise be stored once for every fight or foul.

use crate::audit::verdict::Verdict;
use crate::check::{Cause, Subject};
use crate::replay::client::Proof;

/// What a verdict means for whoever has to decide.
pub(super) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Unexplained => "Hits landed where no known honest game could have put them.",
        Verdict::Inconclusive => "This evidence neither clears nor accuses the player.",
        Verdict::Explained => "Honest play accounts for this player’s hits.",
    }
}

/// A heading for a foul, and its cause for a reader who knows the game and not the network.
pub(super) fn cause(cause: Cause) -> (&'static str, &'static str) {
    const HONEST: &str = "Flagged, with an honest explanation";
    match cause {
        Cause::TrackerAhead => (HONEST, "The player’s game had the target further along its path than the server did."),
        Cause::TrackerBehind => (HONEST, "The player’s game still had the target where it was a moment earlier."),
        Cause::LateAck => {
            (HONEST, "The player’s game had already seen the target move, and the server did not know yet.")
        }
        Cause::ThinPadding => (HONEST, "The server’s box is smaller than the one that the game lets players hit."),
        Cause::RelativeClick => {
            ("Flagged, but proof of nothing", "The player’s game reports its hits in a way that the check misreads.")
        }
        Cause::StrictReach => (HONEST, "The hit was within the game’s reach, and the check allows less."),
        Cause::Precision => (HONEST, "This far from the world’s centre, positions are rounded too coarsely."),
        Cause::Uncertain => {
            ("Flagged, but proof of nothing", "An honest game could have made this hit, but nothing shows that it did.")
        }
        Cause::Unexplained => ("Flagged", "The hit is outside any box that an honest game can have had."),
    }
}

pub(super) fn proof(proof: Proof) -> &'static str {
    match proof {
        Proof::OutOfBounds => {
            "The hit is outside every place where the player’s game can have had the target, even allowing for lag."
        }
        Proof::LargerBox => "It is one of many hits that land exactly on a hitbox larger than the game’s.",
        Proof::LongReach => "The hit is further from the player than the game lets anyone reach.",
    }
}

pub(super) const GLOSSARY: &[(&str, &str)] = &[
    ("Foul", "A hit that the server’s check flags. Lag makes honest players foul too, so a foul alone accuses nobody."),
    ("Proven hit", "A hit that no known honest game could have made. Only these count against a player."),
    ("Judged", "The recording holds enough to measure the attack. One that is not judged counts neither way."),
    ("Box", "The hitbox: the space around the target in which a hit counts."),
    ("Client, click", "The player’s game, and the exact spot that it says was hit."),
    (
        "snap, lerp",
        "Two ways in which an honest game follows a target: by jumping to each new position, or by gliding.",
    ),
    ("Session", "One stay on the server, from joining to leaving."),
];

/// For a check that raises flags, these come before the other terms, or in their place.
pub(super) const FLAG_GLOSSARY: &[(&str, &str)] = &[
    ("Foul", "One failed measurement. Lag makes honest players foul too, so a foul alone accuses nobody."),
    ("Flag", "What the check reports to the server’s staff once a player’s fouls add up."),
    ("Mouse-over", "The spot on a target that the player’s game says the crosshair is on, with or without an attack."),
];

/// The same for [`WORDING`].
pub(super) const FLAG_WORDING: &[(&str, &str)] = &[
    ("flags", "Flags"),
    ("flagged", "The check raises a flag here."),
    ("passed", "No foul"),
    ("not_measured", "Not measured by this rule"),
    ("rule", "Rule"),
    ("footer", "Lengths are in blocks. Made by hitaudit {version}."),
];

/// What takes the place of phrases in [`WORDING`] under one rule.
pub(super) fn of_subject(subject: Subject) -> &'static [(&'static str, &'static str)] {
    match subject {
        Subject::Click => &[],
        Subject::MouseOver => &[(
            "recorded_foul",
            "Foul {number}: the mouse-over before it was {amount} blocks outside the server’s box, under {rule}.",
        )],
        Subject::Reach => &[
            ("recorded_foul", "Foul {number}: the target was {amount} blocks further away than {rule} allows."),
            ("deviation_axis", "Blocks beyond the limit (log scale)"),
            ("threshold", "anything beyond the limit is a foul"),
        ],
    }
}

/// By name. The script fills each `{slot}` with a value that is ready to show.
pub(crate) const WORDING: &[(&str, &str)] = &[
    ("title", "hitaudit report"),
    ("tab", "{subject} · hitaudit report"),
    ("attack_tab", "{name}, attack {number}"),
    ("players", "Players, worst first"),
    ("player", "Player"),
    ("worst_hit", "See the worst hit"),
    ("their_attacks", "See the attacks"),
    ("back", "All players"),
    ("caution", "A foul alone accuses nobody: lag makes honest players foul too. The verdicts go by proof."),
    ("glossary", "What the words mean"),
    ("columns", "What the columns mean"),
    ("figures", "The figures behind the verdicts"),
    ("check_quality", "What the check flags and catches"),
    ("by_player", "Fouls by player"),
    ("not_here", "This page does not hold what that address names."),
    ("no_fights", "None of this player’s attacks is on this page."),
    ("counts", "Fouls recorded, and fouls that each tracker would have drawn"),
    ("fits", "What the client fits"),
    ("causes", "Why the recorded fouls fired"),
    ("matched_rows", "Matched rows"),
    ("settings", "Settings"),
    (
        "footer",
        "Lengths are in blocks. The check’s source is private, so its boxes, padding, ack and CPS are assumed. \
         Made by hitaudit {version}.",
    ),
    ("previous", "Previous"),
    ("next", "Next"),
    ("position", "{first}–{last} of {total}"),
    ("fights", "Fights"),
    ("own_fights", "This player’s fights"),
    ("search", "Find a name"),
    ("no_such_name", "No name has that in it."),
    ("rule", "The server checks"),
    ("lists", "Show"),
    ("fouls", "Fouls"),
    ("attacks", "Attacks"),
    ("help", "Choose a row or a dot to see that attack. In the table, the arrow keys move and a heading sorts."),
    ("proven", "No known honest game could have made this hit"),
    ("passed", "Not flagged"),
    ("not_judged", "Not judged, so it counts neither way"),
    ("recorded_foul", "Foul {number}: it landed {amount} blocks outside the server’s box, under {rule}."),
    ("no_foul", "The check lets it pass under {rule}."),
    ("replayed_foul", "Replayed by {name}, it would have landed {amount} blocks outside."),
    ("attack", "Attack {number} on {target} · {time} UTC · frame {frame}"),
    ("estimated", "The trackers’ boxes rest on estimated arrival times."),
    ("chart", "Deviation of each attack over time, under {rule}. The table lists the same attacks."),
    ("deviation_axis", "Blocks outside the server’s box (log scale)"),
    ("time_axis", "Seconds from the fight’s first attack"),
    ("threshold", "threshold: above {threshold} is a foul"),
    ("zoom", "zoom in on the chosen attack"),
    ("miss_lane", "{name} miss"),
    ("unverifiable_lane", "unverifiable"),
    ("size_assumed_lane", "size-assumed"),
    ("scene", "Attack {number} on {target}, from above"),
    ("from_above", "{target} from above"),
    ("older", "older"),
    ("newer", "newer"),
    ("camera", "camera"),
    ("east", "+x (east)"),
    ("south", "+z (south)"),
    ("one_block", "{length} block"),
    ("many_blocks", "{length} blocks"),
    ("server_boxes", "where the server had the target"),
    ("swept_boxes", "where the server had the target, swept"),
    ("recorded_click", "where the hit landed"),
    ("deviation", "how far outside"),
    ("ray", "the player’s aim, from {distance} blocks away"),
    ("aim", "the player’s aim"),
    ("show_trackers", "Also draw an honest game’s boxes"),
    ("tracker_hit", "{name} box and click"),
    ("tracker_missed", "{name} box (missed)"),
    (
        "vertical",
        "This deviation is mostly vertical, which a view from above cannot show: the click is {height} the box.",
    ),
    ("too_far", "Too far away to draw: {things}."),
    ("confirmed_box", "the {name} confirmed box"),
    ("tracker_box", "the {name} box"),
    ("click", "the {name} click"),
];
