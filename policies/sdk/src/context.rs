use std::{fmt::Display, str::FromStr, time::Duration};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    checklist::Check,
    event::{Event, Occasion},
    finding::{Finding, Table},
    host::Host,
    line::Line,
    meta::Namespace,
    object::{Change, Object, RawChange, RawObject, Reference},
    outcome::Outcome,
    parameter::{self, Parameter},
    resource::Resource,
    rule::Rule,
    stop::{Cause, Result, Stop, Unknown},
    time::Time,
};

/// One evaluation: its event, the policy's lookups and memory, and its outcome.
pub struct Context<'host> {
    pub(crate) host: &'host dyn Host,
    pub(crate) event: Event,
    pub(crate) outcome: Outcome,
}

/// The event.
impl<'host> Context<'host> {
    pub(crate) fn new(host: &'host dyn Host, event: Event) -> Self {
        Self { host, event, outcome: Outcome::default() }
    }

    /// Why the policy is being called.
    pub fn occasion(&self) -> Occasion {
        self.event.occasion
    }

    /// What the event is about. A survey has no subject.
    pub fn subject(&self) -> Option<&Reference> {
        self.event.subject.as_ref()
    }

    /// The subject before this change. Its uid differs if it was recreated unseen.
    pub fn old<T: Resource>(&self) -> Result<Option<Object<T>>> {
        self.event.old.clone().map(Object::parse).transpose().map_err(Stop::Failed)
    }

    /// The input's own time: the clock on a cluster, an archive's timestamp, a log line's. Plain files and bare
    /// watch streams have none.
    pub fn time(&self) -> Option<Time> {
        self.event.time
    }

    /// A time that has certainly been reached: [`time`](Self::time), or else the newest status time in the input.
    pub fn time_reached(&self) -> Option<Time> {
        self.event.time_reached
    }

    /// A watch reported the subject as added. A bare stream opens by so reporting all that exist.
    pub fn is_creation(&self) -> bool {
        self.event.creation
    }

    /// Changes to the subject, or to what it looked up, may have been missed since the last call.
    pub fn follows_gap(&self) -> bool {
        self.event.gap
    }

    /// The order of events across kinds is a guess, so a conclusion drawn from it is not proof.
    pub fn order_is_guessed(&self) -> bool {
        self.event.order_guessed
    }

    /// Another loaded policy declares this rule and has been given the same object to judge.
    pub fn is_covered(&self, rule: &Rule) -> bool {
        self.host.is_covered(rule.name)
    }

    /// A parameter's value or default. One that does not parse fails the evaluation.
    pub fn parameter<T: FromStr<Err: Display>>(&self, parameter: &Parameter) -> Result<Option<T>> {
        self.host.parameter(parameter.name).map(|text| read(parameter, &text, parameter::parsed)).transpose()
    }

    /// A parameter such as `90s` or `1h30m`. Give it a default.
    pub fn duration(&self, parameter: &Parameter) -> Result<Duration> {
        read(parameter, &self.host.parameter(parameter.name).unwrap_or_default(), parameter::duration)
    }

    /// A parameter that is a list or a map. Give it a default in JSON, or run [only with](crate::Policy::only_with) it.
    pub fn structured<T: DeserializeOwned>(&self, parameter: &Parameter) -> Result<T> {
        read(parameter, self.host.parameter(parameter.name).as_deref().unwrap_or("null"), parameter::structured)
    }
}

fn read<T>(parameter: &Parameter, text: &str, parse: fn(&str) -> Result<T, String>) -> Result<T> {
    parse(text).map_err(|cause| Stop::Failed(parameter.refusal(text, &cause)))
}

