//! What a change to a pool's configuration does to its Nodes.
//!
//! | Step | Modules |
//! |---|---|
//! | Find what is proposed, and the cluster before and after it | [`proposal`], [`sides`], [`operator`], [`configs`], [`generating`] |
//! | Render each pool as the controller would | [`forecast`] |
//! | Choose the Nodes, their order and their actions | [`membership`], [`schedule`], [`update`] |
//! | Report | [`survey`], [`rules`], [`explain`] |

mod admission;
mod configs;
mod explain;
mod forecast;
mod generating;
mod kinds;
mod membership;
mod normal_form;
mod operator;
mod proposal;
mod rules;
mod schedule;
mod sides;
mod survey;
#[cfg(test)]
mod tests;
mod update;

use std::time::Duration;

use mco_generators::Generator;
use openshift::release::OPENSHIFT_VERSION;
use plimsoll_sdk::Policy;

use crate::{
    generating::Visitor,
    kinds::{
        ClusterVersion, Config, ControllerConfig, DrainOverride, MachineConfiguration, MachineOsConfig, Node, Pool,
    },
};

plimsoll_sdk::export!(policy);

/// The `machine-config` policy.
pub fn policy() -> Policy {
    let policy = Policy::new("machine-config", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .answers(openshift::question::CHANGE)
        .parameter(OPENSHIFT_VERSION)
        .parameter(operator::FILE_SIZE)
        .parameter(rules::refused::DENY)
        .coalesce(Duration::from_secs(5))
        .judge(rules::check_pool)
        .normalize(normal_form::show)
        .survey(survey::check)
        .over::<Pool>()
        .over_proposals::<Config>()
        .over_proposals::<Node>()
        .over_proposals::<MachineConfiguration>()
        .over_proposals::<MachineOsConfig>()
        .reads::<ClusterVersion>()
        .reads::<ControllerConfig>()
        .reads_fresh_named::<DrainOverride>(DrainOverride::NAME);
    let policy = rules::ALL.into_iter().fold(policy, Policy::rule);
    eviction::declare(admission::declare(Surveyed(policy).visit_all().0))
}

struct Surveyed(Policy);

impl Visitor for Surveyed {
    fn visit<T: Generator>(self) -> Self {
        Self(self.0.over_proposals::<T>())
    }
}
