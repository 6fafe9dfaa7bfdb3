//! `data.inventory`, which Gatekeeper fills with the objects that it syncs. Here each read of it is a lookup.
//!
//! It has `cluster[API_VERSION][KIND][NAME]` and `namespace[NAMESPACE][API_VERSION][KIND][NAME]`.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use admission_policy::{Program, Scope};
use plimsoll_sdk::{
    Api, Cause, Unknown,
    prepared::{self, Refusal, Untyped},
};
use regorus::{Engine, Value, unstable::Span};
use serde::Deserialize;

use crate::{source::refuse, undecided};

const SYNC_ANNOTATION: &str = "metadata.gatekeeper.sh/requires-sync-data";

thread_local! {
    /// The answers of this evaluation, by their keys.
    static ANSWERS: RefCell<BTreeMap<Value, Value>> = const { RefCell::new(BTreeMap::new()) };
    static PARTIAL_KIND: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// A kind that was read in every namespace, from an input that has only some.
pub(crate) fn take_partial_kind() -> Option<&'static str> {
    PARTIAL_KIND.take()
}

/// The keys of a reference into the inventory. `None` stands for any.
#[derive(Default)]
struct Keys<'a> {
    is_namespaced: Option<bool>,
    namespace: Option<&'a str>,
    api_version: Option<&'a str>,
    kind: Option<&'a str>,
    name: Option<&'a str>,
}

impl<'a> Keys<'a> {
    fn of(steps: &[Option<&'a str>]) -> Self {
        let step = |index: usize| steps.get(index).copied().flatten();
        match step(0) {
            Some("cluster") => {
                Self { is_namespaced: Some(false), namespace: None, api_version: step(1), kind: step(2), name: step(3) }
            }
            Some(_) => Self {
                is_namespaced: Some(true),
                namespace: step(1),
                api_version: step(2),
                kind: step(3),
                name: step(4),
            },
            None => Self::default(),
        }
    }

    fn includes(&self, api: &Api) -> bool {
        self.api_version.is_none_or(|own| split(own).0 == api.group()) && self.kind.is_none_or(|own| own == api.kind())
    }
}

/// The group and the version.
fn split(api_version: &str) -> (&str, &str) {
    api_version.rsplit_once('/').unwrap_or(("", api_version))
}

/// A reference into the inventory, as far as its keys are constants.
pub(crate) struct Usage {
    span: Span,
    api_version: Option<String>,
    kind: Option<String>,
}

impl Usage {
    pub fn of(span: &Span, steps: &[Option<&str>]) -> Self {
        let keys = Keys::of(steps);
        Self { span: span.clone(), api_version: keys.api_version.map(Into::into), kind: keys.kind.map(Into::into) }
    }
}

/// An entry of the annotation in which a template says what it needs synced.
#[derive(Deserialize)]
struct Synced {
    groups: Vec<String>,
    kinds: Vec<String>,
}

/// The kinds that a template may read.
#[derive(Clone, Default)]
pub(crate) struct Inventory(Vec<Api>);

impl Inventory {
    /// A reference gives its kind or, where it does not, the template's annotation does.
    pub fn new(usages: &[Usage], program: &Program, scope: &mut Scope) -> Result<Self, Refusal> {
        let mut inventory = Self::default();
        for Usage { span, api_version, kind } in usages {
            let keys = Keys { api_version: api_version.as_deref(), kind: kind.as_deref(), ..Keys::default() };
            let mut kinds = match (api_version, kind) {
                (Some(api_version), Some(kind)) => vec![Api::named(split(api_version).0, kind)],
                _ => synced_kinds(program)?.into_iter().filter(|api| keys.includes(api)).collect(),
            };
            if kinds.is_empty() && kind.is_some() {
                kinds.extend(Api::built_in().filter(|api| keys.includes(api)));
            }
            if kinds.is_empty() {
                let reason =
                    format!("cannot tell which kinds this reads; list them in the annotation `{SYNC_ANNOTATION}`");
                return Err(refuse(span, reason));
            }
            for api in kinds {
                if api.group().is_empty() && api.kind() == "Secret" {
                    return Err(refuse(span, "it reads Secrets, which no policy is shown"));
                }
                scope.read(&api, &Vec::from_iter(api_version.iter().map(|own| split(own).1.into())));
                if !inventory.0.iter().any(|known| (known.group(), known.kind()) == (api.group(), api.kind())) {
                    inventory.0.push(api);
                }
            }
        }
        Ok(inventory)
    }

