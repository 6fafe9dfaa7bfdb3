//! Finds an `oc` command, or the start of a here-document, in a line.

use crate::input::types::Command;

/// Flags that take the next word as their value.
const VALUE_FLAGS: [&str; 8] = ["-o", "--output", "-l", "--selector", "--context", "--kubeconfig", "--as", "--sort-by"];

pub(crate) fn find_command(line: &[u8]) -> Option<Command> {
    let line = str::from_utf8(line).ok()?;
    if is_upgrade_status(line.trim_start().as_bytes()) {
        return Some(cluster_version_command());
    }
    let is_client = |word: &str| {
        matches!(word.rsplit(['$', '%', '#', '>', '/', '`']).next(), Some("oc" | "kubectl" | "omc" | "oc.exe"))
    };
    let words = line.split_whitespace().skip_while(|word| !is_client(word)).skip(1);
    let mut words = words.take_while(|word| !word.starts_with(['|', '>', ';', '&', '#']));
    let (mut command, mut operands) = (Command::default(), Vec::new());
    while let Some(word) = words.next() {
        command.selects |= ["-l", "--selector", "--field-selector"].iter().any(|flag| word.starts_with(flag));
        match word {
            "-n" | "--namespace" => command.namespace = words.next().and_then(plain),
            "-A" | "--all-namespaces" => command.all_namespaces = true,
            _ if VALUE_FLAGS.contains(&word) => _ = words.next(),
            _ if let Some(namespace) = word.strip_prefix("--namespace=").or(word.strip_prefix("-n")) => {
                command.namespace = plain(namespace.trim_start_matches('='));
            }
            _ if word.starts_with('-') => {}
            _ => operands.push(word),
        }
        if word.contains('`') {
            break;
        }
    }
    if matches!(operands.as_slice(), ["adm", "upgrade", ..] | ["version"]) {
        return Some(cluster_version_command());
    }
    let [verb @ ("get" | "describe"), resource, rest @ ..] = operands.as_slice() else { return None };
    let (resource, name) = resource.split_once('/').map_or((*resource, rest.first().copied()), |it| (it.0, Some(it.1)));
    command.selects |= name.is_some();
    Some(Command { describes: *verb == "describe", resource: plain(resource)?, name: name.and_then(plain), ..command })
}

/// Whether this is the first line that `oc adm upgrade` prints, which is often pasted without the command.
pub(crate) fn is_upgrade_status(line: &[u8]) -> bool {
    line.starts_with(b"Cluster version is ")
}

/// What to run in place of the commands that print a summary of the ClusterVersion.
fn cluster_version_command() -> Command {
    Command { resource: "clusterversion".into(), selects: true, ..Command::default() }
}

/// The word that ends the here-document which a shell command opens.
pub(crate) fn here_document_terminator(line: &[u8]) -> Option<&[u8]> {
    let rest = line.get(memchr::memmem::find(line, b"<<")? + 2..)?;
    let start = rest.iter().position(|byte| !b"- \"'\\".contains(byte))?;
    let word = rest.get(start..)?.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next()?;
    (word.len() > 1 && word.first().is_some_and(u8::is_ascii_alphabetic)).then_some(word)
}

fn plain(word: &str) -> Option<String> {
    let word = word.split('`').next()?.trim_matches(['"', '\'']).trim_end_matches([':', ';']);
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,:".contains(c));
    (is_plain && word.starts_with(|c: char| c.is_ascii_alphanumeric())).then(|| word.into())
}
