//! A change that the operator, a generator or the daemon would refuse.

use mco_render::{Refusal, RefusalKind, Refuser};
use openshift::words::short_list;
use plimsoll_sdk::{Context, Finding, Object, Parameter, Result, Rule, Severity};
use serde_json::json;

use crate::{
    forecast::Forecast,
    kinds::{Config, Pool},
};

pub const RULE: Rule = Rule::new("pool/refused", Severity::Error, "The machine config operator would refuse a change")
    .documented(include_str!("refused.md"))
    .may_deny();

pub const DENY: Parameter =
    Parameter::new("deny-refused", "At admission, deny a write that the machine config operator would refuse")
        .or("false")
        .parsed::<bool>();

pub fn denies(cx: &Context) -> Result<bool> {
    Ok(cx.parameter(&DENY)? == Some(true))
}

pub fn report(forecast: &Forecast, pool: &Object<Pool>, refusal: &Refusal, cx: &mut Context) -> Result {
    let name = pool.name();
    let authors = refusal.origin.iter().flat_map(|origin| forecast.configs.authors_of(&origin.config));
    // What is withdrawn may be known only from a rendered config, which is nobody's fault.
    let author = authors.into_iter().find(|author| !author.name.starts_with("rendered-"));
    let change = author
        .as_ref()
        .map_or("this change".into(), |author| format!("the change to {} `{}`", author.kind, author.name));
    let outcome = match refusal.by {
        Refuser::Controller => {
            format!("the controller would refuse {change}, and pool `{name}` would be RenderDegraded")
        }
        Refuser::DaemonPreparing => {
            format!("the daemon would refuse {change}, and the first Nodes of pool `{name}` would degrade")
        }
        Refuser::DaemonApplying => {
            format!(
                "the daemon would fail on {change} after any drain, and the first Nodes of pool `{name}` would degrade"
            )
        }
    };
    let finding = describe(format!("{outcome}: {refusal}"), Some(name), refusal).key(name);
    let finding = match refusal.origin.as_ref().filter(|origin| forecast.configs.has_field(origin)) {
        Some(origin) => finding.about(&Config::named(&origin.config)).at(&*origin.pointer, "refused"),
        None => finding.about(pool.reference()),
    };
    deny_if_asked(finding, cx)
}

/// The finding for a refusal, which has yet to be given its object.
pub fn describe(message: String, pool: Option<&str>, refusal: &Refusal) -> Finding {
    let by = if refusal.by == Refuser::Controller { "controller" } else { "daemon" };
    let finding = RULE.finding(message).data(json!({"pool": pool, "by": by, "reason": refusal.reason}));
    match refusal.kind {
        RefusalKind::Unreconcilable => finding.help(
            "a running Node cannot take this; leave that part as it was at installation, and use a file or a systemd unit instead",
        ),
        RefusalKind::Mode => finding.help("write the mode in decimal, as 420 for 0644 and 493 for 0755"),
        RefusalKind::TooLarge => finding.help("gzip the largest files, or ship them in an image"),
        RefusalKind::Invalid | RefusalKind::Undecodable => finding,
    }
}

/// Reports the generating objects that the proposal makes a generator refuse.
pub fn check_generators(forecast: &Forecast, cx: &mut Context) -> Result {
    for refusal in forecast.generated.refused.iter().filter(|refusal| forecast.is_new_refusal(refusal)) {
        let (object, reason) = (&refusal.object, &refusal.reason);
        let mut finding = RULE
            .finding(format!("the operator would refuse {} `{}`: {reason}", object.kind, object.name))
            .about(object)
            .at(&refusal.field, "refused")
            .data(json!({"by": "generator", "reason": reason, "stalls": refusal.stalls}))
            .note("the MachineConfigs that were generated earlier stay as they are");
        for other in &refusal.related {
            finding = finding.related(other, "/spec", "conflicts with it");
        }
        if !refusal.stalls.is_empty() {
            finding = finding.note(format!("until it is corrected, no change reaches {}", short_list(&refusal.stalls)));
        }
        deny_if_asked(finding, cx)?;
    }
    Ok(())
}

pub fn deny_if_asked(finding: Finding, cx: &mut Context) -> Result {
    let is_denied = finding.severity == Severity::Error && denies(cx)?;
    cx.report(if is_denied { finding.deny() } else { finding });
    Ok(())
}
