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
    if let Some(time) = &trace.time {
        line("time", &time.to_string())?;
    }
    if let Some(memory) = &trace.recalled {
        line("recalled", &String::from_utf8_lossy(memory))?;
    }
    for read in &trace.lookups {
        line(if read.fresh { "read fresh" } else { "read" }, &lookup(read))?;
    }
    for logged in &trace.log {
        line("log", logged)?;
    }
    for finding in &trace.findings {
        line("found", &format!("{}: {}", finding.rule, finding.message))?;
    }
    for undecided in &trace.undecided {
        line("undecided", &undecided.reason)?;
    }
    if let Some(memory) = &trace.remembered {
        line("remembered", &String::from_utf8_lossy(memory))?;
    }
    if let Some(cause) = &trace.failure {
        line("failed", cause)?;
    }
    Ok(())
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
