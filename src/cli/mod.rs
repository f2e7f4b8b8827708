//! The command line. Only this module opens the user's paths, prints or reads the environment.

mod analyze;
mod args;
mod compare;
mod console;
mod diagnostics;
mod explain;
mod extract;
mod files;
mod gate;
mod holdings;
mod inputs;
mod inspect;
mod interrupt;
mod job;
mod key_logs;
mod pseudonyms;
mod redaction;
mod roster;
mod shell;
mod test_tracker;
mod typed_time;
mod wildcards;
mod window;

use anyhow::Result;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use console::Console;
use std::io::Write;
use std::process::ExitCode;

/// How a command ends when it has done its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Finish {
    Done = 0,
    GateFailed = 1,
    Unusable = 2,
}

pub(crate) fn main() -> ExitCode {
    let (command, console) = (Cli::parse().command, Console::default());
    let finish = run(command, &console).unwrap_or_else(|error| {
        if error.is::<console::NobodyListens>() {
            return Finish::Done;
        }
        console.error(&format!("{error:#}"));
        Finish::Unusable
    });
    ExitCode::from(finish as u8)
}

fn run(command: Command, console: &Console) -> Result<Finish> {
    match command {
        Command::Analyze(args) => analyze::run(&args, console)?,
        Command::Inspect(args) => inspect::run(&args, console)?,
        Command::Explain(args) => explain::run(&args, console)?,
        Command::Extract(args) => extract::run(&args, console)?,
        Command::Compare(args) => compare::run(&args, console)?,
        Command::Gate(args) => return gate::run(&args, console),
        Command::TestTracker(args) => return test_tracker::run(&args, console),
        Command::Completions { shell } => {
            // The generator panics on a failed write, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hitaudit", &mut script);
            console.stdout().write_all(&script)?;
        }
        Command::Man => manual(&mut console.stdout())?,
    }
    Ok(Finish::Done)
}

/// One page for the program and all its commands.
fn manual(out: &mut impl Write) -> std::io::Result<()> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let page = clap_mangen::Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    page.render_extra_section(out)?;
    for command in program.get_subcommands() {
        let (page, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
        page.render_synopsis_section(&mut text)?;
        page.render_description_section(&mut text)?;
        page.render_options_section(&mut text)?;
        if command.get_after_help().is_some() {
            page.render_extra_section(&mut text)?;
        }
        let subsections = String::from_utf8_lossy(&text).replace("\n.SH ", "\n.SS ");
        write!(out, ".SH \"HITAUDIT {}\"\n{subsections}", command.get_name().to_uppercase())?;
    }
    Ok(())
}
