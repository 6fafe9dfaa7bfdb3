//! Asks the policies which cluster the input is.

use std::collections::BTreeMap;

use super::{
    environment::Environment,
    evaluation::{EvalContext, EvalKey, Trigger},
};
use crate::{
    model::ClusterSummary,
    policy::{ConfiguredPolicy, call::Occasion},
};

/// A policy that fails here costs no verdict, so its facts are only left unknown.
pub(super) fn identify(environment: &Environment, context: &EvalContext) -> ClusterSummary {
    let has_input =
        |policy: &ConfiguredPolicy| policy.views().any(|view| environment.store.is_listed(&view.usage.api.kind));
    let mut facts = BTreeMap::new();
    for policy in environment.policies.enabled.iter().filter(|it| it.manifest.identifies_cluster && has_input(it)) {
        let evaluation = environment.prepare(EvalKey::survey(policy), Trigger::new(Occasion::Seen));
        let outcome = evaluation.and_then(|evaluation| environment.evaluate(&evaluation, context).outcome.ok());
        facts.extend(outcome.into_iter().flat_map(|outcome| outcome.identity).filter(|(_, value)| !value.is_empty()));
    }
    ClusterSummary {
        name: facts.remove("name"),
        id: facts.remove("id"),
        version: facts.remove("version"),
        platform: facts.remove("platform"),
        time: context.time.map(|time| format!("{time:.0}")),
        ..ClusterSummary::default()
    }
}
