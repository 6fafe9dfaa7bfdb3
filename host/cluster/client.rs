//! Talks to the API server. kube supplies the kubeconfig, TLS and credentials; objects stay text, never trees.

use std::{
    collections::HashMap,
    env,
    error::Error,
    fmt::Write,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use http::{Method, Request, Response, StatusCode, header};
use kube::{
    Client, Config,
    client::Body,
    config::{KubeConfigOptions, Kubeconfig},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::time::{sleep, timeout};

use crate::{
    common::json,
    model::{GroupKind, Problem, ProblemKind},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The API server's own limit on a request is a minute.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(65);
/// How long after an outage the API server may still be loading its roles and CRDs.
const WARM_UP: Duration = Duration::from_secs(30);
const MAX_RETRIES: u32 = 10;
const MAX_RETRY_AFTER: u64 = 60;

/// Which cluster, as kubectl would choose it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConnectOptions {
    /// By default `$KUBECONFIG`, `~/.kube/config` or the pod's service account.
    pub kubeconfig: Option<PathBuf>,
    /// By default the kubeconfig's current context.
    pub context: Option<String>,
    /// Read namespaced kinds in this namespace only, unless a policy names its own.
    pub namespace: Option<String>,
}

/// A connection to an API server, which renews its credentials from the kubeconfig. It is cheap to clone.
#[derive(Clone)]
pub struct Cluster(Arc<Shared>);

struct Shared {
    connection: ConnectOptions,
    server: String,
    client: Mutex<Client>,
    /// The `apiVersion` under which each kind was last found.
    versions: Mutex<HashMap<GroupKind, Arc<str>>>,
    last_unreachable: Mutex<Option<Instant>>,
}

/// Why a request failed.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{0}")]
    Unreachable(String),
    #[error("{message}")]
    Refused {
        code: StatusCode,
        message: String,
        /// The answer names an object. A 404 that does not is about the path.
        about_object: bool,
    },
    #[error("the cluster does not serve it")]
    NotServed,
    #[error("{0}")]
    Unusable(String),
}

impl Fault {
    pub fn is(&self, status: StatusCode) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == status)
    }

    /// From the `Status` in a response or a watch event.
    pub(super) fn of_status(code: Option<StatusCode>, body: &[u8]) -> Self {
        #[derive(Default, Deserialize)]
        struct Status {
            code: Option<u16>,
            message: Option<String>,
            details: Option<Value>,
        }
        let status: Status = serde_json::from_slice(body).unwrap_or_default();
        let code =
            code.or_else(|| StatusCode::from_u16(status.code?).ok()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let about_object = status.details.is_some_and(|details| details.get("name").is_some());
        Self::Refused { code, message: status.message.unwrap_or_else(|| code.to_string()), about_object }
    }

    pub(super) fn unreachable(error: &dyn Error) -> Self {
        let root = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
        Self::Unreachable(root.to_string())
    }
}

impl ConnectOptions {
    /// Whether anything points at a cluster.
    pub fn is_configured(&self) -> bool {
        self.has_kubeconfig() || env::var_os("KUBERNETES_SERVICE_HOST").is_some()
    }

    fn has_kubeconfig(&self) -> bool {
        self.kubeconfig.is_some()
            || self.context.is_some()
            || env::var_os("KUBECONFIG").is_some_and(|paths| !paths.is_empty())
            || env::home_dir().is_some_and(|home| home.join(".kube/config").exists())
    }

