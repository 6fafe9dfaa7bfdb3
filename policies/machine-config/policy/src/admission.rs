//! The writes that are reviewed. The request is a proposal like any other, so the survey's rules judge it.

use mco_generators::Generator;
use plimsoll_sdk::{Context, Filter, Operation, Policy, Request, Requests, Result};

use crate::{
    generating::Visitor,
    kinds::{Config, MachineConfiguration, Node, Pool},
    rules, survey,
};

pub fn declare(policy: Policy) -> Policy {
    let labels = "/metadata/labels";
    // The controller writes `spec.configuration` at every render.
    let pool_fields =
        [labels, "/spec/machineConfigSelector", "/spec/nodeSelector", "/spec/paused", "/spec/maxUnavailable"];
    let policy = policy
        .admit::<Config>(writes(&[labels, "/spec"]), review)
        .admit(writes(&pool_fields), review_pool)
        .admit::<Node>([update_of(labels)], review)
        .admit::<MachineConfiguration>([update_of("/spec/nodeDisruptionPolicy")], review);
    Reviewed(policy).visit_all().0
}

struct Reviewed(Policy);

impl Visitor for Reviewed {
    fn visit<T: Generator>(self) -> Self {
        Self(self.0.admit::<T>(writes(&["/spec"]), review))
    }
}

/// Creations, deletions, and updates of any of these fields.
fn writes(fields: &[&'static str]) -> Vec<Requests> {
    let updates = fields.iter().copied().map(update_of);
    updates.chain([Requests::to(&[Operation::Create, Operation::Delete])]).collect()
}

fn update_of(field: &'static str) -> Requests {
    Requests::to(&[Operation::Update]).only(Filter::new().changed(field))
}

fn review<T>(request: &Request<T>, cx: &mut Context) -> Result {
    // The operator's writes follow from one that was reviewed, and a denial would only make it retry.
    if request.user.starts_with(openshift::mco::SERVICE_ACCOUNTS) { Ok(()) } else { survey::check(cx) }
}

fn review_pool(request: &Request<Pool>, cx: &mut Context) -> Result {
    if request.operation != Operation::Delete {
        rules::check_pool(&request.object, cx)?;
    }
    review(request, cx)
}
