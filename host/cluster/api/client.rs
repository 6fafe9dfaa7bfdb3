//! The handle to a cluster, and what its clones share.

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use http::{Request, StatusCode, Uri};
use kube::{Client, client::Body};
use tokio::time::timeout;

use super::{
    connector::CONNECT_TIMEOUT, error::ApiError, kubeconfig::ConnectOptions, served::ServedResource,
    transport::Transport,
};
use crate::model::{GroupKind, Problem, ProblemKind};

/// How long after an outage the API server may still be loading its roles and CRDs.
const WARM_UP: Duration = Duration::from_secs(30);

/// A connection to an API server. It is cheap to clone.
#[derive(Clone)]
pub struct Cluster(Arc<Shared>);

struct Shared {
    transport: Arc<Transport>,
    /// Made on first use, because a kube client can only be made inside a tokio runtime.
    client: OnceLock<Client>,
    namespace_filter: Option<Arc<str>>,
    served_versions: Mutex<HashMap<GroupKind, ServedResource>>,
    last_outage: Mutex<Option<Instant>>,
}

impl Cluster {
    /// Reads the configuration, and reads it again whenever its credentials are refused. Nothing is sent yet.
    ///
    /// If the process has no default TLS provider, this installs ring.
    pub async fn new(options: ConnectOptions) -> Result<Self, Problem> {
        let namespace_filter = options.namespace.as_deref().map(Arc::from);
        Ok(Self::with_transport(Transport::from_options(options).await?, namespace_filter))
    }

    /// Uses a client of the embedder's own, which stays in charge of credentials, proxies and TLS.
    ///
    /// No kubeconfig is read, and no TLS provider is installed. Timeouts and retries apply on top of the client's.
    pub fn from_client(client: Client) -> Self {
        Self::with_transport(Transport::from_client(client), None)
    }

    /// As [`Self::new`], and fails within seconds unless the API server answers and accepts the credentials.
    pub async fn connect(options: ConnectOptions) -> Result<Self, Problem> {
        let cluster = Self::new(options).await?;
        let transport = &cluster.0.transport;
        let mut request = Request::new(Body::empty());
        *request.uri_mut() = Uri::from_static("/api");
        let cause = match timeout(CONNECT_TIMEOUT, transport.send_once(request)).await {
            Ok(Ok(response)) if response.status() == StatusCode::UNAUTHORIZED => {
                "it does not accept our credentials".into()
            }
            Ok(Ok(_)) => return Ok(cluster),
            Ok(Err(error)) => ApiError::from(error).to_string(),
            Err(_) => format!("no answer in {CONNECT_TIMEOUT:?}"),
        };
        let server = transport.server().unwrap_or_default();
        Err(Problem::new(ProblemKind::Cluster, format!("cannot reach the cluster at `{server}`: {cause}")))
    }

    fn with_transport(transport: Transport, namespace_filter: Option<Arc<str>>) -> Self {
        Self(Arc::new(Shared {
            transport: Arc::new(transport),
            client: OnceLock::new(),
            namespace_filter,
            served_versions: Mutex::default(),
            last_outage: Mutex::default(),
        }))
    }

    /// The client for every request. Its default namespace is the context's or the pod's.
    pub(crate) fn client(&self) -> &Client {
        self.0.client.get_or_init(|| self.0.transport.clone().into_client())
    }

    /// The namespace to which the user has narrowed the lists.
    pub(super) fn namespace_filter(&self) -> Option<&Arc<str>> {
        self.0.namespace_filter.as_ref()
    }

    /// The version under which each kind was last found.
    pub(super) fn served_versions(&self) -> MutexGuard<'_, HashMap<GroupKind, ServedResource>> {
        self.0.served_versions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes an outage, and counts a refusal soon after one as part of it: an API server that is starting forbids
    /// everything and serves no CRD.
    pub(in crate::cluster) fn mask_during_warm_up(&self, error: ApiError) -> ApiError {
        let mut last_outage = self.0.last_outage.lock().unwrap_or_else(PoisonError::into_inner);
        if matches!(error, ApiError::Unreachable(_)) {
            *last_outage = Some(Instant::now());
        }
        let is_refusal = matches!(error, ApiError::NotServed) || error.has_status(StatusCode::FORBIDDEN);
        if is_refusal && last_outage.is_some_and(|outage| outage.elapsed() < WARM_UP) {
            ApiError::Unreachable("the API server has only just come back, and refuses".into())
        } else {
            error
        }
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster")
            .field("server", &self.0.transport.server())
            .field("namespace", &self.0.namespace_filter)
            .finish_non_exhaustive()
    }
}
