//! HTTP to one repository of a registry, with the authentication that the registry asks for.

use std::{cell::RefCell, sync::Arc, time::Duration};

use http::{Method, StatusCode, header};
use http_auth::ChallengeRef;
use reqwest::{Proxy, RequestBuilder, Response, Url};
use rustls::ClientConfig;
use serde::Deserialize;

use super::{address::Address, credentials::Login, failure::Failure};
use crate::net::{
    proxy::ProxyRules,
    tls::{self, Verifier},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(60);
/// For a token or an error message.
const MAX_SMALL_BODY: u64 = 1 << 20;

pub(super) struct Client<'a> {
    http: reqwest::Client,
    /// `SCHEME://HOST/v2/REPOSITORY/`.
    base: Url,
    /// What a token must allow.
    scope: String,
    login: &'a Login,
    authorization: RefCell<Authorization>,
}

enum Authorization {
    None,
    Basic,
    Bearer(String),
}

impl<'a> Client<'a> {
    /// `actions` is `pull` or `pull,push`.
    pub fn new(scheme: &str, address: &Address, actions: &str, login: &'a Login) -> Result<Self, Failure> {
        let base = format!("{scheme}://{}/v2/{}/", address.api_host(), address.repository());
        Ok(Self {
            http: http_client()?,
            base: base.parse().map_err(|error| Failure::Other(format!("its host is not valid ({error})")))?,
            scope: format!("repository:{}:{actions}", address.repository()),
            login,
            authorization: Authorization::None.into(),
        })
    }

    /// `path` is relative to the repository, unless it is a location that the registry gave.
    pub fn url(&self, path: &str) -> Result<Url, Failure> {
        self.base.join(path).map_err(|_| Failure::Other("the registry gives a location that is not a URL".into()))
    }

    /// Sends a request, and once more if the registry asks for authentication. Any status but a success is a failure.
    pub async fn send(
        &self,
        method: Method,
        url: Url,
        build: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, Failure> {
        // Uploads and downloads may be handed to a storage service, which must neither see nor ask for the login.
        let is_registry = |url: &Url| url.origin() == self.base.origin();
        let request = || {
            let request = build(self.http.request(method.clone(), url.clone()));
            if is_registry(&url) { self.authorize(request) } else { request }
        };
        let mut response = request().send().await?;
        if response.status() == StatusCode::UNAUTHORIZED && is_registry(response.url()) {
            let authorization = self.answer_challenge(&response).await?;
            self.authorization.replace(authorization);
            response = request().send().await?;
        }
        self.require_success(response).await
    }

    fn authorize(&self, request: RequestBuilder) -> RequestBuilder {
        match &*self.authorization.borrow() {
            Authorization::None => request,
            Authorization::Basic => self.with_login(request),
            Authorization::Bearer(token) => request.bearer_auth(token),
        }
    }

    fn with_login(&self, request: RequestBuilder) -> RequestBuilder {
        match &self.login.credentials {
            Some((user, password)) => request.basic_auth(user, Some(password)),
            None => request,
        }
    }

    async fn answer_challenge(&self, response: &Response) -> Result<Authorization, Failure> {
        let headers = response.headers().get_all(header::WWW_AUTHENTICATE).iter();
        let challenges = headers.filter_map(|value| http_auth::parse_challenges(value.to_str().ok()?).ok());
        match challenges.flatten().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer")) {
            Some(challenge) => self.fetch_token(&challenge).await.map(Authorization::Bearer),
            None => Ok(Authorization::Basic),
        }
    }

    async fn fetch_token(&self, challenge: &ChallengeRef<'_>) -> Result<String, Failure> {
        /// Token services use either name.
        #[derive(Deserialize)]
        struct Reply {
            token: Option<String>,
            access_token: Option<String>,
        }

        let parameter = |wanted: &str| {
            let found = challenge.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
            found.map(|(_, value)| value.to_unescaped())
        };
        let realm = parameter("realm").and_then(|realm| Url::parse(&realm).ok());
        let mut url = realm.ok_or_else(|| Failure::Other("the registry names no token service".into()))?;
        url.query_pairs_mut().append_pair("scope", &self.scope);
        if let Some(service) = parameter("service") {
            url.query_pairs_mut().append_pair("service", &service);
        }
        let response = self.require_success(self.with_login(self.http.get(url)).send().await?).await?;
        let body = read_body(response, MAX_SMALL_BODY).await?.unwrap_or_default();
        let token = serde_json::from_slice::<Reply>(&body).ok().and_then(|reply| reply.token.or(reply.access_token));
        token.ok_or_else(|| Failure::Unreachable("its token service gives no token".into()))
    }

    async fn require_success(&self, response: Response) -> Result<Response, Failure> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = read_body(response, MAX_SMALL_BODY).await.ok().flatten().unwrap_or_default();
        Err(Failure::of_response(status, &body, &self.login.origin))
    }
}

/// `None` as soon as the body is longer than `limit`.
pub(super) async fn read_body(mut response: Response, limit: u64) -> Result<Option<Vec<u8>>, Failure> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() as u64 > limit {
            return Ok(None);
        }
    }
    Ok(Some(body))
}

fn http_client() -> Result<reqwest::Client, Failure> {
    let unusable = |error: rustls::Error| Failure::Other(format!("cannot set up TLS: {error}"));
    let tls = ClientConfig::builder_with_provider(tls::provider())
        .with_safe_default_protocol_versions()
        .map_err(unusable)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier::system().map_err(unusable)?))
        .with_no_client_auth();
    let rules = ProxyRules::from_env();
    let proxy = Proxy::custom(move |url| rules.proxy_for(&url.as_str().parse().ok()?).map(str::to_owned));
    let builder = reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .proxy(proxy)
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
        .user_agent(concat!("plimsoll/", env!("CARGO_PKG_VERSION")));
    Ok(builder.build()?)
}
