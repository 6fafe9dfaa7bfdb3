//! One thing that a policy does with a kind, and which events are for it.

use serde_json::Value;

use crate::{Api, Context, Filter, Occasion, Requests, Result, event::Event, filter::Test};

pub(crate) type Function = dyn Fn(&mut Context) -> Result;

pub(crate) struct Usage {
    pub api: Api,
    pub role: Role,
    pub handler: Option<Box<Function>>,
}

#[derive(Debug)]
pub(crate) enum Role {
    Read,
    ReadFresh,
    Survey,
    Judge(Vec<Filter>),
    Deleted,
    Normalize,
    Admit(Vec<Requests>),
    Log { messages: &'static [&'static str], name: Option<&'static str> },
    Audit { verbs: &'static [&'static str] },
}

impl Usage {
    /// Whether the event is of its kind and occasion.
    pub fn is_for(&self, event: &Event) -> bool {
        use Occasion::*;
        let fits = match (&self.role, event.occasion) {
            (Role::Judge(_), Seen | Changed | DependencyChanged | Recheck | EndOfInput) => true,
            (Role::Deleted, Deleted) | (Role::Normalize, Normalize) => true,
            (Role::Log { .. }, Log) | (Role::Audit { .. }, Audit) => true,
            (Role::Admit(wanted), Admission) => wanted.iter().any(|requests| names(requests, event)),
            _ => false,
        };
        fits && event.subject.as_ref().is_some_and(|subject| self.api.is_kind_of(subject))
    }

    /// Whether the host would have sent the event for this usage alone.
    pub fn accepts(&self, event: &Event) -> bool {
        let tree = |json: Option<&str>| json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or(Value::Null);
        let object = tree(event.object.as_ref().map(|raw| raw.json.as_str()).or(event.entry.as_deref()));
        let deleting = event.caller.as_ref().is_some_and(|caller| caller.operation == crate::Operation::Delete);
        let old = if deleting { object.clone() } else { tree(event.old.as_ref().map(|raw| raw.json.as_str())) };
        match &self.role {
            Role::Judge(filters) => filters.iter().any(|filter| passes(filter, &object, &old)),
            Role::Admit(wanted) => wanted.iter().any(|it| names(it, event) && passes(&it.filter, &object, &old)),
            Role::Log { messages, .. } => messages.iter().any(|start| text(&object, "/message").starts_with(start)),
            Role::Audit { verbs } => verbs.contains(&text(&object, "/verb").as_str()),
            _ => true,
        }
    }

    pub fn filters(&self) -> Vec<&Filter> {
        match &self.role {
            Role::Judge(filters) => filters.iter().collect(),
            Role::Admit(wanted) => wanted.iter().map(|requests| &requests.filter).collect(),
            _ => Vec::new(),
        }
    }
}

fn names(requests: &Requests, event: &Event) -> bool {
    let caller = event.caller.as_ref();
    caller.is_some_and(|it| requests.subresource == it.subresource && requests.operations.contains(&it.operation))
}

fn passes(filter: &Filter, object: &Value, old: &Value) -> bool {
    filter.0.iter().all(|(path, test)| match test {
        Test::Is(values) => values.contains(&text(object, path).as_str()),
        Test::IsNot(values) => !values.contains(&text(object, path).as_str()),
        Test::Was(values) => values.contains(&text(old, path).as_str()),
        Test::Changed => object.pointer(path).unwrap_or(&Value::Null) != old.pointer(path).unwrap_or(&Value::Null),
    })
}

fn text(object: &Value, path: &str) -> String {
    match object.pointer(path) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{Api, Context, Filter, Object, Policy, Resource, Result, Rule, Severity, Stop, testing::Scenario};

    const FIRST: Rule = Rule::new("test/first", Severity::Note, "");
    const SECOND: Rule = Rule::new("test/second", Severity::Note, "");

    #[derive(serde::Deserialize)]
    struct Node {}

    impl Resource for Node {
        const API: Api = Api::cluster("", "Node", "nodes").fields(&["/status"]);
    }

    fn first(_: &Object<Node>, cx: &mut Context) -> Result {
        cx.report(FIRST.finding("always"));
        Err(Stop::Undecided("and no more".into()))
    }

    fn second(_: &Object<Node>, cx: &mut Context) -> Result {
        cx.report(SECOND.finding("cordoned"));
        Ok(())
    }

    #[test]
    fn every_function_whose_filter_passes_is_called() {
        let cordoned = || [Filter::new().is("/spec/unschedulable", &["true"])];
        let rules = |spec| {
            let policy = Policy::new("test", "1", "").judge(first).judge_if(cordoned(), second);
            Scenario::new(policy).judge(json!({"apiVersion": "v1", "kind": "Node", "spec": spec})).rules()
        };
        assert_eq!(rules(json!({"unschedulable": true})), ["test/first", "test/second"]);
        assert_eq!(rules(json!({})), ["test/first"]);
    }
}
