//! `plimsoll explain`.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use anyhow::Result;

use super::{exit::Exit, output, settings::PolicyArgs};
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

/// A rule, and the policies that declare it. Of their declarations, the one with the most documentation counts.
pub(super) struct RulePage<'a> {
    pub rule: &'a Rule,
    pub policies: Vec<&'a str>,
    pub may_deny: bool,
}

pub(super) fn rules(policies: &PolicySet) -> BTreeMap<&str, RulePage<'_>> {
    let mut rules = BTreeMap::new();
    for policy in policies.loaded() {
        for rule in &policy.manifest().rules {
            let page = rules.entry(&*rule.name).or_insert(RulePage { rule, policies: Vec::new(), may_deny: false });
            page.policies.push(policy.name());
            page.may_deny |= rule.may_deny;
            if rule.documentation.len() > page.rule.documentation.len() {
                page.rule = rule;
            }
        }
    }
    rules
}

/// The rules under the question that each helps to answer. Those that name none come last.
pub(super) fn by_question<'a>(rules: &'a BTreeMap<&str, RulePage>) -> Vec<(&'a str, Vec<&'a RulePage<'a>>)> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for page in rules.values() {
        let question = page.rule.question.as_deref();
        groups.entry((question.is_none(), question.unwrap_or("Other rules"))).or_default().push(page);
    }
    groups.into_iter().map(|((_, question), pages)| (question, pages)).collect()
}

impl RulePage<'_> {
    pub fn default_severity(&self) -> String {
        if self.rule.off_by_default { "off".into() } else { self.rule.severity.to_string() }
    }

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
        None => {
            output::print(|out| list(&rules, out))?;
        }
        Some(name) => {
            let page = rules.get(name.as_str()).ok_or_else(|| unknown_rule(name, &rules))?;
            let Rule { name, summary, documentation, .. } = page.rule;
            let markdown = format!("# {name}\n\n{summary}.\n\n{}\n\n{documentation}", page.facts());
            output::print(|out| text::markdown(&markdown, out))?;
        }
    }
    Ok(if loaded.errors.is_empty() { Exit::Clean } else { Exit::Failed })
}

fn unknown_rule(name: &str, rules: &BTreeMap<&str, RulePage>) -> Problem {
    let help = did_you_mean(name, rules.keys().copied()).unwrap_or("`plimsoll explain` lists the rules".into());
    Problem::new(ProblemKind::Config, format!("no loaded policy has the rule `{name}`")).with_help(help)
}

fn list(rules: &BTreeMap<&str, RulePage>, out: &mut dyn Write) -> io::Result<()> {
    let width = rules.keys().map(|name| name.len()).max().unwrap_or(0);
    for (index, (question, pages)) in by_question(rules).into_iter().enumerate() {
        writeln!(out, "{}{BOLD}{}{BOLD:#}", if index > 0 { "\n" } else { "" }, escape_control(question))?;
        for page in pages {
            let (name, severity) = (&page.rule.name, page.default_severity());
            writeln!(out, "{name:<width$}  {severity:<7}  {}", escape_control(&page.rule.summary))?;
        }
    }
    Ok(())
}
