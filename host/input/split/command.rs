//! The `oc` command in a paste, which says what the output below it is about.

use crate::input::layout;
use crate::{model::ApiResource, policy::Requirements};

/// Flags that take the next word as their value.
const VALUE_FLAGS: [&str; 8] = ["-o", "--output", "-l", "--selector", "--context", "--kubeconfig", "--as", "--sort-by"];

/// An `oc get` or `oc describe`. Its words hold nothing that a shell would interpret.
#[derive(Debug, Default, PartialEq)]
pub(in crate::input) struct Command {
    pub describes: bool,
    pub resource: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub all_namespaces: bool,
    /// It asked for only some of the objects.
    pub selects: bool,
}

impl Command {
    pub fn find(line: &[u8]) -> Option<Self> {
        let line = str::from_utf8(line).ok()?;
        let is_client = |word: &str| {
            matches!(word.rsplit(['$', '%', '#', '>', '/', '`']).next(), Some("oc" | "kubectl" | "omc" | "oc.exe"))
        };
        let words = line.split_whitespace().skip_while(|word| !is_client(word)).skip(1);
        let mut words = words.take_while(|word| !word.starts_with(['|', '>', ';', '&', '#']));
        let (mut command, mut operands) = (Self::default(), Vec::new());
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
        let [verb @ ("get" | "describe"), resource, rest @ ..] = operands.as_slice() else { return None };
        let (resource, name) =
            resource.split_once('/').map_or((*resource, rest.first().copied()), |it| (it.0, Some(it.1)));
        command.selects |= name.is_some();
        Some(Self { describes: *verb == "describe", resource: plain(resource)?, name: name.and_then(plain), ..command })
    }

    pub fn api<'a>(&self, wanted: &'a Requirements) -> Option<&'a ApiResource> {
        layout::resolve(&self.resource, wanted)
    }

    /// The command that lists a wanted kind.
    pub fn listing(api: &ApiResource, wanted: &Requirements) -> Self {
        let is_confined = wanted.kinds.get(&api.kind).is_some_and(|kind| kind.namespace.is_some());
        Self { resource: api.qualified_name(), all_namespaces: api.namespaced && !is_confined, ..Self::default() }
    }

    /// Says to get the same objects whole. `usual` is their namespace, for a command that left it to the context.
    pub fn advice(&self, usual: Option<&str>) -> String {
        let name = self.name.iter().map(|name| format!(" {name}"));
        let namespace = self.namespace.as_deref().or(usual.filter(|_| !self.all_namespaces));
        let namespace = namespace.map(|namespace| format!(" -n {namespace}"));
        let operands: String = name.chain(namespace).chain(self.all_namespaces.then(|| " -A".into())).collect();
        format!("run `oc get {}{operands} -o yaml` and check its output", self.resource)
    }
}

fn plain(word: &str) -> Option<String> {
    let word = word.split('`').next()?.trim_matches(['"', '\'']).trim_end_matches([':', ';']);
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,:".contains(c));
    (is_plain && word.starts_with(|c: char| c.is_ascii_alphanumeric())).then(|| word.into())
}
