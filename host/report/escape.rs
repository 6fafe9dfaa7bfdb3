//! Keeps other people's text from acting on a terminal or a shell.

use super::json;
pub(crate) use crate::common::text::{escape_control, quote_for_shell};
use crate::model::Patch;

/// As [`escape_control`], for text that is laid out in lines.
pub(super) fn escape_lines(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\t', "    ");
    text.split('\n').map(escape_control).collect::<Vec<_>>().join("\n")
}

/// The command that applies one step of a fix.
pub(crate) fn oc_patch(patch: &Patch) -> String {
    if patch.on_proposal {
        return format!(
            "# change {} in its file: the cluster does not hold this version",
            escape_control(&patch.object.to_string())
        );
    }
    let object = &patch.object;
    let kind = object.kind.to_lowercase();
    let resource = object.api_version.rsplit_once('/').map_or(kind.clone(), |(group, _)| format!("{kind}.{group}"));
    let target = format!("{} {}", quote_for_shell(&resource), quote_for_shell(&object.name));

    let mut flags: String =
        object.namespace.iter().map(|namespace| format!("-n {} ", quote_for_shell(namespace))).collect();
    let mut paths = patch.patch.as_array().into_iter().flatten().filter(|step| step["op"] != "test").peekable();
    let in_status = |path: &str| path == "/status" || path.starts_with("/status/");
    // Sent to the object itself, a change of status is dropped without a word.
    if paths.peek().is_some() && paths.all(|step| step["path"].as_str().is_some_and(in_status)) {
        flags += "--subresource=status ";
    }
    flags += &format!("--type=json -p {}", quote_for_shell(&json::visible(&patch.patch.to_string())));

    if resource.starts_with('-') || object.name.starts_with('-') {
        format!("oc patch {flags} -- {target}")
    } else {
        format!("oc patch {target} {flags}")
    }
}
