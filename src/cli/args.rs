//! Commands and options.

use super::shell::Shell;
use super::typed_time::TypedTime;
use crate::bedrock::Protocol;
use crate::check::Cause;
use crate::gate::Allowance;
use crate::report::columns::is_reserved_name;
use crate::report::totals::Per;
use crate::runner::external::TrackerSpec;
use crate::settings::{AckChoice, Model, parse_blocks};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand};
use std::path::PathBuf;
use strum::VariantArray;

/// Audits Minecraft Bedrock melee hits in packet captures against an anti-cheat's check, by default hitbox.b.
///
/// hitaudit replays each fight through a snap-to-latest tracker and the game's lerp tracker, and measures each
/// attack's deviation from the target's padded hitbox at its last two confirmed positions.
#[derive(Debug, Parser)]
#[command(
    version,
    max_term_width = 120,
    after_help = "\
Examples:
  hitaudit analyze fight.pcap --keys fight.keys
  hitaudit inspect fight.pcap
  hitaudit gate fights/ --baseline baseline.toml

Exit status: 0 when done, fouls included; 1 when the gate or test-tracker fails; 2 for unusable input or usage."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Print each fight's fouls, with the trackers side by side, and export them
    #[command(after_help = "\
Examples:
  hitaudit analyze fight.pcap --keys fight.keys
  hitaudit analyze evening/ --attacker Alex --output attacks.parquet --output report.html
  hitaudit analyze fight.pcap --reports server-table.tsv --save-profile server.toml
  hitaudit analyze evening/ --attacker Alex --since 18:45 --until 18:49 --redact --output appeal.html
  tcpdump -U -w - udp | hitaudit analyze - --keys server.keys
  hitaudit analyze fights/ --tracker mine=./build/tracker")]
    Analyze(AnalyzeArgs),
    /// Tell whether a fix ended the fouls, from fights before it and after it
    #[command(after_help = "\
Examples:
  hitaudit compare before.pcap after.pcap
  hitaudit compare old-fights/ new-fights/ --model acked --output pull-request.md")]
    Compare(CompareArgs),
    /// List the sessions in a capture, and whether a key fits each
    #[command(after_help = "\
Examples:
  hitaudit inspect fight.pcap
  hitaudit inspect evening/ --keys server.keys --json")]
    Inspect(InspectArgs),
    /// Show one attack step by step
    #[command(after_help = "\
Examples:
  hitaudit explain fight.pcap --attack 12
  hitaudit explain evening.pcap --attacker Alex --foul 5")]
    Explain(ExplainArgs),
    /// Save fights as files that hold no key, token, account id, address or chat
    #[command(after_help = "\
Examples:
  hitaudit extract fight.pcap --output fights/
  hitaudit extract evening.pcap --attacker Alex --keep-names --output appeal/")]
    Extract(ExtractArgs),
    /// Fail when fights get worse than a baseline, or draw too many fouls
    #[command(after_help = "\
Examples:
  hitaudit gate fights/ --baseline baseline.toml --update
  hitaudit gate fights/ --baseline baseline.toml --junit gate.xml
  hitaudit gate fresh.pcap --max-fouls 0 --model interp --allow late-ack --allow tracker-behind=1")]
    Gate(GateArgs),
    /// Test your own tracker against each rule of the game's lerp, without a capture
    #[command(after_help = "\
