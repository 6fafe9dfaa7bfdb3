//! The validating webhook.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use hyper::server::conn::http1;
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use plimsoll::{AdmissionRequest, Limits, Phase, Reviewer};
use tokio::net::TcpListener;
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use crate::client::ClusterClient;

/// Reads `tls.crt` and `tls.key`, as a TLS Secret has them.
pub fn load_tls(folder: &Path) -> Result<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(folder.join("tls.crt")).context("cannot read tls.crt")?;
    let key = PrivateKeyDer::from_pem_file(folder.join("tls.key")).context("cannot read tls.key")?;
    #[allow(deprecated, reason = "the provider that has post-quantum key exchange needs a far heavier build")]
    let config = ServerConfig::builder_with_provider(ring::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain.collect::<Result<_, _>>()?, key)?;
    Ok(Arc::new(config).into())
}

pub async fn serve(listener: TcpListener, tls: TlsAcceptor, reviewer: Reviewer, client: ClusterClient) -> Result<()> {
    let body_limit = DefaultBodyLimit::max(Limits::default().request_size.0.try_into()?);
    let routes = Router::new().route("/validate", post(validate)).layer(body_limit).with_state((reviewer, client));
    loop {
        let (stream, _) = listener.accept().await?;
        let (tls, service) = (tls.clone(), TowerToHyperService::new(routes.clone()));
        tokio::spawn(async move {
            stream.set_nodelay(true)?;
            let stream = TokioIo::new(tls.accept(stream).await?);
            anyhow::Ok(http1::Builder::new().serve_connection(stream, service).await?)
        });
    }
}

async fn validate(State((reviewer, client)): State<(Reviewer, ClusterClient)>, body: Bytes) -> Response {
    let request = match AdmissionRequest::from_json(&body, &Limits::default()) {
        Ok(request) => request,
        Err(problem) => return (StatusCode::BAD_REQUEST, problem.to_string()).into_response(),
    };
    let decision = reviewer.review_with(&request, Phase::Validate, &client).await;
    ([(header::CONTENT_TYPE, "application/json")], decision.to_json(&request)).into_response()
}
