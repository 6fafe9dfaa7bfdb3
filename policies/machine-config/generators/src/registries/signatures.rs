//! The signatures that image policies require, and the registries on which they are looked for.

use std::collections::{BTreeMap, BTreeSet};

use plimsoll_sdk::Reference;

use super::{
    access::Access,
    conf::{self, Registry},
    policy::{Requirement, Scopes},
    scope,
};
use crate::{Ignored, Objects, Refusal, kinds::ImagePolicySpec};

/// What the image policies require.
#[derive(Default)]
pub(super) struct Signatures<'a> {
    pub cluster: Scopes<'a>,
    pub by_namespace: BTreeMap<&'a str, Scopes<'a>>,
    pub ignored: Vec<Ignored>,
}

impl<'a> Signatures<'a> {
    pub fn new(objects: &'a Objects, access: &Access) -> Result<Self, Refusal> {
        let mut signatures = Self::default();
        for (object, policy) in &objects.cluster_image_policies {
            signatures.add(object, None, &policy.spec, access)?;
        }
        for (object, policy) in &objects.image_policies {
            signatures.add(object, Some(object.namespace.as_deref().unwrap_or("default")), &policy.spec, access)?;
        }
        Ok(signatures)
    }

    pub fn is_empty(&self) -> bool {
        self.cluster.is_empty() && self.by_namespace.is_empty()
    }

    /// `sigstore-registries.yaml`: every place from which an image under a policy may be pulled.
    pub fn to_registries_yaml(&self, registries: &[Registry]) -> String {
        let mut places = BTreeSet::new();
        for &scope in self.by_namespace.values().chain([&self.cluster]).flat_map(Scopes::keys) {
            places.insert(scope.to_owned());
            let repository = scope::repository(scope);
            if registries.iter().any(|entry| scope::remainder(scope, &entry.location).is_some()) {
                places.insert(repository.into());
            }
            places.extend(conf::mirrored_names(registries, repository));
            for entry in registries.iter().filter(|entry| scope::is_within(entry.scope(), scope)) {
                places.extend(Some(entry.location.clone()).filter(|location| !location.is_empty()));
                places.extend(entry.mirrors.iter().map(|mirror| mirror.location.clone()));
            }
        }
        let lines = places.iter().map(|place| {
            let quote = if scope::is_wildcard(place) { "'" } else { "" };
            format!("  {quote}{place}{quote}:\n    use-sigstore-attachments: true\n")
        });
        format!("docker:\n{}", lines.collect::<String>())
    }

    fn add(
        &mut self,
        object: &Reference,
        namespace: Option<&'a str>,
        spec: &'a ImagePolicySpec,
        access: &Access,
    ) -> Result<(), Refusal> {
        let requirement =
            Requirement::signed(&spec.policy).map_err(|(field, reason)| Refusal::new(object, field, reason))?;
        for (index, scope) in spec.scopes.iter().enumerate() {
            let field = format!("/spec/scopes/{index}");
            let covers = |outer: &&&str| scope::is_within(scope, outer);
            if let (Some(_), Some(outer)) = (namespace, self.cluster.keys().find(covers)) {
                let reason = format!("a ClusterImagePolicy for `{outer}` applies to `{scope}` instead");
                self.ignored.push(Ignored::new(object, field, reason));
                continue;
            }
            if let Some(outer) = access.rejected.iter().find(covers) {
                return Err(Refusal::new(
                    object,
                    field,
                    format!("`{scope}` is inside `{outer}`, which `image.config` blocks"),
                ));
            }
            if !access.allowed.is_empty() && !access.allowed.iter().any(|outer| covers(&outer)) {
                return Err(Refusal::new(
                    object,
                    field,
                    format!("`{scope}` is inside no scope that `image.config` allows"),
                ));
            }
            let scopes = match namespace {
                Some(namespace) => self.by_namespace.entry(namespace).or_default(),
                None => &mut self.cluster,
            };
            scopes.entry(scope).or_default().push(requirement.clone());
        }
        Ok(())
    }
}
