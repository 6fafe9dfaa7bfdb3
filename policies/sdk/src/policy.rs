use std::time::Duration;

use serde::de::DeserializeOwned;

#[cfg(feature = "prepared")]
use crate::stop::Refusal;
use crate::{
    context::Context,
    event::{AuditEntry, Event, LogLine, Occasion, Operation, Request},
    filter::{Filter, Requests},
    host::Host,
    object::{Object, RawObject},
    outcome::Outcome,
    parameter::Parameter,
    parse::parse,
    resource::{Api, Resource},
    rule::Rule,
    stop::{Result, Stop},
    subresource::Subresource,
    usage::{Handler, Role, Usage},
    workload::{PodTemplate, WORKLOADS},
};

#[cfg(feature = "prepared")]
type Prepare = fn(&str) -> Result<Policy, Refusal>;

/// A policy: its rules, the kinds that it needs, and a function for each thing that can happen.
///
/// An event goes to every function that fits it, in order. They share the subject's one memory.
#[must_use]
pub struct Policy {
    pub(crate) name: &'static str,
    pub(crate) version: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) rules: Vec<Rule>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) usages: Vec<Usage>,
    pub(crate) coalesce: Option<Duration>,
    pub(crate) has_stateless_survey: bool,
    pub(crate) question: Option<&'static str>,
    pub(crate) only_with: Option<&'static str>,
    pub(crate) identifies_cluster: bool,
    pub(crate) collected_lines: &'static [&'static str],
    pub(crate) operators: Vec<&'static str>,
    pub(crate) spares_system_namespaces: bool,
    pub(crate) fails_closed: bool,
    #[cfg(feature = "prepared")]
    #[cfg_attr(not(target_arch = "wasm32"), expect(dead_code, reason = "only a component is prepared"))]
    pub(crate) prepare: Option<(Parameter, Prepare)>,
    pub(crate) on_event: Option<Box<Handler>>,
    pub(crate) survey: Option<fn(&mut Context) -> Result>,
}

