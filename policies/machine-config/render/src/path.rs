//! Paths on a Node, as text.

/// The file whose changes take the Special action.
pub const REGISTRIES_CONF: &str = "/etc/containers/registries.conf";
pub const PULL_SECRET: &str = "/var/lib/kubelet/config.json";
pub const INTERNAL_PULL_SECRET: &str = "/etc/mco/internal-registry-pull-secret.json";

/// An absolute path without `.`, `..`, or doubled and trailing slashes. A relative one is left as it is.
pub fn clean(path: &str) -> String {
    if !path.starts_with('/') {
        return path.to_owned();
    }
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    format!("/{}", segments.join("/"))
}

/// The directories above a path, nearest first, without the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').filter_map(|(index, _)| path.get(..index)).filter(|directory| !directory.is_empty())
}
