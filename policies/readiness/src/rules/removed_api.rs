//! Something still calls an API that the target no longer serves.

use std::{cmp::Reverse, collections::BTreeMap};

use openshift::{
    release::Version,
    update,
    words::{count, short_list},
};
use plimsoll_sdk::{Api, Context, Object, Resource, Result, Rule, Severity, Table};
use serde::Deserialize;
use serde_json::json;

pub const RULE: Rule =
    Rule::new("readiness/removed-api", Severity::Warning, "Something still calls an API that the target removes")
        .documented(include_str!("removed_api.md"));

/// These list every API that is served, and will simply stop.
const DISCOVERERS: [&str; 4] = [
    "system:kube-controller-manager",
    "system:cluster-policy-controller",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
];
const MAX_ROWS: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RequestCount {
    status: Status,
}

impl Resource for RequestCount {
    const API: Api = Api::cluster("apiserver.openshift.io", "APIRequestCount", "apirequestcounts").fields(&[
        "/status/removedInRelease",
        "/status/last24h/*/byNode/*/byUser/*/username",
        "/status/last24h/*/byNode/*/byUser/*/userAgent",
        "/status/last24h/*/byNode/*/byUser/*/requestCount",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    removed_in_release: String,
    last24h: Vec<Hour>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Hour {
    by_node: Vec<NodeHour>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeHour {
    by_user: Vec<Caller>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Caller {
    username: String,
    user_agent: String,
    request_count: u64,
}

impl Caller {
    /// On the bootstrap machine the same controllers run as the administrator.
    fn is_discoverer(&self) -> bool {
        let program = self.user_agent.split('/').next().unwrap_or_default();
        DISCOVERERS.contains(&self.username.as_str())
            || self.username == "system:admin" && DISCOVERERS.contains(&format!("system:{program}").as_str())
    }
}

pub fn check(api: &Object<RequestCount>, cx: &mut Context) -> Result {
    let Some(target) = update::target(cx)? else { return Ok(()) };
    let removal = &api.status.removed_in_release;
    let Ok(version) = removal.parse::<Version>() else {
        cx.undecided(&RULE, format!("`{removal}` is not a version of Kubernetes"));
        return Ok(());
    };
    if (version.major, version.minor) > (1, target.kubernetes()) {
        return Ok(());
    }

    let mut totals = BTreeMap::<_, u64>::new();
    let calls = api.status.last24h.iter().flat_map(|hour| &hour.by_node).flat_map(|node| &node.by_user);
    for caller in calls.filter(|caller| caller.request_count > 0 && !caller.is_discoverer()) {
        let total = totals.entry((&caller.username, &caller.user_agent)).or_default();
        *total = total.saturating_add(caller.request_count);
    }
    let mut users: Vec<_> = totals.keys().map(|(user, _)| user).collect();
    users.dedup();
    if users.is_empty() {
        return Ok(());
    }

    let mut callers = Vec::from_iter(&totals);
    callers.sort_by_key(|(_, requests)| Reverse(**requests));
    let mut table = Table::new("Callers in the last day", &["User", "Agent", "Requests"]);
    for ((user, agent), requests) in callers.iter().take(MAX_ROWS) {
        table.push([user.to_string(), agent.to_string(), requests.to_string()], false);
    }
    let callers: Vec<_> = callers
        .iter()
        .map(|((user, agent), requests)| json!({"requests": requests, "user": user, "userAgent": agent}))
        .collect();
    let message = format!(
        "{target} no longer serves `{}`, which has {}: {}",
        api.name(),
        count(users.len(), "caller"),
        short_list(&users)
    );
    cx.report(
        RULE.finding(message)
            .at("/status/removedInRelease", format!("{target} runs Kubernetes 1.{}", target.kubernetes()))
            .extent(users.len())
            .data(json!({"api": api.name(), "callers": callers, "removedIn": removal}))
            .table(table)
            .help("move each caller to a version of the API that stays, before you acknowledge the removal"),
    );
    Ok(())
}
