//! The values that spec has held, against which each new target of status is checked.

use serde::{Deserialize, Serialize};

use crate::{
    early_status::{Changes, EarlyStatus, Evidence},
    kinds::{Field, Mcn, Names},
};

/// Bounds the memory. No real update is retargeted this often before its node finishes.
const MAX_SPEC_VALUES: usize = 32;

/// A copy of the object, and how it relates to the previous one.
pub struct Observation<'a> {
    pub mcn: &'a Mcn,
    /// The previous copy's label in a timeline. `None` if this is the first copy.
    pub previous_label: Option<String>,
    /// How many values spec may have had between the two copies.
    pub missed_specs: u32,
    /// Both copies have a generation, so `missed_specs` is exact.
    pub has_generations: bool,
}

impl Observation<'_> {
    fn is_first(&self) -> bool {
        self.previous_label.is_none()
    }
}

/// The history of one [`Field`].
#[derive(Default, Deserialize, Serialize)]
pub struct FieldHistory {
    /// The values of spec that a daemon may still be working on, oldest first.
    #[serde(rename = "held")]
    spec_values: Vec<String>,
    /// How many more such values there may be, which were never seen.
    #[serde(rename = "unseen")]
    missed_specs: u32,
    /// `spec_values` goes back to a moment when no update was under way.
    #[serde(rename = "rested")]
    seen_idle: bool,
    /// The last real target of status, unless spec names it now.
    target: Option<String>,
    /// That target was accepted for lack of history, not because spec was seen to hold it.
    pub unexplained: bool,
    /// The fault that is in progress: spec has not caught up, and status has not moved on.
    #[serde(rename = "lead")]
    pub early_status: Option<EarlyStatus>,
    /// The update under way has had the fault.
    #[serde(default)]
    is_faulty_update: bool,
    /// How many finished updates had the fault since spec last changed.
    #[serde(default)]
    faulty_updates: u32,
}

impl FieldHistory {
    /// Starts a second field's history with what this one knows of the missed writes.
    pub fn fork(&self) -> Self {
        Self { seen_idle: self.seen_idle, missed_specs: self.missed_specs, ..Self::default() }
    }

    /// Takes in a copy of the object. Returns whether status has a new target.
    pub fn observe(&mut self, field: Field, observation: &Observation, changes: &mut Changes) -> bool {
        let mcn = observation.mcn;
        let Names { spec, desired, current } = mcn.names(field);
        let last_target = self.target.take().or_else(|| self.spec_values.last().cloned());
        let spec_moved = spec.is_some_and(|spec| self.record_spec(spec));
        self.missed_specs = self.missed_specs.saturating_add(observation.missed_specs);
        if observation.is_first() {
            self.missed_specs = mcn.hidden_specs();
        }
        if spec_moved {
            self.is_faulty_update = false;
            self.faulty_updates = 0;
        }
        let caught_up = self.follow_early_status(field, mcn, changes);

        let retargeted = desired.is_some() && desired != last_target.as_deref();
        if retargeted && let Some(target) = desired {
            self.unexplained = false;
            if !self.spec_values.iter().any(|value| value == target) {
                self.judge_unknown_target(target, field, observation, changes);
            }
        }
        if spec == desired {
            self.unexplained = false;
        }
        // Spec once held the config that the node runs, and status goes back to it if the update is undone.
        if observation.is_first()
            && let Some(current) = current
            && Some(current) != desired
            && !self.spec_values.iter().any(|value| value == current)
        {
            self.spec_values.insert(0, current.into());
        }
        let target = desired.map(String::from).or(last_target);
        self.target = if target.as_ref() == self.spec_values.last() { None } else { target };

        // When spec goes back to the config that status still shows as finished, the daemon may have started on the
        // other one meanwhile. So only a later write of status ends an update.
        let only_status_moved = retargeted && !spec_moved && observation.missed_specs == 0;
        let status_written_last = only_status_moved || mcn.status_is_newer().unwrap_or(!spec_moved);
        let finished = mcn.finished_on(field);
        if let Some(finished) = finished
            && (status_written_last || caught_up)
        {
            self.forget_specs_before(finished, spec);
        }
        if finished.is_some() && std::mem::take(&mut self.is_faulty_update) {
            self.faulty_updates = self.faulty_updates.saturating_add(1);
        }
        if mcn.has_first_spec() || (spec.is_some() && finished == spec) {
            self.seen_idle = true;
        }
        retargeted
    }

