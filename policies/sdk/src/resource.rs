use serde::de::DeserializeOwned;

use crate::object::Reference;

/// The group, kind and plural of a wildcard.
const ANY: &str = "*";

/// A Rust type that stands for a kind. It needs only the fields that the policy reads.
pub trait Resource: DeserializeOwned + 'static {
    /// The kind, and how much of it to ask the host for.
    const API: Api;
}

/// A kind, and the part of it that a policy sees.
///
/// A policy has one view of each kind. If several types stand for one kind, it sees the fields of all.
#[derive(Clone, Copy, Debug)]
pub struct Api {
    pub(crate) group: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) plural: &'static str,
    pub(crate) namespaced: bool,
    pub(crate) versions: &'static [&'static str],
    pub(crate) fields: &'static [&'static str],
    pub(crate) namespace: Option<&'static str>,
    pub(crate) labels: Option<&'static str>,
    /// The patterns to which a wildcard is narrowed, if any.
    pub(crate) only_kinds: &'static [&'static str],
}

impl Api {
    /// A cluster-scoped kind. The core group is `""`.
    pub const fn cluster(group: &'static str, kind: &'static str, plural: &'static str) -> Self {
        Self {
            group,
            kind,
            plural,
            namespaced: false,
            versions: &[],
            fields: &[],
            namespace: None,
            labels: None,
            only_kinds: &[],
        }
    }

    /// A kind whose objects live in namespaces.
    pub const fn namespaced(group: &'static str, kind: &'static str, plural: &'static str) -> Self {
        Self { namespaced: true, ..Self::cluster(group, kind, plural) }
    }

    /// Every kind that the user's match leaves, and never Secrets. It can be judged and reviewed, and not looked up.
    pub const fn any() -> Self {
        Self::namespaced(ANY, ANY, ANY)
    }

    /// The versions that the type can read, best first. The default is the one that the cluster prefers.
    pub const fn versions(self, versions: &'static [&'static str]) -> Self {
        Self { versions, ..self }
    }

    /// Asks only for these JSON Pointers, in which `*` stands for every item or key. The default is everything.
    ///
    /// The policy is called again only when one of them changes, and its fixes may patch only them.
    pub const fn fields(self, fields: &'static [&'static str]) -> Self {
        Self { fields, ..self }
    }

    /// Sees one namespace only.
    pub const fn in_namespace(self, namespace: &'static str) -> Self {
        Self { namespace: Some(namespace), ..self }
    }

    /// Sees only objects that match a label selector, written as for `kubectl -l`.
    pub const fn labelled(self, selector: &'static str) -> Self {
        Self { labels: Some(selector), ..self }
    }

    /// Names an object of this kind that the policy has not been given. For one that it has, use
    /// [`Object::reference`](crate::Object::reference).
    pub fn reference(&self, namespace: Option<&str>, name: &str) -> Reference {
        let version = self.versions.first().unwrap_or(&"v1");
        Reference {
            api_version: if self.group.is_empty() { (*version).into() } else { format!("{}/{version}", self.group) },
            kind: self.kind.into(),
            namespace: namespace.or(self.namespace).map(Into::into),
            name: name.into(),
        }
    }

    pub(crate) fn same_kind(&self, other: &Self) -> bool {
        self.group == other.group && self.kind == other.kind
    }

    pub(crate) fn is_kind_of(&self, object: &Reference) -> bool {
        if self.is_any() {
            return object.kind != "Secret" || !object.group().is_empty();
        }
        object.kind == self.kind && object.group() == self.group
    }

    pub(crate) fn is_any(&self) -> bool {
        self.kind == ANY
    }
}
