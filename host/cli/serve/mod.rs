//! `plimsoll serve`: the gate, and whatever keeps its policies and objects current.

mod cluster;
mod registration;
mod reload;

use std::{net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use reload::{Reload, Reloader};
use tokio::{
    net::TcpListener,
    sync::{mpsc, watch},
    time::sleep,
};

use super::{
    Exit,
    limits::duration,
    output,
    service::{self, LogFormat},
    settings::Settings,
};
use crate::{
    checker::Checker,
    gate::{self, Certificates, Gate},
    live::{Cluster, Connection},
    model::{Happening, Problem},
    sources,
};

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
    /// The form of the log; $PLIMSOLL_LOG sets its level
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    log_format: LogFormat,
    #[command(flatten)]
    audit: cluster::AuditArgs,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    service::start_logging(args.log_format);
    let files = args.tls_cert.clone().zip(args.tls_key.clone());
    let tls = files.map(|(cert, key)| Certificates::load(cert, key, args.client_ca.clone())).transpose()?.map(Arc::new);
    let (reloader, first) = Reloader::start(&args.settings, args.registry_interval)?;
    let mut checker = Checker::new(first.policies, first.config);
    for notice in &checker.lineup().notices() {
        tracing::warn!("{notice}");
    }
    let uses_cluster = args.objects.is_empty() && (args.connection.is_configured() || !args.plain_http);
    if !uses_cluster {
        read_objects(&args, &mut checker)?;
    }

    let runtime = service::runtime()?;
    let served = runtime.block_on(async {
        let signal = service::stop_signal()?;
        let cluster = if uses_cluster { Some(Cluster::new(args.connection.clone()).await?) } else { None };
        let gate = Gate::with(&checker, args.settings.limits(), cluster.clone().map(cluster::fresh_reader));
        let listener =
            TcpListener::bind(args.listen).await.with_context(|| format!("cannot listen on {}", args.listen))?;
        let address = listener.local_addr()?;
        let reloads = reloader.spawn(gate.clone(), tls.clone())?;
        gate.set_ready(!uses_cluster);

        let (stop, stopping) = watch::channel(false);
        let drain = args.drain.unwrap_or(Duration::from_secs(if uses_cluster { 5 } else { 0 }));
        let draining = gate.clone();
        let server = tokio::spawn(gate::serve(gate.clone(), listener, tls, async move {
            signal.await;
            tracing::info!("draining");
            stop.send_replace(true);
            draining.set_ready(false);
            sleep(drain).await;
        }));
        tracing::info!(%address, "listening");
        let upkeep = async {
            match cluster {
                Some(cluster) => cluster::follow(&args.audit, cluster, checker, &gate, reloads, stopping).await,
                None => follow_files(&args, &gate, reloads).await,
            }
        };
        tokio::select! {
            served = server => served.context("the server stopped"),
            failed = upkeep => failed,
        }
    });
    // A policy that hangs on a blocking thread must not hold the exit up.
    runtime.shutdown_timeout(Duration::from_millis(100));
    served.map(|()| Exit::Clean)
}

/// New policies may want other kinds and fields, so the files are read again for them.
async fn follow_files(args: &Args, gate: &Gate, mut reloads: mpsc::Receiver<Reload>) -> Result<()> {
    while let Some(Reload { policies, config }) = reloads.recv().await {
        let mut checker = Checker::new(policies, config);
        if let Err(problem) = read_objects(args, &mut checker) {
            tracing::error!("{problem}");
        }
        reload::publish(gate, &checker);
    }
    std::future::pending().await
}

fn read_objects(args: &Args, checker: &mut Checker) -> Result<(), Problem> {
    if args.objects.is_empty() {
        tracing::warn!("there is no cluster and no `--objects`, so every lookup is unknown");
    }
    let (lineup, limits) = (checker.lineup().clone(), args.settings.limits());
    let options = sources::Options { wanted: &lineup.wanted, limits: &limits, over_cluster: false, progress: false };
    let mut intake = sources::read(&args.objects, &options, &mut |happening| checker.happen(happening));
    checker.happen(Happening::Settle);
    let last = intake.errors.pop();
    intake.errors.iter().for_each(output::complain);
    last.map_or(Ok(()), Err)
}
