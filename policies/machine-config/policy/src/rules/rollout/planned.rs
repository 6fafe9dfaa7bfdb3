//! The rollout that a proposal starts, releases or alters in one pool.

use std::{collections::BTreeMap, rc::Rc};

use mco_render::{Rendered, label_edits_wait};
use openshift::{
    undecided::lookup_reason,
    words::{count, oc, short_list},
};
use plimsoll_sdk::{Context, Object, Result, Severity, Unknown};
use serde_json::json;

use super::{RULE, Summary, wording::Wording};
use crate::{
    configs::COLLECT,
    explain::Explanation,
    forecast::{Forecast, Render},
    kinds::{MachineOsConfig, Node, Pool, pool_named_by},
    operator::FILE_SIZE_NAME,
    rules::{cannot_tell, no_effect, refused},
    schedule::Schedule,
    sides::subject,
    update::{Failure, Update},
};

/// Each rendered config that Nodes start from has to be read, within the time of one call.
const MAX_STARTS: usize = 8;

type Nodes<'a> = &'a [&'a Object<Node>];

/// `members` are the pool's Nodes before and after. Returns whether the proposal has a say in what they do.
pub fn check(
    forecast: &Forecast,
    pool: &Object<Pool>,
    render: &Render,
    members: [Nodes; 2],
    nodes_unknown: Option<&Unknown>,
    cx: &mut Context,
) -> Result<bool> {
    let stored = forecast.pools.stored(pool.name());
    let name = Some(pool.name());
    let mut builds = forecast.proposal.builds.iter().filter_map(subject);
    if builds.any(|build| build.pool() == pool.name())
        || stored.is_some_and(|stored| stored.spec.os_image_stream != pool.spec.os_image_stream)
    {
        cannot_tell(name, "a new OS image reboots its Nodes, and how it is built or chosen is not modelled", cx)?;
        return Ok(true);
    }
    let new_target = match render {
        Render::Merged { config, is_new: true } => Some(config.clone()),
        Render::Merged { .. } | Render::Untouched => None,
        Render::Refused(refusal) => refused::report(forecast, pool, refusal, cx).map(|()| None)?,
        Render::Stalled(reason) => {
            no_effect::report_stalled(pool, reason, cx);
            None
        }
        Render::Unknown(reason) => return cannot_tell(name, reason, cx).map(|()| true),
    };
    let rollout = Rollout { forecast, pool, stored, members, nodes_unknown };
    if new_target.is_none() && !rollout.is_steered() {
        return Ok(false);
    }
    if let Err(reason) = rollout.predict(new_target, cx)? {
        cannot_tell(name, &reason, cx)?;
    }
    Ok(true)
}

struct Rollout<'a> {
    forecast: &'a Forecast<'a>,
    pool: &'a Object<Pool>,
    stored: Option<&'a Object<Pool>>,
    members: [Nodes<'a>; 2],
    nodes_unknown: Option<&'a Unknown>,
}

/// The Nodes that start from one rendered config.
struct Start<'a> {
    name: &'a str,
    config: Rc<Rendered>,
    nodes: Vec<&'a Object<Node>>,
}

impl<'a> Rollout<'a> {
    /// Whether the proposal changes which Nodes move to the target that the pool has, or how.
    fn is_steered(&self) -> bool {
        let Some(stored) = self.stored else { return false };
        let [before, after] = self
            .members
            .map(|nodes| nodes.iter().map(|node| (node.name(), node.trouble().is_some())).collect::<BTreeMap<_, _>>());
        let is_pending = stored.target() != stored.completed();
        let goes_faster = stored.spec.paused && !self.pool.spec.paused
            || stored.spec.max_unavailable != self.pool.spec.max_unavailable
            || before.iter().any(|(name, &is_troubled)| is_troubled && after.get(name) != Some(&true));
        let may_gain_nodes = self.nodes_unknown.is_some() && stored.spec.node_selector != self.pool.spec.node_selector;
        after.keys().any(|name| !before.contains_key(name))
            || may_gain_nodes
            || is_pending && (goes_faster || self.forecast.proposal.has_settings)
    }

