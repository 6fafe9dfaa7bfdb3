//! The route `/findings`: the audit's whole report, for callers whom the cluster's RBAC allows to get that path.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use tokio::sync::{Semaphore, watch};

use crate::{cluster::Cluster, model::Report};

const PATH: &str = "/findings";
/// Each call costs two requests to the API server, whoever makes it.
const MAX_CONCURRENT_CALLS: usize = 4;

struct Findings {
    cluster: Cluster,
    reports: watch::Receiver<Option<Arc<Report>>>,
    calls: Semaphore,
}

pub(super) fn router(cluster: Cluster, reports: watch::Receiver<Option<Arc<Report>>>) -> Router {
    let findings = Findings { cluster, reports, calls: Semaphore::new(MAX_CONCURRENT_CALLS) };
    Router::new().route(PATH, get(answer)).with_state(Arc::new(findings))
}

async fn answer(
    State(findings): State<Arc<Findings>>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, (StatusCode, &'static str)> {
    let unauthorized = (StatusCode::UNAUTHORIZED, "a bearer token of this cluster is required\n");
    let authorization = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let (_, token) = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or(unauthorized)?;
    let _permit =
        findings.calls.try_acquire().map_err(|_| (StatusCode::TOO_MANY_REQUESTS, "too many calls are under way\n"))?;
    match findings.cluster.may_get_path(token.trim(), PATH).await {
        Ok(Some(true)) => {}
        Ok(Some(false)) => return Err((StatusCode::FORBIDDEN, "the role `plimsoll-findings-reader` is required\n")),
        Ok(None) => return Err(unauthorized),
        Err(error) => {
            tracing::debug!("cannot review a token: {error}");
            return Err((
                StatusCode::SERVICE_UNAVAILABLE,
                "the gate cannot review tokens: the API server is away, or its RBAC is old\n",
            ));
        }
    }
    let report = findings
        .reports
        .borrow()
        .clone()
        .ok_or((StatusCode::SERVICE_UNAVAILABLE, "the first audit has not ended\n"))?;
    Ok(([(header::CONTENT_TYPE, "application/json")], serde_json::to_vec(&*report).unwrap_or_default()))
}
