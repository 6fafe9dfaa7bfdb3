use super::{
    bindings::plimsoll::policy::{
        compact::{self as wit, Declaration::*, declare},
        declarations::Manifest,
    },
    convert::milliseconds,
};
use crate::{
    common::filter::{Condition, Test},
    declaration::Declaration,
    filter::{Filter, owned},
    policy::Policy,
    usage::Role,
};

/// Writes a policy's manifest.
pub fn describe(policy: fn() -> Policy, manifest: &Manifest) {
    #[cfg(all(feature = "prepared", target_arch = "wasm32"))]
    let baseline = super::snapshot::Baseline::take();
    let policy = policy();
    #[cfg(all(feature = "prepared", target_arch = "wasm32"))]
    if let Some((parameter, prepare)) = policy.prepare {
        declare(&Validates(parameter.name.into()));
        if let Some(setting) = manifest.setting(parameter.name) {
            return match prepare(&setting) {
                Ok(prepared) => {
                    drop(setting);
                    let prepared = prepared.parameter(parameter);
                    declare_policy(&prepared, manifest);
                    baseline.save(prepared, manifest);
                }
                Err(refusal) => manifest.refuse_at(&refusal.reason, &refusal.path, refusal.line, refusal.column),
            };
        }
    }
    declare_policy(&policy, manifest);
}

fn declare_policy(policy: &Policy, manifest: &Manifest) {
    declare(&Identify((policy.name.into(), policy.version.into(), policy.summary.into())));
    for rule in &policy.rules {
        declare(&Rule(wit::DeclaredRule {
            name: rule.name.into(),
            severity: rule.severity.into(),
            summary: rule.summary.into(),
            documentation: rule.documentation.into(),
            off_by_default: rule.off_by_default,
            may_deny: rule.may_deny,
            answers: rule.question.or(policy.question).map(Into::into),
        }));
    }
    for parameter in &policy.parameters {
        declare(&Parameter((parameter.name.into(), parameter.summary.into(), parameter.default.map(Into::into))));
        let Some(validate) = parameter.validator else { continue };
        declare(&Validates(parameter.name.into()));
        if let Some(value) = manifest.setting(parameter.name)
            && let Err(cause) = validate(&value)
        {
            declare(&Refuse(parameter.refusal(&value, &cause)));
        }
    }
    let options = [
        policy.spares_system_namespaces.then_some(SpareSystemNamespaces),
        policy.fails_closed.then_some(FailClosed),
        policy.coalesce.map(|window| Coalesce(milliseconds(window))),
        policy.has_stateless_survey.then_some(StatelessSurvey),
        policy.only_with.map(|parameter| OnlyWith(parameter.into())),
        policy.identifies_cluster.then_some(IdentifiesCluster),
    ];
    options.iter().flatten().for_each(declare);
    policy.operators.iter().for_each(|&user| declare(&Operator(user.into())));
    policy.collected_lines.iter().for_each(|&text| declare(&CollectLines(text.into())));
    Declaration::group(&policy.usages).iter().for_each(|declaration| declare(&Uses(used_kind(declaration))));
}

fn used_kind(declaration: &Declaration) -> wit::UsedKind {
    let api = declaration.api;
    let mut roles = Vec::from_iter(declaration.fields().into_iter().map(|field| wit::Role::Field(field.into())));
    roles.extend(declaration.namespace().map(|namespace| wit::Role::InNamespace(namespace.into())));
    roles.extend(declaration.labels().map(|labels| wit::Role::Labelled(labels.into())));
    roles.extend((!api.only_kinds.is_empty()).then(|| wit::Role::OnlyKinds(owned(api.only_kinds))));
    for usage in &declaration.usages {
        match &usage.role {
            Role::Read => roles.push(wit::Role::Read),
            Role::ReadFresh => roles.push(wit::Role::ReadFresh),
            &Role::ReadFreshNamed(name) => roles.push(wit::Role::ReadFreshNamed(name.into())),
            Role::Survey => roles.push(wit::Role::Survey),
            Role::SurveyProposals => roles.push(wit::Role::SurveyProposals),
            Role::IfAllowed => roles.push(wit::Role::IfAllowed),
            &Role::Index(path) => roles.push(wit::Role::Index(path.into())),
            Role::Judge(filters) => roles.extend(filters.iter().map(conditions).map(wit::Role::Judge)),
            Role::Admit(reviewed) => roles.extend(reviewed.iter().map(|requests| {
                let operations = requests.operations.iter().map(|&operation| operation.into()).collect();
                wit::Role::Admit((requests.subresource.into(), operations, conditions(&requests.filter)))
            })),
            Role::Log { messages, name } => {
                roles.extend(messages.iter().map(|&text| wit::Role::FollowLog((text.into(), name.map(Into::into)))));
            }
            Role::Audit { verbs } => roles.push(wit::Role::FollowAudit(owned(verbs))),
            Role::Deleted | Role::Normalize => {}
        }
    }
    let versions = owned(api.versions);
    wit::UsedKind { kind: api.into(), plural: api.plural.into(), namespaced: api.namespaced, versions, roles }
}

fn conditions(filter: &Filter) -> Vec<wit::Condition> {
    let convert = |Condition { path, test }| match test {
        Test::Is(values) => wit::Condition::Is((path, values)),
        Test::IsNot(values) => wit::Condition::IsNot((path, values)),
        Test::Was(values) => wit::Condition::Was((path, values)),
        Test::Changed => wit::Condition::Changed(path),
    };
    filter.0.0.iter().cloned().map(convert).collect()
}
