//! The Pods that would hold up the drains of a rollout.

use std::collections::{BTreeMap, BTreeSet};

use openshift::words::{count, short_list};
use plimsoll_sdk::{Context, Finding, Object, Occasion, Reference, Result, Severity, Unknown};
use serde_json::json;

use crate::{
    RULE,
    assess::{assess, could_refuse, neighbours},
    controller::Tally,
    kinds::Budget,
    reader::Reader,
    refusal::{Refusal, collect_command, name_pods, what_is_missing, with_refusals},
    topology::Topology,
};

/// The most budgets that a finding explains one by one.
const MAX_NOTES: usize = 5;

/// Reports `drain/blocked` about `pool`, under the key `in-the-way`, for the Pods on `nodes` whose eviction would be
/// refused, or says what is missing to tell. It reports nothing on a single-node cluster, which never drains, and is
/// never undecided at admission. It fails only on a malformed parameter.
///
/// It may use all but one of the uncached reads of a call. They do not depend on the
/// Nodes, so a call for a second pool needs no further one.
pub fn report_in_the_way(cx: &mut Context, pool: &Reference, nodes: &[impl AsRef<str>]) -> Result {
    if nodes.is_empty() || Topology::look_up(cx) == Topology::SingleReplica {
        return Ok(());
    }
    let budgets = match cx.select::<Budget>(None, "") {
        Ok(budgets) => budgets,
        Err(unknown) => {
            undecided(pool, what_is_missing(&unknown), cx);
            return Ok(());
        }
    };
    if !cx.is_complete::<Budget>() {
        undecided(pool, "PodDisruptionBudgets were not collected in every namespace", cx);
    }

    let InTheWay { refusals, severity, unread } =
        InTheWay::find(&budgets, &nodes.iter().map(AsRef::as_ref).collect(), cx)?;
    if let Some((_, first)) = unread.first() {
        let name = |budget: &Object<Budget>| format!("{}/{}", budget.namespace().unwrap_or_default(), budget.name());
        let names: Vec<_> = unread.iter().map(|(budget, _)| name(budget)).collect();
        undecided(
            pool,
            &format!("{} could refuse an eviction, but {}", short_list(&names), what_is_missing(first)),
            cx,
        );
    }
    if !refusals.is_empty() {
        cx.report(finding(pool, &refusals, severity));
    }
    Ok(())
}

/// What would hold up the drains of some Nodes.
pub struct InTheWay<'a> {
    /// One for each Pod on them that would be refused.
    pub refusals: Vec<Refusal>,
    /// That of the worst of their obstacles.
    pub severity: Severity,
    /// The budgets that could refuse a Pod, and why it is not known whether they would.
    pub unread: Vec<(&'a Object<Budget>, Unknown)>,
}

impl<'a> InTheWay<'a> {
    /// `budgets` are in the order in which a lookup gives them.
    pub fn find(budgets: &'a [Object<Budget>], nodes: &BTreeSet<&str>, cx: &mut Context) -> Result<Self> {
        let mut reader = Reader::default();
        let mut refusals = Vec::new();
        let mut severity = Severity::Note;
        let mut unread = Vec::new();
        let suspects = suspects(budgets);
        for (index, &(budget, namespace)) in suspects.iter().enumerate() {
            // A proposal has no status without its workloads, so nothing is kept from it for the later budgets.
            reader.reserve(if budget.is_proposal() { 0 } else { suspects.len() - index - 1 });
            let (mut found, doubt) = match assess(budget, &neighbours(budget, namespace), &mut reader, cx) {
                Ok(assessment) => (assessment.refusals, assessment.doubt),
                Err(unknown) => (Vec::new(), Some(unknown)),
            };
            unread.extend(doubt.map(|unknown| (budget, unknown)));
            found.retain(|refusal| nodes.contains(refusal.node.as_str()));
            for obstacle in BTreeSet::from_iter(found.iter().map(|refusal| &refusal.obstacle)) {
                if obstacle.severity(budget, cx)? == Severity::Warning {
                    severity = Severity::Warning;
                }
            }
            refusals.append(&mut found);
        }
        refusals.sort();
        refusals.dedup_by(|one, other| one.namespace == other.namespace && one.pod == other.pod);
        Ok(Self { refusals, severity, unread })
    }
}

/// The budgets whose Pods must be read, each with those of its namespace. The likeliest to refuse come first, in case
/// the reads run out.
fn suspects(budgets: &[Object<Budget>]) -> Vec<(&Object<Budget>, &[Object<Budget>])> {
    let mut suspects = Vec::new();
    for namespace in budgets.chunk_by(|one, other| one.namespace() == other.namespace()) {
        let (closed, open): (Vec<_>, Vec<_>) = namespace.iter().partition(|budget| could_refuse(budget));
        suspects.extend(closed.into_iter().map(|budget| (budget, namespace)));
        // The Pods of either budget show an overlap, so one of each pair will do.
        let open: Vec<_> = open.into_iter().filter_map(|budget| Some((budget, budget.selector()?))).collect();
        for (index, &(budget, selector)) in open.iter().enumerate() {
            if open.iter().skip(index + 1).any(|(_, later)| selector.may_overlap(later)) {
                suspects.push((budget, namespace));
            }
        }
    }
    let shows_pods = |budget| Tally::recorded(budget).is_none_or(|tally| tally.shows_pods());
    suspects.sort_by_cached_key(|&(budget, _)| (!budget.is_proposal(), !(could_refuse(budget) && shows_pods(budget))));
    suspects
}

fn finding(pool: &Reference, refusals: &[Refusal], severity: Severity) -> Finding {
    let mut by_budget = BTreeMap::new();
    for Refusal { namespace, budget, obstacle, .. } in refusals {
        by_budget.entry((obstacle.can_heal(), namespace, budget)).or_insert(obstacle);
    }
    let verb = if severity == Severity::Warning { "hang on" } else { "wait for" };
    let message = format!("draining pool `{}` would {verb} {}", pool.name, name_pods(refusals));
    let mut finding = RULE.finding(message).about(pool).key("in-the-way").severity(severity);
    for ((_, namespace, budget), obstacle) in by_budget.iter().take(MAX_NOTES) {
        finding = finding.note(format!("budget `{namespace}/{budget}`: {obstacle}"));
        if !finding.help.iter().any(|advice| advice == obstacle.advice()) {
            finding = finding.help(obstacle.advice());
        }
    }
    if by_budget.len() > MAX_NOTES {
        finding = finding.note(format!("and {}", count(by_budget.len() - MAX_NOTES, "more budget")));
    }
    with_refusals(finding.data(json!({"pool": pool.name})), refusals)
}

fn undecided(pool: &Reference, why: &str, cx: &mut Context) {
    // A write must not fail over what is only ever a warning.
    if cx.occasion() != Occasion::Admission {
        let (pool, command) = (&pool.name, collect_command(None));
        cx.undecided(
            &RULE,
            format!("the drains of pool `{pool}` may hang: {why}; plan with the output of `{command}`"),
        );
    }
}
