//! What a MachineConfig shows by itself, where the pools that select it cannot be rendered.

use mco_render::{BaseImages, MachineConfig, Refusal, RefusalKind, Refuser, Rendered};
use plimsoll_sdk::{Context, Finding, Object, Result, Severity};
use serde_json::json;

use super::{refused, rollout};
use crate::{
    kinds::{Config, ROLE},
    operator::{FILE_SIZE_NAME, Operator},
    update::{Failure, Update},
};

/// Returns whether the controller can read it.
pub fn check_valid(config: &Object<Config>, operator: &Operator, cx: &mut Context) -> Result<bool> {
    let Err(refusal) = render(Some(config), operator) else { return Ok(true) };
    let message = format!("the controller would refuse `{}` in any pool: {refusal}", config.name());
    refused::deny_if_asked(finding(message, config, &refusal), cx)?;
    Ok(false)
}

/// Reports what a running Node could not take, unless another config overrides it or the Node has it already.
pub fn check_changes(
    config: &Object<Config>,
    stored: Option<&Object<Config>>,
    operator: &Operator,
    cx: &mut Context,
) -> Result {
    let (Ok(old), Ok(new)) = (render(stored, operator), render(Some(config), operator)) else { return Ok(()) };
    let name = config.name();
    let refusal = match Update::predict(&old, &new, operator) {
        Ok(_) => return Ok(()),
        Err(Failure::Refused(refusal)) => refusal,
        Err(Failure::Oversized(file)) => {
            let reason = format!("`{}` of `{name}` decodes to more than the limit of {} bytes", file.path, file.limit);
            return super::cannot_tell(None, &format!("{reason}; raise it with `--set {FILE_SIZE_NAME}=SIZE`"), cx);
        }
    };
    let proviso = match refusal.kind {
        // An entry that sets only a mode is valid over another config's file.
        RefusalKind::Invalid if refusal.by != Refuser::DaemonApplying => return Ok(()),
        RefusalKind::Unreconcilable => "unless its Nodes were installed with it",
        _ => "unless a later config overrides it",
    };
    let message = format!("`{name}` would degrade a pool, {proviso}: {refusal}");
    cx.report(finding(message, config, &refusal).severity(Severity::Warning));
    Ok(())
}

/// Says what it does to Nodes that lack it, under the release's default policies.
pub fn describe(config: &Object<Config>, operator: &Operator, cx: &mut Context) {
    let (Ok(old), Ok(new), Some(role)) = (render(None, operator), render(Some(config), operator), config.label(ROLE))
    else {
        return;
    };
    if old != new {
        let update = Update::under_way(&old, &new, operator);
        let message = format!("`{}` makes `{role}` Nodes that lack it {}", config.name(), update.verb());
        let finding = rollout::RULE.finding(message).about(config.reference()).severity(Severity::Note);
        let finding =
            finding.help("the input has no pools; `plimsoll plan --live -f` says what it does to your cluster");
        cx.report(finding.data(rollout::data_of(role, &update, json!({"certain": false}))));
    }
}

fn render(config: Option<&Object<Config>>, operator: &Operator) -> Result<Rendered, Refusal> {
    let config = config.map(|config| MachineConfig::from_object(&config.0, operator.release)).transpose()?;
    Rendered::merge(&config, &BaseImages::default(), operator.release)
}

fn finding(message: String, config: &Object<Config>, refusal: &Refusal) -> Finding {
    let finding = refused::describe(message, config.label(ROLE), refusal).about(config.reference());
    match refusal.origin.as_ref().filter(|origin| config.0.pointer(&origin.pointer).is_some()) {
        Some(origin) => finding.at(&*origin.pointer, "refused"),
        None => finding,
    }
}
