//! The gate's result as JUnit XML, with a test case for each of its own.

use crate::gate::{Outcome, Pointer};
use crate::model::printable;
use crate::report::gate::commands;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::io::{self, BufWriter, Write};

const REPORT_NAME: &str = "hitaudit";

/// Whether a file that starts like this was written by [`junit`].
pub(crate) fn is_junit(start: &str) -> bool {
    let root = start.strip_prefix("<?xml").and_then(|rest| rest.split_once("?>"));
    root.is_some_and(|(_, root)| root.trim_start().starts_with(&format!("<testsuites name=\"{REPORT_NAME}\"")))
}

pub(crate) fn junit(out: impl Write, outcome: &Outcome, command: &dyn Fn(&Pointer) -> String) -> io::Result<()> {
    let mut suite = TestSuite::new("hitaudit gate");
    suite.add_property(("settings", outcome.current.settings.describe().as_str()));
    suite.add_property(("evidence", outcome.coverage.to_string().as_str()));
    for case in &outcome.cases {
        let mut status = TestCaseStatus::success();
        if let Some(first) = case.failures.first() {
            let lines = case.failures.iter().map(|failure| failure.message.clone()).chain(commands(case, command));
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_message(printable(&first.message).into_owned());
            status.set_description(lines.map(|line| printable(&line).into_owned()).collect::<Vec<_>>().join("\n"));
        }
        let mut test = TestCase::new(printable(&case.name).into_owned(), status);
        test.set_classname("hitaudit.gate");
        suite.add_test_case(test);
    }
    let (mut report, mut out) = (Report::new(REPORT_NAME), BufWriter::new(out));
    report.add_test_suite(suite).serialize(&mut out).map_err(io::Error::other)?;
    out.flush()
}
