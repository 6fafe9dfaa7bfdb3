//! Puts the service's parts together, and runs them until it is told to stop.

use std::{fmt, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use tokio::{net::TcpListener, sync::watch, time::sleep};

use super::{
    certificates::Certificates,
    findings, listener,
    objects::{self, ObjectSource},
    options::{AuditOptions, DEFAULT_NAMESPACE},
    reload::{ConfigReader, Reloader, Sources},
    widening::WatchRights,
    with_cluster::ClusterLoop,
    with_files,
};
use crate::{
    checker::Checker,
    cluster::{Cluster, mirror},
    loader::{Loader, RegistryOptions},
    model::{Problem, ProblemKind},
    policy::Config,
    webhook::Gate,
};

/// A whole policy host: an admission webhook whose policies, configuration and certificate are reloaded as they change.
/// Beside a cluster it also watches and audits. It logs through `tracing`.
#[must_use]
pub struct Service {
    loader: Loader,
    read_config: ConfigReader,
    certificates: Option<Arc<Certificates>>,
    objects: Objects,
    /// How the modules of `Policy` objects are pulled, if those are run.
    policy_objects: Option<RegistryOptions>,
    drain_delay: Duration,
}

/// Where lookups are answered from.
enum Objects {
    Files(Vec<PathBuf>),
    Cluster(Cluster, AuditOptions),
}

impl Service {
    /// A service on plain HTTP, with no objects to look up. `read_config` is called several times a second.
    pub fn new(loader: Loader, read_config: impl Fn() -> Result<Config, Problem> + Send + 'static) -> Self {
        Self {
            loader: loader.precompile(),
            read_config: Box::new(read_config),
            certificates: None,
            objects: Objects::Files(Vec::new()),
            policy_objects: None,
            drain_delay: Duration::ZERO,
        }
    }

    /// Serves TLS from these PEM files. With `client_ca`, only clients with a certificate from it get reviews.
    pub fn tls(self, certificate: PathBuf, key: PathBuf, client_ca: Option<PathBuf>) -> Result<Self, Problem> {
        Ok(Self { certificates: Some(Certificates::load(certificate, key, client_ca)?.into()), ..self })
    }

    /// Answers lookups from a cluster. The service is ready once its policies have loaded and the first lists have
    /// been judged.
    pub fn cluster(self, cluster: Cluster, audit: AuditOptions) -> Self {
        Self { objects: Objects::Cluster(cluster, audit), ..self }
    }

    /// Also runs the [cluster](Self::cluster)'s `Policy` objects, and writes their status.
    pub fn policy_objects(self, registry: RegistryOptions) -> Self {
        Self { policy_objects: Some(registry), ..self }
    }

    /// Answers lookups from files, in place of a cluster.
    pub fn files(self, paths: Vec<PathBuf>) -> Self {
        Self { objects: Objects::Files(paths), ..self }
    }

    /// How long to go on accepting connections after being told to stop, while a Kubernetes Service forgets this pod.
    pub fn drain_delay(self, drain_delay: Duration) -> Self {
        Self { drain_delay, ..self }
    }

    /// Serves on tokio until `stop`, and then lets the requests in flight finish.
    pub async fn run(
        self,
        address: SocketAddr,
        stop: impl Future<Output = ()> + Send + 'static,
    ) -> Result<(), Problem> {
        let limits = self.loader.limits();
        let (policy_objects, rights, own_namespace) = match &self.objects {
            Objects::Cluster(cluster, audit) => {
                let mirrored =
                    self.policy_objects.map(|registry| (mirror(cluster.clone(), objects::resource()), registry));
                (mirrored, Some(WatchRights::new(cluster.clone(), audit.own_namespace())), audit.own_namespace())
            }
            Objects::Files(_) => (None, None, DEFAULT_NAMESPACE),
        };
        let reloader = Reloader::new(Sources {
            loader: self.loader,
            read_config: self.read_config,
            certificates: self.certificates.clone(),
            objects: policy_objects.clone().map(|(mirrored, registry)| ObjectSource::new(mirrored, registry)),
            rights,
            own_namespace: own_namespace.into(),
        })?;
        let mut checker = Checker::of(reloader.policies());
        let reports = watch::Sender::new(None);
        let (gate, further_routes) = match &self.objects {
            Objects::Cluster(cluster, _) => {
                let gate = Gate::builder(&checker).limits(limits).reader(cluster.clone()).build()?;
                (gate, findings::router(cluster.clone(), reports.subscribe()))
            }
            Objects::Files(paths) => {
                with_files::read_objects(paths, limits, &mut checker)?;
                (Gate::builder(&checker).limits(limits).build()?, axum::Router::new())
            }
        };
        let cannot_listen = |error| Problem::new(ProblemKind::System, format!("cannot listen on {address}: {error}"));
        let socket = TcpListener::bind(address).await.map_err(cannot_listen)?;
        let address = socket.local_addr().map_err(cannot_listen)?;
        let reloads = reloader.spawn(&gate)?;
        gate.set_ready(matches!(self.objects, Objects::Files(_)) && !gate.state().health().load.is_incomplete);

        let (set_stopping, stopping) = watch::channel(false);
        let drained = drain(stop, gate.clone(), set_stopping, self.drain_delay);
        let router = gate.router().merge(further_routes);
        let server = tokio::spawn(listener::serve(gate.clone(), router, socket, self.certificates, drained));
        tracing::info!(%address, "listening");
        let keep_current = async {
            match self.objects {
                Objects::Cluster(cluster, options) => {
                    if let Some((mirrored, _)) = policy_objects {
                        tokio::spawn(objects::write_statuses(
                            cluster.clone(),
                            gate.clone(),
                            mirrored,
                            stopping.clone(),
                        ));
                    }
                    ClusterLoop { cluster, options, gate, reports, stopping }.run(checker, reloads).await
                }
                Objects::Files(paths) => with_files::run(&paths, limits, checker, &gate, reloads, stopping).await,
            }
        };
        tokio::select! {
            served = server => {
                served.map_err(|error| Problem::new(ProblemKind::System, format!("the server stopped: {error}")))
            }
            result = keep_current => result,
        }
    }
}

async fn drain(stop: impl Future<Output = ()>, gate: Gate, set_stopping: watch::Sender<bool>, delay: Duration) {
    stop.await;
    tracing::info!("draining");
    set_stopping.send_replace(true);
    gate.set_ready(false);
    sleep(delay).await;
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service").field("loader", &self.loader).finish_non_exhaustive()
    }
}
