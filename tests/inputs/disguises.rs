//! A fault is never called clean, however its objects are wrapped, moved, renamed, padded, prefixed or mis-cased.

use std::{collections::BTreeSet, fs};

use fastrand::Rng;
use plimsoll::{Checker, Config, Input, Policy, Sandbox, Severity, Threshold, Verdict};
use plimsoll_testbed::{parse_objects, read_objects};
use serde_json::json;

use super::*;

const FOLDERS: [&str; 9] = [
    "config",
    "config/node",
    "config/machines/openshift-machine-api",
    "namespaces/prod/core",
    "namespaces/prod/apps/deployments",
    "namespaces/prod/pods/p/c/c/logs",
    "cluster-scoped-resources/rbac.authorization.k8s.io",
    "host_service_logs/masters",
    ".hidden",
];
const NAMES: [&str; 8] =
    ["pods.yaml", "events.yaml", "a.json", "notes.txt", "data", "timestamp", "kustomization.yaml", ".a"];
const PREFIXES: [&str; 8] =
    ["2026-03-02T09:30:00.1234567Z ", "[2026-03-02 09:30:00] ", "> ", "+", "  12 | ", "a.yaml:", "job: ", "    "];

/// The YAML documents of a file, without its comments.
fn documents(text: &str) -> Vec<String> {
    let lines: String = text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
    lines.split("---\n").filter(|document| !document.is_empty()).map(Into::into).collect()
}

fn wrap(document: &str, random: &mut Rng) -> String {
    let objects = parse_objects(document);
    // An empty list has no fault to hide.
    let Some(first) = objects.first() else { return document.into() };
    let wrapper = |kind| json!({"apiVersion": "wrap.example/v1", "kind": kind, "metadata": {"name": "w"}});
    let (mut wrapped, key, inner) = match random.u8(..7) {
        0 => (wrapper("Template"), "objects", json!(objects)),
        1 => (wrapper("ConfigMap"), "data", json!({"manifest.yaml": document})),
        2 => (wrapper("Policy"), "spec", json!({"templates": [{"objectDefinition": first}]})),
        3 => (wrapper("Bundle"), "items", json!(objects)),
        4 => (json!({}), "result", json!(first.to_string())),
        5 => (json!({"apiVersion": "v1", "kind": "List"}), "items", json!(objects)),
        _ => return format!("Here it is:\n\n```yaml\n{document}```\n"),
    };
    wrapped[key] = inner;
    if random.bool() { format!("{wrapped}\n") } else { format!("{wrapped:#}\n") }
}

fn miscase(document: &str, random: &mut Rng) -> String {
    let mut lines: Vec<_> = document.lines().map(String::from).collect();
    let line = random.choice(lines.iter_mut().filter(|line| line.starts_with(char::is_alphabetic)).collect::<Vec<_>>());
    let line = line.unwrap();
    let (key, value) = line.split_once(':').unwrap();
    *line = match random.u8(..4) {
        0 if key == "kind" || key == "apiVersion" => format!("{key}:{}", value.to_uppercase()),
        1 if key == "kind" => format!("{key}:{}", value.to_lowercase()),
        2 => format!("{}:{value}", key.to_uppercase()),
        _ => format!("{}{}:{value}", key[..1].to_uppercase(), &key[1..]),
    };
    lines.join("\n") + "\n"
}

fn pad(document: &str, random: &mut Rng) -> String {
    let len = random.choice([2_000, 20_000, 140_000]).unwrap();
    match random.u8(..3) {
        0 => "# padding\n".repeat(len / 10) + document,
        1 => "\n".repeat(len) + document,
        _ => format!("{document}# {}\n", "x".repeat(len)),
    }
}

/// Each disguise is put on every document of the file, or on none.
fn disguise(text: &str, random: &mut Rng) -> String {
    let mut documents = documents(text);
    for change in [miscase, wrap, pad] {
        if random.u8(..3) == 0 {
            documents = documents.iter().map(|document| change(document, random)).collect();
        }
    }
    let prefix = if random.u8(..4) == 0 { random.choice(PREFIXES).unwrap() } else { "" };
    documents.join("---\n").lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn files_of(folder: &Path) -> Vec<(String, String)> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    paths.sort();
    paths
        .iter()
        .map(|path| (path.file_name().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn identities(folder: &Path) -> BTreeSet<String> {
    read_objects(folder).iter().map(|object| format!("{} {}", object["kind"], object["metadata"]["name"])).collect()
}

fn verdict(policies: &[Policy], paths: &[PathBuf]) -> Verdict {
    let mut checker = Checker::new(policies.to_vec(), Config::default());
    Input::new(paths).read_into(&mut checker);
    let mut threshold = Threshold::default();
    threshold.fail_on = Some(Severity::Note);
    checker.finish().verdict(threshold)
}

#[test]
fn a_disguised_fault_beside_sound_objects_is_never_clean() {
    let policies = Sandbox::new().unwrap().bundled().unwrap();
    let mut examples: Vec<_> =
        fs::read_dir(in_repository("examples")).unwrap().map(|entry| entry.unwrap().path()).collect();
    examples.retain(|example| example.join("faulty").is_dir());
    examples.sort();
    let seeds = std::env::var("PLIMSOLL_SEEDS").map_or(150, |seeds| seeds.parse().unwrap());

    for (seed, example) in (0..seeds).zip(examples.iter().cycle()) {
        let random = &mut Rng::with_seed(seed);
        let faulty = example.join("faulty");
        // A newer, sound copy of the same object would rightly replace the faulty one.
        let others = examples.iter().map(|other| other.join("sound"));
        let unrelated: Vec<_> = others.filter(|sound| identities(sound).is_disjoint(&identities(&faulty))).collect();
        let sound = random.choice(unrelated).unwrap();

        let mut files: Vec<_> =
            files_of(&sound).into_iter().map(|(name, text)| (format!("sound/{name}"), text)).collect();
        for (index, (name, text)) in files_of(&faulty).into_iter().enumerate() {
            let folder = if random.bool() { random.choice(FOLDERS).unwrap() } else { "." };
            let name = if random.bool() { random.choice(NAMES).unwrap() } else { &name };
            files.push((format!("{index}/{folder}/{name}"), disguise(&text, random)));
        }

        let root = tempfile::tempdir().unwrap();
        let mut paths = Vec::new();
        for (name, text) in &files {
            let path = root.path().join("all").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, text).unwrap();
            paths.push(path);
        }
        match random.u8(..4) {
            0 => {}
            1 => {
                let members: Vec<_> = files.into_iter().map(|(name, text)| (name, text.into())).collect();
                paths = vec![root.path().join("all.tar")];
                fs::write(&paths[0], tar(&members)).unwrap();
            }
            _ => paths = vec![root.path().join("all")],
        }
        if verdict(&policies, &paths) == Verdict::Clean {
            panic!("seed {seed}: {} is called clean; its files are in {}", faulty.display(), root.keep().display());
        }
    }
}
