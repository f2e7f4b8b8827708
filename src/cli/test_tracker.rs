//! `hitaudit test-tracker`

use super::Finish;
use super::args::{TestTrackerArgs, tracker_command};
use super::console::Console;
use super::files::load;
use crate::model::printable;
use crate::render::Page;
use crate::report::tracker_test::tracker_test_document;
use crate::runner::external::{TrackerSpec, protocol_lines};
use crate::settings::Settings;
use crate::tracker_test::TrackerTest;
use anyhow::{Result, anyhow};
use std::io::{BufWriter, Write};
use std::path::Path;

pub(crate) fn run(args: &TestTrackerArgs, console: &Console) -> Result<Finish> {
    let profile = args.profile.as_deref().map(|path| load("profile", path, Settings::from_profile));
    let place_when_unloaded = profile.transpose()?.unwrap_or_default().place_when_unloaded;
    let name = printable(&args.command).into_owned();
    let spec = if args.arguments.is_empty() && !Path::new(&args.command).is_file() {
        tracker_command(&name, &args.command).map_err(|problem| anyhow!(problem))?
    } else {
        TrackerSpec { name, program: args.command.clone(), arguments: args.arguments.clone(), survives_ctrl_c: false }
    };
    let test = TrackerTest { spec: &spec, place_when_unloaded };
    let breach = test.run().map_err(|fault| anyhow!("tracker `{}` {fault}", spec.name))?;
    let mut page = Page::new(BufWriter::new(console.stdout()), console.style());
    page.write(&tracker_test_document(breach.as_ref(), place_when_unloaded))?;
    if let Some(breach) = &breach {
        // Not indented as code is, since a tracker need not skip spaces.
        writeln!(page.out)?;
        page.out.write_all(&protocol_lines(&breach.script))?;
    }
    page.out.flush()?;
    Ok(if breach.is_some() { Finish::GateFailed } else { Finish::Done })
}
