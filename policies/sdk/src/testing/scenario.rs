use std::{collections::BTreeMap, time::Duration};

use serde_json::{Value, json};

use super::{
    cluster::Cluster,
    stored::{ObjectKey, StoredObject},
};
use crate::{
    common::json,
    event::{AdmissionInfo, Event, Occasion, Operation},
    line::Line,
    object::{RawObject, Reference},
    outcome::Outcome,
    policy::Policy,
    resource::Resource,
    stop::Cause,
    subresource::Subresource,
    time::Time,
};

/// A small cluster and a policy that judges it.
///
/// As with files, a kind is known only in the namespaces where the scenario was given one of its objects, unless it is
/// [listed](Self::listed). An event that the host would not pass to the policy gives an empty [`Outcome`].
pub struct Scenario {
    policy: Policy,
    cluster: Cluster,
    /// By subject. A survey has none.
    memory: BTreeMap<Option<ObjectKey>, Vec<u8>>,
    gap: bool,
    order_guessed: bool,
}

/// Setting up.
impl Scenario {
    /// An empty cluster with no clock.
    pub fn new(policy: Policy) -> Self {
        let cluster = Cluster::new(&policy);
        Self { policy, cluster, memory: BTreeMap::new(), gap: false, order_guessed: false }
    }

    /// Stores an object without judging it. One with no `resourceVersion` is a proposal.
    pub fn given(&mut self, object: Value) -> &mut Self {
        self.cluster.insert(self.cluster.read(&object));
        self
    }

    /// Lays an object over the stored one, whose status it keeps unless it has its own. Nothing is judged.
    pub fn propose(&mut self, mut object: Value) -> &mut Self {
        let stored = self.cluster.stored(&self.cluster.read(&object).key());
        let status = stored.and_then(|stored| json::parse(json::pointer(&stored.json, "/status")?).ok());
        if let (Some(members), Some(status)) = (object.as_object_mut(), status) {
            members.entry("status").or_insert(status);
        }
        let mut proposal = self.cluster.read(&object);
        proposal.is_proposal = true;
        self.cluster.insert(proposal);
        self
    }

    /// Proposes to delete a stored object. Nothing is judged.
    pub fn propose_deletion(&mut self, object: Value) -> &mut Self {
        self.cluster.propose_deletion(&self.cluster.read(&object).key());
        self
    }

    /// Adds the next line of a log or a paste, without its header. It is kept only if the policy collects it.
    pub fn line(&mut self, file: &str, text: &str, time: Option<Time>) -> &mut Self {
        if self.policy.collected_lines.iter().any(|wanted| text.contains(wanted)) {
            let lines = &mut self.cluster.lines;
            let id = lines.last().map_or(0, |last| last.id + 1);
            let earlier = lines.extract_if(.., |line| line.file == file && line.text == text).next();
            let first = earlier.map_or(time, |line| line.first);
            lines.push(Line { id, file: file.into(), prefix: String::new(), text: text.into(), first, last: time });
        }
        self
    }

    /// Makes a kind known, in every namespace, to have no objects but those given.
    pub fn listed<T: Resource>(&mut self) -> &mut Self {
        self.cluster.finish_list((&T::API).into());
        self
    }

    /// Makes lookups of a kind fail.
    pub fn unknown<T: Resource>(&mut self, cause: Cause) -> &mut Self {
        self.cluster.unavailable.insert((&T::API).into(), cause);
        self
    }

    /// Makes every object an excerpt.
    pub fn excerpts(&mut self) -> &mut Self {
        self.cluster.has_excerpts = true;
        self
    }

    /// Answers uncached lookups as an API server would, rather than as files do.
    pub fn live(&mut self) -> &mut Self {
        self.cluster.is_live = true;
        self.guessed_order()
    }

    /// Says that the order across kinds is a guess.
    pub fn guessed_order(&mut self) -> &mut Self {
        self.order_guessed = true;
        self
    }

    /// Makes [`Context::is_covered`](crate::Context::is_covered) true for every rule.
    pub fn covered(&mut self) -> &mut Self {
        self.cluster.is_covered = true;
        self
    }

    /// Sets a parameter.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        if let Some(declared) = self.cluster.parameters.get_mut(name) {
            *declared = Some(value.into());
        }
        self
    }

    /// Sets the clock.
    pub fn at(&mut self, time: Time) -> &mut Self {
        self.cluster.time = Some(time);
        self.cluster.known_from.get_or_insert(time);
        self
    }

    /// Moves the clock on.
    pub fn wait(&mut self, delay: Duration) -> &mut Self {
        let start = self.cluster.time.map_or(0, Time::micros);
        self.at(Time::from_micros(start.saturating_add(delay.as_micros().try_into().unwrap_or(i64::MAX))))
    }

    /// Tells the next call that events may have been missed.
    pub fn gap(&mut self) -> &mut Self {
        self.gap = true;
        self.cluster.known_from = self.cluster.time;
        self
    }
}

/// Calling the policy.
impl Scenario {
    /// Stores an object and judges it, as seen or as changed.
    pub fn judge(&mut self, object: Value) -> Outcome {
        let object = self.cluster.read(&object);
        let old = self.cluster.insert(object.clone()).filter(|old| self.is_judged(old));
        let occasion = if old.is_some() { Occasion::Changed } else { Occasion::Seen };
        let old = old.map(|old| self.cluster.whole(&old));
        self.call_if_judged(&object, Event { old, ..self.event(occasion, &object) })
    }

