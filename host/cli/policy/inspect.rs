use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use serde_json::json;

use crate::{
    cli::{
        Exit,
        output::{self, OutputFormat},
        settings::PolicyArgs,
    },
    common::{
        filter::{Condition, Filter, Test},
        text::escape_control,
    },
    loader::oci,
    model::{Problem, ProblemKind},
    policy::{
        Policy,
        manifest::{Manifest, Usage},
        names::did_you_mean,
    },
    report::{json, text::BOLD},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A loaded policy's name, a component file, or oci://REF
    policy: String,
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: OutputFormat,
    #[command(flatten)]
    settings: PolicyArgs,
}

pub(super) fn run(Args { policy: wanted, output, settings }: Args) -> Result<Exit> {
    let is_place = wanted.starts_with(oci::SCHEME) || wanted.ends_with(".wasm") || Path::new(&wanted).is_file();
    let loaded = if is_place { settings.with_policies(&wanted) } else { settings }.load()?;
    loaded.errors.iter().for_each(output::print_error);
    let policies = loaded.checker.policies();
    let Some(policy) = policies.loaded().find(|it| wanted == if is_place { it.origin() } else { it.name() }) else {
        let help = did_you_mean(&wanted, policies.loaded().map(Policy::name));
        let unknown =
            Problem { help, ..Problem::new(ProblemKind::Config, format!("no loaded policy is called `{wanted}`")) };
        return if is_place { Ok(Exit::Failed) } else { Err(unknown.into()) };
    };
    let granted = policies.get(policy.name()).map(|member| &member.manifest);
    output::print(|out| match output {
        OutputFormat::Text => write(policy, granted, out),
        OutputFormat::Json => {
            let (digest, origin) = (policy.digest().to_string(), policy.origin());
            json::pretty(&json!({"format": 1, "digest": digest, "origin": origin, "manifest": policy.manifest()}), out)
        }
    })?;
    Ok(if loaded.errors.is_empty() { Exit::Clean } else { Exit::Failed })
}

fn write(policy: &Policy, granted: Option<&Manifest>, out: &mut dyn Write) -> io::Result<()> {
    let manifest = policy.manifest();
    writeln!(out, "{BOLD}{} {}{BOLD:#}: {}", manifest.name, manifest.version, escape_control(&manifest.summary))?;
    writeln!(
        out,
        "{}, {} KiB, from {}",
        policy.digest(),
        policy.bytes().len().div_ceil(1024),
        escape_control(policy.origin())
    )?;
    writeln!(out, "\n{BOLD}Rules{BOLD:#}")?;
    for rule in &manifest.rules {
        let standing = match granted.and_then(|granted| granted.rule(&rule.name)) {
            None if rule.may_deny => ", off; may deny when on",
            None => ", off",
            Some(granted) if granted.may_deny => ", may deny",
            Some(_) if rule.may_deny => ", asks to deny but the configuration forbids it",
            Some(_) => "",
        };
        writeln!(out, "  {} ({}{standing}): {}", rule.name, rule.severity, escape_control(&rule.summary))?;
    }
    writeln!(out, "\n{BOLD}Kinds{BOLD:#}")?;
    for usage in &manifest.kinds {
        let withheld = granted.is_some_and(|granted| granted.usage(&usage.api.kind).is_none());
        let withheld = if withheld { ", withheld by the configuration" } else { "" };
        writeln!(out, "  {} ({}){withheld}", usage.api.kind, usage.api.qualified_name())?;
        for power in &powers(usage) {
            writeln!(out, "    {}", escape_control(power))?;
        }
    }
    if !manifest.parameters.is_empty() {
        writeln!(out, "\n{BOLD}Parameters{BOLD:#}")?;
    }
    manifest.parameters.iter().try_for_each(|parameter| {
        let default = parameter.default.as_ref().map(|value| format!(" (default {value})")).unwrap_or_default();
        writeln!(out, "  {}{}: {}", parameter.name, escape_control(&default), escape_control(&parameter.summary))
    })
}

fn powers(usage: &Usage) -> Vec<String> {
    let mut powers: Vec<_> = usage.judge.iter().map(|filter| format!("judges each{}", conditions(filter))).collect();
    let flags = [(usage.survey, "judges all together"), (usage.read, "looks up"), (usage.read_fresh, "reads uncached")];
    powers.extend(flags.into_iter().filter(|(set, _)| *set).map(|(_, power)| power.into()));
    powers.extend(usage.admit.iter().map(|admit| {
        let operations: Vec<_> = admit.operations.iter().map(ToString::to_string).collect();
        let of = if admit.subresource.is_empty() { String::new() } else { format!(" of /{}", admit.subresource) };
        format!("reviews {}{of}{}", operations.join(", "), conditions(&admit.filter))
    }));
    powers.extend(usage.logs.iter().map(|log| format!("reads log lines that start \"{}\"", log.message)));
    powers.extend(
        (!usage.audit_verbs.is_empty()).then(|| format!("reads audit entries for {}", usage.audit_verbs.join(", "))),
    );
    powers.extend(usage.namespace.iter().map(|namespace| format!("only in the namespace {namespace}")));
    powers.extend((!usage.labels.0.is_empty()).then(|| format!("only with the labels {}", usage.labels)));
    powers
        .push(format!("sees {}", if usage.fields.is_empty() { "every field".into() } else { usage.fields.join(", ") }));
    powers
}

fn conditions(filter: &Filter) -> String {
    let spell = |Condition { path, test }: &Condition| match test {
        Test::Is(values) => format!("{path} is in {values:?}"),
        Test::IsNot(values) => format!("{path} is not in {values:?}"),
        Test::Was(values) => format!("{path} was in {values:?}"),
        Test::Changed => format!("{path} changes"),
    };
    let all: Vec<_> = filter.0.iter().map(spell).collect();
    if all.is_empty() { String::new() } else { format!(" where {}", all.join(" and ")) }
}
