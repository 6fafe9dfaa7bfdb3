//! The changes that a watcher is told. Applied in order, they give the findings that a report would list.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use foldhash::HashMap;
use jiff::civil::Date;

use super::merge::merge;
use crate::{
    checker::evaluation::EvalKey,
    model::{Change, Finding, FindingId},
    policy::config::Waivers,
};

#[derive(Default)]
pub(super) struct ChangeFeed {
    findings: HashMap<FindingId, FollowedFinding>,
    /// The findings that may differ from what was last announced.
    dirty: BTreeSet<FindingId>,
    /// The waivers and the date at the last publication. When either changes, any finding may.
    published_under: Option<(Waivers, Date)>,
    /// Changes that follow from no held finding, and are yet to be published.
    pushed: Vec<Change>,
    changes: Vec<Change>,
}

/// Several evaluations may hold one finding. It is raised by the first, and cleared by the last.
#[derive(Default)]
struct FollowedFinding {
    holders: BTreeMap<EvalKey, Arc<Finding>>,
    announced: Option<Arc<Finding>>,
}

impl ChangeFeed {
    pub fn hold(&mut self, key: &EvalKey, finding: &Arc<Finding>) {
        self.findings.entry(finding.id()).or_default().holders.insert(key.clone(), finding.clone());
        self.dirty.insert(finding.id());
    }

    pub fn release(&mut self, key: &EvalKey, finding: &Finding) {
        let id = finding.id();
        if let Some(followed) = self.findings.get_mut(&id) {
            followed.holders.remove(key);
            self.dirty.insert(id);
        }
    }

    pub fn push(&mut self, change: Change) {
        self.pushed.push(change);
    }

    pub fn publish(&mut self, waivers: &Waivers, today: Date) {
        if !self.published_under.as_ref().is_some_and(|(known, day)| known == waivers && *day == today) {
            self.published_under = Some((waivers.clone(), today));
            self.dirty.extend(self.findings.keys().cloned());
        }
        for id in mem::take(&mut self.dirty) {
            let Some(followed) = self.findings.get_mut(&id) else { continue };
            self.changes.extend(followed.announce(waivers, today));
            if followed.holders.is_empty() {
                self.findings.remove(&id);
            }
        }
        let is_waived =
            |change: &Change| matches!(change, Change::Raised(new) if waivers.covering(new, today).is_some());
        self.changes.extend(self.pushed.drain(..).filter(|change| !is_waived(change)));
    }

    pub fn take(&mut self) -> Vec<Change> {
        mem::take(&mut self.changes)
    }
}

impl FollowedFinding {
    /// The change from what was last announced to what holds now, if there is one.
    fn announce(&mut self, waivers: &Waivers, today: Date) -> Option<Change> {
        let merged = merge(self.holders.iter().map(|(key, finding)| (key, &**finding)).collect());
        let Some(mut new) = merged.filter(|finding| waivers.covering(finding, today).is_none()) else {
            return self.announced.take().map(|old| Change::Cleared(Arc::unwrap_or_clone(old)));
        };
        // Nearly always the finding is one holder's own, which is shared rather than copied.
        let shared = self.holders.values().find(|held| ***held == new).cloned();
        let old = self.announced.replace(shared.unwrap_or_else(|| new.clone().into()));
        waivers.note_expiry(&mut new, today);
        match old {
            None => Some(Change::Raised(new)),
            Some(old) if old.severity == new.severity && old.message == new.message && old.fix == new.fix => None,
            Some(_) => Some(Change::Updated(new)),
        }
    }
}
