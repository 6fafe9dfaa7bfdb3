//! `cpms/rollout`, as the operator's log shows it.

use cpms_model::{
    rules::ROLLOUT,
    words::{self, last_segment},
};
use plimsoll_sdk::{Context, LogLine, Severity, Table};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{diff_lines, split_diff};

/// Under OnDelete the message goes on: "..., delete the machine to trigger a replacement".
pub const REQUIRES_UPDATE: &str = "Machine requires an update";

/// Two whole rollouts of the largest control plane.
const MOST_MACHINES: usize = 10;

/// A Machine that the operator found outdated.
#[derive(PartialEq, Deserialize, Serialize)]
pub struct Outdated {
    name: String,
    diff: Vec<String>,
}

pub fn read(line: &LogLine, known: &mut Vec<Outdated>, cx: &mut Context) {
    let Some(name) = line.fields.get("name") else { return };
    let latest = Outdated { name: name.chars().take(253).collect(), diff: diff_lines(line) };
    let because = latest.diff.first().map(|line| {
        let (field, desired, actual) = split_diff(line);
        format!(", because `{field}` is `{actual}` on {name} and it wants `{desired}`")
    });
    if known.contains(&latest) {
        return;
    }
    known.retain(|machine| machine.name != latest.name);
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
    let mut finding = ROLLOUT
        .finding(format!("the operator {verb} {}{}", words::list(&names), because.unwrap_or_default()))
        .key("logged")
        .happened()
        .extent(names.len())
        .data(json!({"machines": names, "differences": differences, "evidence": "log"}))
        .help("check the set, its Machines and Infrastructure together to see where the desired value comes from");
    finding.tables = tables;
    cx.report(match known.iter().any(Outdated::is_needless) {
        true => finding.note("the difference is cosmetic: the new VM is the same as the one that it replaces"),
        false => finding.severity(Severity::Warning),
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
