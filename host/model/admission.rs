//! What an admission request says besides its objects.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Which of the API server's two admission phases a request belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Policies may warn and deny.
    Validate,
    /// Policies with `mutate: true` may apply a verified fix. Nothing is denied.
    Mutate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Operation {
    Create,
    Update,
    Delete,
}

/// As the API server spells it.
impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        })
    }
}

/// Who is writing, and how.
#[derive(Clone, Debug)]
pub(crate) struct AdmissionInfo {
    pub operation: Operation,
    /// Empty for the object itself.
    pub subresource: String,
    pub user: String,
    pub groups: Vec<String>,
    pub dry_run: bool,
    /// The request as JSON, but for its objects.
    pub json: String,
}

/// Subresources whose requests open a connection to a Pod. Policies see that as a creation, as RBAC does.
pub(crate) const CONNECTIONS: [&str; 3] = ["attach", "exec", "portforward"];

/// Whether the requests to a subresource carry an object of another kind than its parent, such as a Scale.
pub(crate) fn carries_other_kind(subresource: &str) -> bool {
    matches!(subresource, "eviction" | "scale") || CONNECTIONS.contains(&subresource)
}
