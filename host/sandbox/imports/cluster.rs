//! The `cluster` interface: lookups.

use jiff::Timestamp;
use wasmtime::{Result, component::Resource};

use super::{
    bindings::wit::{cluster as wit, types},
    state::{HostState, index, item},
};
use crate::{
    common::lookup::MAX_CONDITIONS,
    model::{Cause, CollectedLine, FieldValue, GroupKind, ObjectKey, Query, Unknown},
    policy::call::{Freshness, Lookup, ProjectedObject, ProposedChange},
    sandbox::budget::ensure,
};

type Objects = Result<Vec<Resource<wit::Object>>, wit::Unknown>;

impl HostState {
    fn look_up(&mut self, query: Query, freshness: Freshness) -> Result<Objects> {
        // The checker keeps an evaluation's lookups, so they count as output.
        self.budget.charge_output([&query.namespace, &query.name].into_iter().flatten().map(|text| text.as_bytes()))?;
        let evaluation = self.evaluation()?;
        let usage = evaluation.manifest.usage(&query.kind).filter(|_| !query.kind.is_any());
        let (is_declared, verb) = match freshness {
            Freshness::Cached => (usage.is_some_and(|usage| usage.is_listed()), "read"),
            Freshness::Uncached => {
                (usage.is_some_and(|usage| usage.allows_uncached(query.name.as_deref())), "read afresh")
            }
        };
        ensure(is_declared, || {
            format!("it {verb} the kind `{}`, which its manifest does not declare for that", query.kind)
        })?;
        let lookup = evaluation.call.lookups.look_up(query, freshness)?;
        let answer = lookup.answer.clone();
        evaluation.lookups.push(lookup);
        match answer {
            Ok(objects) => {
                objects.into_iter().map(|object| self.new_object_handle(object)).collect::<Result<_>>().map(Ok)
            }
            Err(unknown) => Ok(Err(unknown.into())),
        }
    }

    fn ensure_indexed(&mut self, kind: &GroupKind, path: &str) -> Result<()> {
        let usage = self.evaluation()?.manifest.usage(kind);
        ensure(usage.is_some_and(|usage| usage.indexes.iter().any(|indexed| **indexed == *path)), || {
            format!("it selected {kind} objects by `{path}`, which its manifest does not index")
        })
    }

    /// Checks and records a question about a kind as a whole, so that a proposal or a list brings another evaluation.
    fn record_kind_lookup(&mut self, kind: GroupKind, found: Vec<ProjectedObject>) -> Result<()> {
        self.budget.charge_output([kind.name.as_bytes()])?;
        let evaluation = self.evaluation()?;
        ensure(evaluation.manifest.usage(&kind).is_some(), || {
            format!("it asked about the kind `{kind}`, which its manifest does not declare")
        })?;
        evaluation.lookups.push(Lookup {
            query: Query::proposed(kind),
            freshness: Freshness::Cached,
            answer: Ok(found),
        });
        Ok(())
    }
}

fn list(kind: types::Kind, namespace: Option<String>) -> Query {
    Query::list(kind.into(), namespace.map(Into::into))
}

impl wit::Host for HostState {
    fn get(
        &mut self,
        kind: types::Kind,
        namespace: Option<String>,
        name: String,
        freshness: wit::Freshness,
    ) -> Result<Result<Option<Resource<wit::Object>>, wit::Unknown>> {
        let found = self.look_up(Query { name: Some(name.into()), ..list(kind, namespace) }, freshness.into())?;
        Ok(found.map(|mut objects| objects.pop()))
    }

    fn select(
        &mut self,
        kind: types::Kind,
        namespace: Option<String>,
        labels: String,
        freshness: wit::Freshness,
    ) -> Result<Objects> {
        self.budget.charge_output([&labels])?;
        match labels.parse() {
            Ok(labels) => self.look_up(Query { labels, ..list(kind, namespace) }, freshness.into()),
            // A policy may have built the selector from the input, so a bad one is not the policy's failure.
            Err(message) => Ok(Err(Unknown { cause: Cause::Failed, message }.into())),
        }
    }

    fn select_by_condition(
        &mut self,
        kind: types::Kind,
        namespace: Option<String>,
        conditions: Vec<(String, String)>,
    ) -> Result<Objects> {
        // The time limit cannot interrupt the host's own search, so its size is bounded instead.
        ensure(conditions.len() <= MAX_CONDITIONS, || format!("it selected by more than {MAX_CONDITIONS} conditions"))?;
        self.budget.charge_output(conditions.iter().flat_map(|(name, status)| [name, status]))?;
        self.look_up(Query { conditions: Some(conditions.into()), ..list(kind, namespace) }, Freshness::Cached)
    }

    fn select_by_field(
        &mut self,
        kind: types::Kind,
        namespace: Option<String>,
        path: String,
        value: String,
    ) -> Result<Objects> {
        self.budget.charge_output([&path, &value])?;
        let field = FieldValue { path: path.into(), value: value.into() };
        let query = list(kind, namespace);
        self.ensure_indexed(&query.kind, &field.path)?;
        self.look_up(Query { field: Some(field), ..query }, Freshness::Cached)
    }

    fn unchanged_since(
        &mut self,
        kind: types::Kind,
        namespace: Option<String>,
        name: String,
        path: String,
    ) -> Result<Option<i64>> {
        let key = ObjectKey { kind: kind.into(), namespace: namespace.map(Into::into), name: name.into() };
        self.ensure_indexed(&key.kind, &path)?;
        Ok(self.evaluation()?.call.lookups.unchanged_since(key, &path.into()).map(Timestamp::as_microsecond))
    }

    fn changes(&mut self, kind: types::Kind) -> Result<Vec<wit::Change>> {
        let kind = kind.into();
        let changes = self.evaluation()?.call.lookups.changes(&kind);
        self.record_kind_lookup(kind, changes.iter().filter_map(|change| change.proposed.clone()).collect())?;
        let mut handle = |side: Option<_>| side.map(|object| self.new_object_handle(object)).transpose();
        let convert = |ProposedChange { stored, proposed }| {
            Ok(wit::Change { stored: handle(stored)?, proposed: handle(proposed)? })
        };
        changes.into_iter().map(convert).collect()
    }

    fn is_complete(&mut self, kind: types::Kind) -> Result<bool> {
        let kind = GroupKind::from(kind);
        self.record_kind_lookup(kind.clone(), Vec::new())?;
        Ok(self.evaluation()?.call.lookups.is_complete(&kind))
    }

    fn lines(&mut self) -> Result<Vec<wit::Line>> {
        let convert = |CollectedLine { id, first, line }| wit::Line {
            id,
            file: line.file.to_string(),
            prefix: line.prefix.to_string(),
            text: line.text.to_string(),
            first: first.map(Timestamp::as_microsecond),
            last: line.time.map(Timestamp::as_microsecond),
        };
        Ok(self.evaluation()?.call.lookups.lines().into_iter().map(convert).collect())
    }
}

impl wit::HostObject for HostState {
    fn contents(&mut self, object: Resource<wit::Object>) -> Result<wit::Contents> {
        let ProjectedObject { object, fields, uncached } = item(&mut self.evaluation()?.objects, index(&object))?;
        Ok(wit::Contents {
            reference: object.reference().into(),
            json: fields.project(&object.json),
            proposal: object.proposal,
            excerpt: object.excerpt,
            fresh: *uncached,
        })
    }

    fn drop(&mut self, _: Resource<wit::Object>) -> Result<()> {
        Ok(())
    }
}
