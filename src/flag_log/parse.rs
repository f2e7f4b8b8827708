//! Finds the flags in Oomph's log.

use super::fields::Fields;
use super::stamp::Stamp;
use crate::check::Rule;
use crate::foul_table::without_colour;
use crate::model::Span;

const DAY: Span = Span::seconds(24 * 3600);
/// Hitbox A logs `amt`, which is this plus twice the distance.
const AMOUNT_BASE: f64 = 0.6;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum LogError {
    #[error(
        "it has no lines such as `time=... msg=\"failed detection\" ign=Alex dtc=Reach subDtc=A`, as Oomph logs them"
    )]
    NoFlags,
    #[error("line {0} has no time with seconds, which is what ties a flag to its packet")]
    NoTime(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LoggedFlag {
    /// From 1.
    pub line: usize,
    pub stamp: Stamp,
    pub player: String,
    pub rule: Rule,
    /// In blocks, if the line gives it.
    pub distance: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FlagLog {
    pub flags: Vec<LoggedFlag>,
    /// Flags of detections that are not replayed.
    pub others: u64,
    /// Lines that announce a flag and break off before they say whose or which.
    pub incomplete: u64,
}

/// Each line that announces a flag, after its number.
fn flag_lines(text: &str) -> impl Iterator<Item = (usize, Fields)> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    lines.filter(|(_, line)| line.contains("failed detection")).filter_map(|(number, line)| {
        let fields = Fields::of(&without_colour(line));
        // Chat and other messages can quote a flag.
        let is_flag =
            fields.get("msg").map_or(fields.prefix.contains("failed detection"), |own| own == "failed detection");
        is_flag.then_some((number, fields))
    })
}

impl FlagLog {
    pub(crate) fn is_one(text: &str) -> bool {
        flag_lines(text).any(|(_, fields)| fields.get("dtc").is_some())
    }

    /// Keeps the flags whose detection is the title of one of the `rules`.
    pub(crate) fn parse(text: &str, rules: &[Rule]) -> Result<FlagLog, LogError> {
        let (mut log, mut midnights) = (FlagLog::default(), Span::ZERO);
        for (line, fields) in flag_lines(text) {
            let [Some(player), Some(kind), Some(letter)] =
                ["ign", "dtc", "subDtc"].map(|key| fields.get(key).filter(|value| !value.is_empty()))
            else {
                log.incomplete += 1;
                continue;
            };
            let Some(&rule) = rules.iter().find(|rule| rule.title.split_once(' ') == Some((kind, letter))) else {
                log.others += 1;
                continue;
            };
            let stamp = fields.get("time").and_then(Stamp::find).or_else(|| Stamp::find(&fields.prefix));
            let mut stamp = stamp.ok_or(LogError::NoTime(line))?;
            if !stamp.has_date {
                let last = log.flags.last().map(|last| last.stamp).filter(|last| !last.has_date);
                if last.is_some_and(|last| last.time - (stamp.time + midnights) > DAY / 2) {
                    midnights = midnights + DAY;
                }
                stamp.time = stamp.time + midnights;
            }
            log.flags.push(LoggedFlag { line, stamp, player: player.to_owned(), rule, distance: distance(&fields) });
        }
        if log.flags.is_empty() && log.others == 0 { Err(LogError::NoFlags) } else { Ok(log) }
    }
}

fn distance(fields: &Fields) -> Option<f64> {
    // Without its closing bracket the line was cut short, perhaps within the number.
    let data = Fields::of_text(fields.get("data")?.strip_suffix(']')?);
    let amount = data.get("amt")?.parse().ok().filter(|amount: &f64| amount.is_finite())?;
    Some((amount - AMOUNT_BASE) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: [Rule; 2] = [Rule::new::<0>("hitbox_a", "Hitbox A", ""), Rule::new::<1>("reach_a", "Reach A", "")];
    const REST: &str = r#"ign="Big Bot" dtc=Hitbox subDtc=A vl=1 data="[amt=1.1 latency=49ms]""#;

    fn only(text: &str) -> LoggedFlag {
        let [flag] = FlagLog::parse(text, &RULES).unwrap().flags.try_into().expect(text);
        assert_eq!((flag.player.as_str(), flag.rule), ("Big Bot", RULES[0]), "{text}");
        assert!((flag.distance.expect(text) - 0.25).abs() < 1e-9, "{text}");
        flag
    }

    #[test]
    fn every_way_of_saving_a_line_gives_the_same_flag() {
        let plain = format!(r#"time=2027-01-05T21:14:45.396Z level=WARN msg="failed detection" {REST}"#);
        let json = r#"{"time":"2027-01-05T21:14:45.396Z","level":"WARN","msg":"failed detection","ign":"Big Bot","dtc":"Hitbox","subDtc":"A","vl":1,"data":"[amt=1.1 latency=49ms]"}"#;
        let docker = |line: &str| serde_json::json!({ "time": "2027-01-05T21:14:45.401Z", "log": format!("{line}\n") });
        for text in [
            plain.clone(),
            json.to_owned(),
            docker(&plain).to_string(),
            docker(json).to_string(),
            format!("starting\r\n\r\n{plain}\r\n"),
            format!("Jan 05 22:14:46 host proxy[41]: {plain}"),
            format!("proxy-1  |{plain}"),
            plain.replace("21:14:45.396Z", "23:44:45.396+02:30"),
            plain.replace("21:14:45.396Z", "14:14:45.396-0700"),
            plain.replace("Big Bot", r"Big\x20B\u006ft"),
            plain.replace("ign=", "\x1b[2mign=\x1b[0m").replace("level=", "§elevel="),
            format!("2027/01/05 21:14:45.396 WARN failed detection {REST}"),
            format!("\x1b[2m2027-01-05 21:14:45,396\x1b[0m \x1b[93mWRN\x1b[0m failed detection {REST}"),
            format!("{plain}\ntime=2027-01-05T21:14:46Z msg=\"punishment issued\" ign=A dtc=Hitbox subDtc=A"),
            format!("{plain}\ntime=2027-01-05T21:14:46Z msg=chat text=\"failed detection ign=A dtc=Reach subDtc=A\""),
        ] {
            let stamp = only(&text).stamp;
            assert_eq!(stamp.time.to_string(), "2027-01-05T21:14:45.396000Z", "{text}");
            assert_eq!((stamp.resolution, stamp.has_date), (Span::millis(1), true), "{text}");
        }
    }

    #[test]
    fn a_time_without_a_date_runs_on_past_midnight() {
        let text = format!("[23:59:59] failed detection {REST}\nJan  6 00:00:01 WRN failed detection {REST}");
        let flags = FlagLog::parse(&text, &RULES).unwrap().flags;
        assert_eq!(flags[1].stamp.time - flags[0].stamp.time, Span::seconds(2));
        assert_eq!((flags[0].stamp.resolution, flags[0].stamp.has_date), (Span::seconds(1), false));
    }

    #[test]
    fn what_cannot_be_used_is_counted_or_named() {
        let start = "time=2027-01-05T21:14:45Z msg=\"failed detection\" ign=A";
        let text = format!("{start} dtc=Timer subDtc=A\n{start} dtc=Hitbox subDtc=A data=\"[amt=1.\n{start} dtc=Rea");
        let log = FlagLog::parse(&text, &RULES).unwrap();
        assert_eq!((log.others, log.incomplete, log.flags[0].line, log.flags[0].distance), (1, 1, 2, None));
        assert_eq!(FlagLog::parse(&format!("\n9:14PM failed detection {REST}"), &RULES), Err(LogError::NoTime(2)));
        assert_eq!(FlagLog::parse("foul 5, 0.408, 4 ms, 7", &RULES), Err(LogError::NoFlags));
    }
}
