//! Writes verified fixes to a cluster. Nothing else in Plimsoll changes an object that it judges.

use std::{collections::BTreeMap, io, time::Duration};

use http::Method;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::{
    client::{Cluster, Fault},
    events::{Notice, record_event},
    session::Session,
};
use crate::{
    common::json,
    model::{Change, Finding, ObjectKey, Patch},
    policy::{Requirements, names::matches_any},
};

/// Five writes a second at most.
const BETWEEN_WRITES: Duration = Duration::from_millis(200);
/// The wait before one finding is repaired again, whether the last try failed or somebody undid it. It doubles.
const FIRST_RETRY: Duration = Duration::from_secs(2);
const MAX_RETRY: Duration = Duration::from_secs(600);

/// Applies a finding's fix, step by step. It stops at the first step that fails; those before it made nothing worse.
pub(crate) async fn write_fix(cluster: &Cluster, wanted: &Requirements, finding: &Finding) -> Result<(), String> {
    let Some(fix) = &finding.fix else { return Ok(()) };
    for step in &fix.patches {
        let next = Instant::now() + BETWEEN_WRITES;
        let (uid, version) = write_step(cluster, wanted, step)
            .await
            .map_err(|fault| format!("cannot patch {}: {fault}", step.object))?;
        tracing::info!(rule = finding.rule, object = %step.object, patch = %step.patch, "repaired");
        let notice = Notice {
            object: &step.object,
            uid: uid.as_deref(),
            warning: false,
            reason: "Repaired",
            message: format!("{}: {}", finding.rule, fix.description),
            identity: format!("{} {uid:?} {version}", step.object),
        };
        if let Err(fault) = record_event(cluster, notice).await {
            tracing::warn!(object = %step.object, "cannot record the repair as an Event: {fault}");
        }
        sleep_until(next).await;
    }
    Ok(())
}

/// Gives the uid and the resourceVersion of what was patched.
async fn write_step(cluster: &Cluster, wanted: &Requirements, step: &Patch) -> Result<(Option<String>, String), Fault> {
    let refuse = |why: &str| Fault::Unusable(why.into());
    let key = step.object.key();
    let kind = wanted.kinds.get(&key.kind).ok_or_else(|| refuse("no policy reads its kind"))?;
    let served = cluster.served(&kind.api).await?;
    let found = cluster.get_one(&served, key.namespace.as_deref(), &key.name).await?;
    let stored = kind.trim(found.ok_or_else(|| refuse("it has been deleted"))?);
    // An earlier step of this fix may have moved the generation on.
    let settled = |text: &str| {
        let mut tree = json::parse(text).ok()?;
        let metadata = tree.get_mut("metadata")?.as_object_mut()?;
        metadata.retain(|key, _| !matches!(key.as_str(), "generation" | "resourceVersion"));
        Some(tree)
    };
    if settled(&stored.json) != settled(&step.before) {
        return Err(refuse("it has changed since the fix was verified"));
    }
    let version = stored.resource_version.as_deref().ok_or_else(|| refuse("it has no resourceVersion"))?;
    let precondition = json!({"op": "replace", "path": "/metadata/resourceVersion", "value": version});
    let patch: Value = [precondition].into_iter().chain(step.patch.as_array().into_iter().flatten().cloned()).collect();
    let (path, body) =
        (served.object(key.namespace.as_deref(), &key.name), Some(("application/json-patch+json", &patch)));
    let rehearsed = cluster.request(Method::PATCH, &format!("{path}?fieldManager=plimsoll&dryRun=All"), body).await?;
    if settled(&kind.trim(served.parse(&rehearsed)?).json) == settled(&stored.json) {
        return Err(refuse("the API server would drop the change"));
    }
    cluster.request(Method::PATCH, &format!("{path}?fieldManager=plimsoll"), body).await?;
    Ok((stored.uid.as_deref().map(Into::into), version.into()))
}

/// Repairs the findings of chosen rules as a watcher raises them.
pub(crate) struct Repairer {
    rules: Vec<String>,
    cases: BTreeMap<(String, ObjectKey, String), Case>,
}

struct Case {
    /// `None` once it has cleared. The case is kept a while, so that a fight with another writer slows down.
    finding: Option<Finding>,
    not_before: Instant,
    retry: Duration,
}

impl Repairer {
    pub fn new(rules: Vec<String>) -> Self {
        Self { rules, cases: BTreeMap::new() }
    }

    /// Takes note of a change that is not waived.
    pub fn note(&mut self, change: &Change) {
        let (Change::Raised(finding) | Change::Updated(finding) | Change::Cleared(finding)) = change else { return };
        if !matches_any(&self.rules, &finding.rule) {
            return;
        }
        let now = Instant::now();
        self.cases.retain(|_, case| case.finding.is_some() || case.not_before + case.retry > now);
        let identity = (finding.rule.clone(), finding.object.key(), finding.key.clone());
        let case = self.cases.entry(identity).or_insert(Case { finding: None, not_before: now, retry: FIRST_RETRY });
        case.finding = (finding.fix.is_some() && !matches!(change, Change::Cleared(_))).then(|| finding.clone());
    }

    /// When there is next something to repair.
    pub fn next(&self) -> Option<Instant> {
        self.cases.values().filter(|case| case.finding.is_some()).map(|case| case.not_before).min()
    }

    /// Judges the most overdue finding again, on fresh reads, and writes its fix if it still has one.
    pub async fn repair_one(&mut self, session: &mut Session) -> io::Result<Vec<Change>> {
        let open = self.cases.values_mut().filter(|case| case.finding.is_some());
        let Some(case) = open.min_by_key(|case| case.not_before) else { return Ok(Vec::new()) };
        (case.not_before, case.retry) = (Instant::now() + case.retry, MAX_RETRY.min(case.retry * 2));
        let Some(earlier) = case.finding.clone() else { return Ok(Vec::new()) };
        let changes = session.reconsider(earlier.object.key()).await?;
        if let Some(finding) = session.checker.current_finding(&earlier) {
            let (cluster, policies) = (session.cluster.clone(), session.checker.policies().clone());
            // The watcher carries on meanwhile; the precondition keeps a late write from doing harm.
            tokio::spawn(async move {
                if let Err(cause) = write_fix(&cluster, &policies.requirements, &finding).await {
                    tracing::warn!(rule = finding.rule, "not repaired: {cause}");
                }
            });
        }
        let pause = Instant::now() + BETWEEN_WRITES;
        self.cases.values_mut().for_each(|case| case.not_before = case.not_before.max(pause));
        Ok(changes)
    }
}
