//! Describes in words what a policy may read and deny.

use std::io::{self, Write};

use crate::{
    common::{
        filter::{Condition, Filter, Test},
        text::escape_control,
    },
    policy::{
        Policy,
        manifest::{Manifest, Usage},
    },
    report::text::BOLD,
};

/// `effective` is the policy's manifest as the configuration narrows it, or `None` if the policy is off.
pub(crate) fn write(policy: &Policy, effective: Option<&Manifest>, out: &mut dyn Write) -> io::Result<()> {
    let manifest = policy.manifest();
    let kibibytes = policy.bytes().len().div_ceil(1024);
    writeln!(out, "{BOLD}{} {}{BOLD:#}: {}", manifest.name, manifest.version, escape_control(&manifest.summary))?;
    writeln!(out, "{}, {kibibytes} KiB, from {}", policy.digest(), escape_control(policy.origin()))?;
    write_rules(manifest, effective, out)?;
    write_kinds(manifest, effective, out)?;
    write_parameters(manifest, out)
}

fn write_rules(manifest: &Manifest, effective: Option<&Manifest>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Rules{BOLD:#}")?;
    for rule in &manifest.rules {
        let state = match effective.and_then(|effective| effective.rule(&rule.name)) {
            None if rule.may_deny => ", off; may deny when on",
            None => ", off",
            Some(effective) if effective.may_deny => ", may deny",
            Some(_) if rule.may_deny => ", asks to deny but the configuration forbids it",
            Some(_) => "",
        };
        writeln!(out, "  {} ({}{state}): {}", rule.name, rule.severity, escape_control(&rule.summary))?;
    }
    Ok(())
}

fn write_kinds(manifest: &Manifest, effective: Option<&Manifest>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Kinds{BOLD:#}")?;
    for usage in &manifest.kinds {
        let is_withheld = effective.is_some_and(|effective| effective.usage(&usage.api.kind).is_none());
        let state = if is_withheld { ", withheld by the configuration" } else { "" };
        writeln!(out, "  {} ({}){state}", usage.api.kind, usage.api.qualified_name())?;
        for permission in permissions(usage) {
            writeln!(out, "    {}", escape_control(&permission))?;
        }
    }
    Ok(())
}

fn write_parameters(manifest: &Manifest, out: &mut dyn Write) -> io::Result<()> {
    if !manifest.parameters.is_empty() {
        writeln!(out, "\n{BOLD}Parameters{BOLD:#}")?;
    }
    for parameter in &manifest.parameters {
        let default = parameter.default.as_ref().map(|value| format!(" (default {value})")).unwrap_or_default();
        writeln!(out, "  {}{}: {}", parameter.name, escape_control(&default), escape_control(&parameter.summary))?;
    }
    Ok(())
}

/// A line for each thing that a policy may do with a kind.
fn permissions(usage: &Usage) -> Vec<String> {
    let mut lines = Vec::new();
    for filter in &usage.judge {
        lines.push(format!("judges each{}", where_clause(filter)));
    }
    if usage.survey {
        lines.push("judges all together".into());
    }
    if usage.survey_proposals {
        lines.push("judges proposed changes together".into());
    }
    if usage.read {
        lines.push("looks up".into());
    }
    if usage.read_fresh {
        lines.push("reads uncached".into());
    }
    lines.extend(usage.fresh_names.iter().map(|name| format!("reads uncached those named {name}")));
    for admit in &usage.admit {
        let operations: Vec<_> = admit.operations.iter().map(ToString::to_string).collect();
        let subresource =
            if admit.subresource.is_empty() { String::new() } else { format!(" of /{}", admit.subresource) };
        lines.push(format!("reviews {}{subresource}{}", operations.join(", "), where_clause(&admit.filter)));
    }
    for log in &usage.logs {
        lines.push(format!("reads log lines that start \"{}\"", log.message));
    }
    if !usage.audit_verbs.is_empty() {
        lines.push(format!("reads audit entries for {}", usage.audit_verbs.join(", ")));
    }
    if let Some(namespace) = &usage.namespace {
        lines.push(format!("only in the namespace {namespace}"));
    }
    if !usage.labels.0.is_empty() {
        lines.push(format!("only with the labels {}", usage.labels));
    }
    let fields = if usage.fields.is_empty() { "every field".into() } else { usage.fields.join(", ") };
    lines.push(format!("sees {fields}"));
    lines
}

fn where_clause(filter: &Filter) -> String {
    let describe = |Condition { path, test }: &Condition| match test {
        Test::Is(values) => format!("{path} is in {values:?}"),
        Test::IsNot(values) => format!("{path} is not in {values:?}"),
        Test::Was(values) => format!("{path} was in {values:?}"),
        Test::Changed => format!("{path} changes"),
    };
    let conditions: Vec<_> = filter.0.iter().map(describe).collect();
    if conditions.is_empty() { String::new() } else { format!(" where {}", conditions.join(" and ")) }
}
