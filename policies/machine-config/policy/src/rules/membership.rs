//! A Node that its labels put in no pool, or not in the one that they seem to.

use std::collections::BTreeMap;

use openshift::words::{list, short_list};
use plimsoll_sdk::{Context, Object, Rule, Severity};
use serde_json::json;

use crate::{
    kinds::{Node, Pool},
    membership::{Matches, candidates, is_custom},
    proposal::Proposal,
    sides::Sides,
};

pub const RULE: Rule =
    Rule::new("pool/membership", Severity::Warning, "A Node matches two custom pools, or none at all")
        .documented(include_str!("membership.md"));

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fault<'a> {
    /// The custom pools.
    Ambiguous(Vec<&'a str>),
    /// The custom pool, whose config a master never gets.
    Master(&'a str),
    Unmanaged,
}

impl<'a> Fault<'a> {
    fn of(node: &Node, pools: &[&'a Object<Pool>]) -> Option<Self> {
        let matches = Matches::of(node, pools);
        match matches.custom.as_slice() {
            [] => matches.owner().is_none().then_some(Self::Unmanaged),
            [custom] => matches.master.map(|_| Self::Master(custom.name())),
            several => Some(Self::Ambiguous(several.iter().map(|pool| pool.name()).collect())),
        }
    }
}

/// Reports the faults that a proposal brings. A Node that never had a pool, as one of Windows, is not among them.
pub fn check_proposed(proposal: &Proposal, pools: &Sides<Pool>, cx: &mut Context) {
    if proposal.pools.is_empty() && proposal.nodes.is_empty() {
        return;
    }
    let nodes = Sides::new(cx.select(None, "").unwrap_or_default(), &proposal.nodes);
    let (before, after) = (Vec::from_iter(pools.before()), Vec::from_iter(pools.after()));
    let old: BTreeMap<_, _> = nodes.before().map(|node| (node.name(), Fault::of(node, &before))).collect();
    let is_new = |node: &Object<Node>, fault: &Fault| match old.get(node.name()) {
        Some(old) => old.as_ref() != Some(fault),
        None => *fault != Fault::Unmanaged,
    };
    let faults = nodes.after().filter_map(|node| Some((node, Fault::of(node, &after).filter(|it| is_new(node, it))?)));
    report(faults, "would match", cx);
}

/// Reports the faults that were there before, and that any proposal leaves.
pub fn check_stored(proposal: &Proposal, pools: &Sides<Pool>, cx: &mut Context) {
    let (before, after) = (Vec::from_iter(pools.before()), Vec::from_iter(pools.after()));
    let nodes = Sides::new(candidates(pools.before().filter(|pool| is_custom(pool)), cx), &proposal.nodes);
    let old: BTreeMap<_, _> =
        nodes.before().filter_map(|node| Some((node.name(), Fault::of(node, &before)?))).collect();
    let faults = nodes.after().filter_map(|node| Some((node, Fault::of(node, &after)?)));
    let stands =
        |(node, fault): &(&Object<Node>, Fault)| *fault != Fault::Unmanaged && old.get(node.name()) == Some(fault);
    report(faults.filter(stands), "match", cx);
}

fn report<'a>(faults: impl Iterator<Item = (&'a Object<Node>, Fault<'a>)>, verb: &str, cx: &mut Context) {
    let mut by_fault = BTreeMap::<_, Vec<_>>::new();
    faults.for_each(|(node, fault)| by_fault.entry(fault).or_default().push(node));
    for (fault, nodes) in by_fault {
        let Some(first) = nodes.first() else { continue };
        let names: Vec<_> = nodes.iter().map(|node| node.name()).collect();
        let subject = format!("the labels of {} {verb}", short_list(&names));
        let (finding, pools) = match fault {
            Fault::Ambiguous(pools) => {
                let quoted: Vec<_> = pools.iter().map(|pool| format!("`{pool}`")).collect();
                let finding =
                    RULE.finding(format!("{subject} the custom pools {}, so no pool updates them", list(&quoted)));
                (
                    finding.help(
                        "keep one pool's label, and `plimsoll plan` that first: joining a pool can reboot a Node",
                    ),
                    pools,
                )
            }
            Fault::Master(pool) => {
                let message =
                    format!("{subject} pool `{pool}`, but a master stays in pool `master` and never gets that config");
                (RULE.finding(message).severity(Severity::Note), vec![pool])
            }
            Fault::Unmanaged => {
                (RULE.finding(format!("{subject} no pool, so nothing would update them again")), Vec::new())
            }
        };
        let finding = finding.about(first.reference()).at("/metadata/labels", "").extent(names.len());
        cx.report(finding.data(json!({"nodes": names, "pools": pools})));
    }
}
