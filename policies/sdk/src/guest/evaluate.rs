use std::mem::ManuallyDrop;

use super::{
    bindings::plimsoll::policy::{cluster, events, outcomes, types},
    convert::milliseconds,
};
use crate::{
    checklist::Check,
    event::{AdmissionInfo, Event, Occasion},
    filter::owned,
    finding::{Finding, Table},
    host::Host,
    line::Line,
    object::{RawChange, RawObject},
    outcome::Outcome,
    policy::Policy,
    resource::Api,
    stop::{Cause, Unknown},
    time::Time,
};

/// Runs a policy on one event from the host.
pub fn evaluate(policy: fn() -> Policy, event: &events::Event, outcome: &outcomes::Outcome) -> Result<(), String> {
    #[cfg(all(feature = "prepared", target_arch = "wasm32"))]
    #[allow(unsafe_code, reason = "it overwrites the heap")]
    // SAFETY: this is the first thing that the instance does.
    if let Some(prepared) = unsafe { super::snapshot::restore(event) } {
        return run(prepared, event, outcome);
    }
    // The instance ends with this call, so the policy is not worth dropping.
    run(&ManuallyDrop::new(policy()), event, outcome)
}

fn run(policy: &Policy, event: &events::Event, outcome: &outcomes::Outcome) -> Result<(), String> {
    log_panics(outcome);
    write_outcome(policy.evaluate(&Imports { event, outcome }, read_event(event)), outcome)
}

/// A panic aborts, and the host would otherwise see only the trap.
fn log_panics(outcome: &outcomes::Outcome) {
    let handle = outcome.handle();
    std::panic::set_hook(Box::new(move |panic| {
        // SAFETY: an instance serves one call, throughout which the handle is valid, and it is not dropped here.
        #[allow(unsafe_code, reason = "a panic hook cannot borrow")]
        let outcome = ManuallyDrop::new(unsafe { outcomes::Outcome::from_handle(handle) });
        outcome.log(&panic.to_string());
    }));
}

struct Imports<'call> {
    event: &'call events::Event,
    outcome: &'call outcomes::Outcome,
}

