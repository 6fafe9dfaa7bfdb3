//! Each way in which a push or pull fails, as one sentence.

use std::{error::Error, io};

use http::StatusCode;
use serde_json::Value;

use super::address::Address;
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
    #[error("`{0}` has no signature")]
    Unsigned(String),
    #[error("`{0}` has no valid signature by any of the keys")]
    WrongSignature(String),
    #[error("the component is larger than {0}")]
    TooLarge(Size),
    #[error("{0}")]
    Other(String),
}

impl Failure {
    /// A response that is not a success. `login` says which login was tried.
    pub fn of_response(status: StatusCode, body: &[u8], login: &str) -> Self {
        let message = serde_json::from_slice::<Value>(body).ok().and_then(|body| {
            let message = body.pointer("/errors/0/message")?.as_str()?;
            Some(message.to_owned())
        });
        match (status.as_u16(), message) {
            (401 | 403, _) => Self::Refused(login.into()),
            (404, _) => Self::Missing,
            (code @ (429 | 500..), _) => Self::Unreachable(format!("it answers with status {code}")),
            (_, Some(message)) => Self::Other(format!("the registry says `{message}`")),
            (code, None) => Self::Other(format!("the registry answers with status {code}")),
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
                problem.with_help(format!("run `docker login {}`, or the same with podman", address.registry()))
            }
            Self::Unsigned(digest) | Self::WrongSignature(digest) => {
                let pinned = address.pinned(digest);
                problem.with_help(format!(
                    "if you trust it, run `cosign sign --key KEY {}`",
                    pinned.trim_start_matches("oci://")
                ))
            }
            Self::TooLarge(_) => problem.with_help("raise `--max-component-size`"),
            _ => problem,
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::in_transit(&error)
    }
}
