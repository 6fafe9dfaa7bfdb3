//! A policy's `matchConstraints`, and a binding's `matchResources`.

use admission_policy::{Origin, Review, Scope, Target};
use plimsoll_sdk::{
    Api, Operation, Result, Stop,
    meta::LabelSelector,
    prepared::{Refusal, plural},
};
use serde::Deserialize;

/// The subresources that a policy can be shown, with the resources that have them; none stand for all.
const SUBRESOURCES: [(&str, &[&str]); 8] = [
    ("attach", &["pods"]),
    ("ephemeralcontainers", &["pods"]),
    ("eviction", &["pods"]),
    ("exec", &["pods"]),
    ("portforward", &["pods"]),
    ("resize", &["pods"]),
    ("scale", &["deployments", "replicasets", "replicationcontrollers", "statefulsets"]),
    ("status", &[]),
];
/// Their requests hold credentials, or no object that a policy could judge.
const UNREVIEWABLE: [&str; 3] = ["binding", "proxy", "token"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct MatchResources {
    namespace_selector: Option<LabelSelector>,
    object_selector: Option<LabelSelector>,
    resource_rules: Option<Vec<Rule>>,
    exclude_resource_rules: Option<Vec<Rule>>,
    match_policy: MatchPolicy,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum MatchPolicy {
    Exact,
    #[default]
    Equivalent,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Rule {
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    operations: Vec<String>,
    resources: Vec<String>,
    #[serde(default)]
    resource_names: Vec<String>,
    scope: Option<String>,
}

impl MatchResources {
    fn rules(&self) -> &[Rule] {
        self.resource_rules.as_deref().unwrap_or_default()
    }

    /// Refuses a value that the API server would.
    pub fn check(&self, path: &str) -> Result<(), Refusal> {
        for (list, rules) in
            [("resourceRules", &self.resource_rules), ("excludeResourceRules", &self.exclude_resource_rules)]
        {
            for (index, rule) in rules.iter().flatten().enumerate() {
                let refuse =
                    |field: &str, reason: &str| Err(Refusal::new(format!("{path}/{list}/{index}/{field}"), reason));
                if rule.operations.is_empty() || rule.operations.iter().any(|name| operations_of(name).is_empty()) {
                    return refuse("operations", "expected some of `CREATE`, `UPDATE`, `DELETE` and `CONNECT`, or `*`");
                }
                if !matches!(rule.scope.as_deref(), None | Some("*" | "Cluster" | "Namespaced")) {
                    return refuse("scope", "expected `Cluster`, `Namespaced` or `*`");
                }
                if rule.resources.iter().any(|resource| resource.contains(char::is_uppercase)) {
                    return refuse("resources", "a resource is a plural in lower case, such as `deployments`");
                }
            }
        }
        Ok(())
    }

    /// Adds what a policy's constraints match. A binding's rules narrow that, which counts where they name less.
    pub fn add_requests(&self, binding: &Self, scope: &mut Scope, path: &str) -> Result<(), Refusal> {
        if self.rules().is_empty() {
            return Err(Refusal::new(path, "it needs `matchConstraints` with `resourceRules`"));
        }
        [self, binding].into_iter().flat_map(|own| &own.namespace_selector).for_each(|it| scope.select_namespaces(it));
        let is_wide = |rule: &Rule| rule.resources.iter().any(|resource| resource.starts_with('*'));
        let (rules, path) = match binding.rules() {
            narrower @ [_, ..] if self.rules().iter().any(is_wide) => (narrower, "/usage/spec/matchResources"),
            _ => (self.rules(), path),
        };
        let mut rules = rules.iter().enumerate();
        rules.try_for_each(|(index, rule)| rule.add_requests(scope, &format!("{path}/resourceRules/{index}/resources")))
    }

    /// The selectors come last, since one may need a Namespace that is not at hand.
    pub fn all_match(all: [&Self; 2], review: &Review) -> Result<bool> {
        // The API server exempts these, so that no policy can block its own removal.
        let is_exempt = review.request.kind.group == "admissionregistration.k8s.io"
            && review.request.kind.name.contains("AdmissionPolicy");
        if is_exempt || !all.iter().all(|own| own.has_resource(review) && own.has_labels(review)) {
            return Ok(false);
        }
        // An update of a Namespace goes by its new labels.
        let own_metadata = || review.metadata().first().cloned().unwrap_or_default();
        for selector in all.iter().flat_map(|own| &own.namespace_selector) {
            if !review.is_in(selector, &own_metadata())? {
                return Ok(false);
            }
        }
        all.first().map_or(Ok(()), |constraints| constraints.check_version(review)).map(|()| true)
    }

    fn has_resource(&self, review: &Review) -> bool {
        let is_matched = |rule: &Rule| {
            let sent = review.request.request_resource.as_ref().unwrap_or(&review.request.resource);
            rule.matches(review)
                && (self.match_policy == MatchPolicy::Equivalent || has(&rule.api_versions, &sent.version))
        };
        (self.rules().is_empty() || self.rules().iter().any(is_matched))
            && !self.exclude_resource_rules.iter().flatten().any(is_matched)
    }

    fn has_labels(&self, review: &Review) -> bool {
        self.object_selector
            .as_ref()
            .is_none_or(|selector| review.metadata().iter().any(|own| selector.matches(&own.labels)))
    }

    /// The API server would convert the object to a version that the policy names, which cannot be done here.
    fn check_version(&self, review: &Review) -> Result {
        let version = &review.request.resource.version;
        if self.rules().iter().any(|rule| rule.matches(review) && has(&rule.api_versions, version)) {
            return Ok(());
        }
        Err(Stop::Undecided(format!("the object is in the version `{version}`, and the policy is written for another")))
    }
}

impl Rule {
    fn add_requests(&self, scope: &mut Scope, path: &str) -> Result<(), Refusal> {
        for (group, written) in
            self.api_groups.iter().flat_map(|group| self.resources.iter().map(move |it| (group, it)))
        {
            let (resource, subresource) = written.split_once('/').unwrap_or((written, ""));
            let built_in = Api::built_in().filter(|api| is_plural_of(resource, api.kind()) || resource == "*");
            let built_in: Vec<_> = built_in.collect();
            let named = built_in.iter().filter(|api| group == "*" || group == api.group());
            let is_custom =
                resource != "*" && named.clone().next().is_none() && (built_in.is_empty() || group.contains('.'));
            if UNREVIEWABLE.contains(&subresource) || is_custom && !matches!(subresource, "" | "*") {
                return Err(Refusal::new(
                    path,
                    format!("requests to `{written}` cannot be reviewed; leave them out of it"),
                ));
            }
            if matches!(subresource, "" | "*") {
                // A custom resource's kind cannot be told from its plural, so the whole group is asked for.
                let kinds =
                    if is_custom || resource == "*" { vec!["*"] } else { built_in.iter().map(Api::kind).collect() };
                for target in kinds.into_iter().flat_map(|kind| Target::all_of(group, kind)) {
                    scope.add(target, "", &self.operations(""), &self.api_versions, path)?;
                }
            }
            for api in named.filter(|api| api.kind() != "Secret") {
                let own = SUBRESOURCES.iter().filter(|(name, parents)| {
                    has_subresource(subresource, name)
                        && (parents.is_empty() || parents.contains(&&*plural(api.kind())))
                });
                let other = Some(subresource)
                    .filter(|name| !matches!(*name, "" | "*") && SUBRESOURCES.iter().all(|(own, _)| own != name));
                for name in own.map(|(name, _)| *name).chain(other) {
                    let target = Target::Kind(api.group().into(), api.kind().into());
                    scope.add(target, name, &self.operations(name), &self.api_versions, path)?;
                }
            }
        }
        Ok(())
    }

    /// The contract counts a connection as a creation.
    fn operations(&self, subresource: &str) -> Vec<Operation> {
        let is_connection = matches!(subresource, "attach" | "exec" | "portforward");
        let own = self.operations.iter().filter(|name| *name == "*" || (*name == "CONNECT") == is_connection);
        let possible = |operation: &Operation| {
            subresource.is_empty()
                || (*operation == Operation::Create) == (is_connection || subresource == "eviction")
                    && *operation != Operation::Delete
        };
        own.flat_map(|name| operations_of(name)).copied().filter(possible).collect()
    }

    /// Whether it takes a request, in whichever version.
    fn matches(&self, review: &Review) -> bool {
        let request = &review.request;
        let is_resource = |own: &str| {
            own == "*"
                || own == request.resource.name
                || review.origin != Origin::Request && is_plural_of(own, &request.kind.name)
        };
        let has_resource = self.resources.iter().any(|written| {
            let (resource, subresource) = written.split_once('/').unwrap_or((written, ""));
            is_resource(resource) && has_subresource(subresource, &request.sub_resource)
        });
        let is_namespaced = !review.is_namespace() && !request.namespace.is_empty();
        has_resource
            && has(&self.api_groups, &request.resource.group)
            && has(&self.operations, &request.operation)
            && self.scope.as_deref() != Some(if is_namespaced { "Cluster" } else { "Namespaced" })
            && (self.resource_names.is_empty() || self.resource_names.contains(&request.name))
    }
}

fn has(list: &[String], wanted: &str) -> bool {
    list.iter().any(|own| own == "*" || own == wanted)
}

fn has_subresource(written: &str, wanted: &str) -> bool {
    written == "*" || written == wanted
}

fn operations_of(name: &str) -> &'static [Operation] {
    match name {
        "CREATE" | "CONNECT" => &[Operation::Create],
        "UPDATE" => &[Operation::Update],
        "DELETE" => &[Operation::Delete],
        "*" => &[Operation::Create, Operation::Update, Operation::Delete],
        _ => &[],
    }
}

/// A file names only the kind. Some plurals are the kind itself, have dashes, or just add an `s`.
fn is_plural_of(resource: &str, kind: &str) -> bool {
    let (resource, singular) = (resource.replace('-', ""), kind.to_lowercase());
    resource == plural(kind)
        || singular.ends_with('s') && resource == singular
        || resource.strip_suffix('s') == Some(&singular)
}