Examples:
  hitaudit test-tracker ./tracker
  hitaudit test-tracker python3 tracker.py")]
    TestTracker(TestTrackerArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputArgs {
    /// Captures (pcap or pcapng, also gzip or zstd), proxy logs, fight files, folders of them, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct ReadingArgs {
    /// A key log, or either side's P-384 private key in PEM [default: NAME.keys beside NAME.pcap, and $BEDROCK_KEYLOGFILE]
    #[arg(short, long, value_name = "FILE")]
    pub keys: Vec<PathBuf>,
    /// The protocol number of sessions whose start was not captured
    #[arg(long, value_name = "N", value_parser = protocol)]
    pub protocol: Option<u32>,
    /// Threads that work on sessions [default: one per core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Audit")]
pub(crate) struct AuditArgs {
    /// Settings in TOML: the threshold, and everything about the check that is assumed
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// The anti-cheat's check to audit: hitbox.b or oomph [default: the profile's, or hitbox.b]
    #[arg(long, value_name = "NAME", value_parser = crate::check::CheckChoice::parse)]
    pub check: Option<crate::check::CheckChoice>,
    /// Show and gate only this reading of hitbox.b [default: both]
    #[arg(long, value_parser = one_of(Model::VARIANTS, |model| PossibleValue::new(model.into_str()).help(crate::check::hitbox_b::rule_of(model).title)))]
    pub model: Option<Model>,
    /// A deviation above this many blocks is a foul [default: the profile's, or the check's own: 0.0085 for hitbox.b]
    #[arg(long, value_name = "BLOCKS", value_parser = parse_blocks, allow_negative_numbers = true)]
    pub threshold: Option<f64>,
    /// What the server grows the target's box by [default: the profile's, or 0.1]
    #[arg(long, value_name = "BLOCKS", value_parser = parse_blocks, allow_negative_numbers = true)]
    pub padding: Option<f64>,
    /// What confirms a move [default: auto]
    #[arg(long, value_name = "SOURCE", value_parser = one_of(AckChoice::VARIANTS, ack_choice))]
    pub ack_source: Option<AckChoice>,
    #[command(flatten)]
    pub filter: FilterArgs,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterArgs {
    /// Only this player's attacks
    #[arg(long, value_name = "NAME")]
    pub attacker: Option<String>,
    /// Only attacks on this name or runtime id
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,
    /// Only this session, as `inspect` numbers them
    #[arg(long, value_name = "N")]
    pub session: Option<u32>,
    /// Only this fight, as `analyze` numbers them
    #[arg(long, value_name = "N")]
    pub fight: Option<u64>,
    /// Only attacks from this time on: 18:49, "6:49 pm" or "2027-01-04 18:49:33 UTC" [zone: this computer's]
    #[arg(long, value_name = "TIME")]
    pub since: Option<TypedTime>,
    /// Only attacks through this time; 18:49 includes that minute
    #[arg(long, value_name = "TIME")]
    pub until: Option<TypedTime>,
}

#[derive(Debug, Args)]
pub(crate) struct TrackerArgs {
    /// Also replay through your own tracker; the command is split as a shell would, but run without one
    #[arg(long, value_name = "NAME=COMMAND", value_parser = tracker, help_heading = "Audit")]
    pub tracker: Vec<TrackerSpec>,
}

#[derive(Debug, Args)]
pub(crate) struct AnalyzeArgs {
    /// Write a .csv, .parquet, .json, .html or .md file
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// What a row of CSV or Parquet stands for [default: attack]
    #[arg(long, value_name = "ROW")]
    pub per: Option<Per>,
    /// Print one JSON object in place of the tables
    #[arg(long)]
    pub json: bool,
    /// Leave out every path, and every player's name but the --attacker's
    #[arg(long)]
    pub redact: bool,
    /// Show every fight and every foul in the terminal and in Markdown
    #[arg(long)]
    pub all: bool,
    /// The foul table that the server printed: find the reading of the check that reproduces it, and report by that.
    /// For a --check that logs flags, its log: tie each flag to its packet
    #[arg(long, value_name = "FILE")]
    pub reports: Option<PathBuf>,
    /// Write that reading as a profile
    #[arg(long, value_name = "FILE", requires = "reports")]
    pub save_profile: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub audit: AuditArgs,
    #[command(flatten)]
    pub trackers: TrackerArgs,
}

#[derive(Debug, Args)]
pub(crate) struct CompareArgs {
    /// Fights without the fix: a capture, a proxy log, a fight file, a folder of them, or - for standard input
    pub before: PathBuf,
    /// Fights with it
    pub after: PathBuf,
    /// Write a .md or .json file
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: ReadingArgs,
    #[command(flatten)]
    pub audit: AuditArgs,
}

#[derive(Debug, Args)]
pub(crate) struct InspectArgs {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("which").args(["attack", "foul"]).required(true))]
pub(crate) struct ExplainArgs {
    /// The attack's number within its session
    #[arg(long, value_name = "N")]
    pub attack: Option<u32>,
    /// The foul's number within its session, under --model or else the check's first rule: interp for hitbox.b
    #[arg(long, value_name = "N")]
    pub foul: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub audit: AuditArgs,
    #[command(flatten)]
    pub trackers: TrackerArgs,
}

#[derive(Debug, Args)]
pub(crate) struct ExtractArgs {
    /// The folder to write to, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Keep players' names, which otherwise become pseudonyms
    #[arg(long)]
    pub keep_names: bool,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub audit: AuditArgs,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("rule").args(["baseline", "max_fouls"]).required(true).multiple(true))]
pub(crate) struct GateArgs {
    /// Fail on anything worse than in this file, and on a fight that is missing or new
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write the baseline, and do not compare with it
    #[arg(long, requires = "baseline")]
    pub update: bool,
    /// Fail on more fouls than this in the recorded clicks or in any --tracker's, under --model or else the worst rule
    #[arg(long, value_name = "N")]
    pub max_fouls: Option<u64>,
    /// Leave fouls of this cause out of --max-fouls: up to N of them, or all
    #[arg(long, value_name = "CAUSE[=N]", requires = "max_fouls", value_parser = allowance)]
    pub allow: Vec<Allowance>,
    /// Fail if a smaller share of the attacks can be judged; with --max-fouls, in any one file
    #[arg(long, value_name = "PERCENT", default_value_t = 95.0, value_parser = percent)]
    pub min_judged: f64,
    /// Write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub audit: AuditArgs,
    #[command(flatten)]
    pub trackers: TrackerArgs,
}

#[derive(Debug, Args)]
pub(crate) struct TestTrackerArgs {
    /// A program that speaks the protocol of --tracker; alone, it is split as a shell would, but run without one
    pub command: String,
    /// Its arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub arguments: Vec<String>,
    /// Settings in TOML, of which `place_when_unloaded` changes the lerp
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
}

fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    value: fn(T) -> PossibleValue,
) -> impl TypedValueParser<Value = T> {
    let chosen =
        move |word: String| all.iter().copied().find(|&item| value(item).matches(&word, false)).ok_or("no such value");
    PossibleValuesParser::new(all.iter().map(|&item| value(item))).try_map(chosen)
}