impl Host for Imports<'_> {
    fn get(&self, api: &Api, namespace: Option<&str>, name: &str, fresh: bool) -> Result<Option<RawObject>, Unknown> {
        Ok(cluster::get(&api.into(), namespace, name, freshness(fresh))?.map(raw))
    }

    fn select(&self, api: &Api, namespace: Option<&str>, labels: &str, fresh: bool) -> Result<Vec<RawObject>, Unknown> {
        Ok(cluster::select(&api.into(), namespace, labels, freshness(fresh))?.into_iter().map(raw).collect())
    }

    fn select_by_condition(
        &self,
        api: &Api,
        namespace: Option<&str>,
        any: &[(&str, &str)],
    ) -> Result<Vec<RawObject>, Unknown> {
        let any: Vec<_> = any.iter().map(|&(r#type, status)| (r#type.into(), status.into())).collect();
        Ok(cluster::select_by_condition(&api.into(), namespace, &any)?.into_iter().map(raw).collect())
    }

    fn select_by_field(
        &self,
        api: &Api,
        namespace: Option<&str>,
        path: &str,
        value: &str,
    ) -> Result<Vec<RawObject>, Unknown> {
        Ok(cluster::select_by_field(&api.into(), namespace, path, value)?.into_iter().map(raw).collect())
    }

    fn changes(&self, api: &Api) -> Vec<RawChange> {
        let convert =
            |cluster::Change { stored, proposed }| RawChange { stored: stored.map(raw), proposed: proposed.map(raw) };
        cluster::changes(&api.into()).into_iter().map(convert).collect()
    }

    fn is_complete(&self, api: &Api) -> bool {
        cluster::is_complete(&api.into())
    }

    fn lines(&self) -> Vec<Line> {
        let convert = |cluster::Line { id, file, prefix, text, first, last }| Line {
            id,
            file,
            prefix,
            text,
            first: first.map(Time::from_micros),
            last: last.map(Time::from_micros),
        };
        cluster::lines().into_iter().map(convert).collect()
    }

    fn stored_object(&self) -> Option<RawObject> {
        self.event.stored_object().map(raw)
    }

    fn request_json(&self) -> Option<String> {
        self.event.request().map(|request| ManuallyDrop::new(request).json())
    }

    fn parameter(&self, name: &str) -> Option<String> {
        self.event.parameter(name)
    }

    fn is_covered(&self, rule: &str) -> bool {
        self.event.is_covered(rule)
    }

    fn log(&self, line: &str) {
        self.outcome.log(line);
    }
}

fn freshness(fresh: bool) -> cluster::Freshness {
    if fresh { cluster::Freshness::Fresh } else { cluster::Freshness::Cached }
}

impl From<cluster::Unknown> for Unknown {
    fn from(unknown: cluster::Unknown) -> Self {
        let cause = match unknown.cause {
            cluster::Cause::NotCollected => Cause::NotCollected,
            cluster::Cause::NotSynced => Cause::NotSynced,
            cluster::Cause::Forbidden => Cause::Forbidden,
            cluster::Cause::NotServed => Cause::NotServed,
            cluster::Cause::Failed => Cause::Failed,
        };
        Self { cause, message: unknown.message }
    }
}

pub(crate) fn raw(object: cluster::Object) -> RawObject {
    // The host frees every handle with the instance, so dropping this one would only cost a call.
    let object = ManuallyDrop::new(object);
    let cluster::Contents { reference, json, proposal, excerpt, fresh } = object.contents();
    RawObject { reference: reference.into(), json, proposal, excerpt, fresh }
}

fn read_event(event: &events::Event) -> Event {
    let occasion = match event.occasion() {
        events::Occasion::Seen => Occasion::Seen,
        events::Occasion::Changed => Occasion::Changed,
        events::Occasion::Deleted => Occasion::Deleted,
        events::Occasion::DependencyChanged => Occasion::DependencyChanged,
        events::Occasion::Recheck => Occasion::Recheck,
        events::Occasion::EndOfInput => Occasion::EndOfInput,
        events::Occasion::Admission => Occasion::Admission,
        events::Occasion::Normalize => Occasion::Normalize,
        events::Occasion::Log => Occasion::Log,
        events::Occasion::Audit => Occasion::Audit,
    };
    let admission = |request: events::Request| AdmissionInfo {
        operation: request.operation().into(),
        subresource: request.subresource(),
        user: request.user(),
        groups: request.groups(),
        dry_run: request.is_dry_run(),
    };
    Event {
        occasion,
        subject: event.subject().map(Into::into),
        object: event.object().map(raw),
        old: event.old_object().map(raw),
        admission: event.request().map(admission),
        entry: event.entry(),
        memory: event.memory(),
        time: event.time().map(Time::from_micros),
        time_reached: event.time_reached().map(Time::from_micros),
        creation: event.is_creation(),
        gap: event.follows_gap(),
        order_guessed: event.order_is_guessed(),
    }
}

fn write_outcome(answer: Outcome, outcome: &outcomes::Outcome) -> Result<(), String> {
    if let Some(cause) = answer.failure {
        return Err(cause);
    }
    for (rule, key) in &answer.withdrawn {
        outcome.withdraw(rule, key);
    }
    for finding in answer.findings {
        report(finding, outcome);
    }
    for (rule, reason) in &answer.undecided {
        outcome.undecided(*rule, reason);
    }
    if let Some(memory) = answer.memory {
        outcome.remember(&memory);
    }
    if let Some(delay) = answer.recheck {
        outcome.recheck_after(milliseconds(delay));
    }
    if let Some((json, tables)) = answer.normal_form {
        outcome.normal_form(&json.to_string(), &tables.into_iter().map(table).collect::<Vec<_>>());
    }
    for (fact, value) in &answer.identity {
        outcome.identify(fact, value);
    }
    if let Some((question, checks)) = answer.checklist {
        outcome.ask(&question);
        for Check { name, title, rules, severity, otherwise } in checks {
            outcome.check(name, title, &owned(rules), severity.into(), otherwise.as_deref().map_err(String::as_str));
        }
    }
    Ok(())
}

fn report(finding: Finding, outcome: &outcomes::Outcome) {
    let out = outcome.report(finding.rule, &finding.key, &finding.message);
    out.severity(finding.severity.into());
    out.extent(finding.extent);
    if let Some(object) = finding.about {
        out.about(&object.into());
    }
    if let Some(path) = finding.path {
        out.at(&path, &finding.label);
    }
    if !finding.data.is_null() {
        out.data(&finding.data.to_string());
    }
    if finding.happened {
        out.happened();
    }
    if finding.denies {
        out.deny();
    }
    for other in finding.related {
        out.related(&other.object.into(), &other.path, &other.label);
    }
    for text in &finding.notes {
        out.note(text);
    }
    for text in &finding.help {
        out.help(text);
    }
    for details in finding.tables {
        out.table(&table(details));
    }
    for step in &finding.timeline {
        out.step(&step.when, &step.what, step.at_fault);
    }
    for (object, aspect) in finding.explains {
        out.explains(&object.into(), aspect);
    }
    for (object, aspect) in finding.symptom_of {
        out.symptom_of(&object.into(), aspect);
    }
    for text in &finding.chain {
        out.link(text);
    }
    if let Some(check) = finding.fails {
        out.fails(check);
    }
    for (line, label) in &finding.quotes {
        out.quotes(*line, label);
    }
    for fix in finding.fixes {
        let steps = out.fix(&fix.description);
        for (target, patch) in fix.patches {
            steps.patch(&target.into(), &patch.to_string());
        }
    }
}

fn table(Table { title, columns, rows, marked }: Table) -> types::Table {
    types::Table { title, columns, rows, marked }
}