    /// Adds `__inventory(KEYS)`, which gives as much of `data` as those keys can lead to.
    pub fn add_to(self, engine: &mut Engine) {
        let read = move |mut arguments: Vec<Value>| {
            let keys = arguments.pop().unwrap_or(Value::Null);
            if let Some(answer) = ANSWERS.with_borrow(|answers| answers.get(&keys).cloned()) {
                return Ok(answer);
            }
            let steps = Vec::from_iter(keys.as_array()?.iter().map(|key| key.as_string().ok().map(|key| &**key)));
            let answer = self.read(&Keys::of(&steps))?;
            ANSWERS.with_borrow_mut(|answers| answers.insert(keys, answer.clone()));
            Ok(answer)
        };
        drop(engine.add_extension("__inventory".into(), 1, Box::new(read)));
    }

    fn read(&self, keys: &Keys) -> anyhow::Result<Value> {
        let kinds: Vec<_> = self.0.iter().filter(|api| keys.includes(api)).collect();
        if kinds.is_empty() {
            let kind = keys.kind.or(keys.api_version).unwrap_or_default();
            return Err(undecided::raise(format!(
                "it reads `{kind}` objects, which `{SYNC_ANNOTATION}` does not list"
            )));
        }
        let answers: Vec<_> = kinds.into_iter().map(|api| (api, look_up(api, keys))).collect();
        let mut data = Value::new_object();
        for (api, answer) in &answers {
            // One kind may be listed under several groups, as Ingress is, of which an input has one.
            let has_namesake = answers.iter().any(|(other, answer)| other.kind() == api.kind() && answer.is_ok());
            match answer {
                Ok(objects) => objects.iter().try_for_each(|object| insert(&mut data, object))?,
                Err(unknown) if unknown.cause == Cause::NotServed => {}
                Err(unknown) if unknown.cause == Cause::NotCollected && has_namesake => {}
                Err(unknown) => return Err(undecided::raise(&unknown.message)),
            }
        }
        Ok(data)
    }
}

fn synced_kinds(program: &Program) -> Result<Vec<Api>, Refusal> {
    let path = format!("/definition/metadata/annotations/{}", SYNC_ANNOTATION.replace('/', "~1"));
    // The JSON is written inside quotes that are no part of it.
    let text = program.text(&path).trim().trim_matches('"');
    let lists: Vec<Vec<Synced>> = serde_json::from_str(if text.is_empty() { "[]" } else { text })
        .map_err(|error| Refusal::new(&path, format!("cannot read this annotation: {error}")))?;
    let mut kinds = Vec::new();
    for Synced { groups, kinds: names } in lists.iter().flatten() {
        kinds.extend(groups.iter().flat_map(|group| names.iter().map(|name| Api::named(group, name))));
    }
    // A kind of today's Kubernetes is the one to ask the user for.
    kinds.sort_by_key(|api| !Api::built_in().any(|known| (known.group(), known.kind()) == (api.group(), api.kind())));
    Ok(kinds)
}

fn look_up(api: &Api, keys: &Keys) -> Result<Vec<Untyped>, Unknown> {
    let is_everywhere = keys.is_namespaced != Some(false) && keys.namespace.is_none();
    match keys.name {
        Some(name) if !is_everywhere => Ok(Vec::from_iter(prepared::get(api, keys.namespace, name)?)),
        _ => {
            let objects = prepared::select(api, keys.namespace, "")?;
            if is_everywhere && api.is_namespaced() && !prepared::is_complete(api) {
                PARTIAL_KIND.set(Some(api.kind()));
            }
            Ok(objects)
        }
    }
}

fn insert(data: &mut Value, object: &Untyped) -> anyhow::Result<()> {
    let reference = object.reference();
    let value = Value::from_json_str(object.json())?;
    let place = match &reference.namespace {
        Some(namespace) => vec!["namespace".into(), namespace.as_str().into()],
        None => vec!["cluster".into()],
    };
    let keys = ["inventory".into()]
        .into_iter()
        .chain(place)
        .chain([&*reference.api_version, &reference.kind].map(Value::from));
    let mut parent = data;
    for key in keys {
        parent = parent.as_object_mut()?.get_or_insert_with(key, Value::new_object);
    }
    parent.as_object_mut()?.insert(reference.name.as_str().into(), value);
    Ok(())
}
