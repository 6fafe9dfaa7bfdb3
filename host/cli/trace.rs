//! `check --trace`: what each evaluation was given, looked up and answered.

use std::io::{self, Write};

use crate::{
    checker::Trace,
    report::{
        count,
        text::{BOLD, DIM, plain},
    },
    sandbox::{Lookup, Occasion},
};

pub(super) fn write(trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
    let subject = trace.subject.as_ref().map_or("the survey".into(), ToString::to_string);
    let (policy, occasion, kibibytes) = (&trace.policy, occasion(trace.occasion), trace.bytes / 1024);
    let cost = format!("{:.3} ms, {kibibytes} KiB", trace.elapsed.as_secs_f64() * 1000.0);
    writeln!(out, "{BOLD}{policy}{BOLD:#} {occasion} {} {DIM}({cost}){DIM:#}", plain(&subject))?;
    let mut line = |what: &str, text: &str| writeln!(out, "  {DIM}{what:<10}{DIM:#} {}", plain(text));
    trace.time.iter().try_for_each(|time| line("time", &time.to_string()))?;
    trace.recalled.iter().try_for_each(|memory| line("recalled", &String::from_utf8_lossy(memory)))?;
    trace.lookups.iter().try_for_each(|it| line(if it.fresh { "read fresh" } else { "read" }, &lookup(it)))?;
    trace.log.iter().try_for_each(|logged| line("log", logged))?;
    trace.findings.iter().try_for_each(|it| line("found", &format!("{}: {}", it.rule, it.message)))?;
    trace.undecided.iter().try_for_each(|undecided| line("undecided", &undecided.reason))?;
    trace.remembered.iter().try_for_each(|memory| line("remembered", &String::from_utf8_lossy(memory)))?;
    trace.failure.iter().try_for_each(|cause| line("failed", cause))
}

fn lookup(Lookup { query, answer, .. }: &Lookup) -> String {
    match answer {
        Ok(objects) if objects.is_empty() => format!("{query}: none"),
        Ok(objects) => format!("{query}: {}", count(objects.len(), "object")),
        Err(unknown) => format!("{query}: unknown, as {}", unknown.message),
    }
}

fn occasion(occasion: Occasion) -> &'static str {
    match occasion {
        Occasion::Seen => "seen",
        Occasion::Changed => "changed",
        Occasion::Deleted => "deleted",
        Occasion::DependencyChanged => "dependency-changed",
        Occasion::Recheck => "recheck",
        Occasion::EndOfInput => "end-of-input",
        Occasion::Admission => "admission",
        Occasion::Normalize => "normalize",
        Occasion::Log => "log",
        Occasion::Audit => "audit",
    }
}
