//! `cpms/release-assumed`, and the doubt when the verdict rests on the assumption.

use plimsoll_sdk::Context;
use serde_json::json;

use crate::{
    cluster::Cluster,
    operator::{
        generator,
        plan::{Plan, plan},
    },
    release::Release,
    rules::{RECREATE_LOOP, RELEASE_ASSUMED, ROLLOUT},
    words,
};

const REMEDY: &str = "add the output of `oc get clusterversion version -o yaml`, or pass `--openshift-version`";

pub(crate) fn assumed(cluster: &Cluster, cx: &mut Context) {
    let release = &cluster.site.release;
    let assumed = release.nearest_known();
    let finding = if cluster.release_is_assumed {
        RELEASE_ASSUMED
            .finding(format!("the input does not say which release this is, so the set was judged as on {assumed}"))
            .help(REMEDY)
    } else if !release.is_known() {
        RELEASE_ASSUMED
            .finding(format!("Plimsoll does not know the operator of {release}, so the set was judged as on {assumed}"))
    } else {
        return;
    };
    cx.report(finding.data(json!({"assumed": assumed.to_string()})));
}

/// Leaves a rule undecided if the release was assumed and another would give a different verdict.
pub(crate) fn decisive(cluster: &Cluster, assumed: &Plan, cx: &mut Context) {
    if !cluster.release_is_assumed {
        return;
    }
    let (mut other, mut rolls, mut loops, mut differs) = (cluster.clone(), Vec::new(), Vec::new(), false);
    let mut cause = None;
    for release in Release::known() {
        other.site.release = release;
        let found = possible_plan(&other);
        rolls.push(found.as_ref().is_some_and(|found| !found.outdated().is_empty()));
        // A set that is recreated twice a second does not get as far as a settled count.
        let may_loop = found.is_some() && cluster.count().is_none();
        loops.push(may_loop && generator::pending(&other).is_ok_and(|new| new.is_some_and(|new| new.loops())));
        if let Some(found) = found {
            cause = cause.or_else(|| further_field(assumed, &found));
            differs |= found.outdated().len() != assumed.outdated().len();
        }
    }
    if differs || cause.is_some() {
        let (releases, cause) =
            (ranges(&rolls), cause.map(|field| format!(" (`{field}` is no reason on {})", Release::NEWEST)));
        let cause = cause.unwrap_or_default();
        cx.undecided(
            &ROLLOUT,
            format!("the release is unknown; the set replaces Machines on {releases}{cause}: {REMEDY}"),
        );
    }
    if loops.contains(&true) {
        let releases = ranges(&loops);
        cx.undecided(
            &RECREATE_LOOP,
            format!("the release is unknown; the set is recreated without end on {releases}: {REMEDY}"),
        );
    }
}

/// `None` for a release that cannot run this set, or that the operator's own count rules out.
fn possible_plan<'c>(cluster: &'c Cluster) -> Option<Plan<'c>> {
    let is_supported = cluster.provider.is_none_or(|it| cluster.site.release.has(it.platform().decoded_since));
    let fits = |found: &Plan| cluster.count().is_none_or(|count| count.outdated().contains(&found.outdated().len()));
    is_supported.then(|| plan(cluster).ok()).flatten().filter(fits)
}

/// A field that only the `other` release replaces a Machine for.
fn further_field(assumed: &Plan, other: &Plan) -> Option<String> {
    let (_, difference) = other.differences().find(|(verdict, difference)| {
        let known = assumed.verdict_on(verdict.machine);
        !known.is_some_and(|known| known.differences.iter().any(|known| known.path == difference.path))
    })?;
    Some(words::field(&difference.path))
}

/// The marked ones of the known releases: `4.12 to 4.14 and 4.19`.
fn ranges(marks: &[bool]) -> String {
    let marked: Vec<_> = marks.iter().zip(Release::known()).collect();
    let runs = marked.chunk_by(|(one, _), (next, _)| one == next).filter_map(|run| match run {
        [(true, only)] => Some(only.to_string()),
        [(true, first), .., (_, last)] => Some(format!("{first} to {last}")),
        _ => None,
    });
    let runs: Vec<_> = runs.collect();
    if runs.is_empty() { "no release that fits its status".into() } else { words::list(&runs) }
}
