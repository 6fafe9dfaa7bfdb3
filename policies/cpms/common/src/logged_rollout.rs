//! `cpms/rollout`, as the operator's log shows it.

use cpms_model::rules::ROLLOUT;
use openshift::words;
use plimsoll_sdk::{Context, Finding, LogLine, Severity, Table};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    diff::{DiffLine, diff_lines},
    snapshot::Snapshot,
};

/// Under OnDelete the message goes on: "..., delete the machine to trigger a replacement".
pub const REQUIRES_UPDATE: &str = "Machine requires an update";

/// Two whole rollouts of the largest control plane.
const MAX_MACHINES: usize = 10;
/// Kubernetes allows no longer name.
const MAX_NAME_CHARS: usize = 253;

/// A Machine that the operator logged as outdated.
#[derive(PartialEq, Deserialize, Serialize)]
pub struct OutdatedMachine {
    name: String,
    diff: Vec<String>,
    /// Its rollout is over.
    is_past: bool,
}

impl OutdatedMachine {
    fn differences(&self) -> impl Iterator<Item = DiffLine<'_>> {
        self.diff.iter().map(|line| DiffLine::parse(line))
    }

    fn differs_only_cosmetically(&self) -> bool {
        !self.diff.is_empty() && self.differences().all(|line| is_cosmetic(&line))
    }
}

/// Adds the Machine that a log line names to `machines`, and reports them all if that is news.
pub fn observe(line: &LogLine, machines: &mut Vec<OutdatedMachine>, snapshot: &Snapshot, cx: &mut Context) {
    let Some(name) = line.fields.get("name") else { return };
    let why_over = snapshot.why_rollout_is_over(cx.time());
    let latest = OutdatedMachine {
        name: name.chars().take(MAX_NAME_CHARS).collect(),
        diff: diff_lines(line),
        is_past: why_over.is_some(),
    };
    // A rollout that lasts outranks those that are over, in whatever order their lines come.
    let is_outranked = latest.is_past && machines.iter().any(|machine| !machine.is_past);
    let is_repeat = !latest.is_past && machines.contains(&latest);
    if is_outranked || is_repeat {
        return;
    }
    let cause = match latest.differences().next() {
        Some(DiffLine { field, desired, actual }) => {
            format!(", because `{field}` is `{actual}` on {name} and it wants `{desired}`")
        }
        None => String::new(),
    };
    machines.retain(|machine| machine.name != latest.name && machine.is_past == latest.is_past);
    machines.push(latest);
    machines.drain(..machines.len().saturating_sub(MAX_MACHINES));

    let action = if line.message == REQUIRES_UPDATE { "set out to replace" } else { "marked for replacement" };
    cx.report(finding(machines, action, &cause, why_over));
}

fn finding(machines: &[OutdatedMachine], action: &str, cause: &str, why_over: Option<String>) -> Finding {
    let names: Vec<_> = machines.iter().map(|machine| machine.name.as_str()).collect();
    let when = if why_over.is_some() { "in the past, " } else { "" };
    let mut finding = ROLLOUT
        .finding(format!("{when}the operator {action} {}{cause}", words::list(&names)))
        .key("logged")
        .happened()
        .extent(names.len());

    let mut differences = Vec::new();
    for machine in machines.iter().filter(|machine| !machine.diff.is_empty()) {
        let mut table = Table::new(&machine.name, &["field", "desired", "on the Machine", "class"]);
        for line in machine.differences() {
            let class = if is_cosmetic(&line) { "cosmetic" } else { "real" };
            let DiffLine { field, desired, actual } = line;
            table.push([field, desired, actual, class].map(String::from), true);
            differences.push(
                json!({"machine": machine.name, "field": field, "desired": desired, "actual": actual, "class": class}),
            );
        }
        finding = finding.table(table);
    }
    let is_past = why_over.is_some();
    finding = finding.data(json!({"machines": names, "differences": differences, "evidence": "log", "past": is_past}));

    let is_cosmetic = machines.iter().any(OutdatedMachine::differs_only_cosmetically);
    if is_cosmetic {
        finding = finding.note("the difference is cosmetic: the new VM is the same as the one that it replaces");
    }
    match why_over {
        Some(reason) => finding
            .severity(if is_cosmetic { Severity::Warning } else { Severity::Note })
            .note(format!("this is history: {reason}")),
        None => finding
            .severity(if is_cosmetic { Severity::Error } else { Severity::Warning })
            .help("check the set, its Machines and Infrastructure together to see where the desired value comes from"),
    }
}

/// Whether two values describe the same VM, as far as Go's rendering of them shows.
fn is_cosmetic(&DiffLine { field, desired, actual }: &DiffLine) -> bool {
    let is_empty = |value| ["<nil slice>", "<nil map>", "[]", "map[]"].contains(&value);
    let segments = |path| str::split(path, '/').filter(|segment| !segment.is_empty());
    match field {
        "TypeMeta.APIVersion" => true,
        "Template" | "Workspace.Datastore" => {
            words::last_segment(desired) == actual || words::last_segment(actual) == desired
        }
        "Workspace.ResourcePool" | "Workspace.Folder" => segments(desired).eq(segments(actual)),
        _ => is_empty(desired) && is_empty(actual),
    }
}
