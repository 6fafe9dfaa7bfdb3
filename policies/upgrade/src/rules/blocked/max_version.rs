//! An installed operator's `olm.maxOpenShiftVersion` blocks an update of the cluster.

use openshift::{
    cluster_operator::ClusterOperator, csv::Csv, release::Release, trouble, update::check, words::one_line,
};
use plimsoll_sdk::{Context, Object, Resource, Result, meta::escape};
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use super::blocker;
use crate::update::Update;

const ANNOTATION: &str = "operatorframework.io/properties";
const PROPERTY: &str = "olm.maxOpenShiftVersion";

#[derive(Deserialize)]
struct Properties<'a> {
    #[serde(borrow)]
    properties: Option<Vec<Property<'a>>>,
}

#[derive(Deserialize)]
struct Property<'a> {
    r#type: String,
    /// As written, because the number 4.10 is not 4.1.
    #[serde(borrow)]
    value: Option<&'a RawValue>,
}

pub fn check(csv: &Object<Csv>, cx: &mut Context) -> Result {
    let Some(maximum) = csv.metadata.annotation(ANNOTATION).and_then(|text| maximum(text).transpose()) else {
        return Ok(());
    };
    let update = Update::requested(cx)?;
    let is_assumed = update.from.or(update.to).is_none();
    // A bundle's CSV, with no cluster beside it, is installed nowhere.
    if update.is_patch() || (is_assumed && csv.is_proposal() && csv.status.phase.is_empty()) {
        return Ok(());
    }
    let name = csv.name();
    let target = update.to.unwrap_or(update.from.unwrap_or(Release::NEWEST).next());
    let mut finding = match maximum {
        Ok(maximum) if !target.is_after(maximum) => return Ok(()),
        Ok(maximum) => blocker(
            format!("operator `{name}` supports OpenShift up to {maximum}, which blocks the update to {target}"),
            false,
            json!({"maximum": maximum.to_string(), "operator": name, "target": target.to_string()}),
            &update,
        )
        .help(format!("first update the operator to a version that supports {target}")),
        Err(fault) => blocker(
            format!("operator `{name}` blocks every minor update, because {fault}"),
            false,
            json!({"maximum": null, "operator": name, "target": target.to_string()}),
            &update,
        )
        .help("update the operator to a version whose bundle corrects this"),
    };
    if is_assumed {
        let newest = Release::NEWEST;
        finding =
            finding.note(format!("the input has no ClusterVersion, so {newest} is assumed; see `--openshift-version`"));
    }
    // OLM's own operator repeats this, as its Upgradeable=False.
    let olm = ClusterOperator::API.reference(None, "operator-lifecycle-manager");
    let finding = finding.fails(check::MAX_VERSIONS).explains(&olm, trouble::UPGRADEABLE);
    cx.report(finding.at(format!("/metadata/annotations/{}", escape(ANNOTATION)), format!("sets {PROPERTY}")));
    Ok(())
}

/// The maximum, if there is one. OLM blocks updates on any fault in it. Its syntax is OLM's own, and not that of a
/// cluster's version: a major number alone is allowed, and a patch or a prerelease is not.
fn maximum(annotation: &str) -> Result<Option<Release>, String> {
    let all: Properties = serde_json::from_str(annotation).map_err(|_| format!("its `{ANNOTATION}` cannot be read"))?;
    let mut maxima = all.properties.iter().flatten().filter(|property| property.r#type == PROPERTY);
    let Some(only) = maxima.next() else { return Ok(None) };
    if maxima.next().is_some() {
        return Err(format!("it sets `{PROPERTY}` more than once"));
    }
    let text = only.value.map_or("", |value| value.get().trim_matches('"'));
    let version = text.trim().trim_start_matches('v');
    let version = version.split_once('+').map_or(version, |(version, _build)| version);
    match version.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
        Ok(&[major]) => Ok(Some(Release::new(major, 0))),
        Ok(&[major, minor] | &[major, minor, 0]) => Ok(Some(Release::new(major, minor))),
        _ => Err(format!("its `{PROPERTY}` is `{}`, and not a release such as `4.19`", one_line(text))),
    }
}