fn ack_choice(choice: AckChoice) -> PossibleValue {
    let value = PossibleValue::new(choice.into_str());
    match choice {
        AckChoice::Auto => value.help("echo if the server probes at least every 100 ms, otherwise the transport"),
        AckChoice::Transport => {
            value.alias("sctp").help("the transport's acknowledgements, which are SCTP's on NetherNet")
        }
        AckChoice::Echo => value.help("the client's answers to latency probes"),
    }
}

fn allowance(argument: &str) -> Result<Allowance, String> {
    let (name, most) = argument.split_once('=').map_or((argument, None), |(name, most)| (name, Some(most)));
    let cause = Cause::VARIANTS.iter().copied().find(|cause| cause.into_str() == name).ok_or_else(|| {
        format!(
            "the causes are {}",
            Cause::VARIANTS.iter().map(|cause| cause.into_str()).collect::<Vec<_>>().join(", ")
        )
    })?;
    let most = most.map_or(Ok(u64::MAX), str::parse).map_err(|_| "expected a whole number after `=`")?;
    Ok(Allowance { cause, most })
}

fn percent(word: &str) -> Result<f64, &'static str> {
    let number = word.strip_suffix('%').unwrap_or(word).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a percentage from 0 to 100")
}

fn protocol(word: &str) -> Result<u32, String> {
    let versions = crate::bedrock::VERSIONS.iter();
    let hint = versions
        .clone()
        .find(|row| row.1 == word)
        .or(versions.last())
        .map(|(number, game, _)| format!(", such as {number} for {game}"));
    let number = word.parse().map_err(|_| format!("expected a protocol number{}", hint.unwrap_or_default()))?;
    Protocol::new(number).map(|protocol| protocol.number).map_err(|refusal| refusal.to_string())
}

fn tracker(argument: &str) -> Result<TrackerSpec, String> {
    let (name, command) = argument.split_once('=').ok_or("expected NAME=COMMAND")?;
    if !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    {
        return Err("a name is a letter, and then letters, digits, `_` or `-`".into());
    }
    if is_reserved_name(name) {
        return Err(format!("the name `{name}` is taken by built-in columns"));
    }
    tracker_command(name, command)
}

pub(super) fn tracker_command(name: &str, command: &str) -> Result<TrackerSpec, String> {
    let mut words = Shell::NATIVE.split(command).ok_or("the command has an unclosed quote")?.into_iter();
    Ok(TrackerSpec {
        name: name.to_owned(),
        program: words.next().ok_or("the command is empty")?,
        arguments: words.collect(),
        survives_ctrl_c: false,
    })
}