    /// Stores an object and judges it as one that a watch has just added.
    pub fn create(&mut self, object: Value) -> Outcome {
        let object = self.cluster.read(&object);
        self.cluster.insert(object.clone());
        self.call_if_judged(&object, Event { creation: true, ..self.event(Occasion::Seen, &object) })
    }

    /// Calls the policy about an object that has not changed: for a recheck, a changed dependency, the end of the
    /// input or its normal form.
    pub fn again(&mut self, occasion: Occasion, object: &Value) -> Outcome {
        let object = self.cluster.read(object);
        self.call_if_judged(&object, self.event(occasion, &object))
    }

    /// Deletes an object.
    pub fn delete(&mut self, object: Value) -> Outcome {
        let object = self.cluster.read(&object);
        let stored = self.cluster.remove(&object.key());
        if !self.is_judged(&object) && !stored.as_ref().is_some_and(|stored| self.is_judged(stored)) {
            return Outcome::default();
        }
        let old = stored.map(|stored| self.cluster.whole(&stored));
        self.call(Event { old, ..self.event(Occasion::Deleted, &object) })
    }

    /// Runs the survey.
    pub fn survey(&mut self) -> Outcome {
        self.call(Event::default())
    }

    /// Reviews a write by `user`. An update's old object is the stored one. Nothing is stored.
    pub fn admit(&mut self, operation: Operation, subresource: &str, user: &str, object: Value) -> Outcome {
        let mut object = self.cluster.read(&object);
        object.is_proposal = operation != Operation::Delete;
        let old = if operation == Operation::Update { self.cluster.stored(&object.key()) } else { None };
        let is_selected = |object: &StoredObject| self.cluster.view(object).is_some_and(|view| view.selects(object));
        if !is_selected(&object) && !old.is_some_and(is_selected) {
            return Outcome::default();
        }
        let admission = AdmissionInfo {
            operation,
            subresource: subresource.into(),
            user: user.into(),
            groups: Vec::new(),
            dry_run: false,
        };
        let mut event = self.event(Occasion::Admission, &object);
        event.admission = Some(admission);
        event.old = old.map(|old| self.cluster.whole(old));
        if let Some(object) = &mut event.object {
            object.proposal = operation != Operation::Delete;
        }
        self.cluster.request =
            Some(if operation == Operation::Delete { [Some(object), None] } else { [old.cloned(), Some(object)] });
        let outcome = self.call_if_accepted(event);
        self.cluster.request = None;
        outcome
    }

    /// Reviews a request by `user` to a subresource of an object. It carries `carried`, such as a Scale.
    pub fn admit_subresource<S: Subresource>(&mut self, parent: Reference, user: &str, carried: Value) -> Outcome {
        let admission = S::OPERATIONS.first().map(|&operation| AdmissionInfo {
            operation,
            subresource: S::NAME.into(),
            user: user.into(),
            groups: Vec::new(),
            dry_run: false,
        });
        let object =
            RawObject { reference: parent.clone(), json: carried.to_string(), proposal: true, ..RawObject::default() };
        let event = Event {
            occasion: Occasion::Admission,
            subject: Some(parent),
            object: Some(object),
            admission,
            time: self.cluster.time,
            time_reached: self.cluster.time,
            ..Event::default()
        };
        self.policy.evaluate(&self.cluster, event)
    }

    /// Hands over a log line about an object.
    pub fn log(&mut self, subject: Reference, message: &str, fields: Value) -> Outcome {
        let entry = Some(json!({"message": message, "fields": fields}).to_string());
        self.call_if_accepted(Event { occasion: Occasion::Log, subject: Some(subject), entry, ..Event::default() })
    }

    /// Hands over an audit entry about an object.
    pub fn audit(&mut self, subject: Reference, entry: Value) -> Outcome {
        let entry = Some(entry.to_string());
        self.call_if_accepted(Event { occasion: Occasion::Audit, subject: Some(subject), entry, ..Event::default() })
    }

    fn is_judged(&self, object: &StoredObject) -> bool {
        self.cluster.view(object).is_some_and(|view| view.judges(object))
    }

    /// An event that holds the whole object. [`Self::call`] projects it.
    fn event(&self, occasion: Occasion, object: &StoredObject) -> Event {
        let subject = Some(object.reference.clone());
        Event { occasion, subject, object: Some(self.cluster.whole(object)), ..Event::default() }
    }

    fn call_if_judged(&mut self, object: &StoredObject, event: Event) -> Outcome {
        if self.is_judged(object) { self.call(event) } else { Outcome::default() }
    }

    fn call_if_accepted(&mut self, event: Event) -> Outcome {
        let is_accepted = self.policy.usages.iter().any(|usage| usage.is_for(&event) && usage.accepts(&event));
        if is_accepted { self.call(event) } else { Outcome::default() }
    }

    fn call(&mut self, event: Event) -> Outcome {
        let subject = event.subject.as_ref().map(ObjectKey::from);
        let keeps_memory = event.occasion != Occasion::Admission;
        let event = Event {
            object: event.object.map(|object| self.cluster.project(object)),
            old: event.old.map(|old| self.cluster.project(old)),
            memory: self.memory.get(&subject).filter(|memory| !memory.is_empty()).cloned(),
            time: self.cluster.time,
            time_reached: self.cluster.time,
            gap: std::mem::take(&mut self.gap),
            order_guessed: self.order_guessed,
            ..event
        };
        let outcome = self.policy.evaluate(&self.cluster, event);
        if keeps_memory && let Some(memory) = &outcome.memory {
            self.memory.insert(subject, memory.clone());
        }
        outcome
    }
}
