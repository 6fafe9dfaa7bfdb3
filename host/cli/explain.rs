use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use anyhow::Result;

use super::{Exit, output, settings::PolicyArgs};
use crate::{
    common::text::escape_control,
    model::{Problem, ProblemKind},
    policy::{PolicySet, manifest::Rule, names::did_you_mean},
    report::text::{self, BOLD},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The rule, such as `cpms/rollout`; without one, list them all
    rule: Option<String>,
    #[command(flatten)]
    settings: PolicyArgs,
}

/// A rule, as the policy that documents it declares it.
pub(super) struct Documented<'a> {
    pub rule: &'a Rule,
    pub policies: Vec<&'a str>,
    pub may_deny: bool,
}

pub(super) fn rules(policies: &PolicySet) -> BTreeMap<&str, Documented<'_>> {
    let mut rules = BTreeMap::new();
    for policy in policies.loaded() {
        for rule in &policy.manifest().rules {
            let known = rules.entry(&*rule.name).or_insert(Documented { rule, policies: Vec::new(), may_deny: false });
            known.policies.push(policy.name());
            known.may_deny |= rule.may_deny;
            if rule.documentation.len() > known.rule.documentation.len() {
                known.rule = rule;
            }
        }
    }
    rules
}

impl Documented<'_> {
    pub fn facts(&self) -> String {
        let off = if self.rule.off_by_default { " Off unless named with `--enable`." } else { "" };
        let denies = if self.may_deny { " May deny at admission." } else { "" };
        format!("Severity: {}.{off}{denies} Policies: {}.", self.rule.severity, self.policies.join(", "))
    }
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let loaded = args.settings.load()?;
    loaded.errors.iter().for_each(output::print_error);
    let rules = rules(loaded.checker.policies());
    match &args.rule {
        None => output::print(|out| list(&rules, out))?,
        Some(name) => {
            let help = did_you_mean(name, rules.keys().copied()).unwrap_or("`plimsoll explain` lists the rules".into());
            let unknown =
                || Problem::new(ProblemKind::Config, format!("no loaded policy has the rule `{name}`")).with_help(help);
            let found = rules.get(name.as_str()).ok_or_else(unknown)?;
            let Rule { name, summary, documentation, .. } = found.rule;
            output::print(|out| {
                text::markdown(&format!("# {name}\n\n{summary}.\n\n{}\n\n{documentation}", found.facts()), out)
            })?
        }
    };
    Ok(if loaded.errors.is_empty() { Exit::Clean } else { Exit::Failed })
}

fn list(rules: &BTreeMap<&str, Documented>, out: &mut dyn Write) -> io::Result<()> {
    let width = rules.keys().map(|name| name.len()).max().unwrap_or(0);
    rules.iter().try_for_each(|(name, Documented { rule, .. })| {
        let severity = if rule.off_by_default { "off".into() } else { rule.severity.to_string() };
        writeln!(out, "{BOLD}{name:<width$}{BOLD:#}  {severity:<7}  {}", escape_control(&rule.summary))
    })
}
