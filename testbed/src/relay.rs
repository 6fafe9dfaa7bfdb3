//! A proxy that injects network faults between a client and the API server.

use std::{
    io,
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};
use tokio_rustls::TlsConnector;

use crate::{cluster::Cluster, runtime::RUNTIME};

/// Forwards plain HTTP to the API server, until it is cut, throttled or stalled.
pub struct Relay {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
    listener: JoinHandle<()>,
}

#[derive(Default)]
struct State {
    connections: JoinSet<io::Result<()>>,
    cut: bool,
    stalls_watches: bool,
    retry_after: Option<u32>,
    /// When each request came, and its target.
    requests: Vec<(Instant, String)>,
}

impl State {
    /// Records a request, and returns the `Retry-After` to refuse it with, if any.
    fn record(&mut self, request_line: String) -> Option<u32> {
        self.requests.push((Instant::now(), request_line));
        self.retry_after
    }
}

impl Relay {
    /// Starts to listen.
    pub fn to(cluster: &Cluster) -> Self {
        let tls = cluster.authority.client_config();
        let socket = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = socket.local_addr().unwrap();
        let server = cluster.address;
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let listener = RUNTIME.spawn(async move {
            while let Ok((client, _)) = socket.accept().await {
                let mut state = shared.lock().unwrap();
                if !state.cut {
                    state.connections.spawn(forward(client, server, tls.clone().into(), shared.clone()));
                }
            }
        });
        Self { address, state, listener }
    }

    /// The server to put in a kubeconfig.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Drops every connection, and each new one until [`Self::restore`].
    pub fn cut(&self) {
        let mut state = self.state.lock().unwrap();
        state.cut = true;
        state.connections.abort_all();
    }

    /// Answers each request with 429 and this `Retry-After` until [`Self::restore`].
    pub fn throttle(&self, seconds: u32) {
        self.state.lock().unwrap().retry_after = Some(seconds);
    }

    /// Holds back the events of every watch until [`Self::restore`], so that caches go stale. Other requests pass.
    pub fn stall_watches(&self) {
        self.state.lock().unwrap().stalls_watches = true;
    }

    /// Forwards everything again.
    pub fn restore(&self) {
        let mut state = self.state.lock().unwrap();
        state.cut = false;
        state.stalls_watches = false;
        state.retry_after = None;
    }

    /// When each request so far came, with its method and target.
    pub fn requests(&self) -> Vec<(Instant, String)> {
        self.state.lock().unwrap().requests.clone()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.listener.abort();
        self.cut();
    }
}

async fn forward(mut client: TcpStream, to: SocketAddr, tls: TlsConnector, state: Arc<Mutex<State>>) -> io::Result<()> {
    let mut server = tls.connect(to.ip().into(), TcpStream::connect(to).await?).await?;
    let mut request = vec![0; 64 << 10];
    let mut response = vec![0; 64 << 10];
    let mut is_watch = false;
    loop {
        tokio::select! {
            read = client.read(&mut request) => {
                let bytes @ [_, ..] = &request[..read?] else { return Ok(()) };
                if let Some(request_line) = request_line(bytes) {
                    is_watch = request_line.contains("watch=");
                    let retry_after = state.lock().unwrap().record(request_line);
                    if let Some(seconds) = retry_after {
                        let head = "HTTP/1.1 429 Too Many Requests\r\nContent-Length: 0\r\nConnection: close";
                        return client.write_all(format!("{head}\r\nRetry-After: {seconds}\r\n\r\n").as_bytes()).await;
                    }
                }
                server.write_all(bytes).await?;
                server.flush().await?;
            }
            read = server.read(&mut response) => {
                let bytes @ [_, ..] = &response[..read?] else { return Ok(()) };
                while is_watch && state.lock().unwrap().stalls_watches {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
                client.write_all(bytes).await?;
            }
        }
    }
}

/// The method and target, if these bytes start a request. On loopback a request line always arrives in one read.
fn request_line(bytes: &[u8]) -> Option<String> {
    Some(String::from_utf8_lossy(bytes).lines().next()?.strip_suffix(" HTTP/1.1")?.into())
}