    /// The inner error says what is missing.
    fn predict(&self, new_target: Option<Rc<Rendered>>, cx: &mut Context) -> Result<Result<(), String>> {
        let Forecast { operator, configs, .. } = self.forecast;
        if let Some(reason) = self.out_of_scope(cx) {
            return Ok(Err(reason));
        }
        let is_new = new_target.is_some();
        let target = new_target.map_or_else(|| configs.target_of(self.stored.unwrap_or(self.pool), operator, cx), Ok);
        let planned = target.and_then(|target| {
            let schedule = self.schedule(&target, is_new, cx);
            Ok((self.starts(&schedule, is_new, cx)?, schedule, target))
        });
        let (starts, schedule, target) = match planned {
            Ok(planned) => planned,
            Err(reason) => return Ok(Err(reason)),
        };

        let mut updates = Vec::new();
        for start in &starts {
            match Update::predict(&start.config, &target, operator) {
                Ok(update) => updates.push((start, update)),
                Err(Failure::Refused(refusal)) => {
                    return refused::report(self.forecast, self.pool, &refusal, cx).map(Ok);
                }
                Err(Failure::Oversized(file)) => {
                    let (path, limit) = (file.path, file.limit);
                    return Ok(Err(format!(
                        "`{path}` decodes to more than the limit of {limit} bytes; raise it with `--set {FILE_SIZE_NAME}=SIZE`"
                    )));
                }
            }
        }
        updates.sort_by_key(|(_, update)| (!update.reboots(), !update.drains));
        self.report(&schedule, &updates, is_new, cx)?;
        Ok(self.lacking_nodes().map_or(Ok(()), Err))
    }

    fn out_of_scope(&self, cx: &Context) -> Option<String> {
        let builds = cx.select::<MachineOsConfig>(None, "").unwrap_or_default();
        let [_, members] = self.members;
        if builds.iter().any(|build| build.pool() == self.pool.name())
            || members.iter().any(|node| !node.annotations().desired_image.is_empty())
        {
            Some(
                "the pool has on-cluster builds, which are not modelled; follow them with `oc get machineosbuilds`"
                    .into(),
            )
        } else if !self.pool.spec.os_image_stream.name.is_empty() {
            Some(format!(
                "the pool has an `osImageStream`, which is not modelled; follow it with `{} -w`",
                oc("get", self.pool.reference())
            ))
        } else if self.forecast.operator.is_updating {
            Some("the cluster is updating, and its pools will get other configs; plan again once `oc get clusterversion` shows that it is done".into())
        } else {
            None
        }
    }

