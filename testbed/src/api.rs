//! A blocking HTTP client with no retries, so that a test sees every failure.

use http::{HeaderValue, Request, header};
use http_body_util::BodyExt;
use kube::{Client, Config, client::Body};
use serde_json::Value;

use crate::{certificate::Authority, runtime::RUNTIME, time::TIMEOUT};

/// Talks to one server as one user.
#[derive(Clone)]
pub struct Api(Client);

/// A server's answer.
#[derive(Debug, Default)]
pub struct Reply {
    /// The HTTP status, or 0 if there was no answer.
    pub code: u16,
    /// The body, or why there was no answer.
    pub text: String,
    /// The `Content-Type` header.
    pub content_type: String,
    /// The `Warning` headers.
    pub warnings: Vec<String>,
}

impl Api {
    /// A client that trusts only this certificate authority.
    pub fn new(url: &str, authority: &Authority, token: Option<&str>) -> Self {
        let mut config = Config::new(url.parse().unwrap());
        config.root_cert = Some(vec![authority.der().to_vec()]);
        config.auth_info.token = token.map(Into::into);
        config.default_retry = false;
        let _context = RUNTIME.enter();
        Self(Client::try_from(config).unwrap())
    }

    /// GET.
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "application/json", &Value::Null)
    }

    /// DELETE.
    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "application/json", &Value::Null)
    }

    /// POST.
    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.send("POST", path, "application/json", body)
    }

    /// PUT.
    pub fn put(&self, path: &str, body: &Value) -> Reply {
        self.send("PUT", path, "application/json", body)
    }

    /// A JSON merge patch.
    pub fn merge(&self, path: &str, patch: &Value) -> Reply {
        self.send("PATCH", path, "application/merge-patch+json", patch)
    }

    pub(crate) fn send(&self, method: &str, path: &str, content_type: &str, body: &Value) -> Reply {
        let body = if body.is_null() { Body::empty() } else { body.to_string().into_bytes().into() };
        let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, content_type);
        let exchange = async {
            let (head, body) = self.0.send(request.body(body).unwrap()).await?.into_parts();
            let text = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
            Ok::<_, kube::Error>(Reply {
                code: head.status.as_u16(),
                content_type: head.headers.get(header::CONTENT_TYPE).map(text).unwrap_or_default(),
                warnings: head.headers.get_all(header::WARNING).iter().map(text).collect(),
                text: String::from_utf8_lossy(&body.collect().await?.to_bytes()).into(),
            })
        };
        match RUNTIME.block_on(async { tokio::time::timeout(TIMEOUT, exchange).await }) {
            Ok(Ok(reply)) => reply,
            failure => Reply { text: format!("{failure:?}"), ..Reply::default() },
        }
    }
}

impl Reply {
    /// Whether the request succeeded.
    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// The body of a request that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(self.is_ok(), "{} {}", self.code, self.text);
        self.json()
    }

    /// The body, or null if that is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// Whether a webhook refused the request by this rule.
    pub fn is_denied_by(&self, rule: &str) -> bool {
        self.text.contains(&format!("denied the request: {rule}"))
    }

    /// Whether the request succeeded with a warning from this rule.
    pub fn is_warned_by(&self, rule: &str) -> bool {
        self.is_ok() && self.warnings.iter().any(|warning| warning.contains(&format!("\"{rule}")))
    }
}
