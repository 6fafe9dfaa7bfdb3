//! The host's readers and patchers, compiled from its own files. That reaches their private items, and leaves out
//! wasmtime and kube, which would take most of the build and none of the input.
#![allow(dead_code, unused_imports, unfulfilled_lint_expectations, reason = "the host's other layers use the rest")]

#[path = "../../host/checker/mod.rs"]
mod checker;
#[path = "../../host/common/mod.rs"]
mod common;
#[path = "../../host/fix"]
mod fix {
    pub mod diff;
    pub mod edit;
    mod encoding;
    mod file;
    mod render;
    mod splice;

    /// The new bytes of the one file that a patch edits, unless that is refused.
    pub(crate) fn edited(patch: &crate::model::Patch) -> Option<Vec<u8>> {
        let edit = edit::plan([patch]).0.pop()?;
        edit.diffs.iter().for_each(|diff| drop(diff.hunks()));
        Some(edit.after)
    }
}
#[path = "../../host/input/mod.rs"]
mod input;
#[path = "../../host/plan/merge.rs"]
mod merge;
#[path = "../../host/model/mod.rs"]
mod model;
#[path = "../../host/loader/programs/part.rs"]
mod part;
#[path = "../../host/policy/mod.rs"]
mod policy;
#[path = "../../host/yaml/mod.rs"]
mod yaml;

mod targets;

pub use targets::{edit, input, json, merge, settings, yaml};
