//! Accepts connections, and drains them when told to stop.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use axum::{
    Router,
    http::{Method, Request, StatusCode},
    response::IntoResponse,
};
use hyper::{
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::{GracefulShutdown, Watcher},
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};

use super::{Certificates, Gate};

const MOST_CONNECTIONS: usize = 2048;
/// For the handshake, and again for the head of the first request.
const TO_INTRODUCE: Duration = Duration::from_secs(5);
/// Longer than the 90 s for which the API server keeps an idle connection. If we closed first, a review could be sent
/// into the closing connection, fail, and be let through.
const IDLE: Duration = Duration::from_secs(120);
const LONGEST_DRAIN: Duration = Duration::from_secs(10);

/// Serves until `stop`, then lets the requests in flight finish.
pub(crate) async fn serve(
    gate: Gate,
    listener: TcpListener,
    tls: Option<Arc<Certificates>>,
    stop: impl Future<Output = ()>,
) {
    let (router, graceful, room) = (gate.router(), GracefulShutdown::new(), Arc::new(Semaphore::new(MOST_CONNECTIONS)));
    let mut stop = std::pin::pin!(stop);
    loop {
        let accepted = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => accepted,
        };
        match (accepted, room.clone().try_acquire_owned()) {
            (Ok((stream, _)), Ok(place)) => {
                let connection = connect(gate.clone(), stream, tls.clone(), router.clone(), graceful.watcher());
                tokio::spawn(async move { (connection.await, place) });
            }
            (Ok(_), Err(_)) => gate.0.metrics.count_decision("validate", "shed", Duration::ZERO),
            // Most likely out of file descriptors, which only waiting can cure.
            (Err(error), _) => {
                if let Some(repeats) = gate.0.log.admits("accept") {
                    tracing::warn!(repeats, "cannot accept a connection: {error}");
                }
                sleep(Duration::from_millis(50)).await;
            }
        }
    }
    drop(listener);
    drop(timeout(LONGEST_DRAIN, graceful.shutdown()).await);
}

async fn connect(gate: Gate, stream: TcpStream, tls: Option<Arc<Certificates>>, router: Router, watcher: Watcher) {
    drop(stream.set_nodelay(true));
    let Some(tls) = tls else { return converse(stream, router, true, watcher).await };
    match timeout(TO_INTRODUCE, tls.acceptor().accept(stream)).await {
        Ok(Ok(stream)) => {
            let trusted = !tls.requires_clients() || stream.get_ref().1.peer_certificates().is_some();
            converse(stream, router, trusted, watcher).await;
        }
        Ok(Err(error)) => {
            if let Some(repeats) = gate.0.log.admits("handshake") {
                tracing::warn!(repeats, "a TLS handshake failed: {error}");
            }
        }
        Err(_) => {}
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    router: Router,
    trusted: bool,
    watcher: Watcher,
) {
    let (routes, spoke) = (TowerToHyperService::new(router), Arc::new(AtomicBool::new(false)));
    let heard = spoke.clone();
    let service = service_fn(move |request: Request<Incoming>| {
        heard.store(true, Ordering::Relaxed);
        let routed = (trusted || request.method() == Method::GET).then(|| routes.call(request));
        async move {
            match routed {
                Some(routed) => routed.await,
                None => {
                    Ok::<_, Infallible>((StatusCode::FORBIDDEN, "a client certificate is required\n").into_response())
                }
            }
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE);
    let mut connection = std::pin::pin!(watcher.watch(builder.serve_connection(TokioIo::new(stream), service)));
    if timeout(TO_INTRODUCE, &mut connection).await.is_err() && spoke.load(Ordering::Relaxed) {
        drop(connection.await);
    }
}
