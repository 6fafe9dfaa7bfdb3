//! Commands, flags, their values and defaults, environment variables and exit codes.

use std::fs;

use super::{
    facts::Facts,
    release::{Inputs, assert_compatible},
};

#[test]
fn commands_and_flags() {
    assert_compatible("flags", |inputs, facts| add_command(inputs, "", facts));
}

#[test]
fn command_lines_keep_their_exit_codes() {
    assert_compatible("exit-codes", |inputs, facts| {
        let script = fs::read_to_string(inputs.path("commands.sh")).unwrap();
        for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let output = inputs.shell(line).output().unwrap();
            facts.add(format!("exit {}: {line}", output.status.code().unwrap()));
            // The harness shows this only if the test fails.
            println!("$ {line}\n{}{}", String::from_utf8_lossy(&output.stderr), output.status);
        }
    });
}

/// Adds what `--help` says of a command and its subcommands.
fn add_command(inputs: &Inputs, command: &str, facts: &mut Facts) {
    let name = format!("plimsoll{command}");
    facts.add(name.clone());
    let mut position = 0;
    for entry in help_entries(&inputs.stdout(&format!("{command} --help"))) {
        let first_word = entry.head.split_whitespace().next().unwrap();
        match entry.section.as_str() {
            "Commands" if first_word == "help" => {}
            "Commands" => add_command(inputs, &format!("{command} {first_word}"), facts),
            _ if first_word.starts_with('-') => add_flag(&name, &entry, facts),
            _ if first_word.starts_with(['[', '<']) => {
                position += 1;
                let argument = format!("{name} argument {position}");
                add_arity(&argument, first_word, facts);
                add_annotations(&argument, &entry, facts);
            }
            _ => {}
        }
    }
}

fn add_flag(command: &str, entry: &HelpEntry, facts: &mut Facts) {
    // For example `-o, --output <FORMAT>`. In the compact layout, the description follows after two spaces.
    let words: Vec<_> = entry.head.split("  ").next().unwrap().split(' ').collect();
    let long = words.iter().position(|word| word.starts_with("--")).unwrap();
    let flag = format!("{command} {}", words[long]);
    if long > 0 {
        facts.add(format!("{flag} is also {}", words[0].trim_end_matches(',')));
    }
    match words.get(long + 1) {
        Some(placeholder) => add_arity(&flag, placeholder, facts),
        None => facts.add(format!("{flag} takes no value")),
    }
    add_annotations(&flag, entry, facts);
}

fn add_arity(argument: &str, placeholder: &str, facts: &mut Facts) {
    facts.add(format!("{argument} takes a value"));
    if placeholder.starts_with('[') {
        facts.add(format!("{argument} needs no value"));
    }
    if placeholder.contains("...") {
        facts.add(format!("{argument} takes many values"));
    }
}

/// Adds the default, the environment variable and the possible values.
fn add_annotations(argument: &str, entry: &HelpEntry, facts: &mut Facts) {
    let annotation = |label: &str| Some(entry.text.rsplit_once(&format!("[{label}: "))?.1.split_once(']')?.0);
    // A default of several words describes a behaviour, and may be reworded.
    if let Some(default) = annotation("default").filter(|default| !default.contains(' ')) {
        facts.add(format!("{argument} defaults to {default}"));
    }
    if let Some(variable) = annotation("env") {
        facts.add(format!("{argument} is read from ${}", variable.trim_end_matches('=')));
    }
    let inline = annotation("possible values").into_iter().flat_map(|values| values.split(", "));
    for value in inline.chain(entry.listed_values.iter().map(String::as_str)) {
        facts.add(format!("{argument} accepts {value}"));
    }
}

/// A subcommand, argument or flag in the output of `--help`.
struct HelpEntry {
    section: String,
    /// The first line.
    head: String,
    /// All lines, joined.
    text: String,
    /// The possible values, where each has a line of its own.
    listed_values: Vec<String>,
}

fn help_entries(help: &str) -> Vec<HelpEntry> {
    /// clap indents entries by up to this many columns, and their descriptions by more.
    const MAX_ENTRY_INDENT: usize = 6;

    let mut entries: Vec<HelpEntry> = Vec::new();
    let mut section = "";
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if indent == 0 {
            section = content.trim_end_matches(':');
        } else if indent <= MAX_ENTRY_INDENT {
            entries.push(HelpEntry {
                section: section.into(),
                head: content.into(),
                text: content.into(),
                listed_values: Vec::new(),
            });
        } else if let Some(entry) = entries.last_mut() {
            entry.text += &format!(" {content}");
            if let Some(item) = content.strip_prefix("- ") {
                entry.listed_values.push(item.split(':').next().unwrap().into());
            }
        }
    }
    entries
}
