//! The kinds of Kubernetes itself for which `oc describe` has a format of its own: Nodes and PodDisruptionBudgets.

use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;

use super::{
    fields::fields,
    generic,
    lines::{Line, Section},
    part::{Member, Part},
};

/// The `apiVersion` and `kind` of a description that states neither.
pub(super) fn type_of(sections: &[Section]) -> Option<(&'static str, &'static str)> {
    let has = |label| sections.iter().any(|section| section.label == label);
    let mut lines = sections.iter().flat_map(|section| &section.body);
    if has("Roles") && has("Unschedulable") {
        Some(("v1", "Node"))
    } else if lines.any(|line| line.key == Some("Allowed disruptions")) {
        Some(("policy/v1", "PodDisruptionBudget"))
    } else {
        None
    }
}

/// The members that a section of a Node stands for, and the top-level key that they belong under.
pub(super) fn node_section(text: &str, section: &Section) -> Option<(&'static str, Vec<Member>)> {
    let head = &section.head;
    let (parent, key, part) = match section.label {
        "CreationTimestamp" => ("metadata", "creationTimestamp", time(head, head.value())),
        "Unschedulable" => {
            ("spec", "unschedulable", Part::scalar(head.value().parse::<bool>().ok(), head.value_span()))
        }
        "ProviderID" => ("spec", "providerID", word(head, head.value())),
        "Taints" => ("spec", "taints", Part::list(section.entries().filter_map(|(line, entry)| taint(line, entry)))),
        "Conditions" => ("status", "conditions", Part::list(section.body.iter().filter_map(condition))),
        "System Info" => ("status", "nodeInfo", Part::map(generic::members(text, &fields(section), "", None))),
        _ => return None,
    };
    Some((parent, vec![Member { key: key.into(), key_span: head.key_span(), part }]))
}

/// As [`node_section`], for a PodDisruptionBudget.
pub(super) fn budget_section(section: &Section) -> Option<(&'static str, Vec<Member>)> {
    let member = |line: &Line| {
        let key = match line.key? {
            "Min available" => "minAvailable",
            "Max unavailable" => "maxUnavailable",
            "Allowed disruptions" => "disruptionsAllowed",
            "Current" => "currentHealthy",
            "Desired" => "desiredHealthy",
            "Total" => "expectedPods",
            _ => return None,
        };
        let value = line.value().parse::<i64>().map_or_else(|_| Value::from(line.value()), Value::from);
        Some(Member { key: key.into(), key_span: line.key_span(), part: Part::scalar(value, line.value_span()) })
    };
    match section.label {
        "Status" => Some(("status", section.body.iter().filter_map(member).collect())),
        _ => Some(("spec", vec![member(&section.head)?])),
    }
}

/// `key=value:Effect`, of which the value may be left out.
fn taint(line: &Line, entry: &str) -> Option<Part> {
    let (pair, effect) = entry.rsplit_once(':')?;
    let mut pair = pair.splitn(2, '=');
    let cells = [("key", pair.next()), ("value", pair.next()), ("effect", Some(effect))];
    Some(Part::map(cells.into_iter().filter_map(|(key, cell)| Some(word(line, cell?).under(key)))))
}

/// A row of the table whose columns are the type, the status, two times, the reason and the message.
fn condition(line: &Line) -> Option<Part> {
    let mut cells = line.body.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).peekable();
    let condition_type = cells.next()?;
    let status = cells.next().filter(|status| matches!(*status, "True" | "False" | "Unknown"))?;
    let mut members = vec![word(line, condition_type).under("type"), word(line, status).under("status")];
    for key in ["lastHeartbeatTime", "lastTransitionTime"] {
        let cell = cells.next_if(|cell| cell.get(3..5) == Some(", "));
        members.extend(cell.map(|cell| time(line, cell).under(key)));
    }
    members.extend(cells.next_if(|cell| !cell.contains(' ')).map(|reason| word(line, reason).under("reason")));
    members.extend(cells.next().map(|message| word(line, message).under("message")));
    Some(Part::map(members))
}

fn word(line: &Line, text: &str) -> Part {
    Part::scalar(text, line.span_of(text))
}

/// A time in the zone of whoever ran `oc`. One that is not set is printed as the year 1.
fn time(line: &Line, text: &str) -> Part {
    let time = DateTimeParser::new().parse_timestamp(text).ok().filter(|time| time.as_second() > 0);
    Part::scalar(time.map(|time| time.to_string()), line.span_of(text))
}
