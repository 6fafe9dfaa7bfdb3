//! Files that are made from the code. These tests fail when one is out of date; `cargo xtask generate` rewrites them.

use std::{collections::BTreeMap, env, fmt::Write, fs, path::Path};

use clap::CommandFactory;

use super::{Cli, explain};
use crate::{
    policy::{Config, Policy, PolicySet},
    sandbox::Sandbox,
};

const NOTICE: &str = "<!-- Made from the code by `cargo xtask generate`. -->";

fn assert_current(file: &str, wanted: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if fs::read_to_string(&path).ok().as_deref() != Some(wanted) {
        assert!(env::var_os("PLIMSOLL_GENERATE").is_some(), "{file} is out of date: run `cargo xtask generate`");
        fs::write(path, wanted).unwrap();
    }
}

/// The bundled policies as they describe themselves now, with no cache and no stored manifest.
fn described() -> &'static [Policy] {
    static POLICIES: std::sync::OnceLock<Vec<Policy>> = std::sync::OnceLock::new();
    POLICIES.get_or_init(|| {
        let sandbox = Sandbox::builder().cache_folder(None).build().unwrap();
        sandbox.bundled().unwrap().iter().map(|it| sandbox.load_bytes("bundled", it.bytes().into()).unwrap()).collect()
    })
}

#[test]
fn the_bundled_manifests() {
    let lines =
        described().iter().map(|it| format!("\"{}\":{}", it.digest(), serde_json::to_string(it.manifest()).unwrap()));
    assert_current("host/bundled/manifests.json", &format!("{{\n{}\n}}\n", lines.collect::<Vec<_>>().join(",\n")));
}

#[test]
fn the_rule_pages() {
    let policies = PolicySet::new(described().to_vec(), Config::default());
    let rules = explain::rules(&policies);
    let groups = explain::by_question(&rules);
    let mut page = format!("{NOTICE}\n# Rules\n\n`plimsoll explain RULE` prints the same pages.\n");
    for (question, pages) in &groups {
        write!(page, "\n| {question} | Severity | Finds |\n|---|---|---|\n").unwrap();
        for it in pages {
            let (name, severity) = (&it.rule.name, it.default_severity());
            assert!(it.rule.question.is_some(), "{name} answers no question");
            writeln!(page, "| [`{name}`](#{}) | {severity} | {} |", name.replace('/', ""), it.rule.summary).unwrap();
        }
    }
    page += "\nSet a parameter with `--set NAME=VALUE` or in the [configuration](configuration.md).\n\n";
    page += "| Parameter | Default | Meaning |\n|---|---|---|\n";
    let parameters = policies.loaded().flat_map(|policy| &policy.manifest().parameters);
    for (name, it) in parameters.map(|it| (&it.name, it)).collect::<BTreeMap<_, _>>() {
        writeln!(page, "| `{name}` | {} | {} |", it.default.as_deref().unwrap_or("none"), it.summary).unwrap();
    }
    for (question, pages) in &groups {
        writeln!(page, "\n## {question}").unwrap();
        for it in pages {
            let name = &it.rule.name;
            assert!(!it.rule.documentation.is_empty(), "{name} has no page");
            let nested = format!("\n{}", it.rule.documentation.trim()).replace("\n## ", "\n#### ");
            writeln!(page, "\n### {name}\n\n{}.\n\n{}\n{nested}", it.rule.summary, it.facts()).unwrap();
        }
    }
    assert_current("docs/rules.md", &page);
}

#[test]
fn the_command_reference() {
    let mut root = Cli::command();
    root.build();
    let (mut page, mut shared) =
        (format!("{NOTICE}\n# Commands\n\n```text\n{}\n```\n", super::exit::CODES), BTreeMap::new());
    root.get_subcommands().for_each(|command| describe(command, &mut page, &mut shared));
    for (heading, rows) in shared {
        write!(page, "\n## Shared flags: {}\n\n| Flag | Meaning |\n|---|---|\n{rows}", heading.to_lowercase()).unwrap();
    }
    assert_current("docs/commands.md", &page);
}

/// Flags under a heading that several commands share are listed once, at the end.
fn describe(command: &clap::Command, page: &mut String, shared: &mut BTreeMap<String, String>) {
    if command.get_name() == "help" {
        return;
    }
    if command.has_subcommands() {
        return command.get_subcommands().for_each(|command| describe(command, page, shared));
    }
    let (mut own, mut groups) = (String::new(), BTreeMap::<String, String>::new());
    for flag in command.get_arguments().filter(|flag| flag.get_id() != "help" && !flag.is_hide_set()) {
        let mut meaning = flag.get_help().map(ToString::to_string).unwrap_or_default();
        let takes_value = flag.get_action().takes_values();
        let choices: Vec<_> = flag.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).collect();
        if takes_value && !choices.is_empty() {
            write!(meaning, ": {}", choices.join(", ")).unwrap();
        }
        if let Some(default) = flag.get_default_values().first().filter(|_| takes_value) {
            write!(meaning, " [default: {}]", default.to_string_lossy()).unwrap();
        }
        if let Some(name) = &flag.get_env() {
            write!(meaning, " [env: {}]", name.to_string_lossy()).unwrap();
        }
        let short = flag.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
        let row = format!("| `{short}{flag}` | {} |\n", meaning.replace('|', "\\|"));
        match flag.get_help_heading().filter(|it| ["Cluster", "Exit code", "Limits", "Policies"].contains(it)) {
            Some(heading) => *groups.entry(heading.into()).or_default() += &row,
            None => own += &row,
        }
    }
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    write!(page, "\n## {}\n\n{about}.\n", command.get_bin_name().unwrap_or_default()).unwrap();
    if !own.is_empty() {
        write!(page, "\n| Argument | Meaning |\n|---|---|\n{own}").unwrap();
    }
    let link = |it: String| format!("[{it}](#shared-flags-{})", it.replace(' ', "-"));
    let links: Vec<_> = groups.keys().map(|heading| link(heading.to_lowercase())).collect();
    if !links.is_empty() {
        write!(page, "\nShared flags: {}.\n", links.join(", ")).unwrap();
    }
    for (heading, rows) in groups {
        let known = shared.entry(heading).or_default();
        if rows.len() > known.len() {
            *known = rows;
        }
    }
}

#[test]
fn the_charts_definition_of_policy_objects() {
    let yaml = crate::yaml::emit::documents(&[crate::deploy::policy_definition()]).unwrap();
    assert_current("deploy/policy-crd.yaml", &format!("# Made from the code by `cargo xtask generate`.\n{yaml}"));
}

#[test]
fn the_schema_of_the_configuration() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(Config)).unwrap();
    assert_current("docs/plimsoll.schema.json", &(schema + "\n"));
}
