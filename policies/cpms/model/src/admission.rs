//! Reviewing writes. Only a write that nobody can have meant is denied; the rest get a warning.

use plimsoll_sdk::{Context, Filter, Finding, Object, Operation, Request, Requests, Result, Stop};

use crate::{
    Halt, Infrastructure, Json, Provider, Set,
    cluster::Cluster,
    operator::{
        generator,
        plan::{Plan, plan},
    },
    report,
    rules::ROLLOUT,
};

/// The user that the operator acts as.
pub const OPERATOR: &str = "system:serviceaccount:openshift-machine-api:control-plane-machine-set-operator";

const ALLOW_ROLLOUT: &str = "/metadata/annotations/plimsoll~1allow-rollout";

/// The creates and updates that [`review`] wants, of the sets that pass a filter.
pub fn writes(filter: Filter) -> [Requests; 2] {
    [
        Requests::to(&[Operation::Create]).only(filter.clone()),
        Requests::to(&[Operation::Update]).only(filter.changed("/spec")),
    ]
}

/// Reviews a write to a set.
pub fn review(request: &Request<Set>, provider: Option<&dyn Provider>, cx: &mut Context) -> Result {
    let by_operator = request.user == OPERATOR;
    match request.operation {
        Operation::Delete if by_operator => review_regeneration(&request.object, provider, cx),
        // Nobody reads a warning to the operator, and a set that is going can replace nothing.
        Operation::Create | Operation::Update if !by_operator && !request.object.is_deleting() => {
            review_write(request, provider, cx)
        }
        _ => Ok(()),
    }
}

/// Denies a delete that would change nothing but the set's uid.
fn review_regeneration(set: &Object<Set>, provider: Option<&dyn Provider>, cx: &mut Context) -> Result {
    if set.is_active() || !set.has(Set::AUTHORITATIVE_API) {
        return Ok(());
    }
    let mut cluster = Cluster::around(set, provider, cx)?;
    cluster.find_machines(cx)?;
    if generator::pending(&cluster)?.is_some_and(|generated| generated.loops() && generated.differences.len() == 1) {
        cx.report(report::generator::denial());
    }
    Ok(())
}

fn review_write(request: &Request<Set>, provider: Option<&dyn Provider>, cx: &mut Context) -> Result {
    let mut cluster = Cluster::around(&request.object, provider, cx)?;
    report::template::unknown_keys(&cluster, cx);
    cluster.find_machines(cx)?;
    if let Some(reason) = cluster.missing_machines() {
        cx.undecided(&ROLLOUT, reason);
    }
    if let Some(finding) = generator::pending(&cluster)?.and_then(|new| report::generator::finding(&cluster, &new)) {
        cx.report(finding);
    }
    let Some(after) = report::plan(&cluster, cx)? else { return Ok(()) };
    let Some(finding) = report::rollout::finding(&cluster, &after, cx)? else { return Ok(()) };
    let before = request.old.clone().map(|old| Cluster { set: old.into(), ..cluster.clone() });
    let denies = cluster.set.text(ALLOW_ROLLOUT) != "true"
        && after.doubt.is_none()
        && before.is_some_and(|before| is_accident(&before, &cluster, &after));
    cx.report(if denies { denial(finding) } else { finding });
    Ok(())
}

/// The write starts a rollout although it asks for no different VM.
fn is_accident(old: &Cluster, new: &Cluster, after: &Plan) -> bool {
    // OnDelete replaces nothing until somebody deletes a Machine.
    if !new.set.is_active() || new.set.is_on_delete() {
        return false;
    }
    let is_activation = !old.set.is_active();
    let Ok(before) = plan(old) else {
        return after.outdated().iter().all(|verdict| verdict.is_needless());
    };
    let pairs = || after.verdicts.iter().filter_map(|now| Some((before.verdict_on(now.machine)?, now)));
    let is_cosmetic = pairs().all(|(was, now)| {
        new.compare(was.desired.config(), now.desired.config()).iter().all(|mismatch| mismatch.same_vm)
    });
    is_cosmetic && (is_activation || pairs().any(|(was, now)| now.is_outdated() && !was.is_outdated()))
}

fn denial(mut finding: Finding) -> Finding {
    let keep =
        finding.fixes.first().map_or("run `plimsoll fix --live --set keep-machines=true`", |fix| &fix.description);
    finding.help = vec![format!(
        "to keep the Machines, {keep}; to replace them, annotate the set with `plimsoll/allow-rollout=true`"
    )];
    finding.deny()
}

/// Warns of a write to Infrastructure that gives the set a new reason to replace Machines.
pub(crate) fn review_infrastructure(
    request: &Request<Infrastructure>,
    provider: &dyn Provider,
    cx: &mut Context,
) -> Result {
    let set = cx.get::<Set>(None, Set::NAME)?;
    let Some(set) = set.filter(|set| set.is_on(provider.platform()) && !set.is_deleting()) else { return Ok(()) };
    let mut before = Cluster::around(&set, Some(provider), cx)?;
    before.find_machines(cx)?;
    if let Some(old) = &request.old {
        before.site.infrastructure = Ok(old.clone().into());
    }
    let mut after = before.clone();
    after.site.infrastructure = Ok(request.object.clone().into());
    let finding = match (plan(&before), plan(&after)) {
        (_, Err(Halt::Unknown(reason))) => return Err(Stop::Undecided(reason)),
        (Err(Halt::Abort(was)), Err(Halt::Abort(now))) if was == now => None,
        (_, Err(Halt::Abort(fault))) => Some(report::template::operator_error(&after, &fault)),
        (Ok(was), Ok(now)) if adds_nothing(&was, &now) => None,
        (_, Ok(now)) => report::rollout::finding(&after, &now, cx)?,
    };
    if let Some(finding) = finding {
        cx.report(finding.about(set.reference()));
    }
    Ok(())
}

fn adds_nothing(before: &Plan, after: &Plan) -> bool {
    after.differences().all(|(verdict, difference)| {
        before.verdict_on(verdict.machine).is_some_and(|was| was.differences.contains(difference))
    })
}
