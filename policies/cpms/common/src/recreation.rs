//! `cpms/recreate-loop`, as a watch stream, the operator's log or an audit log shows it.
//!
//! A loop is a run of deletes, each soon after the last and for the same reason. The three sources may describe the
//! same deletes, so each has its own run and the longest is reported.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use cpms_model::{Json, OPERATOR, Set, release::RECREATE_LOOP_FIXED, rules::RECREATE_LOOP, words};
use plimsoll_sdk::{AuditEntry, Context, LogLine, Occasion, Parameter, Result, Severity, Time, spoken};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{diff_lines, present::Present, split_diff};

pub const OUTDATED: &str = "Control plane machine set is outdated";
pub const DELETED: &str = "Deleted outdated control plane machine set";

pub const WINDOW: Parameter =
    Parameter::new("cpms-loop-window", "The longest gap between two recreations of the set that belong to one loop")
        .or("1m");

/// Where only the deletes show, two may be somebody starting over.
const DELETES_THAT_SUGGEST: u32 = 3;
/// The same logged difference twice shows that recreating the set did not remove it.
const DIFFS_THAT_PROVE: u32 = 2;

/// The key of a loop that is over, which must not stand in for a predicted one.
const PAST: &str = "past";

#[derive(Default, Deserialize, Serialize)]
pub struct History {
    stream: Run,
    log: Run,
    audit: Run,
    /// The set that the stream last showed.
    current: Option<Incarnation>,
    /// The differences that the log last gave.
    diff: Vec<String>,
    /// The audit log has shown a delete, and no create since.
    is_deleted: bool,
    /// The field that the sets differ in, as far as any source has shown.
    field: Option<String>,
    /// The length of the longest run reported.
    reported: u32,
    /// The same, of the runs that are over.
    reported_past: u32,
}

/// One stored set, from its creation to its deletion.
#[derive(Deserialize, Serialize)]
struct Incarnation {
    uid: String,
    created: Option<Time>,
    /// A digest of its spec when it was first seen.
    spec: u64,
    is_active: bool,
    is_counted: bool,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
struct Run {
    count: u32,
    first: Option<Time>,
    last: Option<Time>,
    /// A digest of what its deletes have in common.
    cause: u64,
}

impl Run {
    fn add(&mut self, time: Option<Time>, cause: u64, window: Duration) {
        let is_soon = time.zip(self.last).is_none_or(|(time, last)| time.since(last) <= window);
        if self.count == 0 || cause != self.cause || !is_soon {
            *self = Self { count: 0, first: time, last: time, cause };
        }
        self.count = self.count.saturating_add(1);
        self.last = time;
    }

    fn span(&self) -> Option<Duration> {
        Some(self.last?.since(self.first?)).filter(|span| !span.is_zero())
    }
}

impl History {
    pub fn seen(&mut self, set: &Set, cx: &mut Context) -> Result {
        let uid = set.text("/metadata/uid");
        // A file with no uid is a wish, not another incarnation.
        if uid.is_empty() {
            return Ok(());
        }
        if self.current.as_ref().is_some_and(|current| current.uid != uid) {
            self.count_current(cx)?;
            self.current = None;
        }
        let current = self.current.get_or_insert_with(|| Incarnation {
            uid: uid.into(),
            created: set.time("/metadata/creationTimestamp").or(cx.time()),
            spec: digest(&words::flow(set.at("/spec"))),
            is_active: false,
            is_counted: false,
        });
        // An activation that lands on a set that is already going does not interrupt the loop.
        current.is_active |= set.is_active() && !set.has("/metadata/deletionTimestamp");
        // A file keeps a loop as evidence. On a cluster, an activation that lasts has ended it.
        if current.is_active && self.reported > 0 && cx.occasion() == Occasion::Changed && cx.time().is_some() {
            cx.withdraw(&RECREATE_LOOP, "");
            (self.reported, self.stream) = Default::default();
        }
        if self.diff.is_empty() {
            self.field = set.has(Set::AUTHORITATIVE_API).then(|| "authoritativeAPI".into());
        }
        Ok(())
    }

    pub fn deleted(&mut self, set: &Set, cx: &mut Context) -> Result {
        self.seen(set, cx)?;
        self.count_current(cx)
    }

    fn count_current(&mut self, cx: &mut Context) -> Result {
        let Some(current) = self.current.as_mut().filter(|current| !current.is_counted) else { return Ok(()) };
        current.is_counted = true;
        if current.is_active {
            self.stream = Run::default();
        } else {
            self.stream.add(current.created, current.spec, cx.duration(&WINDOW)?);
            self.report(self.stream, DELETES_THAT_SUGGEST, "stream", None, cx);
        }
        Ok(())
    }