impl Policy {
    /// A policy that does nothing yet. Its name is a DNS label.
    pub fn new(name: &'static str, version: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            version,
            summary,
            rules: Vec::new(),
            parameters: Vec::new(),
            usages: Vec::new(),
            coalesce: None,
            has_stateless_survey: false,
            question: None,
            only_with: None,
            identifies_cluster: false,
            collected_lines: &[],
            operators: Vec::new(),
            spares_system_namespaces: false,
            fails_closed: false,
            #[cfg(feature = "prepared")]
            prepare: None,
            on_event: None,
            survey: None,
        }
    }

    /// Declares a rule.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    /// Declares a parameter.
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// The user's question that the policy's rules help to answer. `plimsoll explain` groups rules by it.
    pub fn answers(self, question: &'static str) -> Self {
        Self { question: Some(question), ..self }
    }

    /// Declares a parameter without which the policy does not run, and costs nothing.
    pub fn only_with(self, parameter: Parameter) -> Self {
        Self { only_with: Some(parameter.name), ..self.parameter(parameter) }
    }

    /// Says which cluster the input is, whenever a report is made. This takes the place of the policy's
    /// [survey](Self::survey), and the policy needs no rule.
    pub fn identify_cluster(self, identify: fn(&mut Context) -> Result) -> Self {
        Self { identifies_cluster: true, ..self.survey(identify) }
    }

    /// Keeps, for the [survey](Self::survey) to [read](Context::lines), each line of a log or a paste that contains
    /// one of these texts.
    pub fn collect_lines(self, containing: &'static [&'static str]) -> Self {
        Self { collected_lines: containing, ..self }
    }

    /// Allows lookups of a kind. Judging or surveying it allows them too.
    pub fn reads<T: Resource>(self) -> Self {
        self.uses(T::API, Role::Read, None)
    }

    /// Allows [`Context::select_by_field`] on a field, given as a JSON Pointer in which `*` stands for every item.
    pub fn index<T: Resource>(self, path: &'static str) -> Self {
        self.uses(T::API, Role::Index(path), None)
    }

    /// Allows uncached lookups of a kind.
    pub fn reads_fresh<T: Resource>(self) -> Self {
        self.uses(T::API, Role::ReadFresh, None)
    }

    /// Allows [`Context::get_fresh`] of the objects with this name, and so needs no right to any other.
    pub fn reads_fresh_named<T: Resource>(self, name: &'static str) -> Self {
        self.uses(T::API, Role::ReadFreshNamed(name), None)
    }

    /// Judges each object of a kind: when it is first seen, when it or something it looked up changes, and on a
    /// recheck.
    pub fn judge<T: Resource>(self, judge: fn(&Object<T>, &mut Context) -> Result) -> Self {
        self.judge_if([Filter::new()], judge)
    }

    /// As [`judge`](Self::judge), for the objects that pass any of these filters.
    pub fn judge_if<T: Resource>(
        self,
        filters: impl Into<Vec<Filter>>,
        judge: fn(&Object<T>, &mut Context) -> Result,
    ) -> Self {
        self.with_object(Role::Judge(filters.into()), judge)
    }

    /// Receives the last state of each judged object that is deleted. Only
    /// [historical findings](crate::Finding::happened) outlast it, and there is no recheck.
    pub fn on_delete<T: Resource>(self, deleted: fn(&Object<T>, &mut Context) -> Result) -> Self {
        self.with_object(Role::Deleted, deleted)
    }

    /// Shows judged objects as their operator sees them, through [`Context::normal_form`].
    pub fn normalize<T: Resource>(self, normalize: fn(&Object<T>, &mut Context) -> Result) -> Self {
        self.with_object(Role::Normalize, normalize)
    }

    /// Judges the cluster as a whole, once any kind named to [`over`](Self::over) has objects. The function looks
    /// up what it needs, and says what each finding is [about](crate::Finding::about).
    pub fn survey(self, survey: fn(&mut Context) -> Result) -> Self {
        Self { survey: Some(survey), ..self }
    }

    /// Adds a kind to those that the [survey](Self::survey) judges, as in `.survey(check).over::<Node>()`.
    pub fn over<T: Resource>(self) -> Self {
        self.uses(T::API, Role::Survey, None)
    }

    /// As [`over`](Self::over), for a kind's [proposals](Context::changes) alone. Its stored objects are only looked
    /// up, so a user who may not list them gets no undecided verdict unless the survey gives one.
    pub fn over_proposals<T: Resource>(self) -> Self {
        self.uses(T::API, Role::SurveyProposals, None)
    }

    /// As [`over`](Self::over), but a user who may not list the kind gets no undecided verdict unless the survey gives
    /// one. So a policy can take on a new kind without failing those who have its earlier RBAC.
    pub fn over_if_allowed<T: Resource>(self) -> Self {
        self.over::<T>().uses(T::API, Role::IfAllowed, None)
    }

    /// Lets the host gather changes to looked-up objects for this long, and call once.
    pub fn coalesce(self, window: Duration) -> Self {
        Self { coalesce: Some(window), ..self }
    }

    /// Promises that the [survey](Self::survey) keeps no memory and reports nothing historical, so that a replay need
    /// not call it until the input ends. [`Context::unchanged_since`] tells it how long a state has lasted.
    pub fn stateless_survey(self) -> Self {
        Self { has_stateless_survey: true, ..self }
    }

    /// Reviews the admission requests that match any of these. A finding is a warning unless it
    /// [denies](crate::Finding::deny).
    pub fn admit<T: Resource>(
        self,
        requests: impl Into<Vec<Requests>>,
        admit: fn(&Request<T>, &mut Context) -> Result,
    ) -> Self {
        self.with_request(T::API, requests.into(), admit)
    }

    /// Reviews the requests to a subresource of a `T`, as in `.admit_subresource::<Deployment, Scale>(check)`. The
    /// request's object is what it carries, under the name of the `T`.
    pub fn admit_subresource<T: Resource, S: Subresource>(
        self,
        admit: fn(&Request<S>, &mut Context) -> Result,
    ) -> Self {
        self.with_request(T::API, vec![Requests::to(S::OPERATIONS).subresource(S::NAME)], admit)
    }

    /// One function for files, the audit and admission: it judges each object, and reviews its creation and updates.
    ///
    /// An object that is being deleted is not reviewed, so that its finalizers can go. Nor is one in `kube-system` or
    /// the gate's own namespace, unless the user asks for that.
    pub fn validate<T: Resource>(self, check: fn(&Object<T>, &mut Context) -> Result) -> Self {
        let is_staying = Filter::new().is("/metadata/deletionTimestamp", &[""]);
        let writes = vec![Requests::to(&[Operation::Create]), Requests::to(&[Operation::Update]).only(is_staying)];
        Self { spares_system_namespaces: true, ..self.judge(check).with_object(Role::Admit(writes), check) }
    }

    /// As [`validate`](Self::validate), for each Pod and the Pod template of every kind of workload.
    ///
    /// An update is reviewed only if it changes the template. A ReplicaSet, ReplicationController or Job that one of
    /// those workloads controls is left to that owner and to its own Pods, since refusing it would hang a rollout.
    pub fn validate_pods(mut self, check: fn(&PodTemplate, &mut Context) -> Result) -> Self {
        self.spares_system_namespaces = true;
        for workload in &WORKLOADS {
            let update = Requests::to(&[Operation::Update]).only(Filter::new().changed(workload.changed_part));
            let mut writes = vec![Requests::to(&[Operation::Create]), update];
            if workload.template.is_empty() {
                writes.push(Requests::to(&[Operation::Update]).subresource("ephemeralcontainers"));
            }
            let handler = move |cx: &mut Context| {
                let is_update =
                    cx.event.admission.as_ref().is_some_and(|request| request.operation == Operation::Update);
                let template = PodTemplate::of(object(cx.event.object.clone())?, workload, is_update)?;
                template.map_or(Ok(()), |template| check(&template, cx))
            };
            for role in [Role::Judge(vec![Filter::new()]), Role::Admit(writes)] {
                self = self.uses(workload.api, role, Some(Box::new(handler)));
            }
        }
        self
    }

    /// Names the operator that owns the policy's objects, by the start of its user name. Its writes are never mutated,
    /// since it would write its own version back for ever.
    pub fn operator(mut self, user: &'static str) -> Self {
        self.operators.push(user);
        self
    }

    /// Receives the structured log lines that start with one of these messages, with the memory of the `T` that
    /// their `namespace` and `name` fields give, or of the one called `name`.
    pub fn on_log<T: Resource>(
        self,
        messages: &'static [&'static str],
        name: Option<&'static str>,
        read: fn(&LogLine, &mut Context) -> Result,
    ) -> Self {
        let handler = move |cx: &mut Context| read(&entry(cx)?, cx);
        self.uses(T::API, Role::Log { messages, name }, Some(Box::new(handler)))
    }

    /// Receives the audit log's entries for requests to a `T` with one of these verbs, with that object's memory.
    pub fn on_audit<T: Resource>(
        self,
        verbs: &'static [&'static str],
        read: fn(&AuditEntry, &mut Context) -> Result,
    ) -> Self {
        let handler = move |cx: &mut Context| read(&entry::<serde_json::Value>(cx)?.into(), cx);
        self.uses(T::API, Role::Audit { verbs }, Some(Box::new(handler)))
    }

    fn with_object<T: Resource>(self, role: Role, handle: fn(&Object<T>, &mut Context) -> Result) -> Self {
        let handler = move |cx: &mut Context| handle(&object(cx.event.object.clone())?, cx);
        self.uses(T::API, role, Some(Box::new(handler)))
    }

    fn with_request<T: DeserializeOwned + 'static>(
        self,
        api: Api,
        requests: Vec<Requests>,
        admit: fn(&Request<T>, &mut Context) -> Result,
    ) -> Self {
        let handler = move |cx: &mut Context| {
            let admission = cx.event.admission.clone().ok_or_else(|| missing("request"))?;
            let request = Request {
                operation: admission.operation,
                object: object(cx.event.object.clone())?,
                old: cx.event.old.clone().map(Object::parse).transpose().map_err(Stop::Failed)?,
                user: admission.user,
                groups: admission.groups,
                dry_run: admission.dry_run,
            };
            admit(&request, cx)
        };
        self.uses(api, Role::Admit(requests), Some(Box::new(handler)))
    }

    pub(crate) fn uses(mut self, api: Api, role: Role, handler: Option<Box<Handler>>) -> Self {
        self.usages.push(Usage { api, role, handler });
        self
    }

    pub(crate) fn evaluate(&self, host: &dyn Host, event: Event) -> Outcome {
        let mut usages: Vec<_> = self.usages.iter().filter(|usage| usage.is_for(&event)).collect();
        // The host has tested the filters, but does not say whose passed.
        if usages.len() > 1 {
            usages.retain(|usage| usage.accepts(&event));
        }
        let mut handlers: Vec<&Handler> = usages.iter().filter_map(|usage| usage.handler.as_deref()).collect();
        if let (Some(survey), None) = (&self.survey, &event.subject) {
            handlers.push(survey);
        }
        if !matches!(event.occasion, Occasion::Deleted | Occasion::Normalize) {
            handlers.extend(self.on_event.as_deref());
        }
        let mut cx = Context::new(host, event);
        for handler in handlers {
            match handler(&mut cx) {
                Ok(()) => {}
                Err(Stop::Undecided(reason)) => cx.outcome.undecided.push((None, reason)),
                Err(Stop::Failed(cause)) => return Outcome { failure: Some(cause), ..Outcome::default() },
            }
        }
        cx.outcome
    }
}

fn object<T: DeserializeOwned>(raw: Option<RawObject>) -> Result<Object<T>> {
    Object::parse(raw.ok_or_else(|| missing("object"))?).map_err(Stop::Failed)
}

fn entry<T: DeserializeOwned>(cx: &Context) -> Result<T> {
    parse(cx.event.entry.as_deref().ok_or_else(|| missing("entry"))?).map_err(Stop::Failed)
}

fn missing(part: &str) -> Stop {
    Stop::Failed(format!("the event has no {part}"))
}
