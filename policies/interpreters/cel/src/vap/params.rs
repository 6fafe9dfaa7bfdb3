//! The objects that a binding gives its policy as `params`.

use admission_policy::{Metadata, Program, Review, Scope};
use plimsoll_sdk::{
    Api, Cause, Result,
    meta::LabelSelector,
    prepared::{self, Refusal},
};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct ParamKind {
    api_version: String,
    kind: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct ParamRef {
    name: Option<String>,
    namespace: Option<String>,
    selector: Option<LabelSelector>,
    #[serde(default)]
    parameter_not_found_action: NotFoundAction,
}

#[derive(Default, PartialEq, Deserialize)]
enum NotFoundAction {
    Allow,
    #[default]
    Deny,
}

/// `None` for a policy that is evaluated once, with null.
pub(super) struct Params(Option<Source>);

struct Source {
    api: Api,
    reference: ParamRef,
    /// Those that were loaded with the policy, which take the place of the cluster's.
    given: Vec<(Metadata, String)>,
}

/// The JSON of each, or what is wrong with the binding.
type Found = Result<Vec<String>, &'static str>;

impl Params {
    pub fn new(
        program: &Program,
        kind: Option<ParamKind>,
        reference: Option<ParamRef>,
        scope: &mut Scope,
    ) -> Result<Self, Refusal> {
        let Some((kind, mut reference)) = kind.zip(reference) else { return Ok(Self(None)) };
        reference.name.take_if(|name| name.is_empty());
        reference.namespace.take_if(|namespace| namespace.is_empty());
        if reference.name.is_some() == reference.selector.is_some() {
            return Err(Refusal::new("/usage/spec/paramRef", "it needs either a `name` or a `selector`"));
        }
        let (group, version) = kind.api_version.rsplit_once('/').unwrap_or(("", &kind.api_version));
        if group.is_empty() && kind.kind == "Secret" {
            return Err(Refusal::new(
                "/definition/spec/paramKind",
                "its parameters are Secrets, which no policy is shown",
            ));
        }
        let given = program.field::<Vec<Value>>("/params")?.into_iter().map(|object| object.to_string());
        let given = given.map(|json| (Metadata::of(&json), json)).filter(|(own, _)| reference.selects(own)).collect();
        let source = Source { api: Api::named(group, &kind.kind), reference, given };
        if source.given.is_empty() {
            scope.read(&source.api, &[version.into()]);
        }
        Ok(Self(Some(source)))
    }

    pub fn find(&self, review: &Review) -> Result<Found> {
        let Some(source) = &self.0 else { return Ok(Ok(vec!["null".into()])) };
        let own_namespace = Some(review.request.namespace.as_str()).filter(|name| !name.is_empty());
        let namespace = source.reference.namespace.as_deref().or(own_namespace);
        let is_known_to_be_namespaced =
            Api::built_in().any(|api| api.is_namespaced() && api.kind() == source.api.kind());
        if namespace.is_none() && is_known_to_be_namespaced {
            return Ok(Err("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources"));
        }
        let found = if source.given.is_empty() {
            match source.look_up(namespace) {
                Err(unknown) if unknown.cause == Cause::NotServed => {
                    return Ok(Err("the cluster does not serve its paramKind"));
                }
                found => found?,
            }
        } else {
            let is_in_namespace = |own: &Metadata| own.namespace.is_empty() || Some(&*own.namespace) == namespace;
            source.given.iter().filter(|(own, _)| is_in_namespace(own)).map(|(_, json)| json.clone()).collect()
        };
        Ok(if found.is_empty() && source.reference.parameter_not_found_action == NotFoundAction::Deny {
            Err("no params found for policy binding with `Deny` parameterNotFoundAction")
        } else {
            Ok(found)
        })
    }
}

impl Source {
    /// Whether a custom resource is namespaced shows only in its objects, so all are read and then sorted out.
    fn look_up(&self, namespace: Option<&str>) -> Result<Vec<String>, plimsoll_sdk::Unknown> {
        let is_built_in = Api::built_in().any(|api| (api.group(), api.kind()) == (self.api.group(), self.api.kind()));
        let labels = self.reference.selector.as_ref().map(ToString::to_string).unwrap_or_default();
        let has_scope = is_built_in || self.reference.namespace.is_some();
        let mut found = match &self.reference.name {
            Some(name) if has_scope => Vec::from_iter(prepared::get(&self.api, namespace, name)?),
            _ => prepared::select(&self.api, namespace.filter(|_| has_scope), &labels)?,
        };
        found.retain(|object| {
            object.namespace().is_none_or(|own| Some(own) == namespace)
                && self.reference.name.as_ref().is_none_or(|name| name == object.name())
        });
        Ok(found.iter().map(|object| object.json().into()).collect())
    }
}

impl ParamRef {
    fn selects(&self, object: &Metadata) -> bool {
        self.name.as_ref().is_none_or(|name| *name == object.name)
            && self.selector.as_ref().is_none_or(|selector| selector.matches(&object.labels))
            && self.namespace.as_ref().is_none_or(|own| object.namespace.is_empty() || *own == object.namespace)
    }
}
