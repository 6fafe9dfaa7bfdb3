//! Why a request to the API server failed.

use std::{error::Error, iter};

use http::StatusCode;
use kube::{client::AuthError, core::Status};

use crate::{
    common::json,
    model::{ApiResource, Cause, Unknown},
};

/// Stands for kube's own message, which may quote a token that an exec plugin printed.
pub(super) const CREDENTIALS_FAILED: &str = "the kubeconfig's credentials or its exec plugin did not work";

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum ApiError {
    /// No answer arrived.
    #[error("{0}")]
    Unreachable(String),
    /// The answer is an error status.
    #[error("{message}")]
    Refused {
        code: StatusCode,
        message: String,
        /// A 404 that names no object is about the path: the kind is not served there.
        names_object: bool,
    },
    #[error("the cluster does not serve it")]
    NotServed,
    /// The request or its answer is wrong in a way that a retry will not mend.
    #[error("{0}")]
    Invalid(String),
}

impl ApiError {
    /// Keeps the root cause, since the errors around it only say which layer failed.
    pub fn unreachable(error: &(dyn Error + 'static)) -> Self {
        let mut root = error;
        for cause in iter::successors(Some(error), |cause| (*cause).source()) {
            if cause.is::<AuthError>() {
                return Self::Unreachable(CREDENTIALS_FAILED.into());
            }
            root = cause;
        }
        Self::Unreachable(root.to_string())
    }

    /// `what` is the part of an answer that does not parse, such as `list`.
    pub fn malformed(what: &str, error: &serde_json::Error) -> Self {
        Self::Invalid(format!("it sent a malformed {what}: {}", json::error_message(error)))
    }

    pub fn has_status(&self, status: StatusCode) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == status)
    }

    /// Whether the kind is served, and the object that was asked for does not exist.
    pub fn is_missing_object(&self) -> bool {
        matches!(self, Self::Refused { code: StatusCode::NOT_FOUND, names_object: true, .. })
    }

    /// Describes a failed read to a policy and its user.
    pub fn to_unknown(&self, verb: &str, api: &ApiResource, namespace: Option<&str>) -> Unknown {
        let resource = api.qualified_name();
        match self {
            Self::NotServed => Unknown::new(Cause::NotServed, format!("the cluster does not serve `{resource}`")),
            Self::Refused { code: StatusCode::FORBIDDEN, .. } => {
                let place = namespace.map_or("across the cluster".into(), |namespace| format!("in `{namespace}`"));
                let missing = format!("the permission to {verb} `{resource}` {place} is missing");
                Unknown::new(Cause::Forbidden, format!("{missing}; `plimsoll manifests` prints the RBAC"))
            }
            _ => Unknown::new(Cause::Failed, format!("cannot {verb} `{resource}`: {self}")),
        }
    }
}

impl From<Status> for ApiError {
    fn from(status: Status) -> Self {
        let code = StatusCode::from_u16(status.code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        // kube makes a message of any body, such as a load balancer's HTML error page.
        let is_readable = !status.message.is_empty() && !status.message.starts_with('<');
        Self::Refused {
            code,
            message: if is_readable { status.message } else { code.to_string() },
            names_object: status.details.is_some_and(|details| !details.name.is_empty()),
        }
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::from(*status),
            kube::Error::SerdeError(error) => Self::malformed("answer", &error),
            kube::Error::BuildRequest(_) | kube::Error::HttpError(_) | kube::Error::FromUtf8(_) => {
                Self::Invalid(error.to_string())
            }
            _ => Self::unreachable(&error),
        }
    }
}

impl From<kube::core::request::Error> for ApiError {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}
