//! `plimsoll serve`.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::Result;

use super::{
    connection::ConnectionArgs,
    exit::Exit,
    limits::duration,
    log::{self, LogFormat},
    runtime,
    settings::PolicyArgs,
};
use crate::{AuditOptions, Cluster, Service};

/// Long enough for a Service to stop sending to a pod that is going.
const DRAIN_DELAY_IN_CLUSTER: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8443")]
    listen: SocketAddr,
    /// The serving certificate chain, in PEM; it is read again when it changes
    #[arg(long, value_name = "FILE", required_unless_present = "plain_http", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Review only for clients with a certificate from this CA; probes and metrics need none
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    client_ca: Option<PathBuf>,
    /// Serve without TLS, which an API server will not accept
    #[arg(long, conflicts_with = "tls_cert")]
    plain_http: bool,
    /// Answer lookups from these files, and use no cluster
    #[arg(long, value_name = "PATH", conflicts_with_all = ["kubeconfig", "context", "namespace"])]
    objects: Vec<PathBuf>,
    /// After SIGTERM, how long to go on accepting connections while the Service forgets this pod [default: 5s with a cluster]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    drain: Option<Duration>,
    /// How often to ask a registry whether a tag has moved
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    registry_interval: Duration,
    /// Also run the cluster's `Policy` objects, and write their status
    #[arg(long, conflicts_with = "objects")]
    policy_objects: bool,
    /// The form of the log; $PLIMSOLL_LOG sets its level
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    log_format: LogFormat,
    #[command(flatten)]
    audit: AuditArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    settings: PolicyArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Audit")]
struct AuditArgs {
    /// Write no Lease, report or Event
    #[arg(long)]
    no_audit: bool,
    /// The gate's own namespace, which has the Lease that elects the auditor [default: the context's or the pod's]
    #[arg(long, value_name = "NAME", env = "POD_NAMESPACE")]
    lease_namespace: Option<String>,
    /// How long the audit waits for a leader that has died
    #[arg(long, value_name = "TIME", default_value = "15s", env = "PLIMSOLL_LEASE_DURATION", value_parser = duration)]
    lease_duration: Duration,
    /// The webhook configurations to compare with what the policies want
    #[arg(long, value_name = "NAME", default_value = "plimsoll")]
    registration: String,
    /// As the leader, keep those configurations current
    #[arg(long, conflicts_with = "no_audit")]
    manage_registration: bool,
    /// Expect no such configurations, since only the audit is wanted
    #[arg(long, conflicts_with = "manage_registration")]
    no_registration: bool,
}

impl AuditArgs {
    fn options(self) -> AuditOptions {
        let mut options = AuditOptions::default();
        options.enabled = !self.no_audit;
        options.lease_namespace = self.lease_namespace;
        options.lease_duration = self.lease_duration;
        options.registration = if self.no_registration { String::new() } else { self.registration };
        options.manages_registration = self.manage_registration;
        options
    }
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let _log = log::start(args.log_format)?;
    let settings = args.settings;
    let registry = settings.registry_options(args.registry_interval);
    let mut loader = settings.loader(&settings.config()?, registry)?;
    let loaded = loader.load();
    // A name may belong to a policy that has not loaded yet, and may later.
    if loaded.errors.is_empty() {
        settings.check_names(&loaded.policies)?;
    }
    let mut service = Service::new(loader, move || settings.config());
    if args.policy_objects {
        service = service.policy_objects(registry);
    }
    if let (Some(certificate), Some(key)) = (args.tls_cert, args.tls_key) {
        service = service.tls(certificate, key, args.client_ca)?;
    }

    let connection = args.connection.options();
    let uses_cluster =
        args.objects.is_empty() && (connection.is_configured() || !args.plain_http || args.policy_objects);
    let runtime = runtime::start()?;
    let result = runtime.block_on(async {
        let service = if uses_cluster {
            let cluster = Cluster::new(connection).await?;
            service.cluster(cluster, args.audit.options()).drain_delay(args.drain.unwrap_or(DRAIN_DELAY_IN_CLUSTER))
        } else {
            service.files(args.objects).drain_delay(args.drain.unwrap_or_default())
        };
        service.run(args.listen, runtime::stop_signal()?).await?;
        Ok(Exit::Clean)
    });
    // A policy that hangs on a blocking thread must not hold the exit up.
    runtime.shutdown_timeout(Duration::from_millis(100));
    result
}
