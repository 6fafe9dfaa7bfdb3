//! Applies one finding's fix.

use std::time::Duration;

use http::{HeaderValue, header};
use kube::api::PatchParams;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use crate::{
    cluster::{
        api::{ApiError, Cluster, ServedResource},
        events::EventSpec,
    },
    common::json,
    model::{Finding, Object, ObjectKey, Patch},
    policy::Requirements,
};

/// Five writes a second at most.
pub(super) const WRITE_INTERVAL: Duration = Duration::from_millis(200);

/// Applies a finding's fix, step by step. It stops at the first step that fails; those before it made nothing worse.
pub(super) async fn write_fix(cluster: &Cluster, requirements: &Requirements, finding: &Finding) -> Result<(), String> {
    for step in finding.fix.iter().flat_map(|fix| &fix.patches) {
        write_step(cluster, requirements, finding, step).await?;
    }
    Ok(())
}

/// Applies one step of a finding's fix, logs it and records it as an Event.
pub(crate) async fn write_step(
    cluster: &Cluster,
    requirements: &Requirements,
    finding: &Finding,
    step: &Patch,
) -> Result<(), String> {
    let next_write = Instant::now() + WRITE_INTERVAL;
    let patched = patch_if_unchanged(cluster, requirements, step).await;
    let before = patched.map_err(|error| format!("cannot patch {}: {error}", step.object))?;
    tracing::info!(rule = finding.rule, object = %step.object, patch = %step.patch, "repaired");
    let description = finding.fix.as_ref().map_or("", |fix| &fix.description);
    let event = EventSpec {
        object: &step.object,
        uid: before.uid.as_deref(),
        is_warning: false,
        reason: "Repaired",
        message: format!("{}: {description}", finding.rule),
        identity: format!("{} {:?} {:?}", step.object, before.uid, before.resource_version),
    };
    if let Err(error) = event.record(cluster).await {
        tracing::warn!(object = %step.object, "cannot record the repair as an Event: {error}");
    }
    sleep_until(next_write).await;
    Ok(())
}

/// Gives the stored object as it was before the patch.
async fn patch_if_unchanged(cluster: &Cluster, requirements: &Requirements, step: &Patch) -> Result<Object, ApiError> {
    let refuse = |why: &str| ApiError::Invalid(why.into());
    let key = step.object.key();
    let spec = requirements.kinds.get(&key.kind).ok_or_else(|| refuse("no policy reads its kind"))?;
    let served = cluster.discover_cached(&spec.api).await?;
    let stored = cluster.get(&served, key.namespace.as_deref(), &key.name).await?;
    let stored = spec.trim(stored.ok_or_else(|| refuse("it has been deleted"))?);
    if !has_same_content(&stored.json, &step.before) {
        return Err(refuse("it has changed since the fix was verified"));
    }

    let version = stored.resource_version.as_deref().ok_or_else(|| refuse("it has no resourceVersion"))?;
    // The API server treats a resourceVersion in the patched object as a precondition.
    let mut operations = vec![json!({"op": "replace", "path": "/metadata/resourceVersion", "value": version})];
    operations.extend(step.patch.as_array().into_iter().flatten().cloned());

    let params = PatchParams { field_manager: Some("plimsoll".into()), ..PatchParams::default() };
    let dry_run = send_json_patch(cluster, &served, &key, &params.clone().dry_run(), &operations).await?;
    if has_same_content(&spec.trim(served.parse(&dry_run)?).json, &stored.json) {
        return Err(refuse("the API server would drop the change"));
    }
    send_json_patch(cluster, &served, &key, &params, &operations).await?;
    Ok(stored)
}

/// Gives the patched object.
async fn send_json_patch(
    cluster: &Cluster,
    served: &ServedResource,
    key: &ObjectKey,
    params: &PatchParams,
    operations: &[Value],
) -> Result<String, ApiError> {
    // kube's `Patch::Json` would bring in a second version of the json-patch crate, and differs only in this header.
    let body = kube::api::Patch::Merge(operations);
    let mut request = served.requests(key.namespace.as_deref())?.patch(&key.name, params, &body)?;
    request.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json-patch+json"));
    Ok(cluster.client().request_text(request).await?)
}

/// Compares two copies of an object, but for the counters that an earlier step of the same fix may have advanced.
fn has_same_content(first: &str, second: &str) -> bool {
    let content = |text: &str| {
        let mut object = json::parse(text).ok()?;
        let metadata = object.get_mut("metadata")?.as_object_mut()?;
        metadata.retain(|key, _| !matches!(key.as_str(), "generation" | "resourceVersion"));
        Some(object)
    };
    content(first) == content(second)
}
