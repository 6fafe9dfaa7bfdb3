use std::mem::ManuallyDrop;

use super::{
    bindings::plimsoll::policy::{
        cluster,
        compact::{self, Statement, say},
        events, outcomes, types,
    },
    outcome::write_outcome,
};
use crate::{
    event::{AdmissionInfo, Event, Occasion},
    host::Host,
    line::Line,
    object::{RawChange, RawObject, Reference},
    policy::Policy,
    resource::Api,
    stop::{Cause, Unknown},
    time::Time,
};

/// Runs a policy on one event from the host.
pub fn evaluate(policy: fn() -> Policy, event: &events::Event, _: &outcomes::Outcome) -> Result<(), String> {
    #[cfg(all(feature = "prepared", target_arch = "wasm32"))]
    #[allow(unsafe_code, reason = "it overwrites the heap")]
    // SAFETY: this is the first thing that the instance does.
    if let Some(prepared) = unsafe { super::snapshot::restore(event) } {
        return run(prepared, event);
    }
    // The instance ends with this call, so the policy is not worth dropping.
    run(&ManuallyDrop::new(policy()), event)
}

fn run(policy: &Policy, event: &events::Event) -> Result<(), String> {
    // A panic aborts, and the host would otherwise see only the trap.
    std::panic::set_hook(Box::new(|panic| say(&Statement::Log(panic.to_string()))));
    write_outcome(policy.evaluate(&Imports { event }, read_event()))
}

struct Imports<'call> {
    event: &'call events::Event,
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

    fn unchanged_since(&self, object: &Reference, path: &str) -> Option<Time> {
        let kind = types::Kind { group: object.group().into(), name: object.kind.clone() };
        cluster::unchanged_since(&kind, object.namespace.as_deref(), &object.name, path).map(Time::from_micros)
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

    #[cfg(feature = "prepared")]
    fn stored_object(&self) -> Option<RawObject> {
        self.event.stored_object().map(raw)
    }

    #[cfg(feature = "prepared")]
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
        say(&Statement::Log(line.into()));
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
    ManuallyDrop::new(object).contents().into()
}

impl From<cluster::Contents> for RawObject {
    fn from(cluster::Contents { reference, json, proposal, excerpt, fresh }: cluster::Contents) -> Self {
        Self { reference: reference.into(), json, proposal, excerpt, fresh }
    }
}

fn read_event() -> Event {
    let header = compact::read_event();
    let occasion = match header.occasion {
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
    let admission = |request: compact::RequestHeader| AdmissionInfo {
        operation: request.operation.into(),
        subresource: request.subresource,
        user: request.user,
        groups: request.groups,
        dry_run: request.is_dry_run,
    };
    Event {
        occasion,
        subject: header.subject.map(Into::into),
        object: header.object.map(Into::into),
        old: header.old_object.map(Into::into),
        admission: header.request.map(admission),
        entry: header.entry,
        memory: header.memory,
        time: header.time.map(Time::from_micros),
        time_reached: header.time_reached.map(Time::from_micros),
        creation: header.is_creation,
        gap: header.follows_gap,
        order_guessed: header.order_is_guessed,
    }
}
