//! The routes that say how the gate is.

use std::fmt::Write;

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{health::Conditions, state::WebhookState};
use crate::common::text::escape_control;

/// A replica that has been ready stays so when a policy goes wrong, or one bad policy would stop all the others. The
/// lines after the first name what is wrong.
pub(super) fn readiness(state: &WebhookState) -> (StatusCode, String) {
    let (status, mut text) = if state.is_ready() {
        (StatusCode::OK, "ok\n".to_owned())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not yet loaded and synced, or draining\n".to_owned())
    };
    for (name, conditions) in all_conditions(state) {
        for reason in conditions.reasons {
            writeln!(text, "{}", escape_control(&format!("{name}: {reason}"))).unwrap_or_default();
        }
    }
    (status, text)
}

pub(super) fn policies(state: &WebhookState) -> Value {
    let health = state.health();
    let missing = health.missing().map(|(name, conditions)| json!({"name": name, "reasons": conditions.reasons}));
    json!({
        "format": 1,
        "policies": health.states(&state.reviewer),
        "missing": Vec::from_iter(missing),
        "errors": health.load.errors,
        "notices": health.load.notices,
    })
}

pub(super) fn metrics(state: &WebhookState) -> String {
    let load_errors = state.health().load.errors.len();
    state.metrics.encode(&all_conditions(state), load_errors)
}

fn all_conditions(state: &WebhookState) -> Vec<(String, Conditions)> {
    let health = state.health();
    let missing = health.missing().map(|(name, conditions)| (name.to_owned(), conditions));
    missing
        .chain(health.states(&state.reviewer).into_iter().map(|state| (state.status.name, state.conditions)))
        .collect()
}