    async fn client(&self) -> Result<(Client, String), Problem> {
        // Parse errors quote the file, and the file holds credentials.
        let first_line = |error: &dyn Error| error.to_string().lines().next().unwrap_or_default().to_owned();
        let unusable = |error: &dyn Error| {
            Problem::new(ProblemKind::Cluster, format!("cannot use the kubeconfig: {}", first_line(error)))
        };
        let mut config = if self.has_kubeconfig() {
            let file = self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from);
            let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
            let config = Config::from_custom_kubeconfig(file.map_err(|error| unusable(&error))?, &options).await;
            config.map_err(|error| unusable(&error))?
        } else {
            let help = "log in with `oc login`, or name a kubeconfig with `--kubeconfig`";
            Config::incluster()
                .map_err(|_| Problem::new(ProblemKind::Cluster, "no cluster is configured").with_help(help))?
        };
        (config.connect_timeout, config.read_timeout, config.default_retry) = (Some(CONNECT_TIMEOUT), None, false);
        let server =
            config.cluster_url.authority().map(|it| it.as_str().rsplit('@').next().unwrap_or_default().to_owned());
        // An exec plugin runs here, and may wait for a person.
        let client = tokio::task::spawn_blocking(|| Client::try_from(config))
            .await
            .map_err(|error| unusable(&error))?
            .map_err(|error| match error {
                kube::Error::Auth(_) => {
                    Problem::new(ProblemKind::Cluster, "the kubeconfig's credentials or its exec plugin did not work")
                        .with_help("try `oc whoami` with the same kubeconfig")
                }
                error => unusable(&error),
            });
        Ok((client?, server.unwrap_or_default()))
    }
}

impl Cluster {
    /// Reads the configuration. Nothing is sent yet.
    pub async fn new(connection: ConnectOptions) -> Result<Self, Problem> {
        // kube takes the process's provider.
        crate::tls::provider();
        let (client, server) = connection.client().await?;
        let (versions, last_unreachable) = Default::default();
        Ok(Self(Arc::new(Shared { connection, server, client: client.into(), versions, last_unreachable })))
    }

    /// Uses a client of the embedder's own, which is then in charge of credentials and TLS.
    pub fn from_client(client: Client) -> Self {
        let (connection, server, versions, last_unreachable) = Default::default();
        Self(Arc::new(Shared { connection, server, client: client.into(), versions, last_unreachable }))
    }

    /// As [`Self::new`], and fails within seconds unless the API server answers and knows us.
    pub async fn connect(connection: ConnectOptions) -> Result<Self, Problem> {
        let cluster = Self::new(connection).await?;
        let answer = timeout(CONNECT_TIMEOUT, cluster.send_once(&Method::GET, "/api", None)).await;
        let cause = match answer {
            Ok(Ok(response)) if response.status() == StatusCode::UNAUTHORIZED => {
                "it does not accept our credentials".into()
            }
            Ok(Ok(_)) => return Ok(cluster),
            Ok(Err(fault)) => fault.to_string(),
            Err(_) => format!("no answer in {CONNECT_TIMEOUT:?}"),
        };
        Err(Problem::new(ProblemKind::Cluster, format!("cannot reach the cluster at `{}`: {cause}", cluster.0.server)))
    }

    /// The namespace given with `-n`.
    pub(crate) fn chosen_namespace(&self) -> Option<&str> {
        self.0.connection.namespace.as_deref()
    }