    fn schedule(&self, target: &Rendered, is_new: bool, cx: &Context) -> Schedule<'a> {
        let [_, members] = self.members;
        // A rendered name is a hash of the contents, so a change that is undone gets its old name back.
        let is_target = |name: &str| {
            if is_new {
                pool_named_by(name) == Some(self.pool.name())
                    && self.forecast.configs.rendered(name, cx).is_ok_and(|config| *config == *target)
            } else {
                self.stored.and_then(|stored| stored.target()) == Some(name)
            }
        };
        let mut answers = BTreeMap::new();
        for name in members.iter().map(|node| node.annotations().desired_config.as_str()) {
            let is_affordable = answers.len() <= MAX_STARTS;
            answers.entry(name).or_insert_with(|| is_affordable && is_target(name));
        }
        Schedule::new(self.pool, members, self.unseen(), |name| answers.get(name) == Some(&true))
    }

    fn starts(&self, schedule: &Schedule<'a>, is_new: bool, cx: &Context) -> Result<Vec<Start<'a>>, String> {
        let stored = self.stored.map(|stored| &**stored);
        // Where the input lacks the Nodes, the pool says what they run.
        let usual =
            stored.and_then(|stored| if is_new && !stored.spec.paused { stored.target() } else { stored.completed() });
        let mut by_config = BTreeMap::<_, Vec<_>>::new();
        for &node in &schedule.behind {
            let lacks_config = || format!("the input does not say which config `{}` runs; {COLLECT}", node.name());
            let name = node.starting_config().or(usual.filter(|_| !node.is_proposal())).ok_or_else(lacks_config)?;
            by_config.entry(name).or_default().push(node);
        }
        let [_, members] = self.members;
        if members.is_empty() && (is_new || self.unseen() > 0) {
            by_config.extend(usual.or(stored.and_then(Pool::target)).map(|name| (name, Vec::new())));
        }
        if by_config.len() > MAX_STARTS {
            return Err(format!("its Nodes run more than {MAX_STARTS} different configs; plan again once they agree"));
        }
        let read = |(name, nodes)| Ok(Start { name, config: self.config(name, cx)?, nodes });
        by_config.into_iter().map(read).collect()
    }

    /// A config that a Node runs. If that is some pool's target, it can say where its parts came from.
    fn config(&self, name: &str, cx: &Context) -> Result<Rc<Rendered>, String> {
        let Forecast { pools, configs, operator, .. } = self.forecast;
        match pools.before().find(|pool| pool.target() == Some(name)) {
            Some(pool) => configs.target_of(pool, operator, cx),
            None => configs.rendered(name, cx),
        }
    }

    /// How many of the pool's Nodes the input lacks.
    fn unseen(&self) -> usize {
        let [members, _] = self.members;
        self.stored.and_then(|stored| stored.status.machine_count).unwrap_or(0).saturating_sub(members.len())
    }

    fn lacking_nodes(&self) -> Option<String> {
        match (self.nodes_unknown, self.unseen()) {
            (Some(unknown), _) => Some(lookup_reason(unknown, "nodes")),
            (None, 0) => None,
            (None, unseen) => {
                Some(format!("the input lacks {} of it; add `oc get nodes -o yaml`", count(unseen, "Node")))
            }
        }
    }

    fn report(&self, schedule: &Schedule, updates: &[(&Start, Update)], is_new: bool, cx: &mut Context) -> Result {
        let Forecast { configs, operator, .. } = self.forecast;
        let name = self.pool.name();
        let mut summary = Summary::default();
        let Some(((_, worst), others)) = updates.split_first() else {
            if is_new {
                let [_, members] = self.members;
                let outcome = if members.is_empty() {
                    "has no Nodes to update"
                } else {
                    "returns to the config that its Nodes have"
                };
                let finding = RULE.finding(format!("pool `{name}` {outcome}")).severity(Severity::Note);
                cx.report(finding.about(self.pool.reference()).data(summary.to_json(name, json!({}))));
            }
            return Ok(());
        };
        updates.iter().for_each(|(_, update)| summary.add(update));
        summary.nodes.extend(schedule.moving.iter().map(|node| node.name()));

        let explanation = Explanation::new(worst, configs, operator);
        let doubts = explanation.doubts();
        let wording = Wording { pool: self.pool, schedule, unseen: self.unseen(), is_certain: doubts.is_empty() };
        let affected = schedule.behind.len() + self.unseen();
        let severity = if worst.is_disruptive() && affected > 0 { Severity::Warning } else { Severity::Note };
        let details =
            json!({"batches": schedule.batches(), "changes": explanation.to_json(), "certain": doubts.is_empty()});
        let mut finding = RULE
            .finding(wording.message(&worst.verb(), others.is_empty(), &explanation.because()))
            .about(self.pool.reference())
            .severity(severity)
            .extent(affected)
            .data(summary.to_json(name, details));
        finding = explanation.add_details(wording.add_order(finding));
        for (start, update) in updates.iter().filter(|_| !others.is_empty()) {
            let nodes: Vec<_> = start.nodes.iter().map(|node| node.name()).collect();
            finding = finding.note(format!("from `{}`, {} will {}", start.name, short_list(&nodes), update.verb()));
        }
        if is_new && label_edits_wait(operator.release) && self.forecast.proposal.only_relabels_configs() {
            finding = finding.note("only labels change, so the update starts at the pool's next sync and not at once");
        }
        for doubt in &doubts {
            finding = finding.note(format!("this is not certain: {doubt}"));
        }
        cx.report(if affected > 0 { explanation.add_advice(finding) } else { finding });

        // Where something is unknown, a reboot is still a fair warning, but its absence is no promise.
        let unknown_policies = operator.policies_unknown.as_deref().filter(|_| !worst.must_reboot());
        if let Some(reason) = doubts.first().copied().or(unknown_policies).filter(|_| !worst.reboots()) {
            cannot_tell(Some(name), reason, cx)?;
        }
        let draining = updates.iter().filter(|(_, update)| update.drains).flat_map(|(start, _)| &start.nodes);
        eviction::report_in_the_way(cx, self.pool.reference(), &Vec::from_iter(draining.map(|node| node.name())))
    }
}
