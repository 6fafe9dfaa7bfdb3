//! The `oc` command in a paste, which says what the output below it is about.

use super::resource;
use crate::{model::ApiResource, policy::Requirements};

/// An `oc get` or `oc describe`. Its words hold nothing that a shell would interpret.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Command {
    pub describes: bool,
    pub resource: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub all_namespaces: bool,
    /// It asked for only some of the objects.
    pub selects: bool,
}

impl Command {
    pub fn api<'a>(&self, requirements: &'a Requirements) -> Option<&'a ApiResource> {
        resource::resolve(&self.resource, requirements)
    }

    /// The command that lists a wanted kind.
    pub fn listing(api: &ApiResource, requirements: &Requirements) -> Self {
        let is_confined = requirements.kinds.get(&api.kind).is_some_and(|kind| kind.namespace.is_some());
        Self { resource: api.qualified_name(), all_namespaces: api.namespaced && !is_confined, ..Self::default() }
    }

    /// Says to get the same objects whole. `usual` is their namespace, for a command that left it to the context.
    pub fn advice(&self, usual: Option<&str>) -> String {
        let name = self.name.iter().map(|name| format!(" {name}"));
        let namespace = self.namespace.as_deref().or(usual.filter(|_| !self.all_namespaces));
        let namespace = namespace.map(|namespace| format!(" -n {namespace}"));
        let operands: String = name.chain(namespace).chain(self.all_namespaces.then(|| " -A".into())).collect();
        format!("run `oc get {}{operands} -o yaml` and check its output", self.resource)
    }
}
