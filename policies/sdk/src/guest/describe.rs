use super::bindings::plimsoll::policy::declarations as wit;
use crate::{Api, Filter, Policy, filter::Test, usage::Role};

/// Writes a policy's manifest.
pub fn describe(policy: &Policy, manifest: &wit::Manifest) {
    manifest.identify(policy.name, policy.version, policy.summary);
    for rule in &policy.rules {
        let declared = manifest.rule(rule.name, rule.severity.into(), rule.summary, rule.documentation);
        if rule.off_by_default {
            declared.off_by_default();
        }
        if rule.may_deny {
            declared.may_deny();
        }
    }
    for parameter in &policy.parameters {
        manifest.parameter(parameter.name, parameter.summary, parameter.default);
    }
    if let Some(window) = policy.coalesce {
        manifest.coalesce(super::milliseconds(window));
    }
    let mut declared: Vec<&Api> = Vec::new();
    for usage in &policy.usages {
        if !declared.iter().any(|api| api.same_kind(&usage.api)) {
            declared.push(&usage.api);
            declare_kind(policy, &usage.api, manifest);
        }
    }
}

fn declare_kind(policy: &Policy, api: &Api, manifest: &wit::Manifest) {
    let declared = manifest.uses(&api.into(), api.plural, api.namespaced, &owned(api.versions));
    let usages = || policy.usages.iter().filter(|usage| usage.api.same_kind(api));
    for field in policy.fields(api).unwrap_or_default() {
        declared.field(field);
    }
    // The one view of a kind can be only as narrow as all its types agree on.
    if let Some(namespace) = api.namespace.filter(|_| usages().all(|usage| usage.api.namespace == api.namespace)) {
        declared.in_namespace(namespace);
    }
    if let Some(labels) = api.labels.filter(|_| usages().all(|usage| usage.api.labels == api.labels)) {
        declared.labelled(labels);
    }
    for usage in usages() {
        match &usage.role {
            Role::Read => declared.read(),
            Role::ReadFresh => declared.read_fresh(),
            Role::Survey => declared.survey(),
            Role::Judge(filters) => filters.iter().for_each(|filter| declare_filter(filter, &declared.judge())),
            Role::Admit(all) => all.iter().for_each(|requests| {
                let operations: Vec<_> = requests.operations.iter().map(|&operation| operation.into()).collect();
                declare_filter(&requests.filter, &declared.admit(requests.subresource, &operations));
            }),
            Role::Log { messages, name } => messages.iter().for_each(|message| declared.follow_log(message, *name)),
            Role::Audit { verbs } => declared.follow_audit(&owned(verbs)),
            Role::Deleted | Role::Normalize => {}
        }
    }
}

fn declare_filter(filter: &Filter, declared: &wit::Filter) {
    for (path, test) in &filter.0 {
        match test {
            Test::Is(values) => declared.is(path, &owned(values)),
            Test::IsNot(values) => declared.is_not(path, &owned(values)),
            Test::Was(values) => declared.was(path, &owned(values)),
            Test::Changed => declared.changed(path),
        }
    }
}

fn owned(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.into()).collect()
}
