//! `cpms/recreate-loop`, as a watch stream, the operator's log or an audit log shows it.
//!
//! The three sources may describe the same deletes, so each has its own streak and the longest is reported.

use cpms_model::{
    Cpms, Json, OPERATOR_USER, Recreations, Streak, recreate_loop_help,
    release::RECREATE_LOOP_FIXED,
    rules::{LOOP_WINDOW, RECREATE_LOOP},
};
use plimsoll_sdk::{AuditEntry, Context, Finding, LogLine, Occasion, Result, Severity, Time, spoken};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    diff::{DiffLine, diff_lines},
    snapshot::Snapshot,
};

pub const OUTDATED: &str = "Control plane machine set is outdated";
pub const DELETED: &str = "Deleted outdated control plane machine set";

/// The same logged difference twice shows that recreating the set did not remove it.
const MIN_LOOP_COUNT_WITH_DIFF: u32 = 2;

/// The key of a loop that lasts. A predicted loop has the same, so that the host merges the two.
const ONGOING_KEY: &str = "";
/// The key of a loop that is over, which must not stand in for a predicted one.
const PAST_KEY: &str = "past";

#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Stream,
    Log,
    Audit,
}

impl Evidence {
    fn name(self) -> &'static str {
        match self {
            Self::Stream => "stream",
            Self::Log => "log",
            Self::Audit => "audit",
        }
    }
}

#[derive(Default, Deserialize, Serialize)]
pub struct LoopHistory {
    stream: Recreations,
    log: Streak,
    audit: Streak,
    /// The differences that the log last gave.
    diff: Vec<String>,
    /// The audit log has shown a delete, and no create since.
    awaits_create: bool,
    /// The field that the sets differ in, as far as any source has shown.
    field: Option<String>,
    /// The count of the reported loop that lasts, or zero.
    reported_ongoing: u32,
    /// The count of the reported loop that is over, or zero.
    reported_past: u32,
}

impl LoopHistory {
    pub fn observe_set(&mut self, set: &Cpms, cx: &mut Context) -> Result {
        if !set.has("/metadata/uid") {
            return Ok(());
        }
        let window = cx.duration(&LOOP_WINDOW)?;
        if self.stream.observe(set, cx.time(), window) {
            self.report(Evidence::Stream, None, cx);
        }
        // A file keeps a loop as evidence. On a cluster it ends with an activation, or with a set that lasts.
        if self.stream.was_activated() && cx.occasion() == Occasion::Changed && cx.time().is_some() {
            self.withdraw_ongoing(cx);
            self.withdraw_past(cx);
            self.stream.streak = Streak::default();
        } else if self.stream.is_looping() {
            self.stream.recheck_when_lasted(window, cx);
        } else if self.stream.has_lasted() && self.stream.streak.count >= Streak::MIN_LOOP_COUNT {
            self.withdraw_ongoing(cx);
            self.report(Evidence::Stream, Some("a later set was not deleted".into()), cx);
            self.stream.streak = Streak::default();
        }
        if self.diff.is_empty() {
            self.field = if set.has(Cpms::AUTHORITATIVE_API) { Some("authoritativeAPI".into()) } else { None };
        }
        Ok(())
    }

    pub fn observe_delete(&mut self, set: &Cpms, cx: &mut Context) -> Result {
        self.observe_set(set, cx)?;
        if self.stream.observe_delete(cx.duration(&LOOP_WINDOW)?) {
            self.report(Evidence::Stream, None, cx);
        }
        Ok(())
    }

    pub fn observe_log(&mut self, line: &LogLine, snapshot: &Snapshot, cx: &mut Context) -> Result {
        if line.message.starts_with(OUTDATED) {
            self.diff = diff_lines(line);
            self.field = self.diff.first().map(|line| match DiffLine::parse(line).field {
                field if field.ends_with(".AuthoritativeAPI") => "authoritativeAPI".into(),
                field => field.into(),
            });
        } else {
            self.log.add(cx.time(), &self.diff.concat(), cx.duration(&LOOP_WINDOW)?);
            self.report(Evidence::Log, snapshot.why_loop_is_over(cx.time()), cx);
        }
        Ok(())
    }

    /// A set that a finalizer holds can be deleted with success more than once, so only a create starts a new cycle.
    pub fn observe_audit(&mut self, entry: &AuditEntry, snapshot: &Snapshot, cx: &mut Context) -> Result {
        if !entry.succeeded() || !entry.subresource.is_empty() {
            return Ok(());
        }
        let is_delete = entry.verb == "delete";
        let ends_cycle = is_delete && !self.awaits_create && entry.user == OPERATOR_USER;
        self.awaits_create = is_delete;
        if ends_cycle {
            self.audit.add(cx.time(), "", cx.duration(&LOOP_WINDOW)?);
            self.report(Evidence::Audit, snapshot.why_loop_is_over(cx.time()), cx);
        }
        Ok(())
    }

    fn streak(&self, evidence: Evidence) -> Streak {
        match evidence {
            Evidence::Stream => self.stream.streak,
            Evidence::Log => self.log,
            Evidence::Audit => self.audit,
        }
    }

