mod archives;
mod describe;
mod fuzz;
mod gitops;
mod order;
mod pastes;
mod shapes;
mod unjudged;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::*;
use crate::{
    model::{ApiResource, EventKind, GroupKind, InputSummary, Limits, Object},
    policy::{
        Requirements,
        manifest::{FollowedLog, Manifest, Usage},
    },
};

/// Nodes, BigGearBoxes in one namespace, and Widgets that are not copies, with their deletions and two log messages.
fn requirements() -> Requirements {
    let usage = |group, kind, plural: &str, namespaced| Usage {
        read: true,
        ..Usage::new(ApiResource {
            is_guessed: false,
            kind: GroupKind::new(group, kind),
            plural: plural.into(),
            namespaced,
            versions: Vec::new(),
        })
    };
    let widgets = Usage {
        labels: "!copy".parse().unwrap(),
        logs: ["Deleted", "Widget is"].map(|message| FollowedLog { message: message.into(), name: None }).into(),
        audit_verbs: vec!["delete".into()],
        ..usage("example.com", "Widget", "widgets", true)
    };
    let gears = Usage { namespace: Some("works".into()), ..usage("example.com", "BigGearBox", "biggearboxes", true) };
    Requirements::of([&Manifest {
        kinds: vec![usage("", "Node", "nodes", false), widgets, gears],
        ..Manifest::default()
    }])
}

struct Reading {
    events: Vec<EventKind>,
    summary: InputSummary,
}

fn read_paths(paths: &[PathBuf], limits: &Limits) -> Reading {
    let (mut events, requirements) = (Vec::new(), requirements());
    let options = Options {
        requirements: &requirements,
        limits,
        over_cluster: false,
        is_laid_over: false,
        progress: false,
        tap: None,
    };
    let summary = read(paths, &options, &mut |event| events.push(event));
    Reading { events, summary }
}

/// Writes files into a new folder, and reads the paths given within it.
fn read_files(files: &[(&str, &[u8])], paths: &[&str], limits: &Limits) -> Reading {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    read_paths(&paths.iter().map(|path| folder.path().join(path)).collect::<Vec<_>>(), limits)
}

fn file(bytes: impl AsRef<[u8]>) -> Reading {
    read_files(&[("f", bytes.as_ref())], &["f"], &Limits::default())
}

fn folder(files: &[(&str, &str)]) -> Reading {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    read_files(&files, &[""], &Limits::default())
}

pub(crate) fn objects(path: &Path) -> Vec<Object> {
    read_paths(&[path.into()], &Limits::default()).objects().cloned().collect()
}

impl Reading {
    fn objects(&self) -> impl Iterator<Item = &Object> {
        use EventKind::*;
        self.events.iter().filter_map(|event| match event {
            Snapshot(it) | Proposed(it) | Added(it) | Modified(it) | Deleted(it) => Some(it),
            _ => None,
        })
    }

    fn trees(&self) -> Vec<Value> {
        self.objects().map(|object| crate::common::json::parse(&object.json).unwrap()).collect()
    }

    /// The events in a line, such as `a@1, added b@2, gap`. A `?` marks an excerpt.
    fn outline(&self) -> String {
        let name = |object: &Object| {
            let version = object.resource_version.as_ref().map(|version| format!("@{version}")).unwrap_or_default();
            format!("{}{version}{}", object.key.name, if object.excerpt { "?" } else { "" })
        };
        let tell = |event: &EventKind| match event {
            EventKind::Snapshot(object) => name(object),
            EventKind::Proposed(object) => format!("overlay {}", name(object)),
            EventKind::Added(object) => format!("added {}", name(object)),
            EventKind::Modified(object) => format!("modified {}", name(object)),
            EventKind::Deleted(object) => format!("deleted {}", name(object)),
            EventKind::ListFinished(scope) => {
                format!("listed {} in {}", scope.kind, scope.namespace.as_deref().unwrap_or("all"))
            }
            EventKind::Time(time) => time.to_string(),
            EventKind::Log(line) => line.message.clone(),
            EventKind::Audit(entry) => format!("{} {}", entry.verb, entry.object.name),
            EventKind::Gap(_) => "gap".into(),
            other => format!("{other:?}"),
        };
        self.events.iter().map(tell).collect::<Vec<_>>().join(", ")
    }

    /// The outline of an input that must have no errors.
    #[track_caller]
    fn sound(&self) -> String {
        assert_eq!((&self.summary.errors, &self.summary.undecided), (&Vec::new(), &Vec::new()));
        self.outline()
    }

    /// The counts of what no policy wants, such as `2 Pod, 1 Service`.
    fn unjudged(&self) -> String {
        let counts = self.summary.unjudged.iter().map(|(kind, count)| format!("{count} {}", kind.name));
        counts.collect::<Vec<_>>().join(", ")
    }

    /// The one reason why an input with no errors is undecided.
    #[track_caller]
    fn undecided(&self) -> &str {
        assert_eq!((&self.summary.errors, self.summary.undecided.len()), (&Vec::new(), 1), "{:?}", self.summary);
        &self.summary.undecided[0].reason
    }

    /// The first error, from its line on.
    #[track_caller]
    fn error(&self) -> String {
        let problem = self.summary.errors.first().expect("an error");
        format!("{}: {}", problem.source.as_ref().unwrap().line.unwrap_or(0), problem.message)
    }
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

fn node(name: &str, version: u32) -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "resourceVersion": version.to_string()}})
}

fn node_yaml(name: &str, version: u32) -> String {
    format!("apiVersion: v1\nkind: Node\nmetadata:\n  name: {name}\n  resourceVersion: \"{version}\"\n")
}

fn event(change: &str, name: &str, version: u32) -> String {
    format!("{}\n", json!({"type": change, "object": node(name, version)}))
}

fn item(yaml: &str) -> String {
    format!("- {}\n", yaml.trim_end().replace('\n', "\n  "))
}

fn audit(id: u32, verb: &str, stage: &str, second: u32) -> String {
    let target = json!({"resource": "widgets", "namespace": "n", "name": format!("w{id}"), "apiGroup": "example.com"});
    let entry = json!({
        "kind": "Event", "apiVersion": "audit.k8s.io/v1", "auditID": id.to_string(), "stage": stage, "verb": verb,
        "objectRef": target, "stageTimestamp": format!("2025-07-23T17:28:{second:02}.000000Z"),
    });
    format!("{entry}\n")
}
