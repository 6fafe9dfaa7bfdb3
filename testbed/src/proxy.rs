//! An HTTP proxy, of the sort that `HTTPS_PROXY` names.

use std::{
    io,
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};

use crate::{cluster::Cluster, runtime::RUNTIME};

/// Tunnels every `CONNECT` to one API server, whichever host it names.
pub struct Proxy {
    /// Where it listens.
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
    listener: JoinHandle<()>,
}

impl Proxy {
    /// Starts to listen.
    pub fn to(cluster: &Cluster) -> Self {
        let socket = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = socket.local_addr().unwrap();
        let server = cluster.address;
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let shared = requests.clone();
        let listener = RUNTIME.spawn(async move {
            let mut tunnels = JoinSet::new();
            while let Ok((client, _)) = socket.accept().await {
                tunnels.spawn(tunnel(client, server, shared.clone()));
            }
        });
        Self { address, requests, listener }
    }

    /// Each request since the last call, with its headers.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

async fn tunnel(mut client: TcpStream, server: SocketAddr, requests: Arc<Mutex<Vec<String>>>) -> io::Result<()> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(client.read_u8().await?.into());
    }
    requests.lock().unwrap().push(head);
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    copy_bidirectional(&mut client, &mut TcpStream::connect(server).await?).await.map(drop)
}
