//! `cpms/release-assumed`, and the rules that are undecided because the release is assumed.

use openshift::words;
use plimsoll_sdk::Context;
use serde_json::json;

use crate::{
    cluster::Cluster,
    operator::{
        generator,
        prediction::{Prediction, predict},
    },
    release::OperatorRelease,
    rules::{RECREATE_LOOP, RELEASE_ASSUMED, ROLLOUT},
};

const HELP: &str = "add the output of `oc get clusterversion version -o yaml`, or pass `--openshift-version`";

pub(crate) fn report_assumed(cluster: &Cluster, cx: &mut Context) {
    let release = cluster.release();
    let assumed = release.nearest_known();
    let finding = if cluster.release_is_assumed {
        RELEASE_ASSUMED
            .finding(format!("the input does not say which release this is, so the set was judged as on {assumed}"))
            .help(HELP)
    } else if !release.is_known() {
        RELEASE_ASSUMED
            .finding(format!("Plimsoll does not know the operator of {release}, so the set was judged as on {assumed}"))
    } else {
        return;
    };
    cx.report(finding.data(json!({"assumed": assumed.to_string()})));
}

/// Leaves a rule undecided if the release was assumed and another would give a different verdict.
pub(crate) fn compare_releases(cluster: &Cluster, assumed: &Prediction, cx: &mut Context) {
    if !cluster.release_is_assumed {
        return;
    }
    let mut rolling_releases = Vec::new();
    let mut looping_releases = Vec::new();
    let mut extra_field = None;
    let mut outdated_count_differs = false;
    let mut candidate = cluster.clone();
    for release in OperatorRelease::known() {
        candidate.context.release = release.clone();
        let Some(prediction) = plausible_prediction(&candidate) else { continue };
        if !prediction.outdated().is_empty() {
            rolling_releases.push(release.clone());
        }
        // A set that is recreated twice a second does not get as far as a current status.
        if cluster.replica_counts().is_none()
            && let Ok(Some(generated)) = generator::pending_replacement(&candidate)
            && generated.loops()
        {
            looping_releases.push(release);
        }
        if extra_field.is_none() {
            extra_field = first_extra_field(assumed, &prediction);
        }
        outdated_count_differs |= prediction.outdated().len() != assumed.outdated().len();
    }
    if outdated_count_differs || extra_field.is_some() {
        let releases = format_ranges(&rolling_releases);
        let detail = match extra_field {
            Some(field) => format!(" (`{field}` is no reason on {})", OperatorRelease::NEWEST),
            None => String::new(),
        };
        let reason = format!("the release is unknown; the set replaces Machines on {releases}{detail}: {HELP}");
        cx.undecided(&ROLLOUT, reason);
    }
    if !looping_releases.is_empty() {
        let releases = format_ranges(&looping_releases);
        let reason = format!("the release is unknown; the set is recreated without end on {releases}: {HELP}");
        cx.undecided(&RECREATE_LOOP, reason);
    }
}

/// `None` for a release that cannot run this set, or that the set's status rules out.
fn plausible_prediction<'c>(cluster: &'c Cluster) -> Option<Prediction<'c>> {
    if cluster.provider.is_some_and(|provider| !cluster.release().has(provider.platform().decoded_since)) {
        return None;
    }
    let prediction = predict(cluster).ok()?;
    match cluster.replica_counts() {
        Some(counts) if !counts.outdated().contains(&prediction.outdated().len()) => None,
        _ => Some(prediction),
    }
}

/// A field for which only the `other` release replaces a Machine.
fn first_extra_field(assumed: &Prediction, other: &Prediction) -> Option<String> {
    let (_, extra) = other.differences().find(|(info, difference)| {
        let assumed_differences = assumed.info_for(info.machine).map_or(&[][..], |info| &info.differences);
        assumed_differences.iter().all(|known| known.path != difference.path)
    })?;
    Some(words::field(&extra.path))
}

/// Some of the known releases, as in `4.12 to 4.14 and 4.19`.
fn format_ranges(releases: &[OperatorRelease]) -> String {
    if releases.is_empty() {
        return "no release that fits its status".into();
    }
    let known = OperatorRelease::known();
    let mut ranges = Vec::new();
    for run in known.split(|release| !releases.contains(release)) {
        match run {
            [] => {}
            [only] => ranges.push(only.to_string()),
            [first, .., last] => ranges.push(format!("{first} to {last}")),
        }
    }
    words::list(&ranges)
}
