//! Reviews writes. Only a write that cannot be intended is denied; the rest get a warning.

use plimsoll_sdk::{Context, Filter, Finding, Object, Operation, Request, Requests, Result, Stop};

use crate::{
    cluster::Cluster,
    json::Json,
    kinds::{Cpms, Infrastructure, paths::ALLOW_ROLLOUT},
    lookup,
    operator::{
        generator,
        prediction::{Prediction, predict},
    },
    provider::{Platform, Provider, ProviderError},
    recreations::Recreations,
    report,
    rules::ROLLOUT,
};

/// The user that the operator acts as.
pub const OPERATOR_USER: &str = "system:serviceaccount:openshift-machine-api:control-plane-machine-set-operator";

/// The creates and updates that [`review`] needs, of the sets that pass a filter.
pub fn spec_writes(filter: Filter) -> [Requests; 2] {
    [
        Requests::to(&[Operation::Create]).only(filter.clone()),
        Requests::to(&[Operation::Update]).only(filter.changed("/spec")),
    ]
}

/// Reviews a write to a set.
pub fn review(request: &Request<Cpms>, provider: Option<&dyn Provider>, cx: &mut Context) -> Result {
    let by_operator = request.user == OPERATOR_USER;
    match request.operation {
        Operation::Delete if by_operator => review_generator_delete(&request.object, provider, cx),
        // A warning to the operator would go unread, and a set that is being deleted replaces nothing.
        Operation::Create | Operation::Update if !by_operator && !request.object.is_deleting() => {
            review_write(request, provider, cx)
        }
        _ => Ok(()),
    }
}

/// Denies a delete that would change nothing but the set's uid.
fn review_generator_delete(set: &Object<Cpms>, provider: Option<&dyn Provider>, cx: &mut Context) -> Result {
    if set.is_active() || !set.has(Cpms::AUTHORITATIVE_API) {
        return Ok(());
    }
    let mut cluster = lookup::cluster(set, provider, cx)?;
    lookup::add_machines(&mut cluster, cx)?;
    if let Some(generated) = generator::pending_replacement(&cluster)?
        && generated.loops()
        && generated.differences.len() == 1
    {
        cx.report(report::generator::delete_denial());
    }
    Ok(())
}

fn review_write(request: &Request<Cpms>, provider: Option<&dyn Provider>, cx: &mut Context) -> Result {
    let mut cluster = lookup::cluster(&request.object, provider, cx)?;
    report::template::report_unknown_keys(&cluster, cx);
    lookup::add_machines(&mut cluster, cx)?;
    if let Some(reason) = cluster.missing_machines() {
        cx.undecided(&ROLLOUT, reason);
    }
    if let Some(generated) = generator::pending_replacement(&cluster)? {
        report::generator::report(&cluster, &generated, &Recreations::default(), cx)?;
    }
    let Some(prediction) = report::operator_error::predict_or_report(&cluster, cx)? else { return Ok(()) };
    let Some(mut finding) = report::rollout::finding(&cluster, &prediction, cx)? else { return Ok(()) };
    if let Some(old_set) = &request.old
        && cluster.set.text(ALLOW_ROLLOUT) != "true"
        && prediction.undecided.is_none()
    {
        let old_cluster = Cluster { set: old_set.clone().into(), ..cluster.clone() };
        if is_accidental_rollout(&old_cluster, &cluster, &prediction) {
            finding = into_denial(finding);
        }
    }
    cx.report(finding);
    Ok(())
}

/// Whether the write starts a rollout although it asks for no different VM.
fn is_accidental_rollout(old: &Cluster, new: &Cluster, after: &Prediction) -> bool {
    // OnDelete replaces nothing until an administrator deletes a Machine.
    if !new.set.is_active() || new.set.is_on_delete() {
        return false;
    }
    let Ok(before) = predict(old) else {
        return after.outdated().iter().all(|info| info.differs_only_cosmetically());
    };
    let mut starts_rollout = !old.set.is_active();
    for new_info in &after.machines {
        let Some(old_info) = before.info_for(new_info.machine) else { continue };
        let edits = new.compare(old_info.desired.config(), new_info.desired.config());
        if !edits.is_ok_and(|edits| edits.iter().all(|edit| edit.is_cosmetic)) {
            return false;
        }
        starts_rollout |= new_info.is_outdated() && !old_info.is_outdated();
    }
    starts_rollout
}

fn into_denial(mut finding: Finding) -> Finding {
    let how_to_keep = match finding.fixes.first() {
        Some(fix) => &fix.description,
        None => "run `plimsoll fix --live --set keep-machines=true`",
    };
    finding.help = vec![format!(
        "to keep the Machines, {how_to_keep}; to replace them, annotate the set with `plimsoll/allow-rollout=true`"
    )];
    finding.deny()
}

/// Warns of a write to Infrastructure that gives the set a new reason to replace Machines.
pub(crate) fn review_infrastructure(
    request: &Request<Infrastructure>,
    provider: &dyn Provider,
    cx: &mut Context,
) -> Result {
    let Some(set) = cx.get::<Cpms>(None, Cpms::NAME)? else { return Ok(()) };
    if !is_on_platform(&set, provider.platform()) || set.is_deleting() {
        return Ok(());
    }
    let mut old = lookup::cluster(&set, Some(provider), cx)?;
    lookup::add_machines(&mut old, cx)?;
    if let Some(old_infrastructure) = &request.old {
        old.context.infrastructure = Ok(old_infrastructure.clone().into());
    }
    let mut new = old.clone();
    new.context.infrastructure = Ok(request.object.clone().into());
    let finding = match (predict(&old), predict(&new)) {
        (_, Err(ProviderError::Undecided(reason))) => return Err(Stop::Undecided(reason)),
        (Err(ProviderError::Invalid(before)), Err(ProviderError::Invalid(after))) if before == after => None,
        (_, Err(ProviderError::Invalid(error))) => Some(report::operator_error::finding(&new, &error)),
        (Ok(before), Ok(after)) if adds_no_difference(&before, &after) => None,
        (_, Ok(after)) => report::rollout::finding(&new, &after, cx)?,
    };
    if let Some(finding) = finding {
        cx.report(finding.about(set.reference()));
    }
    Ok(())
}

/// The test that a provider's filters make, for a set that is looked up and so has not passed them.
fn is_on_platform(set: &Cpms, platform: &Platform) -> bool {
    match set.platform() {
        "" => set.config_kind() == platform.kind,
        name => name == platform.name,
    }
}

fn adds_no_difference(before: &Prediction, after: &Prediction) -> bool {
    after.differences().all(|(info, difference)| {
        before.info_for(info.machine).is_some_and(|old_info| old_info.differences.contains(difference))
    })
}