/// Lookups. The policy is called again when an answer changes. A namespace of `None` means the one in the kind's
/// [`Api`](crate::Api) if it has one. Otherwise it means all namespaces in a `select`, and `default` in a `get`.
impl Context<'_> {
    /// One object by name; `None` if it does not exist.
    pub fn get<T: Resource>(&self, namespace: Option<&str>, name: &str) -> Result<Option<Object<T>>, Unknown> {
        self.host.get(&T::API, namespace.or(T::API.namespace), name, false)?.map(typed).transpose()
    }

    /// As [`get`](Self::get), but from the API server, uncached, when there is one. See [`Object::is_fresh`].
    pub fn get_fresh<T: Resource>(&self, namespace: Option<&str>, name: &str) -> Result<Option<Object<T>>, Unknown> {
        self.host.get(&T::API, namespace.or(T::API.namespace), name, true)?.map(typed).transpose()
    }

    /// The objects that match a label selector, by namespace and name. An empty selector matches all.
    pub fn select<T: Resource>(&self, namespace: Option<&str>, labels: &str) -> Result<Vec<Object<T>>, Unknown> {
        self.host.select(&T::API, namespace.or(T::API.namespace), labels, false)?.into_iter().map(typed).collect()
    }

    /// The objects whose `status.conditions` has any of these pairs of a type and a status, such as
    /// `("Ready", "False")`. The host filters, so this stays cheap among thousands. Both fields must be declared.
    pub fn select_by_condition<T: Resource>(
        &self,
        namespace: Option<&str>,
        any: &[(&str, &str)],
    ) -> Result<Vec<Object<T>>, Unknown> {
        self.host.select_by_condition(&T::API, namespace.or(T::API.namespace), any)?.into_iter().map(typed).collect()
    }

    /// The objects in which an [indexed](crate::Policy::index) field has a value. It costs the same however many other
    /// objects there are, and only a change to one of these brings another call.
    pub fn select_by_field<T: Resource>(
        &self,
        namespace: Option<&str>,
        path: &str,
        value: &str,
    ) -> Result<Vec<Object<T>>, Unknown> {
        self.host
            .select_by_field(&T::API, namespace.or(T::API.namespace), path, value)?
            .into_iter()
            .map(typed)
            .collect()
    }

    /// Since when an [indexed](crate::Policy::index) field has certainly had its value: from the host's first sight of
    /// that, or from the last gap in the kind's events. `None` if the field is absent or the input has no clock.
    pub fn unchanged_since<T>(&self, object: &Object<T>, path: &str) -> Option<Time> {
        self.host.unchanged_since(object.reference(), path)
    }

    /// The Namespace of the subject or the request, or `None` for a cluster-scoped one. The policy must
    /// [read](crate::Policy::reads) [`Namespace`]s.
    pub fn namespace(&self) -> Result<Option<Object<Namespace>>, Unknown> {
        let Some(name) = self.subject().and_then(|subject| subject.namespace.as_deref()) else { return Ok(None) };
        let message = || format!("the Namespace `{name}` is not known");
        self.get(None, name)?.map(Some).ok_or_else(|| Unknown { cause: Cause::NotCollected, message: message() })
    }

    /// As [`select`](Self::select), but from the API server, uncached, when there is one.
    pub fn select_fresh<T: Resource>(&self, namespace: Option<&str>, labels: &str) -> Result<Vec<Object<T>>, Unknown> {
        self.host.select(&T::API, namespace.or(T::API.namespace), labels, true)?.into_iter().map(typed).collect()
    }

    /// The proposed changes to objects of a kind, by namespace and name: those of a plan, and manifests.
    ///
    /// The other lookups see the cluster with these changes made. At admission the one change is the request, and the
    /// other lookups do not see it. So, in either case, put each change's two sides into a [`select`](Self::select) to
    /// get the cluster before and after.
    pub fn changes<T: Resource>(&self) -> Result<Vec<Change<T>>, Unknown> {
        let parse = |RawChange { stored, proposed }| {
            Ok(Change { stored: stored.map(typed).transpose()?, proposed: proposed.map(typed).transpose()? })
        };
        self.host.changes(&T::API).into_iter().map(parse).collect()
    }

    /// Whether a [`select`](Self::select) in no namespace finds every object that the cluster holds. It does not in a
    /// must-gather, which has the platform's namespaces only.
    pub fn is_complete<T: Resource>(&self) -> bool {
        self.host.is_complete(&T::API)
    }

    /// The lines that the policy [collects](crate::Policy::collect_lines), in the order in which each was last logged.
    pub fn lines(&self) -> Vec<Line> {
        self.host.lines()
    }
}

fn typed<T: Resource>(raw: RawObject) -> Result<Object<T>, Unknown> {
    Object::parse(raw).map_err(|message| Unknown { cause: Cause::Failed, message })
}

/// Memory: per-object state, kept by kind, namespace and name. It outlives a delete, and a hot swap of the policy.
impl Context<'_> {
    /// What was last remembered. Memory that another version of the policy wrote and this one cannot read is
    /// dropped, and counts as a [gap](Self::follows_gap).
    pub fn recall<M: DeserializeOwned>(&mut self) -> Option<M> {
        let memory = serde_json::from_slice(self.event.memory.as_deref()?).ok();
        if memory.is_none() {
            self.event.gap = true;
            self.outcome.memory.get_or_insert_default();
        }
        memory
    }

    /// Keeps a value for the subject's next evaluation. At admission nothing is kept.
    pub fn remember(&mut self, memory: &impl Serialize) -> Result {
        let bytes = serde_json::to_vec(memory).map_err(|cause| Stop::Failed(format!("cannot remember: {cause}")))?;
        self.outcome.memory = Some(bytes);
        Ok(())
    }

    /// Drops the subject's memory.
    pub fn forget(&mut self) {
        self.outcome.memory = Some(Vec::new());
    }
}

/// The outcome.
impl Context<'_> {
    /// Reports a finding.
    pub fn report(&mut self, finding: Finding) {
        self.outcome.findings.push(finding);
    }

    /// Withdraws a [historical finding](Finding::happened).
    pub fn withdraw(&mut self, rule: &Rule, key: impl Into<String>) {
        self.outcome.withdrawn.push((rule.name, key.into()));
    }

    /// Says that a rule cannot be decided, and carries on. Say what is missing and how to get it.
    pub fn undecided(&mut self, rule: &Rule, reason: impl Display) {
        self.outcome.undecided.push((Some(rule.name), reason.to_string()));
    }

    /// Asks to be called again after this long or at the end of the input, unless something else calls first.
    /// Of several requests the soonest counts.
    pub fn recheck_after(&mut self, delay: Duration) {
        self.outcome.recheck = Some(self.outcome.recheck.map_or(delay, |other| other.min(delay)));
    }

    /// Answers `plimsoll normalize`: JSON for programs, tables for people.
    pub fn normal_form(&mut self, json: Value, tables: Vec<Table>) {
        self.outcome.normal_form = Some((json, tables));
    }

    /// Gives the cluster's `name`, `id`, `version` or `platform`. See [`Policy::identify_cluster`](crate::Policy::identify_cluster).
    pub fn identify(&mut self, fact: &'static str, value: impl Into<String>) {
        self.outcome.identity.push((fact, value.into()));
    }

    /// Asks a question, in a survey, that reports answer with yes or no and this checklist.
    pub fn ask(&mut self, question: impl Into<String>, checks: Vec<Check>) {
        self.outcome.checklist = Some((question.into(), checks));
    }

    /// Writes a line that `--trace` and `policy test` show.
    pub fn log(&self, line: impl Display) {
        self.host.log(&line.to_string());
    }
}
