//! A small policy host like Gatekeeper. It has its own informers, uncached reads and HTTPS server, and takes from
//! Plimsoll only the sandbox and the checker, with no cargo feature.
//!
//! ```sh
//! cargo run --package embed-host -- 127.0.0.1:8443 TLS_FOLDER POLICY_FOLDER
//! ```
//!
//! It reviews writes at `/validate`, prints findings as they come and go, and swaps in the components that appear in
//! the policy folder.

mod audit;
mod client;
mod informer;
mod server;

use std::{env, path::Path, time::Duration};

use anyhow::{Result, bail};
use plimsoll::{Checker, Config, Loader, Policy, Reviewer, Sandbox};
use tokio::{net::TcpListener, sync::mpsc, task::block_in_place, time::sleep};

use crate::{audit::Auditor, client::ClusterClient};

const RELOAD_INTERVAL: Duration = Duration::from_millis(250);

#[tokio::main]
async fn main() -> Result<()> {
    let Ok([address, tls_folder, policy_folder]) = <[String; 3]>::try_from(Vec::from_iter(env::args().skip(1))) else {
        bail!("usage: embed-host ADDRESS TLS_FOLDER POLICY_FOLDER");
    };
    let mut loader = Loader::new(Sandbox::new()?).bundled()?.path(policy_folder).precompile();
    let loaded = loader.load();
    if let Some(problem) = loaded.errors.first() {
        bail!("{problem}");
    }
    let checker = Checker::new(loaded.policies.clone(), Config::default());
    let reviewer = Reviewer::new(&checker)?;
    let client = ClusterClient::new(kube::Client::try_default().await?);

    let tls = server::load_tls(Path::new(&tls_folder))?;
    let listener = TcpListener::bind(address).await?;
    eprintln!("listening on {}", listener.local_addr()?);

    let (swap_sender, swaps) = mpsc::channel(1);
    tokio::spawn(reload(loader, loaded.policies, swap_sender));
    tokio::spawn(Auditor::new(checker, client.clone()).run(swaps));
    server::serve(listener, tls, reviewer, client).await
}

/// Sends the policies whenever they change. The loader keeps the last good version of a file that stops loading.
async fn reload(mut loader: Loader, mut current: Vec<Policy>, swaps: mpsc::Sender<Vec<Policy>>) -> Result<()> {
    let mut known_errors = Vec::new();
    loop {
        sleep(RELOAD_INTERVAL).await;
        let loaded = block_in_place(|| loader.load());
        for problem in loaded.errors.iter().filter(|problem| !known_errors.contains(*problem)) {
            eprintln!("not loaded: {problem}");
        }
        known_errors = loaded.errors;
        if loaded.policies != current {
            current = loaded.policies;
            swaps.send(current.clone()).await?;
        }
    }
}