    pub fn logged(&mut self, line: &LogLine, present: &Present, cx: &mut Context) -> Result {
        if line.message.starts_with(OUTDATED) {
            self.diff = diff_lines(line);
            self.field = self.diff.first().map(|line| match split_diff(line).0 {
                field if field.ends_with(".AuthoritativeAPI") => "authoritativeAPI".into(),
                field => field.into(),
            });
        } else {
            self.log.add(cx.time(), digest(&self.diff.concat()), cx.duration(&WINDOW)?);
            let enough = if self.diff.is_empty() { DELETES_THAT_SUGGEST } else { DIFFS_THAT_PROVE };
            self.report(self.log, enough, "log", present.loop_is_over(cx.time()), cx);
        }
        Ok(())
    }

    /// A set that a finalizer holds can be deleted with success more than once, so only a create starts a new cycle.
    pub fn audited(&mut self, entry: &AuditEntry, present: &Present, cx: &mut Context) -> Result {
        if !entry.succeeded() || !entry.subresource.is_empty() {
            return Ok(());
        }
        let was_deleted = std::mem::replace(&mut self.is_deleted, entry.verb == "delete");
        if self.is_deleted && !was_deleted && entry.user == OPERATOR {
            self.audit.add(cx.time(), 0, cx.duration(&WINDOW)?);
            self.report(self.audit, DELETES_THAT_SUGGEST, "audit", present.loop_is_over(cx.time()), cx);
        }
        Ok(())
    }

    /// Reports the longest run that lasts or, if none does, the longest that is `over`.
    fn report(&mut self, run: Run, enough: u32, evidence: &str, over: Option<String>, cx: &mut Context) {
        let is_outranked = over.is_some() && self.reported > 0;
        let longest = if over.is_some() { &mut self.reported_past } else { &mut self.reported };
        if is_outranked || run.count < enough.max(*longest) {
            return;
        }
        *longest = run.count;
        if over.is_none() && std::mem::take(&mut self.reported_past) > 0 {
            cx.withdraw(&RECREATE_LOOP, PAST);
        }
        let per_minute = run.span().map(|span| u128::from(run.count - 1) * 60_000_000 / span.as_micros().max(1));
        let per_minute = per_minute.and_then(|rate| u64::try_from(rate).ok());
        let pace = run.span().zip(per_minute).map(|(span, rate)| match span.as_secs() {
            0 => format!(" within a second (about {rate} a minute)"),
            _ => format!(" in {} (about {rate} a minute)", spoken(span)),
        });
        let because = self.field.as_ref().map(|field| format!(", because `{field}` never matches the generated set"));
        let (count, pace, because) = (run.count, pace.unwrap_or_default(), because.unwrap_or_default());
        let mut data = json!({"count": count, "perMinute": per_minute, "field": self.field, "evidence": evidence});
        let mut finding = RECREATE_LOOP
            .finding(format!("the set was deleted and recreated {count} times{pace}{because}"))
            .happened()
            .note(over.as_ref().map_or(
                "no edit or activation of the set lasts, and the ClusterOperator stays healthy throughout".into(),
                |sign| format!("this is history: {sign}"),
            ));
        for line in &self.diff {
            finding = finding.note(format!("the operator logged `{line}`"));
        }
        if let (Some(first), Some(last)) = (run.first, run.last) {
            finding = finding.step(when(first), "cycle 1").faulty_step(when(last), format!("cycle {count}"));
        }
        finding = match self.field.as_deref() {
            _ if over.is_some() => {
                data.put("/past", true.into());
                finding.message.insert_str(0, "in the past, ");
                finding.key(PAST).severity(Severity::Warning)
            }
            Some("authoritativeAPI") => {
                data.put("/fixedIn", RECREATE_LOOP_FIXED.to_string().into());
                if evidence == "stream" {
                    finding = finding.at(Set::AUTHORITATIVE_API, "added again to every new set");
                }
                finding.help(Set::loop_remedy())
            }
            Some(_) => finding.help("find the default or the mutating webhook that changes the field in each new set"),
            None => finding.help(
                "`oc logs -n openshift-machine-api deployment/control-plane-machine-set-operator` names the field: check that too",
            ),
        };
        cx.report(finding.data(data));
    }
}

/// A log line has no year. One from before Kubernetes was made up for it, and is not shown.
fn when(time: Time) -> String {
    let text = time.to_string();
    if text.as_str() < "2014" { text.get("YYYY-".len()..).unwrap_or_default().into() } else { text }
}

fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
