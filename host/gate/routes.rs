use std::{
    sync::{Arc, PoisonError, atomic::Ordering},
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::json;
use tokio::time::timeout_at;

use super::{
    Gate,
    body::Refusal,
    review::{Incoming, reply},
};
use crate::checker::{self, Decision};

const JSON: [(axum::http::HeaderName, &str); 1] = [(CONTENT_TYPE, "application/json")];
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) fn router(gate: Gate) -> Router {
    Router::new()
        .route("/validate", post(async |State(gate): State<Gate>, request| gate.admit("validate", request).await))
        .route("/mutate", post(async |State(gate): State<Gate>, request| gate.admit("mutate", request).await))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route(
            "/metrics",
            get(async |State(gate): State<Gate>| ([(CONTENT_TYPE, OPEN_METRICS)], gate.0.metrics.encode())),
        )
        .route("/policies", get(policies))
        .with_state(gate)
}

async fn ready(State(gate): State<Gate>) -> (StatusCode, &'static str) {
    if gate.0.ready.load(Ordering::Relaxed) {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not yet synced, or draining\n")
    }
}

async fn policies(State(gate): State<Gate>) -> impl IntoResponse {
    let errors = gate.0.load_errors.read().unwrap_or_else(PoisonError::into_inner).clone();
    (JSON, json!({"format": 1, "policies": gate.bench().reviewer.lineup().listing(), "errors": errors}).to_string())
}

impl Gate {
    async fn admit(&self, endpoint: &'static str, request: Request) -> Response {
        let started = Instant::now();
        let deadline = started + time_allowed(request.uri().query());
        let (outcome, response) = match self.answer(endpoint == "mutate", request, deadline).await {
            Ok((outcome, reply)) => (outcome, (JSON, reply).into_response()),
            // Without a uid there can be no review in reply, so the registration's failurePolicy decides.
            Err((status, message)) => {
                if let Some(repeats) = self.0.log.admits(status) {
                    tracing::warn!(status = status.as_u16(), repeats, "refused a request: {message}");
                }
                let outcome = if status == StatusCode::SERVICE_UNAVAILABLE { "shed" } else { "malformed" };
                (outcome, (status, message + "\n").into_response())
            }
        };
        self.0.metrics.count_decision(endpoint, outcome, started.elapsed());
        response
    }

    async fn answer(
        &self,
        mutating: bool,
        request: Request,
        deadline: Instant,
    ) -> Result<(&'static str, Vec<u8>), (StatusCode, String)> {
        let body = timeout_at(deadline.into(), self.0.bodies.read(request.into_body())).await;
        let body = body
            .map_err(|_| (StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time".into()))?
            .map_err(refusal)?;
        let malformed = |cause| (StatusCode::BAD_REQUEST, format!("this is not an AdmissionReview: {cause}"));
        let mut incoming = Incoming::parse(&body.bytes).map_err(malformed)?;
        let (uid, kind, bench) = (std::mem::take(&mut incoming.uid), incoming.kind(), self.bench());
        // The objects of a kind that nobody reviews are not even parsed: they may be Secrets.
        let request = match bench.reviewer.reviewers_of(&kind).next() {
            Some(_) => incoming.into_request(&self.0.limits, mutating),
            None => Ok(None),
        };
        let (decision, shed) = match request {
            Ok(None) => (Decision::default(), false),
            Err(_) if mutating => (Decision::default(), false),
            Err(cause) => (bench.reviewer.decide_blind(&kind, &cause), false),
            Ok(Some(request)) => {
                let request = Arc::new(request);
                let (decision, shed) = self.deliberate(bench, request.clone(), deadline).await;
                self.note(&request, &decision);
                (decision, shed)
            }
        };
        let outcome = match (shed, decision.denials.is_empty(), decision.warnings.is_empty()) {
            (true, _, _) => "shed",
            (_, false, _) => "deny",
            (_, _, false) => "warn",
            _ => "allow",
        };
        Ok((outcome, reply(&uid, &decision)))
    }

    fn note(&self, request: &checker::Request, decision: &Decision) {
        for finding in &decision.findings {
            let action = if decision.patch.is_some() {
                "mutate"
            } else if finding.denies {
                "deny"
            } else {
                "warn"
            };
            self.0.metrics.count_finding(finding, action);
            if let Some(repeats) = self.0.log.admits((action, &finding.rule, &finding.object)) {
                let caller = request.caller();
                tracing::info!(action, rule = finding.rule, object = %finding.object, user = caller.user, dry_run = caller.dry_run, repeats, "{}", finding.message);
            }
        }
    }
}

fn refusal(refusal: Refusal) -> (StatusCode, String) {
    match refusal {
        Refusal::TooLarge(limit) => {
            (StatusCode::PAYLOAD_TOO_LARGE, format!("the review is larger than {limit} (`--max-request-size`)"))
        }
        Refusal::Overloaded => (StatusCode::SERVICE_UNAVAILABLE, "too many large reviews are under way".into()),
        Refusal::Broken => (StatusCode::BAD_REQUEST, "the body was cut short".into()),
    }
}

/// The API server sends what is left of its timeout, rounded up to a second. The answer must also travel back.
fn time_allowed(query: Option<&str>) -> Duration {
    let sent = query.into_iter().flat_map(|query| query.split('&')).find_map(|pair| pair.strip_prefix("timeout="));
    let sent =
        sent.and_then(|text| text.parse::<jiff::SignedDuration>().ok()).and_then(|it| Duration::try_from(it).ok());
    let timeout = sent.unwrap_or(Duration::from_secs(10)).clamp(Duration::from_millis(100), Duration::from_secs(30));
    timeout.saturating_sub(Duration::from_millis(1100)).max(timeout / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_due_well_before_the_timeout() {
        let allowed = |query| time_allowed(query).as_millis();
        assert_eq!(
            [Some("timeout=1s"), Some("a=b&timeout=3s"), Some("timeout=9h"), Some("timeout=x"), None].map(allowed),
            [500, 1900, 28_900, 8900, 8900]
        );
    }
}
