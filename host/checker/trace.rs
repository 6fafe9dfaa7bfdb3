//! One evaluation, told for a policy's author.

use std::{fmt, sync::Arc, time::Duration};

use jiff::Timestamp;

use super::evaluation::{EvalContext, Evaluation};
use crate::{
    common::text::escape_control,
    model::{Finding, Reference},
    policy::call::{CallResult, Freshness, Lookup, Occasion},
};

pub(super) type Tracer = Box<dyn Fn(Trace) + Send + Sync>;

/// What one evaluation was given, looked up and answered. It displays as a heading and indented lines.
#[derive(Debug)]
pub struct Trace {
    pub(crate) policy: Arc<str>,
    /// `None` for a survey.
    pub(crate) subject: Option<Reference>,
    pub(crate) lookups: Vec<Lookup>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) log: Vec<String>,
    occasion: Occasion,
    time: Option<Timestamp>,
    recalled: Option<Arc<[u8]>>,
    remembered: Option<Arc<[u8]>>,
    undecided: Vec<String>,
    failure: Option<String>,
    elapsed: Duration,
    peak_bytes: usize,
}

impl Trace {
    pub(super) fn new(evaluation: &Evaluation, context: &EvalContext, result: &CallResult) -> Self {
        let outcome = result.outcome.as_ref().ok();
        let findings = outcome.iter().flat_map(|outcome| &outcome.findings);
        let undecided = outcome.iter().flat_map(|outcome| &outcome.undecided);
        Self {
            policy: evaluation.key.policy.clone(),
            subject: evaluation.subject(),
            lookups: result.lookups.clone(),
            findings: findings.map(|unverified| unverified.finding.clone()).collect(),
            log: result.log.clone(),
            occasion: evaluation.trigger.occasion,
            time: evaluation.time(context),
            recalled: evaluation.memory.clone(),
            remembered: outcome.and_then(|outcome| outcome.memory.clone()),
            undecided: undecided.map(|entry| entry.reason.clone()).collect(),
            failure: result.outcome.as_ref().err().map(ToString::to_string),
            elapsed: result.elapsed,
            peak_bytes: result.peak_bytes,
        }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = self.subject.as_ref().map_or("the survey".into(), ToString::to_string);
        let cost = format!("{:.3} ms, {} KiB", self.elapsed.as_secs_f64() * 1000.0, self.peak_bytes / 1024);
        writeln!(f, "{} {} {} ({cost})", self.policy, occasion_name(self.occasion), escape_control(&subject))?;

        let mut line = |label: &str, text: &str| writeln!(f, "  {label:<10} {}", escape_control(text));
        if let Some(time) = &self.time {
            line("time", &time.to_string())?;
        }
        if let Some(memory) = &self.recalled {
            line("recalled", &String::from_utf8_lossy(memory))?;
        }
        for lookup in &self.lookups {
            line(if lookup.freshness == Freshness::Uncached { "read fresh" } else { "read" }, &describe(lookup))?;
        }
        for logged in &self.log {
            line("log", logged)?;
        }
        for finding in &self.findings {
            line("found", &format!("{}: {}", finding.rule, finding.message))?;
        }
        for reason in &self.undecided {
            line("undecided", reason)?;
        }
        if let Some(memory) = &self.remembered {
            line("remembered", &String::from_utf8_lossy(memory))?;
        }
        if let Some(cause) = &self.failure {
            line("failed", cause)?;
        }
        Ok(())
    }
}

fn describe(Lookup { query, answer, .. }: &Lookup) -> String {
    match answer.as_deref() {
        Ok([]) => format!("{query}: none"),
        Ok([_]) => format!("{query}: 1 object"),
        Ok(objects) => format!("{query}: {} objects", objects.len()),
        Err(unknown) => format!("{query}: unknown, as {}", unknown.message),
    }
}

/// As the contract spells it.
fn occasion_name(occasion: Occasion) -> &'static str {
    match occasion {
        Occasion::Seen => "seen",
        Occasion::Changed => "changed",
        Occasion::Deleted => "deleted",
        Occasion::DependencyChanged => "dependency-changed",
        Occasion::Recheck => "recheck",
        Occasion::EndOfInput => "end-of-input",
        Occasion::Admission => "admission",
        #[cfg(feature = "report")]
        Occasion::Normalize => "normalize",
        Occasion::Log => "log",
        Occasion::Audit => "audit",
    }
}
