//! The `oc` command for a step of a fix.

use serde_json::Value;

use super::json;
use crate::{
    common::text::{escape_control, quote_for_shell},
    model::Patch,
};

/// The command that applies one step of a fix or, for a step that changes a proposal, a shell comment.
pub(crate) fn oc_patch(step: &Patch) -> String {
    let object = &step.object;
    if step.on_proposal {
        let object = object.to_string();
        return format!("# change {} in its file: the cluster does not hold this version", escape_control(&object));
    }
    let mut resource = object.kind.to_lowercase();
    if let Some((group, _version)) = object.api_version.rsplit_once('/') {
        resource = format!("{resource}.{group}");
    }
    let target = format!("{} {}", quote_for_shell(&resource), quote_for_shell(&object.name));

    let mut flags = Vec::new();
    if let Some(namespace) = &object.namespace {
        flags.push(format!("-n {}", quote_for_shell(namespace)));
    }
    // The API server silently drops a change of status that is sent to the object itself.
    if changes_only_status(&step.patch) {
        flags.push("--subresource=status".into());
    }
    flags.push(format!("--type=json -p {}", quote_for_shell(&json::escape_hidden(&step.patch.to_string()))));
    let flags = flags.join(" ");

    if resource.starts_with('-') || object.name.starts_with('-') {
        format!("oc patch {flags} -- {target}")
    } else {
        format!("oc patch {target} {flags}")
    }
}

fn changes_only_status(patch: &Value) -> bool {
    let operations = patch.as_array().into_iter().flatten();
    let changes: Vec<_> = operations.filter(|operation| operation["op"] != "test").collect();
    let is_in_status = |path: &str| path == "/status" || path.starts_with("/status/");
    !changes.is_empty() && changes.iter().all(|change| change["path"].as_str().is_some_and(is_in_status))
}
