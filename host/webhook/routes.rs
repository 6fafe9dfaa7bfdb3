//! The HTTP routes.

use std::{
    ops::ControlFlow,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    extract::{self, Request},
    http::{HeaderName, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use tokio::time::timeout_at;

use super::{body::BodyError, dispatch::Shed, metrics::Answer, probes, state::WebhookState};
use crate::{
    checker::{
        AdmissionRequest, Decision,
        admission::{PolicyResult, Review},
    },
    model::Phase,
};

const JSON: [(HeaderName, &str); 1] = [(CONTENT_TYPE, "application/json")];
const OPEN_METRICS: [(HeaderName, &str); 1] =
    [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];

type State = extract::State<Arc<WebhookState>>;

pub(super) fn router(state: Arc<WebhookState>) -> Router {
    Router::new()
        .route("/validate", post(async |state: State, request| admit(&state, Phase::Validate, request).await))
        .route("/mutate", post(async |state: State, request| admit(&state, Phase::Mutate, request).await))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(async |state: State| probes::readiness(&state)))
        .route("/metrics", get(async |state: State| (OPEN_METRICS, probes::metrics(&state))))
        .route("/policies", get(async |state: State| (JSON, probes::policies(&state).to_string())))
        .with_state(state)
}

/// A request that gets an HTTP error. With no uid there can be no review in reply, so the registration's
/// `failurePolicy` decides.
struct Rejection(StatusCode, String);

async fn admit(state: &WebhookState, phase: Phase, request: Request) -> Response {
    let started = Instant::now();
    let deadline = started + time_allowed(request.uri().query());
    let (answer, response) = match answer(state, phase, request, deadline).await {
        Ok((answer, body)) => (answer, (JSON, body).into_response()),
        Err(Rejection(status, message)) => {
            if let Some(repeats) = state.log_throttle.allow(status) {
                tracing::warn!(status = status.as_u16(), repeats, "refused a request: {message}");
            }
            let answer = if status == StatusCode::SERVICE_UNAVAILABLE { Answer::Shed } else { Answer::Malformed };
            (answer, (status, message + "\n").into_response())
        }
    };
    state.metrics.count_answer(phase, answer, started.elapsed());
    response
}

async fn answer(
    state: &WebhookState,
    phase: Phase,
    request: Request,
    deadline: Instant,
) -> Result<(Answer, Vec<u8>), Rejection> {
    let body = timeout_at(deadline.into(), state.bodies.read(request.into_body()))
        .await
        .map_err(|_| Rejection(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time".into()))?
        .map_err(|error| body_rejection(error, state))?;
    let request = AdmissionRequest::from_json(&body.bytes, &state.limits)
        .map_err(|problem| Rejection(StatusCode::BAD_REQUEST, problem.message))?;
    let (answer, decision) = match state.reviewer.start(&request, phase) {
        ControlFlow::Break(decision) => (Answer::of(&decision), decision),
        ControlFlow::Continue(review) => decide(state, review.into(), deadline).await,
    };
    Ok((answer, decision.to_json(&request)))
}

async fn decide(state: &WebhookState, mut review: Arc<Review>, deadline: Instant) -> (Answer, Decision) {
    let mut was_shed = false;
    loop {
        let (policies, results): (Vec<_>, Vec<_>) =
            state.dispatcher.dispatch(&review, deadline).await.into_iter().unzip();
        was_shed |= results.iter().any(Result::is_err);
        let results = policies.iter().zip(results).map(|(policy, result)| {
            let result = result.unwrap_or_else(|Shed| PolicyResult::failed("too many requests are waiting for it"));
            if let Some(cause) = &result.failure {
                record_failure(state, &review, &policy.name, cause);
            }
            (&**policy, result)
        });
        match review.decide(Vec::from_iter(results)) {
            ControlFlow::Continue(next_round) => review = next_round.into(),
            ControlFlow::Break(decision) => {
                record_findings(state, &review, &decision);
                return (if was_shed { Answer::Shed } else { Answer::of(&decision) }, decision);
            }
        }
    }
}

fn record_failure(state: &WebhookState, review: &Review, policy: &str, cause: &str) {
    state.metrics.count_failure(policy);
    if let Some(repeats) = state.log_throttle.allow(("failure", policy)) {
        tracing::error!(policy, object = %review.write.object.reference(), repeats, "the policy failed: {cause}");
    }
}

fn record_findings(state: &WebhookState, review: &Review, decision: &Decision) {
    let info = &review.write.info;
    for finding in &decision.findings {
        let action = if decision.patch.is_some() {
            "mutate"
        } else if finding.denies {
            "deny"
        } else {
            "warn"
        };
        state.metrics.count_finding(finding, action);
        if let Some(repeats) = state.log_throttle.allow((action, &finding.policy, &finding.rule, &finding.object)) {
            tracing::info!(
                action,
                would_deny = finding.would_deny,
                policy = finding.policy,
                rule = finding.rule,
                object = %finding.object,
                user = info.user,
                dry_run = info.dry_run,
                repeats,
                "{}",
                finding.message
            );
        }
    }
}

fn body_rejection(error: BodyError, state: &WebhookState) -> Rejection {
    match error {
        BodyError::TooLarge => {
            Rejection(StatusCode::PAYLOAD_TOO_LARGE, AdmissionRequest::too_large(&state.limits).message)
        }
        BodyError::Overloaded => {
            Rejection(StatusCode::SERVICE_UNAVAILABLE, "too many large reviews are under way".into())
        }
        BodyError::Truncated => Rejection(StatusCode::BAD_REQUEST, "the body was cut short".into()),
    }
}

/// The API server sends what is left of its timeout, rounded up to a second. The answer must also travel back.
fn time_allowed(query: Option<&str>) -> Duration {
    const MARGIN: Duration = Duration::from_millis(1100);
    let sent = query.and_then(|query| {
        let text = query.split('&').find_map(|pair| pair.strip_prefix("timeout="))?;
        Duration::try_from(text.parse::<jiff::SignedDuration>().ok()?).ok()
    });
    let timeout = sent.unwrap_or(Duration::from_secs(10)).clamp(Duration::from_millis(100), Duration::from_secs(30));
    timeout.saturating_sub(MARGIN).max(timeout / 2)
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
