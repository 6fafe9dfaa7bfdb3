//! What happens to every request on its way: timeouts, retries, and new credentials after a 401.
//!
//! kube's own retry layer is not used. It never reads the kubeconfig again, waits for as long as any `Retry-After`
//! says, and retries a 503 that has none for minutes, when the caller should report an outage.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use futures::{Stream, stream};
use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame};
use kube::{Client, client::Body};
use tokio::time::{sleep, timeout};
use tower::BoxError;

use super::{
    connector,
    error::CREDENTIALS_FAILED,
    kubeconfig::{ConnectOptions, unusable_kubeconfig},
};
use crate::model::{Problem, ProblemKind};

/// The API server ends a request, and each of our watches, after a minute. A connection silent for longer is dead.
const IDLE_TIMEOUT: Duration = Duration::from_secs(70);
const MAX_RETRIES: u32 = 10;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
const DEFAULT_RETRY_AFTER: Duration = Duration::from_secs(1);

pub(super) struct Transport {
    client: Mutex<Client>,
    /// `None` for an embedder's client, which renews its own credentials.
    source: Option<ClientSource>,
}

/// What a client was built from.
struct ClientSource {
    options: ConnectOptions,
    /// The API server's host and port.
    server: String,
}

impl Transport {
    pub async fn from_options(options: ConnectOptions) -> Result<Self, Problem> {
        let (client, server) = load_client(options.clone()).await?;
        Ok(Self { client: Mutex::new(client), source: Some(ClientSource { options, server }) })
    }

    pub fn from_client(client: Client) -> Self {
        Self { client: Mutex::new(client), source: None }
    }

    /// The API server's host and port. kube does not tell those of an embedder's client.
    pub fn server(&self) -> Option<&str> {
        self.source.as_ref().map(|source| source.server.as_str())
    }

    /// A client whose requests all pass through this transport.
    pub fn into_client(self: Arc<Self>) -> Client {
        let namespace = self.current_client().default_namespace().to_owned();
        let service = tower::service_fn(move |request| {
            let transport = self.clone();
            async move {
                let response = transport.send_with_retries(request).await?;
                Ok::<_, BoxError>(response.map(|body| StreamBody::new(frames_until_idle(body))))
            }
        });
        Client::new(service, namespace)
    }

    pub async fn send_once(&self, mut request: Request<Body>) -> kube::Result<Response<Body>> {
        let headers = request.headers_mut();
        headers.entry(header::ACCEPT).or_insert(HeaderValue::from_static("application/json"));
        headers.insert(header::USER_AGENT, HeaderValue::from_static(concat!("plimsoll/", env!("CARGO_PKG_VERSION"))));
        self.current_client().send(request).await
    }

    async fn send_with_retries(&self, request: Request<Body>) -> Result<Response<Body>, BoxError> {
        let (head, body) = request.into_parts();
        let body = body.collect_bytes().await?;
        let mut retries = 0;
        let mut has_reloaded = false;
        loop {
            let request = Request::from_parts(head.clone(), Body::from(body.clone()));
            let response = timeout(IDLE_TIMEOUT, self.send_once(request)).await??;
            if let Some(delay) = retry_delay(&response)
                && retries < MAX_RETRIES
            {
                retries += 1;
                sleep(delay).await;
            } else if response.status() == StatusCode::UNAUTHORIZED && !has_reloaded {
                has_reloaded = true;
                self.reload_credentials().await;
            } else {
                return Ok(response);
            }
        }
    }

    /// A context that now names another server is not followed, since its objects would mix with those already read.
    async fn reload_credentials(&self) {
        if let Some(source) = &self.source
            && let Ok((client, server)) = load_client(source.options.clone()).await
            && server == source.server
        {
            *self.client.lock().unwrap_or_else(PoisonError::into_inner) = client;
        }
    }

    fn current_client(&self) -> Client {
        self.client.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// A client, and its server's host and port. It is built on a blocking thread, since an exec plugin may prompt the user.
async fn load_client(options: ConnectOptions) -> Result<(Client, String), Problem> {
    let load = move || {
        let config = options.load()?;
        let authority = config.cluster_url.authority().map_or("", |authority| authority.as_str());
        let server = authority.rsplit_once('@').map_or(authority, |(_password, server)| server).to_owned();
        match connector::client(&config) {
            Ok(client) => Ok((client, server)),
            Err(error) if matches!(error.downcast_ref(), Some(kube::Error::Auth(_))) => {
                Err(Problem::new(ProblemKind::Cluster, CREDENTIALS_FAILED)
                    .with_help("try `oc whoami` with the same kubeconfig"))
            }
            Err(error) => Err(unusable_kubeconfig(&*error)),
        }
    };
    tokio::task::spawn_blocking(load).await.map_err(|error| unusable_kubeconfig(&error))?
}

/// How long to wait before sending a request again, if the response asks for that.
fn retry_delay(response: &Response<Body>) -> Option<Duration> {
    let seconds = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let retry_after = seconds.map(|seconds| Duration::from_secs(seconds).min(MAX_RETRY_AFTER));
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => Some(retry_after.unwrap_or(DEFAULT_RETRY_AFTER)),
        status if status.is_server_error() => retry_after,
        _ => None,
    }
}

/// A body's frames, ending in an error if the next one takes longer than [`IDLE_TIMEOUT`].
fn frames_until_idle(body: Body) -> impl Stream<Item = Result<Frame<Bytes>, BoxError>> {
    stream::try_unfold(body, |mut body| async move {
        let frame = timeout(IDLE_TIMEOUT, body.frame()).await?.transpose()?;
        Ok(frame.map(|frame| (frame, body)))
    })
}
