//! The architecture, as tests: the layers, no import cycles, and a command that needs only public items.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod imports;

use std::collections::{BTreeMap, BTreeSet};

use imports::Module;
// The modules below name the library's items as `crate::Item`.
use plimsoll::*;

/// `check` and `serve`, compiled outside the library. If either reached a private item, this would not build.
#[path = "../../host/cli"]
#[allow(dead_code, reason = "the other subcommands use the rest")]
mod cli {
    mod check;
    mod connection;
    mod exit;
    mod fleet;
    mod input;
    mod limits;
    mod log;
    mod output;
    mod runtime;
    mod serve;
    mod settings;
}

/// Two plain text helpers that those commands use, and that are no part of the core.
#[path = "../../host/common"]
#[allow(dead_code, reason = "the commands use a part")]
mod common {
    pub mod release;
    pub mod text;
}

/// From the bottom up, as in `docs/architecture.md`. A folder imports only from earlier rows.
const LAYERS: [&[&str]; 9] = [
    &["common", "net"],
    &["model"],
    &["yaml"],
    &["policy"],
    &["checker", "sandbox"],
    &["deploy", "input", "loader", "report"],
    &["cluster", "webhook"],
    &["authoring", "fix", "plan", "service"],
    &["cli"],
];

fn layer(module: &Module) -> usize {
    let folder = module[0].as_str();
    LAYERS.iter().position(|layer| layer.contains(&folder)).unwrap_or_else(|| panic!("`{folder}` is in no layer"))
}

#[test]
fn a_folder_imports_only_from_lower_layers() {
    let graph = imports::graph("host");
    let mut upward = Vec::new();
    for (module, imported) in graph.iter().filter(|(module, _)| !module.is_empty()) {
        for other in imported.iter().filter(|other| other[0] != module[0] && layer(other) >= layer(module)) {
            upward.push(format!("{} imports {}", module.join("::"), other.join("::")));
        }
    }
    assert_eq!(upward, [""; 0]);
    assert!(graph.values().flatten().count() > 500, "the imports were not found");
}

#[test]
fn no_files_import_each_other() {
    let graph = imports::graph("host");
    let mut acyclic = BTreeSet::new();
    for module in graph.keys() {
        visit(module, &graph, &mut Vec::new(), &mut acyclic);
    }
}

fn visit<'a>(
    module: &'a Module,
    graph: &'a BTreeMap<Module, BTreeSet<Module>>,
    trail: &mut Vec<&'a Module>,
    acyclic: &mut BTreeSet<&'a Module>,
) {
    if let Some(start) = trail.iter().position(|earlier| *earlier == module) {
        let cycle: Vec<_> = trail[start..].iter().map(|module| module.join("::")).collect();
        panic!("these import each other: {}", cycle.join(" -> "));
    }
    if !acyclic.contains(module) {
        trail.push(module);
        graph[module].iter().for_each(|imported| visit(imported, graph, trail, acyclic));
        trail.pop();
        acyclic.insert(module);
    }
}
