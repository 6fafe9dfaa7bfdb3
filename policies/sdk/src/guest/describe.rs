use super::{bindings::plimsoll::policy::declarations as wit, convert::milliseconds};
use crate::{
    common::filter::{Condition, Test},
    declaration::Declaration,
    filter::{Filter, owned},
    policy::Policy,
    usage::Role,
};

/// Writes a policy's manifest.
pub fn describe(policy: fn() -> Policy, manifest: &wit::Manifest) {
    #[cfg(all(feature = "prepared", target_arch = "wasm32"))]
    let baseline = super::snapshot::Baseline::take();
    let policy = policy();
    #[cfg(all(feature = "prepared", target_arch = "wasm32"))]
    if let Some((parameter, prepare)) = policy.prepare {
        manifest.validates(parameter.name);
        if let Some(setting) = manifest.setting(parameter.name) {
            return match prepare(&setting) {
                Ok(prepared) => {
                    drop(setting);
                    let prepared = prepared.parameter(parameter);
                    declare(&prepared, manifest);
                    baseline.save(prepared, manifest);
                }
                Err(refusal) => manifest.refuse_at(&refusal.reason, &refusal.path, refusal.line, refusal.column),
            };
        }
    }
    declare(&policy, manifest);
}

fn declare(policy: &Policy, manifest: &wit::Manifest) {
    manifest.identify(policy.name, policy.version, policy.summary);
    for rule in &policy.rules {
        let declared = manifest.rule(rule.name, rule.severity.into(), rule.summary, rule.documentation);
        if rule.off_by_default {
            declared.off_by_default();
        }
        if rule.may_deny {
            declared.may_deny();
        }
        if let Some(question) = rule.question.or(policy.question) {
            declared.answers(question);
        }
    }
    for parameter in &policy.parameters {
        manifest.parameter(parameter.name, parameter.summary, parameter.default);
        let Some(validate) = parameter.validator else { continue };
        manifest.validates(parameter.name);
        if let Some(value) = manifest.setting(parameter.name)
            && let Err(cause) = validate(&value)
        {
            manifest.refuse(&parameter.refusal(&value, &cause));
        }
    }
    for user in &policy.operators {
        manifest.operator(user);
    }
    if policy.spares_system_namespaces {
        manifest.spare_system_namespaces();
    }
    if policy.fails_closed {
        manifest.fail_closed();
    }
    if let Some(window) = policy.coalesce {
        manifest.coalesce(milliseconds(window));
    }
    if let Some(parameter) = policy.only_with {
        manifest.only_with(parameter);
    }
    if policy.identifies_cluster {
        manifest.identifies_cluster();
    }
    for text in policy.collected_lines {
        manifest.collect_lines(text);
    }
    for declaration in Declaration::group(&policy.usages) {
        declare_kind(&declaration, manifest);
    }
}

fn declare_kind(declaration: &Declaration, manifest: &wit::Manifest) {
    let api = declaration.api;
    let declared = manifest.uses(&api.into(), api.plural, api.namespaced, &owned(api.versions));
    for field in declaration.fields() {
        declared.field(field);
    }
    if let Some(namespace) = declaration.namespace() {
        declared.in_namespace(namespace);
    }
    if let Some(labels) = declaration.labels() {
        declared.labelled(labels);
    }
    if !api.only_kinds.is_empty() {
        declared.only_kinds(&owned(api.only_kinds));
    }
    for usage in &declaration.usages {
        match &usage.role {
            Role::Read => declared.read(),
            Role::ReadFresh => declared.read_fresh(),
            Role::ReadFreshNamed(name) => declared.read_fresh_named(name),
            Role::Survey => declared.survey(),
            Role::SurveyProposals => declared.survey_proposals(),
            Role::IfAllowed => declared.if_allowed(),
            Role::Index(path) => declared.index(path),
            Role::Judge(filters) => {
                for filter in filters {
                    declare_filter(filter, &declared.judge());
                }
            }
            Role::Admit(reviewed) => {
                for requests in reviewed {
                    let operations: Vec<_> = requests.operations.iter().map(|&operation| operation.into()).collect();
                    declare_filter(&requests.filter, &declared.admit(requests.subresource, &operations));
                }
            }
            Role::Log { messages, name } => {
                for message in *messages {
                    declared.follow_log(message, *name);
                }
            }
            Role::Audit { verbs } => declared.follow_audit(&owned(verbs)),
            Role::Deleted | Role::Normalize => {}
        }
    }
}

fn declare_filter(filter: &Filter, declared: &wit::Filter) {
    for Condition { path, test } in filter.conditions() {
        match test {
            Test::Is(values) => declared.is(path, values),
            Test::IsNot(values) => declared.is_not(path, values),
            Test::Was(values) => declared.was(path, values),
            Test::Changed => declared.changed(path),
        }
    }
}
