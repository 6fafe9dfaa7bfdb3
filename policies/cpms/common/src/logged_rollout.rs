//! `cpms/rollout`, as the operator's log shows it.

use cpms_model::{
    rules::ROLLOUT,
    words::{self, last_segment},
};
use plimsoll_sdk::{Context, LogLine, Severity, Table};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{diff_lines, present::Present, split_diff};

/// Under OnDelete the message goes on: "..., delete the machine to trigger a replacement".
pub const REQUIRES_UPDATE: &str = "Machine requires an update";

/// Two whole rollouts of the largest control plane.
const MOST_MACHINES: usize = 10;

/// A Machine that the operator found outdated.
#[derive(PartialEq, Deserialize, Serialize)]
pub struct Outdated {
    name: String,
    diff: Vec<String>,
    is_past: bool,
}

pub fn read(line: &LogLine, known: &mut Vec<Outdated>, present: &Present, cx: &mut Context) {
    let Some(name) = line.fields.get("name") else { return };
    let over = present.rollout_is_over(cx.time());
    let latest = Outdated { name: name.chars().take(253).collect(), diff: diff_lines(line), is_past: over.is_some() };
    let because = latest.diff.first().map(|line| {
        let (field, desired, actual) = split_diff(line);
        format!(", because `{field}` is `{actual}` on {name} and it wants `{desired}`")
    });
    // A rollout that lasts outranks those that are over, in whatever order their lines come.
    let is_outranked = latest.is_past && known.iter().any(|machine| !machine.is_past);
    if is_outranked || !latest.is_past && known.contains(&latest) {
        return;
    }
    known.retain(|machine| machine.name != latest.name && machine.is_past == latest.is_past);
    known.push(latest);
    known.drain(..known.len().saturating_sub(MOST_MACHINES));

    let names: Vec<_> = known.iter().map(|machine| machine.name.as_str()).collect();
    let (mut differences, mut tables) = (Vec::new(), Vec::new());
    for machine in known.iter().filter(|machine| !machine.diff.is_empty()) {
        let mut table = Table::new(&machine.name, &["field", "desired", "on the Machine", "class"]);
        for (field, desired, actual) in machine.diff.iter().map(|line| split_diff(line)) {
            let class = if is_cosmetic(field, desired, actual) { "cosmetic" } else { "real" };
            table.push([field, desired, actual, class].map(String::from), true);
            differences.push(
                json!({"machine": machine.name, "field": field, "desired": desired, "actual": actual, "class": class}),
            );
        }
        tables.push(table);
    }
    let verb = if line.message == REQUIRES_UPDATE { "set out to replace" } else { "marked for replacement" };
    let when = if over.is_some() { "in the past, " } else { "" };
    let mut finding = ROLLOUT
        .finding(format!("{when}the operator {verb} {}{}", words::list(&names), because.unwrap_or_default()))
        .key("logged")
        .happened()
        .extent(names.len())
        .data(json!({"machines": names, "differences": differences, "evidence": "log", "past": over.is_some()}));
    finding.tables = tables;
    let is_needless = known.iter().any(Outdated::is_needless);
    if is_needless {
        finding = finding.note("the difference is cosmetic: the new VM is the same as the one that it replaces");
    }
    cx.report(match over {
        Some(sign) => finding
            .severity(if is_needless { Severity::Warning } else { Severity::Note })
            .note(format!("this is history: {sign}")),
        None => finding
            .severity(if is_needless { Severity::Error } else { Severity::Warning })
            .help("check the set, its Machines and Infrastructure together to see where the desired value comes from"),
    });
}

impl Outdated {
    fn is_needless(&self) -> bool {
        let mut lines = self.diff.iter().map(|line| split_diff(line));
        !self.diff.is_empty() && lines.all(|(field, desired, actual)| is_cosmetic(field, desired, actual))
    }
}

/// As much as Go's rendering of two values can show.
fn is_cosmetic(field: &str, desired: &str, actual: &str) -> bool {
    let is_empty = |value| ["<nil slice>", "<nil map>", "[]", "map[]"].contains(&value);
    let segments = |path| str::split(path, '/').filter(|segment| !segment.is_empty());
    match field {
        "TypeMeta.APIVersion" => true,
        "Template" | "Workspace.Datastore" => last_segment(desired) == actual || last_segment(actual) == desired,
        "Workspace.ResourcePool" | "Workspace.Folder" => segments(desired).eq(segments(actual)),
        _ => is_empty(desired) && is_empty(actual),
    }
}