    /// The context's or the pod's namespace.
    pub(crate) fn own_namespace(&self) -> String {
        self.client().default_namespace().into()
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Fault> {
        let body = self.request(Method::GET, path, None).await?;
        serde_json::from_str(&body)
            .map_err(|error| Fault::Unusable(format!("its answer is malformed: {}", json::error_message(&error))))
    }

    /// `body` is a content type and JSON.
    pub(crate) async fn request(
        &self,
        method: Method,
        path: &str,
        body: Option<(&str, &Value)>,
    ) -> Result<String, Fault> {
        let body = self.open(method, path, body).await?.collect_bytes();
        let bytes = timeout(REQUEST_TIMEOUT, body).await.map_err(|late| Fault::unreachable(&late))?;
        String::from_utf8(bytes.map_err(|error| Fault::unreachable(&error))?.into())
            .map_err(|error| Fault::Unusable(error.to_string()))
    }

    /// The body of a successful response. It waits as told when throttled, and reads the kubeconfig again when refused.
    pub(super) async fn open(&self, method: Method, path: &str, body: Option<(&str, &Value)>) -> Result<Body, Fault> {
        let (mut retries, mut renewed) = (0, false);
        loop {
            let sent = timeout(REQUEST_TIMEOUT, self.send_once(&method, path, body)).await;
            let response = sent.map_err(|late| Fault::unreachable(&late))??;
            let code = response.status();
            if code.is_success() {
                return Ok(response.into_body());
            }
            let retry_after =
                response.headers().get(header::RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse::<u64>().ok());
            if (code == StatusCode::TOO_MANY_REQUESTS || code.is_server_error() && retry_after.is_some())
                && retries < MAX_RETRIES
            {
                retries += 1;
                sleep(Duration::from_secs(retry_after.unwrap_or(1).min(MAX_RETRY_AFTER))).await;
            } else if code == StatusCode::UNAUTHORIZED && !std::mem::replace(&mut renewed, true) {
                self.renew().await;
            } else {
                let status = timeout(CONNECT_TIMEOUT, response.into_body().collect_bytes()).await;
                return Err(Fault::of_status(Some(code), &status.ok().and_then(Result::ok).unwrap_or_default()));
            }
        }
    }

    /// A context that now points elsewhere is not followed: its objects would mix with those already read.
    pub(super) async fn renew(&self) {
        if self.0.server.is_empty() {
            return;
        }
        if let Some((client, _)) = self.0.connection.client().await.ok().filter(|(_, server)| *server == self.0.server)
        {
            *self.0.client.lock().unwrap_or_else(PoisonError::into_inner) = client;
        }
    }

    async fn send_once(
        &self,
        method: &Method,
        path: &str,
        body: Option<(&str, &Value)>,
    ) -> Result<Response<Body>, Fault> {
        let request = Request::builder().method(method).uri(path).header(header::ACCEPT, "application/json");
        let request = request.header(header::USER_AGENT, concat!("plimsoll/", env!("CARGO_PKG_VERSION")));
        let request = match body {
            Some((content_type, body)) => {
                request.header(header::CONTENT_TYPE, content_type).body(body.to_string().into_bytes().into())
            }
            None => request.body(Body::empty()),
        };
        let request = request.map_err(|error| Fault::Unusable(error.to_string()))?;
        self.client().send(request).await.map_err(|error| Fault::unreachable(&error))
    }

    /// An API server that is starting forbids everything and serves no CRD, so just after an outage neither is believed.
    pub(super) fn doubt(&self, fault: Fault) -> Fault {
        let mut outage = self.0.last_unreachable.lock().unwrap_or_else(PoisonError::into_inner);
        if matches!(fault, Fault::Unreachable(_)) {
            *outage = Some(Instant::now());
        }
        let is_refusal = matches!(fault, Fault::NotServed) || fault.is(StatusCode::FORBIDDEN);
        if is_refusal && outage.is_some_and(|at| at.elapsed() < WARM_UP) {
            Fault::Unreachable("the API server has only just come back, and refuses".into())
        } else {
            fault
        }
    }

    fn client(&self) -> Client {
        self.0.client.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn versions(&self) -> std::sync::MutexGuard<'_, HashMap<GroupKind, Arc<str>>> {
        self.0.versions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Percent-encodes one path segment or query value. A policy chooses names, and must not be able to choose paths.
pub(crate) fn encoded(text: &str) -> String {
    let only_dots = text.bytes().all(|byte| byte == b'.');
    text.bytes().fold(String::new(), |mut out, byte| {
        if byte.is_ascii_alphanumeric() || b"-_".contains(&byte) || byte == b'.' && !only_dots {
            out.push(byte.into())
        } else {
            _ = write!(out, "%{byte:02X}");
        }
        out
    })
}
