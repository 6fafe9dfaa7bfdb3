//! Runs a policy natively, for unit tests.
//!
//! A [`Scenario`] makes one call at a time, with the declared fields only, and keeps memory between calls. It does
//! not apply filters, verify fixes or call again by itself: `plimsoll policy test` runs the real host for that.

mod cluster;

use std::{collections::BTreeMap, time::Duration};

use serde_json::{Value, json};

use crate::{
    Cause, Occasion, Operation, Outcome, Policy, Reference, Resource, Time,
    event::{Caller, Event},
};
use cluster::{Cluster, reference};

/// A small cluster and a policy that judges it. A kind of which it was given nothing is unknown.
pub struct Scenario {
    cluster: Cluster,
    memory: BTreeMap<Option<Reference>, Vec<u8>>,
    time: Option<Time>,
    gap: bool,
    order_guessed: bool,
}

/// Setting the scene.
impl Scenario {
    /// An empty cluster with no clock.
    pub fn new(policy: Policy) -> Self {
        Self { cluster: Cluster::new(policy), memory: BTreeMap::new(), time: None, gap: false, order_guessed: false }
    }

    /// Stores an object without judging it. One with no `resourceVersion` is a proposal.
    pub fn given(&mut self, object: Value) -> &mut Self {
        self.cluster.store(object);
        self
    }

    /// Makes a kind known to have no objects but those given.
    pub fn listed<T: Resource>(&mut self) -> &mut Self {
        self.cluster.known.insert(T::API.kind.into(), Ok(()));
        self
    }

    /// Makes lookups of a kind fail.
    pub fn unknown<T: Resource>(&mut self, cause: Cause) -> &mut Self {
        self.cluster.known.insert(T::API.kind.into(), Err(cause));
        self
    }

    /// Makes every object an excerpt.
    pub fn excerpts(&mut self) -> &mut Self {
        self.cluster.excerpts = true;
        self
    }

    /// Answers fresh lookups as an API server would, rather than as files do.
    pub fn live(&mut self) -> &mut Self {
        self.cluster.live = true;
        self.guessed_order()
    }

    /// Says that the order across kinds is a guess.
    pub fn guessed_order(&mut self) -> &mut Self {
        self.order_guessed = true;
        self
    }

    /// Says that another policy answers for every rule.
    pub fn covered(&mut self) -> &mut Self {
        self.cluster.covered = true;
        self
    }

    /// Sets a parameter.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.cluster.parameters.insert(name.into(), value.into());
        self
    }

    /// Sets the clock.
    pub fn at(&mut self, time: Time) -> &mut Self {
        self.time = Some(time);
        self
    }

    /// Moves the clock on.
    pub fn wait(&mut self, delay: Duration) -> &mut Self {
        let start = self.time.map_or(0, Time::micros);
        self.at(Time::from_micros(start.saturating_add(delay.as_micros().try_into().unwrap_or(i64::MAX))))
    }

    /// Tells the next call that events may have been missed.
    pub fn gap(&mut self) -> &mut Self {
        self.gap = true;
        self
    }
}

/// Calling the policy.
impl Scenario {
    /// Stores an object and judges it, as seen or as changed.
    pub fn judge(&mut self, object: Value) -> Outcome {
        let old = self.cluster.store(object.clone());
        let occasion = if old.is_some() { Occasion::Changed } else { Occasion::Seen };
        self.call(Event { old: old.map(|old| self.cluster.view(&old)), ..self.about(occasion, &object) })
    }

    /// Stores an object and judges it as one that a watch has just added.
    pub fn create(&mut self, object: Value) -> Outcome {
        self.cluster.store(object.clone());
        self.call(Event { creation: true, ..self.about(Occasion::Seen, &object) })
    }

    /// Calls the policy about an object that has not changed: for a recheck, a changed dependency, the end of the
    /// input or its normal form.
    pub fn again(&mut self, occasion: Occasion, object: &Value) -> Outcome {
        self.call(self.about(occasion, object))
    }

    /// Deletes an object.
    pub fn delete(&mut self, object: Value) -> Outcome {
        self.cluster.objects.remove(&reference(&object));
        self.call(self.about(Occasion::Deleted, &object))
    }

    /// Runs the survey.
    pub fn survey(&mut self) -> Outcome {
        self.call(Event::default())
    }

    /// Reviews a write by `user`. An update's old object is the stored one. Nothing is stored.
    pub fn admit(&mut self, operation: Operation, subresource: &str, user: &str, object: Value) -> Outcome {
        let (subresource, user) = (subresource.into(), user.into());
        let stored = self.cluster.objects.get(&reference(&object)).filter(|_| operation == Operation::Update);
        let mut event = Event {
            old: stored.map(|old| self.cluster.view(old)),
            caller: Some(Caller { operation, subresource, user, groups: Vec::new(), dry_run: false }),
            ..self.about(Occasion::Admission, &object)
        };
        if let Some(object) = &mut event.object {
            object.proposal = operation != Operation::Delete;
        }
        self.call(event)
    }

    /// Hands over a log line about an object.
    pub fn log(&mut self, subject: Reference, message: &str, fields: Value) -> Outcome {
        let entry = Some(json!({"message": message, "fields": fields}).to_string());
        self.call(Event { occasion: Occasion::Log, subject: Some(subject), entry, ..Event::default() })
    }

    /// Hands over an audit entry about an object.
    pub fn audit(&mut self, subject: Reference, entry: Value) -> Outcome {
        let entry = Some(entry.to_string());
        self.call(Event { occasion: Occasion::Audit, subject: Some(subject), entry, ..Event::default() })
    }

    fn about(&self, occasion: Occasion, object: &Value) -> Event {
        let object = self.cluster.view(object);
        Event { occasion, subject: Some(object.reference.clone()), object: Some(object), ..Event::default() }
    }

    fn call(&mut self, event: Event) -> Outcome {
        let (subject, keeps_memory) = (event.subject.clone(), event.occasion != Occasion::Admission);
        let event = Event {
            memory: self.memory.get(&subject).filter(|memory| !memory.is_empty()).cloned(),
            time: self.time,
            time_reached: self.time,
            gap: std::mem::take(&mut self.gap),
            order_guessed: self.order_guessed,
            ..event
        };
        let outcome = self.cluster.policy.evaluate(&self.cluster, event);
        if let Some(memory) = outcome.memory.clone().filter(|_| keeps_memory) {
            self.memory.insert(subject, memory);
        }
        outcome
    }
}
