//! What the host is asked to show a program. It may be more than the program matches, and never less.

use std::collections::{BTreeMap, BTreeSet};

use plimsoll_sdk::{
    Api, Operation, Policy, Requests,
    meta::LabelSelector,
    prepared::{Refusal, leak},
};

use crate::review::needs_namespaces;

/// Some kinds of object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// A group and a kind.
    Kind(String, String),
    /// Such as `*.apps` or `Route.*`.
    Pattern(String),
}

impl Target {
    /// The targets for a group and a kind, of which either may be `*`.
    pub fn all_of(group: &str, kind: &str) -> Vec<Self> {
        let named = |api: Api| Self::Kind(api.group().into(), api.kind().into());
        let built_in: Vec<_> = Api::built_in().filter(|api| api.kind() == kind).collect();
        match (group, kind) {
            ("*", "*") => vec![Self::Pattern("*".into())],
            // A cluster is listed only for the kinds that are named in full.
            ("*", _) => built_in.into_iter().map(named).chain([Self::Pattern(format!("{kind}.*"))]).collect(),
            (_, "*") => vec![Self::Pattern(format!("*.{group}"))],
            // A list of groups and a list of kinds make pairs that do not exist, such as a core Deployment.
            _ if Api::built_in().any(|api| api.group() == group)
                && !built_in.is_empty()
                && built_in.iter().all(|api| api.group() != group) =>
            {
                Vec::new()
            }
            _ => vec![Self::Kind(group.into(), kind.into())],
        }
    }

    /// Whether it names Secrets. No pattern stands for those.
    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Kind(group, kind) if group.is_empty() && kind == "Secret")
    }
}

/// The kinds and requests that a program needs.
#[derive(Default)]
pub struct Scope {
    needs: BTreeMap<Target, Needs>,
}

#[derive(Default)]
struct Needs {
    is_read: bool,
    /// By subresource, which is empty for the object itself.
    operations: BTreeMap<String, Vec<Operation>>,
    /// The versions that were named, and whether any will do.
    versions: BTreeSet<String>,
    takes_any_version: bool,
}

impl Scope {
    /// Adds requests that the program matches. `path` is where it names them, and no versions stand for all.
    pub fn add(
        &mut self,
        target: Target,
        subresource: &str,
        operations: &[Operation],
        versions: &[String],
        path: &str,
    ) -> Result<(), Refusal> {
        if target.is_secret() {
            return Err(Refusal::new(path, "it matches Secrets, which no policy is shown; leave them out of it"));
        }
        let own = self.needs(target, versions).operations.entry(subresource.into()).or_default();
        for operation in operations {
            if !own.contains(operation) {
                own.push(*operation);
            }
        }
        Ok(())
    }

    /// Allows lookups of a kind.
    pub fn read(&mut self, api: &Api, versions: &[String]) {
        self.needs(Target::Kind(api.group().into(), api.kind().into()), versions).is_read = true;
    }

    /// Allows lookups of Namespaces.
    pub fn read_namespaces(&mut self) {
        self.read(&Api::named("", "Namespace"), &[]);
    }

    /// Allows the lookups that a namespace selector takes.
    pub fn select_namespaces(&mut self, selector: &LabelSelector) {
        if needs_namespaces(selector) {
            self.read_namespaces();
        }
    }

    fn needs(&mut self, target: Target, versions: &[String]) -> &mut Needs {
        let needs = self.needs.entry(target).or_default();
        needs.takes_any_version |= versions.is_empty() || versions.iter().any(|version| version == "*");
        needs.versions.extend(versions.iter().cloned());
        needs
    }

    /// The kinds whose deletion the program matches.
    pub(crate) fn deleted_kinds(&self) -> Vec<Api> {
        let is_deleted = |needs: &Needs| needs.operations.get("").is_some_and(|own| own.contains(&Operation::Delete));
        let kinds = self.needs.iter().filter_map(|(target, needs)| match target {
            Target::Kind(group, kind) if is_deleted(needs) => Some(Api::named(group, kind)),
            _ => None,
        });
        kinds.collect()
    }

    /// Declares it all. Objects are judged only if the program `audits`, and requests reviewed only if it `admits`.
    pub(crate) fn declare(&self, mut policy: Policy, audits: bool, admits: bool) -> Policy {
        let patterns = self.needs.keys().filter_map(|target| match target {
            Target::Pattern(pattern) => Some(pattern.clone()),
            Target::Kind(..) => None,
        });
        let patterns: Vec<_> = patterns.collect();
        let wildcard = if patterns.iter().any(|pattern| pattern == "*") { Api::any() } else { Api::any_of(&patterns) };
        for (target, needs) in &self.needs {
            let api = match target {
                Target::Pattern(_) => wildcard,
                Target::Kind(group, kind) if needs.takes_any_version => Api::named(group, kind),
                Target::Kind(group, kind) => {
                    Api::named(group, kind).versions(Vec::from_iter(needs.versions.iter().map(|it| leak(it))).leak())
                }
            };
            if needs.is_read {
                policy = policy.reads_api(api);
            }
            for (subresource, operations) in &needs.operations {
                if audits && subresource.is_empty() && operations.iter().any(|own| *own != Operation::Delete) {
                    policy = policy.judges_api(api);
                }
                if admits && !operations.is_empty() {
                    policy =
                        policy.admits_api(api, Requests::to(operations.clone().leak()).subresource(leak(subresource)));
                }
            }
        }
        self.deleted_kinds().into_iter().filter(|_| audits).fold(policy, Policy::surveys_api)
    }
}
