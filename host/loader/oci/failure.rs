//! Each way in which a push or pull fails, as one sentence.

use std::{error::Error, io};

use oci_client::errors::{DigestError, OciDistributionError as Raw, OciErrorCode as Code};

use super::Address;
use crate::model::{Problem, ProblemKind, Size};

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The only failure that a cached copy may cover for.
    #[error("the registry cannot be reached ({0})")]
    Unreachable(String),
    #[error("the registry does not speak TLS")]
    NoTls,
    #[error("the registry's certificate is not trusted ({0})")]
    Untrusted(String),
    #[error("the registry refuses access ({0})")]
    Refused(String),
    #[error("the registry has no such repository, tag or digest")]
    Missing,
    #[error("what the registry sent does not have the digest `{0}`")]
    Corrupt(String),
    #[error("it is not a Wasm artifact, which has one layer of type `application/wasm`")]
    NotWasm,
    #[error("the component is larger than {0}")]
    TooLarge(Size),
    #[error("{0}")]
    Other(String),
}

impl Failure {
    /// `login` says which login was tried.
    pub fn of(error: Raw, login: &str) -> Self {
        let by_status = |status: u16| match status {
            401 | 403 => Self::Refused(login.into()),
            404 => Self::Missing,
            429 | 500.. => Self::Unreachable(format!("it answers with status {status}")),
            _ => Self::Other(format!("the registry answers with status {status}")),
        };
        match error {
            // The client reports any failure of the token service so, an outage too, and keeps only the body.
            Raw::AuthenticationFailure(body) if !is_refusal(&body) => {
                Self::Unreachable("its token service is failing".into())
            }
            Raw::UnauthorizedError { .. } | Raw::AuthenticationFailure(_) => by_status(401),
            Raw::ServerError { code, .. } => by_status(code),
            Raw::RequestError(error) => {
                error.status().map_or_else(|| Self::in_transit(&error), |it| by_status(it.as_u16()))
            }
            Raw::DigestError(DigestError::VerificationError { expected, .. }) => Self::Corrupt(expected),
            Raw::RegistryError { envelope, .. } => match envelope.errors.first().map(|it| (&it.code, &it.message)) {
                Some((Code::Unauthorized | Code::Denied, _)) => by_status(401),
                Some((_, message)) if message.contains("index found") => Self::NotWasm,
                Some((Code::ManifestUnknown | Code::NameUnknown | Code::BlobUnknown | Code::NotFound, _)) => {
                    Self::Missing
                }
                Some((Code::Toomanyrequests, _)) => by_status(429),
                said => Self::Other(format!("the registry says `{}`", said.map_or("", |(_, message)| message))),
            },
            other => Self::Other(other.to_string()),
        }
    }

    /// The innermost cause is the one that says something; the outer ones hold URLs, which may hold tokens.
    fn in_transit(error: &(dyn Error + 'static)) -> Self {
        let mut cause = error;
        // An I/O error leaves the error that it wraps out of its chain of sources.
        while let Some(inner) =
            cause.downcast_ref::<io::Error>().and_then(io::Error::get_ref).map(|it| it as _).or(cause.source())
        {
            cause = inner;
        }
        match cause.downcast_ref() {
            Some(rustls::Error::InvalidMessage(_)) => Self::NoTls,
            Some(rustls::Error::InvalidCertificate(why)) => Self::Untrusted(why.to_string()),
            _ => Self::Unreachable(cause.to_string().split(" (").next().unwrap_or_default().to_lowercase()),
        }
    }

    pub fn problem(&self, verb: &str, address: &Address) -> Problem {
        let problem = Problem::new(ProblemKind::Registry, format!("cannot {verb} `{address}`: {self}"));
        match self {
            Self::NoTls => problem.with_help("allow that with `--registry-plain-http`"),
            Self::Untrusted(_) => problem.with_help("name its certificate authority's file in `SSL_CERT_FILE`"),
            Self::Refused(_) => {
                problem.with_help(format!("run `docker login {}`, or the same with podman", address.0.registry()))
            }
            Self::TooLarge(_) => problem.with_help("raise `--max-component-size`"),
            _ => problem,
        }
    }
}

fn is_refusal(body: &str) -> bool {
    let body = body.to_lowercase();
    ["auth", "credential", "denied", "forbidden", "password"].iter().any(|word| body.contains(word))
}
