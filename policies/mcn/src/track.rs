//! The values that spec has held, against which each new target of status is checked.

use serde::{Deserialize, Serialize};

use crate::{
    history::{Evidence, Field, Lead, News},
    kinds::{Mcn, Names},
};

/// No update is retargeted more often than this before its node settles.
const MOST_HELD: usize = 32;

/// A copy of the object, beside what is known of the one before it.
pub struct Write<'a> {
    pub mcn: &'a Mcn,
    /// The label of the previous copy, if there was one.
    pub before: Option<String>,
    /// How many values spec may have had between the two.
    pub missed: u32,
    /// Both have a generation, so `missed` is exact.
    pub counted: bool,
}

/// The history of one [`Field`].
#[derive(Default, Deserialize, Serialize)]
pub struct Track {
    /// The values of spec that a daemon may still be working on, oldest first.
    held: Vec<String>,
    /// How many more such values there may be.
    unseen: u32,
    /// `held` goes back to a moment when no update was under way.
    rested: bool,
    /// The last real target of status, unless spec has it now.
    target: Option<String>,
    /// That target was let pass for want of history, not because spec was seen to hold it.
    pub unexplained: bool,
    pub lead: Option<Lead>,
}

impl Track {
    /// The track of a field that has had no value so far, and has seen and missed what this one has.
    pub fn beside(&self) -> Self {
        Self { rested: self.rested, unseen: self.unseen, ..Self::default() }
    }

    /// Returns whether status has a new target.
    pub fn advance(&mut self, field: Field, write: &Write, news: &mut News) -> bool {
        let Names { spec, desired, .. } = write.mcn.names(field);
        let last_target = self.target.take().or_else(|| self.held.last().cloned());
        let spec_moved = spec.is_some_and(|spec| self.hold(spec));
        self.unseen = self.unseen.saturating_add(write.missed);
        if write.before.is_none() && !write.mcn.has_first_spec() && write.mcn.hides_its_target() {
            self.unseen = 1;
        }
        let caught_up = self.follow_lead(field, write.mcn, news);

        let new_target = desired.filter(|&target| last_target.as_deref() != Some(target));
        if let Some(target) = new_target {
            self.unexplained = false;
            if !self.held.iter().any(|held| held == target) {
                self.account_for(target, field, write, news);
            }
        }
        self.unexplained &= spec != desired;
        self.target = desired.map(Into::into).or(last_target).filter(|target| self.held.last() != Some(target));

        // Spec going back to where status still rests settles nothing: the daemon may have started meanwhile.
        let only_status_moved = new_target.is_some() && !spec_moved && write.missed == 0;
        let status_wrote = only_status_moved || write.mcn.status_is_newer().unwrap_or(!spec_moved);
        if let Some(finished) = write.mcn.finished_on(field).filter(|_| status_wrote || caught_up) {
            self.settle(finished, spec);
        }
        let at_rest = spec.is_some() && write.mcn.finished_on(field) == spec;
        self.rested |= write.mcn.has_first_spec() || at_rest;
        new_target.is_some()
    }

    /// Returns whether the value is another than the last.
    fn hold(&mut self, value: &str) -> bool {
        let moved = self.held.last().is_none_or(|last| last != value);
        self.held.retain(|held| held != value);
        self.held.push(value.into());
        if self.held.len() > MOST_HELD {
            self.held.remove(0);
            self.unseen = self.unseen.saturating_add(1);
        }
        moved
    }

    /// A node that has finished on a value is done with all that spec held before it.
    fn settle(&mut self, finished: &str, spec: Option<&str>) {
        if let Some(position) = self.held.iter().position(|held| held == finished) {
            self.held.drain(..position);
        }
        if spec == Some(finished) {
            self.unseen = 0;
        }
    }

    /// Extends or ends the lead under way. Returns whether spec has caught up.
    fn follow_lead(&mut self, field: Field, mcn: &Mcn, news: &mut News) -> bool {
        let Some(mut lead) = self.lead.take() else { return false };
        let Names { spec, desired, .. } = mcn.names(field);
        if spec == Some(&lead.target) {
            news.extended.push(Lead { caught_up: Some(news.moment.clone()), ..lead });
            return true;
        }
        if desired.is_some_and(|desired| desired != lead.target) {
            news.abandoned.push(lead);
            return false;
        }
        if lead.prepared.is_none() && mcn.is_prepared() {
            lead.prepared = Some(news.moment.clone());
            news.extended.push(lead.clone());
        }
        self.lead = Some(lead);
        false
    }

    /// Deals with a target of status that spec was not seen to hold: it begins a lead, or is let pass.
    fn account_for(&mut self, target: &str, field: Field, write: &Write, news: &mut News) {
        let Some(evidence) = self.evidence(field, write) else {
            self.unseen = self.unseen.saturating_sub(1);
            self.unexplained = true;
            self.held.insert(0, target.into());
            return;
        };
        let lead = Lead {
            field,
            target: target.into(),
            spec: write.mcn.names(field).spec.map(Into::into),
            generation: write.mcn.metadata.generation,
            evidence,
            before: write.before.clone(),
            began: news.moment.clone(),
            prepared: None,
            caught_up: None,
        };
        news.begun.push(lead.clone());
        self.lead = Some(lead);
    }

    fn evidence(&self, field: Field, write: &Write) -> Option<Evidence> {
        let Write { mcn, .. } = write;
        let Names { spec, desired, current } = mcn.names(field);
        // A new node reports before its spec is filled in, and an image already in use is no update.
        mcn.names(Field::Config).spec?;
        if self.unseen > 0 || (spec.is_none() && (write.before.is_none() || desired == current)) {
            return None;
        }
        let conditions = &mcn.status.conditions;
        let just_started = conditions.is_false("Updated")
            && conditions.is_false("UpdatePrepared")
            && !conditions.is_true("NodeDegraded")
            && mcn.status_is_newer() == Some(true);
        match write.before {
            Some(_) if self.rested && write.counted => Some(Evidence::Watched),
            Some(_) => Some(Evidence::Glimpsed),
            None if mcn.has_first_spec() => Some(Evidence::FirstSpec),
            None => (field == Field::Config && spec == current && just_started).then_some(Evidence::Signature),
        }
    }
}