    /// Returns whether the value differs from the last.
    fn record_spec(&mut self, value: &str) -> bool {
        let moved = self.spec_values.last().is_none_or(|last| last != value);
        self.spec_values.retain(|earlier| earlier != value);
        self.spec_values.push(value.into());
        if self.spec_values.len() > MAX_SPEC_VALUES {
            self.spec_values.remove(0);
            self.missed_specs = self.missed_specs.saturating_add(1);
        }
        moved
    }

    /// A node that has finished on a value is done with every value that spec held before it.
    fn forget_specs_before(&mut self, finished: &str, spec: Option<&str>) {
        if let Some(position) = self.spec_values.iter().position(|value| value == finished) {
            self.spec_values.drain(..position);
        }
        if spec == Some(finished) {
            self.missed_specs = 0;
        }
    }

    /// Extends or ends the fault in progress. Returns whether spec has caught up with it.
    fn follow_early_status(&mut self, field: Field, mcn: &Mcn, changes: &mut Changes) -> bool {
        let Some(mut early) = self.early_status.take() else { return false };
        let Names { spec, desired, .. } = mcn.names(field);
        if spec == Some(&early.target) {
            changes.extended.push(EarlyStatus { caught_up_at: Some(changes.label.clone()), ..early });
            return true;
        }
        if desired.is_some_and(|desired| desired != early.target) {
            changes.abandoned.push(early);
            return false;
        }
        if early.prepared_at.is_none() && mcn.is_prepared() {
            early.prepared_at = Some(changes.label.clone());
            changes.extended.push(early.clone());
        }
        self.early_status = Some(early);
        false
    }

    /// A target that spec was not seen to hold is either a fault, or one of the values that were missed.
    fn judge_unknown_target(&mut self, target: &str, field: Field, observation: &Observation, changes: &mut Changes) {
        let Some(evidence) = self.evidence(field, observation) else {
            self.missed_specs = self.missed_specs.saturating_sub(1);
            self.unexplained = true;
            self.spec_values.insert(0, target.into());
            return;
        };
        let early = EarlyStatus {
            field,
            target: target.into(),
            spec: observation.mcn.names(field).spec.map(Into::into),
            generation: observation.mcn.metadata.generation,
            evidence,
            repeats: self.faulty_updates,
            previous_copy_at: observation.previous_label.clone(),
            began_at: changes.label.clone(),
            prepared_at: None,
            caught_up_at: None,
        };
        self.is_faulty_update = true;
        changes.begun.push(early.clone());
        self.early_status = Some(early);
    }

    /// What shows that spec never held the target of status, if anything does.
    fn evidence(&self, field: Field, observation: &Observation) -> Option<Evidence> {
        let mcn = observation.mcn;
        let Names { spec, desired, current } = mcn.names(field);
        // A new node reports its status before the operator fills in its spec.
        let is_joining = mcn.names(Field::Config).spec.is_none();
        // Leaving image mode removes the image from spec first, so status may go on naming the one in use.
        let is_leaving_image_mode = spec.is_none() && (observation.is_first() || desired == current);
        if is_joining || is_leaving_image_mode || self.missed_specs > 0 {
            return None;
        }
        if !observation.is_first() {
            Some(match (self.seen_idle, observation.has_generations) {
                (true, true) => Evidence::Watched,
                (true, false) => Evidence::PartiallyObserved,
                (false, _) => Evidence::StartedMidUpdate,
            })
        } else if mcn.has_first_spec() {
            Some(Evidence::FirstSpec)
        } else if field == Field::Config && spec == current && mcn.has_just_started_update() {
            Some(Evidence::Signature)
        } else {
            None
        }
    }
}
