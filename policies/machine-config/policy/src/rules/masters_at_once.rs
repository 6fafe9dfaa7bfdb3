//! Several masters may update at the same time.

use plimsoll_sdk::{Context, Object, Rule, Severity};
use serde_json::json;

use crate::kinds::{MASTER, Pool};

pub const RULE: Rule =
    Rule::new("pool/masters-at-once", Severity::Warning, "Several masters may update at the same time")
        .documented(include_str!("masters_at_once.md"));

/// For a manifest, which does not say.
const USUAL_SIZE: usize = 3;

pub fn check(pool: &Object<Pool>, cx: &mut Context) {
    let size = pool.status.machine_count.unwrap_or(USUAL_SIZE);
    let at_once = pool.max_unavailable(size).unwrap_or(1).min(size);
    if pool.name() != MASTER || at_once < 2 {
        return;
    }
    let risk = if (size - at_once) * 2 > size {
        "which leaves etcd no member to spare"
    } else {
        "which is more than etcd's quorum can spare"
    };
    let finding = RULE
        .finding(format!("pool `{MASTER}` lets {at_once} of {size} masters update at once, {risk}"))
        .at("/spec/maxUnavailable", "should be 1")
        .data(json!({"atOnce": at_once, "masters": size}));
    cx.report(finding.help("set `maxUnavailable` to 1, or remove it"));
}
