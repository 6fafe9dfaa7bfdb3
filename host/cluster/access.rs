//! Asks the API server who a caller is, and what it or we may do.

use k8s_openapi::api::{
    authentication::v1::{TokenReview, TokenReviewSpec},
    authorization::v1::{
        NonResourceAttributes, ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
        SubjectAccessReview, SubjectAccessReviewSpec,
    },
};
use kube::{Api, api::PostParams};

use super::api::{ApiError, Cluster};
use crate::model::ApiResource;

impl Cluster {
    /// Whether RBAC lets the holder of a token get a path. `None` if the token is nobody's.
    pub(crate) async fn may_get_path(&self, token: &str, path: &str) -> Result<Option<bool>, ApiError> {
        let spec = TokenReviewSpec { token: Some(token.into()), audiences: None };
        let review = TokenReview { spec, ..TokenReview::default() };
        let status = Api::all(self.client().clone()).create(&PostParams::default(), &review).await?.status;
        let Some(user) = status.filter(|status| status.authenticated == Some(true)).and_then(|status| status.user)
        else {
            return Ok(None);
        };
        let spec = SubjectAccessReviewSpec {
            user: user.username,
            uid: user.uid,
            groups: user.groups,
            extra: user.extra,
            non_resource_attributes: Some(NonResourceAttributes { path: Some(path.into()), verb: Some("get".into()) }),
            resource_attributes: None,
        };
        let review = SubjectAccessReview { spec, ..SubjectAccessReview::default() };
        let status = Api::all(self.client().clone()).create(&PostParams::default(), &review).await?.status;
        Ok(Some(status.is_some_and(|status| status.allowed)))
    }

    /// Whether RBAC lets us use a verb on the objects of a kind, or on the one with a name.
    pub(crate) async fn may(
        &self,
        verb: &str,
        api: &ApiResource,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Result<bool, ApiError> {
        let attributes = ResourceAttributes {
            verb: Some(verb.into()),
            group: Some(api.group().into()),
            resource: Some(api.plural().into()),
            namespace: namespace.map(Into::into),
            name: name.map(Into::into),
            ..ResourceAttributes::default()
        };
        let spec = SelfSubjectAccessReviewSpec { resource_attributes: Some(attributes), non_resource_attributes: None };
        let review = SelfSubjectAccessReview { spec, ..SelfSubjectAccessReview::default() };
        let status = Api::all(self.client().clone()).create(&PostParams::default(), &review).await?.status;
        Ok(status.is_some_and(|status| status.allowed))
    }
}
