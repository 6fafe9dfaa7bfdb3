//! Repairs the findings of chosen rules as they are raised, backing off from one that keeps returning.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::Instant;

use super::write::{WRITE_INTERVAL, write_fix};
use crate::{
    cluster::watch::Session,
    model::{Change, Finding, FindingId, Problem, ProblemKind},
    policy::{
        PolicySet,
        names::{matches, matches_any},
    },
};

/// The wait before a finding is repaired again, whether the last try failed or another writer undid it. It doubles.
const FIRST_BACKOFF: Duration = Duration::from_secs(2);
const MAX_BACKOFF: Duration = Duration::from_secs(600);

pub(crate) struct RepairQueue {
    /// Patterns for the rules to repair.
    rules: Vec<String>,
    repairs: BTreeMap<FindingId, Repair>,
}

struct Repair {
    /// `None` once it has cleared or lost its fix. The backoff is kept a while, in case the finding returns.
    finding: Option<Finding>,
    not_before: Instant,
    backoff: Duration,
}

impl RepairQueue {
    /// Fails if a pattern matches none of the policies' rules.
    pub fn new(rules: Vec<String>, policies: &PolicySet) -> Result<Self, Problem> {
        for pattern in &rules {
            let mut enabled_rules = policies.enabled.iter().flat_map(|policy| &policy.manifest.rules);
            if !enabled_rules.any(|rule| matches(pattern, &rule.name)) {
                let message = format!("`--repair` names `{pattern}`, which matches no rule that runs");
                return Err(Problem::new(ProblemKind::Config, message));
            }
        }
        Ok(Self { rules, repairs: BTreeMap::new() })
    }

    pub fn observe(&mut self, change: &Change) {
        let (Change::Raised(finding) | Change::Updated(finding) | Change::Cleared(finding)) = change else { return };
        if !matches_any(&self.rules, &finding.rule) {
            return;
        }
        let now = Instant::now();
        self.repairs.retain(|_, repair| repair.finding.is_some() || repair.not_before + repair.backoff > now);
        let new = Repair { finding: None, not_before: now, backoff: FIRST_BACKOFF };
        let repair = self.repairs.entry(finding.id()).or_insert(new);
        let is_repairable = finding.fix.is_some() && !matches!(change, Change::Cleared(_));
        repair.finding = if is_repairable { Some(finding.clone()) } else { None };
    }

    /// When there is next something to repair.
    pub fn next_due(&self) -> Option<Instant> {
        self.repairs.values().filter(|repair| repair.finding.is_some()).map(|repair| repair.not_before).min()
    }

    /// Judges the most overdue finding again, with new uncached reads, and writes its fix if it still has one.
    pub async fn repair_next(&mut self, session: &mut Session) -> Result<Vec<Change>, Problem> {
        let Some(queued) = self.start_next() else { return Ok(Vec::new()) };
        let changes = session.reevaluate(queued.object.key()).await?;
        if let Some(finding) = session.checker().current_finding(&queued) {
            let cluster = session.cluster().clone();
            let policies = session.checker().policies().clone();
            // The session carries on meanwhile. The patch's precondition keeps a late write from doing harm.
            tokio::spawn(async move {
                if let Err(cause) = write_fix(&cluster, &policies.requirements, &finding).await {
                    tracing::warn!(rule = finding.rule, "not repaired: {cause}");
                }
            });
        }
        let next_write = Instant::now() + WRITE_INTERVAL;
        for repair in self.repairs.values_mut() {
            repair.not_before = repair.not_before.max(next_write);
        }
        Ok(changes)
    }

    /// Gives the most overdue finding, and schedules its next try.
    fn start_next(&mut self) -> Option<Finding> {
        let pending = self.repairs.values_mut().filter(|repair| repair.finding.is_some());
        let repair = pending.min_by_key(|repair| repair.not_before)?;
        repair.not_before = Instant::now() + repair.backoff;
        repair.backoff = MAX_BACKOFF.min(repair.backoff * 2);
        repair.finding.clone()
    }
}
