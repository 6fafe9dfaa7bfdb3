//! `cpms/operator-error`.

use plimsoll_sdk::{Context, Finding, Result, Stop};
use serde_json::json;

use super::wording::help_with_safeguard;
use crate::{
    cluster::Cluster,
    json::locate,
    operator::prediction::{Prediction, predict},
    provider::{FieldError, ProviderError},
    rules::{OPERATOR_ERROR, ROLLOUT},
};

/// Predicts the operator's pass. If the pass fails, reports why and returns `None`.
pub(crate) fn predict_or_report<'c>(cluster: &'c Cluster, cx: &mut Context) -> Result<Option<Prediction<'c>>> {
    match predict(cluster) {
        Ok(prediction) => {
            if let Some(reason) = &prediction.undecided {
                cx.undecided(&ROLLOUT, reason);
            }
            Ok(Some(prediction))
        }
        Err(ProviderError::Invalid(error)) => {
            cx.report(finding(cluster, &error));
            Ok(None)
        }
        Err(ProviderError::Undecided(reason)) => Err(Stop::Undecided(reason)),
    }
}

pub(crate) fn finding(cluster: &Cluster, error: &FieldError) -> Finding {
    let finding = OPERATOR_ERROR
        .finding(format!("the operator gives up on this set, because {}", error.cause))
        .note("until that is corrected it replaces no Machine, not even one that is deleted")
        .data(json!({"cause": error.cause, "machine": error.machine.as_ref().map(|machine| &machine.name)}));
    let finding = help_with_safeguard(finding, &cluster.set, error.help);
    let label = "the operator stops here";
    match cluster.machines.iter().find(|machine| Some(&machine.reference) == error.machine.as_deref()) {
        Some(machine) => {
            let path = locate(machine, &error.path).existing;
            let finding = finding.at("/spec/selector", format!("selects {}", machine.short_name()));
            finding.related(&machine.reference, path, label)
        }
        None => finding.at(locate(&cluster.set, &error.path).existing, label),
    }
}
