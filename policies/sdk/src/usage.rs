//! One thing that a policy does with a kind, and which events are for it.

use crate::{
    common::json,
    context::Context,
    event::{Event, Occasion, Operation},
    filter::{Filter, Requests},
    resource::Api,
    stop::Result,
};

pub(crate) type Handler = dyn Fn(&mut Context) -> Result;

pub(crate) struct Usage {
    pub api: Api,
    pub role: Role,
    pub handler: Option<Box<Handler>>,
}

#[derive(Debug)]
pub(crate) enum Role {
    Read,
    ReadFresh,
    ReadFreshNamed(&'static str),
    Survey,
    SurveyProposals,
    IfAllowed,
    Index(&'static str),
    Judge(Vec<Filter>),
    Deleted,
    Normalize,
    Admit(Vec<Requests>),
    Log { messages: &'static [&'static str], name: Option<&'static str> },
    Audit { verbs: &'static [&'static str] },
}

impl Usage {
    /// Whether the event has this usage's kind and occasion.
    pub fn is_for(&self, event: &Event) -> bool {
        use Occasion::*;
        let has_occasion = match (&self.role, event.occasion) {
            (Role::Judge(_), Seen | Changed | DependencyChanged | Recheck | EndOfInput) => true,
            (Role::Deleted, Deleted) | (Role::Normalize, Normalize) => true,
            (Role::Log { .. }, Log) | (Role::Audit { .. }, Audit) => true,
            (Role::Admit(reviewed), Admission) => reviewed.iter().any(|requests| has_operation(requests, event)),
            _ => false,
        };
        has_occasion && event.subject.as_ref().is_some_and(|subject| self.api.is_kind_of(subject))
    }

    /// Whether the event passes this usage's filters.
    pub fn accepts(&self, event: &Event) -> bool {
        let object = event.object.as_ref().map_or("null", |object| &object.json);
        let entry_field =
            |path| json::text(event.entry.as_deref().and_then(|entry| json::pointer(entry, path)).unwrap_or("null"));
        match &self.role {
            Role::Judge(filters) => filters.iter().any(|filter| filter.0.passes(object, None)),
            Role::Admit(reviewed) => {
                let is_delete = event.admission.as_ref().is_some_and(|request| request.operation == Operation::Delete);
                let old = if is_delete { Some(object) } else { event.old.as_ref().map(|old| old.json.as_str()) };
                reviewed.iter().any(|requests| has_operation(requests, event) && requests.filter.0.passes(object, old))
            }
            Role::Log { messages, .. } => messages.iter().any(|prefix| entry_field("/message").starts_with(prefix)),
            Role::Audit { verbs } => verbs.contains(&&*entry_field("/verb")),
            _ => true,
        }
    }

    /// The JSON Pointers that this usage's filters test.
    pub fn filtered_paths(&self) -> Vec<&str> {
        let filters = match &self.role {
            Role::Judge(filters) => filters.iter().collect(),
            Role::Admit(reviewed) => reviewed.iter().map(|requests| &requests.filter).collect(),
            _ => Vec::new(),
        };
        filters.into_iter().flat_map(Filter::conditions).map(|condition| condition.path.as_str()).collect()
    }
}

fn has_operation(requests: &Requests, event: &Event) -> bool {
    event.admission.as_ref().is_some_and(|request| {
        requests.subresource == request.subresource && requests.operations.contains(&request.operation)
    })
}
