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

use super::certificates::Certificates;
use crate::webhook::Gate;

const MAX_CONNECTIONS: usize = 2048;
/// For the handshake, and again for the head of the first request.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
/// Longer than the 90 s for which the API server keeps an idle connection. If we closed first, a review could be sent
/// into the closing connection, fail, and be let through.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_DRAIN_TIME: Duration = Duration::from_secs(10);

/// Serves until `stop`, then lets the requests in flight finish.
pub(super) async fn serve(
    gate: Gate,
    router: Router,
    listener: TcpListener,
    tls: Option<Arc<Certificates>>,
    stop: impl Future<Output = ()>,
) {
    let graceful = GracefulShutdown::new();
    let connection_limit = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let mut stop = std::pin::pin!(stop);
    loop {
        let accepted = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => accepted,
        };
        match (accepted, connection_limit.clone().try_acquire_owned()) {
            (Ok((stream, _)), Ok(permit)) => {
                let connection = accept(gate.clone(), stream, tls.clone(), router.clone(), graceful.watcher());
                tokio::spawn(async move { (connection.await, permit) });
            }
            (Ok(_), Err(_)) => gate.state().metrics.count_shed_connection(),
            // Most likely out of file descriptors, which only waiting can cure.
            (Err(error), _) => {
                if let Some(repeats) = gate.state().log_throttle.allow("accept") {
                    tracing::warn!(repeats, "cannot accept a connection: {error}");
                }
                sleep(Duration::from_millis(50)).await;
            }
        }
    }
    drop(listener);
    drop(timeout(MAX_DRAIN_TIME, graceful.shutdown()).await);
}

async fn accept(gate: Gate, stream: TcpStream, tls: Option<Arc<Certificates>>, router: Router, watcher: Watcher) {
    drop(stream.set_nodelay(true));
    let Some(tls) = tls else { return serve_connection(stream, router, true, watcher).await };
    match timeout(HANDSHAKE_TIMEOUT, tls.acceptor().accept(stream)).await {
        Ok(Ok(stream)) => {
            let is_trusted = !tls.requires_client_certificate() || stream.get_ref().1.peer_certificates().is_some();
            serve_connection(stream, router, is_trusted, watcher).await;
        }
        Ok(Err(error)) => {
            if let Some(repeats) = gate.state().log_throttle.allow("handshake") {
                tracing::warn!(repeats, "a TLS handshake failed: {error}");
            }
        }
        Err(_) => {}
    }
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    router: Router,
    is_trusted: bool,
    watcher: Watcher,
) {
    let routes = TowerToHyperService::new(router);
    let has_request = Arc::new(AtomicBool::new(false));
    let set_has_request = has_request.clone();
    let service = service_fn(move |request: Request<Incoming>| {
        set_has_request.store(true, Ordering::Relaxed);
        let routed = (is_trusted || request.method() == Method::GET).then(|| routes.call(request));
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
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
    let mut connection = std::pin::pin!(watcher.watch(builder.serve_connection(TokioIo::new(stream), service)));
    // A client that sends nothing is dropped soon, and only one that has sent a request may stay idle.
    if timeout(HANDSHAKE_TIMEOUT, &mut connection).await.is_err() && has_request.load(Ordering::Relaxed) {
        drop(connection.await);
    }
}
