//! Reads the machine config operator's error messages, wherever they are quoted.

use openshift::words::word_after;

/// Undoes Go's `%q`. A paste may have lost the closing quote.
pub fn unquote(text: &str) -> String {
    let text = text.trim();
    let Some(inside) = text.strip_prefix('"') else { return text.to_owned() };
    let first_string = serde_json::Deserializer::from_str(text).into_iter().next().and_then(Result::ok);
    first_string.unwrap_or_else(|| inside.trim_end_matches('"').replace("\\\"", "\"").replace("\\n", " "))
}

/// Parses `Node a is reporting: "...", Node b is reporting: "..."`, which may itself be quoted.
pub fn by_node(message: &str) -> Vec<(String, String)> {
    let outer_quote = message.find("\"Node ").filter(|_| message.contains(" is reporting: \\\""));
    let unquoted = outer_quote.map(|start| unquote(message.split_at(start).1));
    let mut rest = unquoted.as_deref().unwrap_or(message);
    let mut errors = Vec::new();
    while let Some((before, report)) = rest.split_once(" is reporting: ") {
        let (quoted, next) = report.split_at(report.find("\", Node ").map_or(report.len(), |end| end + 1));
        errors.extend(before.rsplit_once("Node ").map(|(_, name)| (name.to_owned(), unquote(quoted))));
        rest = next;
    }
    errors
}

/// The Pods, as `namespace/name`, that a drain failed to remove.
pub fn blocking_pods(error: &str) -> Vec<String> {
    let parts: Vec<_> = error.split('"').collect();
    let pod = |window: &[&str]| match window {
        [before, name, " -n " | " in namespace ", namespace] if before.contains("pod") => {
            Some(format!("{namespace}/{name}"))
        }
        _ => None,
    };
    parts.windows(4).filter_map(pod).collect()
}

/// The rendered config that the daemon would not apply.
pub fn refused_config(error: &str) -> Option<&str> {
    word_after(error.split_once("can't reconcile config ")?.1, " with ").filter(|name| name.starts_with("rendered-"))
}

/// The rendered config that the daemon could not find.
pub fn missing_config(error: &str) -> Option<&str> {
    let is_missing = error.contains("not found") || error.contains("missing MachineConfig ");
    let name = word_after(error, "machineconfig.machineconfiguration.openshift.io ");
    name.or(word_after(error, "missing MachineConfig ")).filter(|_| is_missing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nodes_error_is_the_same_however_often_it_was_quoted() {
        let error = "open \"/etc/a\": denied";
        let in_pool = format!("Node a is reporting: {error:?}, Node b is reporting: \"full\"");
        let in_operator = format!("nodes fail with \"2 nodes are reporting degraded status on sync\": {in_pool:?}");
        let expected = [("a".to_owned(), error.to_owned()), ("b".to_owned(), "full".to_owned())];
        for message in [&in_pool, &in_operator, in_pool.trim_end_matches('"'), &format!("message: '{in_pool}'")] {
            assert_eq!(by_node(message), expected, "{message}");
        }
    }
}