    /// Reports the longest streak that lasts or, if none does, the longest that is over.
    fn report(&mut self, evidence: Evidence, why_over: Option<String>, cx: &mut Context) {
        let count = self.streak(evidence).count;
        let has_diff = evidence == Evidence::Log && !self.diff.is_empty();
        let min_count = if has_diff { MIN_LOOP_COUNT_WITH_DIFF } else { Streak::MIN_LOOP_COUNT };
        if count < min_count {
            return;
        }
        match why_over {
            Some(reason) if self.reported_ongoing == 0 && count >= self.reported_past => {
                self.reported_past = count;
                cx.report(self.past_finding(evidence, &reason));
            }
            None if count >= self.reported_ongoing => {
                self.withdraw_past(cx);
                self.reported_ongoing = count;
                cx.report(self.ongoing_finding(evidence, cx));
            }
            _ => {}
        }
    }

    fn withdraw_ongoing(&mut self, cx: &mut Context) {
        if self.reported_ongoing > 0 {
            cx.withdraw(&RECREATE_LOOP, ONGOING_KEY);
            self.reported_ongoing = 0;
        }
    }

    fn withdraw_past(&mut self, cx: &mut Context) {
        if self.reported_past > 0 {
            cx.withdraw(&RECREATE_LOOP, PAST_KEY);
            self.reported_past = 0;
        }
    }

    fn ongoing_finding(&self, evidence: Evidence, cx: &Context) -> Finding {
        let note = "no edit or activation of the set lasts, and the ClusterOperator stays healthy throughout";
        let streak = self.streak(evidence);
        // A watch prints an update whenever the message changes, so there it changes only at each power of ten.
        let how_often = if evidence == Evidence::Stream && cx.time().is_some() && streak.count >= 10 {
            format!("at least {} times", 10u32.pow(streak.count.ilog10()))
        } else {
            describe_streak(&streak)
        };
        let mut finding = self.finding(evidence, &how_often, note).key(ONGOING_KEY);
        match self.field.as_deref() {
            Some("authoritativeAPI") => {
                finding.data.put("/fixedIn", RECREATE_LOOP_FIXED.to_string().into());
                if evidence == Evidence::Stream {
                    finding = finding.at(Cpms::AUTHORITATIVE_API, "added again to every new set");
                }
                finding.help(recreate_loop_help())
            }
            Some(_) => finding.help("find the default or the mutating webhook that changes the field in each new set"),
            None => finding.help(format!("`{}` names the field: check that too", Cpms::LOGS_COMMAND)),
        }
    }

    fn past_finding(&self, evidence: Evidence, why_over: &str) -> Finding {
        let how_often = describe_streak(&self.streak(evidence));
        let mut finding = self.finding(evidence, &how_often, &format!("this is history: {why_over}"));
        finding.message.insert_str(0, "in the past, ");
        finding.data.put("/past", true.into());
        finding.key(PAST_KEY).severity(Severity::Warning)
    }

    fn finding(&self, evidence: Evidence, how_often: &str, note: &str) -> Finding {
        let streak = self.streak(evidence);
        let count = streak.count;
        let per_minute = per_minute(&streak);
        let cause = match &self.field {
            Some(field) => format!(", because `{field}` never matches the generated set"),
            None => String::new(),
        };
        let mut finding = RECREATE_LOOP
            .finding(format!("the set was deleted and recreated {how_often}{cause}"))
            .happened()
            .note(note)
            .data(json!({"count": count, "perMinute": per_minute, "field": self.field, "evidence": evidence.name()}));
        for line in &self.diff {
            finding = finding.note(format!("the operator logged `{line}`"));
        }
        if let (Some(first), Some(last)) = (streak.first, streak.last) {
            finding = finding.step(format_time(first), "cycle 1");
            finding = finding.faulty_step(format_time(last), format!("cycle {count}"));
        }
        finding
    }
}

/// `7 times in 3s (about 120 a minute)`.
fn describe_streak(streak: &Streak) -> String {
    let count = streak.count;
    match (streak.duration(), per_minute(streak)) {
        (Some(duration), Some(rate)) if duration.as_secs() == 0 => {
            format!("{count} times within a second (about {rate} a minute)")
        }
        (Some(duration), Some(rate)) => format!("{count} times in {} (about {rate} a minute)", spoken(duration)),
        _ => format!("{count} times"),
    }
}

fn per_minute(streak: &Streak) -> Option<u64> {
    const MICROS_PER_MINUTE: u128 = 60_000_000;
    let gaps = u128::from(streak.count.saturating_sub(1));
    (gaps * MICROS_PER_MINUTE / streak.duration()?.as_micros().max(1)).try_into().ok()
}

/// A klog line has no year, so the host gives it one from before Kubernetes. That year is not shown.
fn format_time(time: Time) -> String {
    let text = time.to_string();
    if text.as_str() < "2014" { text.get("YYYY-".len()..).unwrap_or_default().into() } else { text }
}
