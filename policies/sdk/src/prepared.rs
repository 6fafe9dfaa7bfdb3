//! For a policy that is built from its settings, such as an interpreter of another policy language.
//!
//! Its rules, kinds and functions come from the value of one parameter. It is built once, when it loads, and each
//! evaluation starts in a fresh instance from a copy of the memory that this left:
//!
//! ```
//! use plimsoll_sdk::{Api, Parameter, Policy, Rule, Severity, prepared::Refusal};
//!
//! const WORD: Parameter = Parameter::new("word", "What no ConfigMap may hold");
//! const FOUND: Rule = Rule::new("words/found", Severity::Error, "A ConfigMap holds the word");
//!
//! fn prepare(word: &str) -> Result<Policy, Refusal> {
//!     if word.is_empty() {
//!         return Err(Refusal::new("", "the word is empty"));
//!     }
//!     let word = word.to_owned();
//!     Ok(base().rule(FOUND).judges_api(Api::named("", "ConfigMap")).on_event(move |cx| {
//!         if cx.object().is_some_and(|object| object.json().contains(&word)) {
//!             cx.report(FOUND.finding(format!("it holds `{word}`")));
//!         }
//!         Ok(())
//!     }))
//! }
//!
//! fn base() -> Policy {
//!     Policy::new("words", "0.1.0", "Forbids a word")
//! }
//!
//! fn policy() -> Policy {
//!     base().prepared_from(WORD, prepare)
//! }
//!
//! plimsoll_sdk::export!(policy);
//! ```
//!
//! Such a policy runs only as a component, and not in [`Scenario`](crate::testing::Scenario). It brings its own
//! `#[global_allocator]`.

pub use crate::stop::Refusal;
use crate::{
    common::kinds,
    context::Context,
    filter::{Filter, Requests},
    guest::{bindings::plimsoll::policy::cluster, evaluate::raw},
    object::Object,
    parameter::Parameter,
    policy::Policy,
    resource::Api,
    stop::{Result, Unknown},
    usage::Role,
};

impl Policy {
    /// Gives way to the policy that `prepare` builds from a parameter's value, and does not run without one.
    pub fn prepared_from(self, parameter: Parameter, prepare: fn(&str) -> Result<Self, Refusal>) -> Self {
        Self { prepare: Some((parameter, prepare)), ..self.only_with(parameter) }
    }

    /// The one function for all that the policy [judges](Self::judges_api), [reviews](Self::admits_api) and
    /// [surveys](Self::surveys_api). It reads [`Context::object`], which a survey lacks.
    pub fn on_event(self, handle: impl Fn(&mut Context) -> Result + 'static) -> Self {
        Self { on_event: Some(Box::new(handle)), ..self }
    }

    /// Judges each object of a kind.
    pub fn judges_api(self, api: Api) -> Self {
        self.uses(api, Role::Judge(vec![Filter::new()]), None)
    }

    /// Reviews these requests for a kind.
    pub fn admits_api(self, api: Api, requests: Requests) -> Self {
        self.uses(api, Role::Admit(vec![requests]), None)
    }

    /// Adds a kind to the survey, which can then ask for its [`deletions`].
    pub fn surveys_api(self, api: Api) -> Self {
        self.uses(api, Role::Survey, None)
    }

    /// Allows [`get`] and [`select`] of a kind.
    pub fn reads_api(self, api: Api) -> Self {
        self.uses(api, Role::Read, None)
    }

    /// A request on which the policy fails, or cannot decide, is denied unless the user says otherwise.
    pub fn fail_closed(self) -> Self {
        Self { fails_closed: true, ..self }
    }
}

impl Api {
    /// A kind of which only the name is known. The host finds out the rest.
    pub fn named(group: &str, kind: &str) -> Self {
        let is_namespaced =
            kinds::built_in().all(|known| known.is_namespaced || (known.group, known.name) != (group, kind));
        Self { namespaced: is_namespaced, ..Self::cluster(leak(group), leak(kind), "") }
    }

    /// Every kind that matches one of these patterns, such as `*.apps` or `Route.*`.
    pub fn any_of(patterns: &[String]) -> Self {
        Self { only_kinds: Vec::from_iter(patterns.iter().map(|pattern| leak(pattern))).leak(), ..Self::any() }
    }

    /// Kubernetes' own kinds.
    pub fn built_in() -> impl Iterator<Item = Self> {
        kinds::built_in()
            .map(|kind| Self { namespaced: kind.is_namespaced, ..Self::cluster(kind.group, kind.name, "") })
    }

    /// The API group; empty for the core group.
    pub fn group(&self) -> &'static str {
        self.group
    }

    /// Such as `Deployment`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// Whether its objects are in namespaces. A kind that is only [named](Self::named) is taken to be.
    pub fn is_namespaced(&self) -> bool {
        self.namespaced
    }
}

/// An object that is read as [JSON](Object::json).
pub type Untyped = Object<()>;

impl Context<'_> {
    /// The subject's state.
    pub fn object(&self) -> Option<Untyped> {
        self.event.object.clone().map(Object::untyped)
    }

    /// The stored object of an update request or, for a proposal, the stored copy that it is laid over.
    pub fn stored_object(&self) -> Option<Untyped> {
        let is_request = self.event.admission.is_some();
        if is_request { self.event.old.clone() } else { self.host.stored_object() }.map(Object::untyped)
    }

    /// The admission request under review, as JSON, but for its objects.
    pub fn request_json(&self) -> Option<String> {
        self.host.request_json()
    }
}

/// As [`Context::get`], from anywhere in an evaluation: an interpreter's callbacks cannot borrow the context.
pub fn get(api: &Api, namespace: Option<&str>, name: &str) -> Result<Option<Untyped>, Unknown> {
    Ok(cluster::get(&api.into(), namespace, name, cluster::Freshness::Cached)?.map(raw).map(Object::untyped))
}

/// As [`Context::select`], from anywhere in an evaluation.
pub fn select(api: &Api, namespace: Option<&str>, labels: &str) -> Result<Vec<Untyped>, Unknown> {
    let found = cluster::select(&api.into(), namespace, labels, cluster::Freshness::Cached)?;
    Ok(found.into_iter().map(raw).map(Object::untyped).collect())
}

/// The stored objects of a kind that a plan would delete.
pub fn deletions(api: &Api) -> Vec<Untyped> {
    let deleted = cluster::changes(&api.into()).into_iter().filter(|change| change.proposed.is_none());
    deleted.filter_map(|change| change.stored).map(raw).map(Object::untyped).collect()
}

/// As [`Context::is_complete`], from anywhere in an evaluation.
pub fn is_complete(api: &Api) -> bool {
    cluster::is_complete(&api.into())
}

/// The plural that nearly every kind has.
pub fn plural(kind: &str) -> String {
    kinds::plural(kind)
}

/// Makes a name last as long as the policy, as rules and kinds need.
pub fn leak(text: &str) -> &'static str {
    text.to_owned().leak()
}
