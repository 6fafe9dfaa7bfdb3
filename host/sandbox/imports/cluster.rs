use wasmtime::{Result, component::Resource};

use super::{
    Guest, index, item, push,
    wit::{cluster as wit, types},
};
use crate::{
    model::{Cause, Query, Unknown},
    sandbox::{Halt, Lookup, Seen},
};

const MOST_CONDITIONS: usize = 64;

type Objects = Result<Vec<Resource<wit::Object>>, wit::Unknown>;

impl Guest {
    pub(super) fn lend(&mut self, seen: Seen) -> Result<Resource<wit::Object>> {
        self.budget.hold(0)?;
        push(&mut self.evaluation()?.objects, seen)
    }

    fn look_up(&mut self, query: Query, freshness: wit::Freshness) -> Result<Objects> {
        let fresh = freshness == wit::Freshness::Fresh;
        // The checker keeps a verdict's lookups, so they count as output.
        self.budget.write([&query.namespace, &query.name].into_iter().flatten().map(|text| text.as_bytes()))?;
        let evaluation = self.evaluation()?;
        let usage = evaluation.manifest.usage(&query.kind);
        Halt::unless(usage.is_some_and(|usage| if fresh { usage.read_fresh } else { usage.is_listed() }), || {
            let how = if fresh { "read afresh" } else { "read" };
            format!("it {how} the kind `{}`, which its manifest does not declare for that", query.kind)
        })?;
        let query = evaluation.call.cluster.resolve(query);
        let answer = evaluation.call.cluster.look_up(&query, fresh)?;
        evaluation.lookups.push(Lookup { query, fresh, answer: answer.clone() });
        match answer {
            Ok(objects) => objects.into_iter().map(|seen| self.lend(seen)).collect::<Result<_>>().map(Ok),
            Err(unknown) => Ok(Err(unknown.into())),
        }
    }
}

impl wit::Host for Guest {
    fn get(
        &mut self,
        kind: types::Kind,
        namespace: Option<String>,
        name: String,
        freshness: wit::Freshness,
    ) -> Result<Result<Option<Resource<wit::Object>>, wit::Unknown>> {
        let (namespace, name) = (namespace.map(Into::into), Some(name.into()));
        let found = self.look_up(
            Query { kind: kind.into(), namespace, name, labels: Default::default(), conditions: None },
            freshness,
        )?;
        Ok(found.map(|mut objects| objects.pop()))
    }

    fn select(
        &mut self,
        kind: types::Kind,
        namespace: Option<String>,
        labels: String,
        freshness: wit::Freshness,
    ) -> Result<Objects> {
        self.budget.write([&labels])?;
        // A policy may have built the selector from the input, so a bad one is not the policy's failure.
        match labels.parse() {
            Ok(labels) => self.look_up(
                Query { kind: kind.into(), namespace: namespace.map(Into::into), name: None, labels, conditions: None },
                freshness,
            ),
            Err(message) => Ok(Err(Unknown { cause: Cause::Failed, message }.into())),
        }
    }

    fn select_by_condition(
        &mut self,
        kind: types::Kind,
        namespace: Option<String>,
        any: Vec<(String, String)>,
    ) -> Result<Objects> {
        // The host's search is not interrupted, so its size is bounded instead.
        Halt::unless(any.len() <= MOST_CONDITIONS, || {
            format!("it selected by more than {MOST_CONDITIONS} conditions")
        })?;
        self.budget.write(any.iter().flat_map(|(name, status)| [name, status]))?;
        let (namespace, conditions) = (namespace.map(Into::into), Some(any.into()));
        self.look_up(
            Query { kind: kind.into(), namespace, name: None, labels: Default::default(), conditions },
            wit::Freshness::Cached,
        )
    }
}

impl wit::HostObject for Guest {
    fn contents(&mut self, object: Resource<wit::Object>) -> Result<wit::Contents> {
        let Seen { object, fields, fresh } = item(&mut self.evaluation()?.objects, index(&object))?;
        Ok(wit::Contents {
            reference: object.reference().into(),
            json: fields.cut(&object.json),
            proposal: object.proposal,
            excerpt: object.excerpt,
            fresh: *fresh,
        })
    }

    fn drop(&mut self, _: Resource<wit::Object>) -> Result<()> {
        Ok(())
    }
}

impl From<Unknown> for wit::Unknown {
    fn from(Unknown { cause, message }: Unknown) -> Self {
        let cause = match cause {
            Cause::NotCollected => wit::Cause::NotCollected,
            Cause::NotSynced => wit::Cause::NotSynced,
            Cause::Forbidden => wit::Cause::Forbidden,
            Cause::NotServed => wit::Cause::NotServed,
            Cause::Failed => wit::Cause::Failed,
        };
        Self { cause, message }
    }
}
