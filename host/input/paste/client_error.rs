//! Recognises what `oc` and kubectl print when a request fails.

const STARTS: [&str; 6] = [
    "Error from server",
    "Error in configuration",
    "Unable to connect to the server",
    "The connection to the server",
    "error: the server",
    "error: You must be logged in",
];

/// Whether a line is certainly such an error.
pub(crate) fn is_client_error(line: &[u8]) -> bool {
    STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
}

/// Whether a line is worded like any other of the client's errors. It could also be a YAML key or a line of a log.
pub(crate) fn may_be_client_error(line: &[u8]) -> bool {
    line.strip_prefix(b"error: ").is_some_and(|message| message.trim_ascii().contains(&b' '))
}
