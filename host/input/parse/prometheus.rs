//! Makes an object of Prometheus' list of alerts or of rules, so that a policy can look it up like any other.
//!
//! A must-gather holds the answer of `/api/v1/rules`, and `oc adm inspect-alerts` prints that of `/api/v1/alerts`.

use crate::{common::json, model::GroupKind, policy::Requirements};

const GROUP: &str = "prometheus.io";
const KIND: &str = "AlertList";
const NAME: &str = "cluster";

/// `None` for any other value, and where no policy reads alerts. `data` stays in its place, so paths lead to the file.
pub(super) fn as_object(value: &str, requirements: &Requirements) -> Option<String> {
    requirements.kinds.get(&GroupKind::new(GROUP, KIND))?;
    let data = json::pointer(value, "/data")?;
    let is_answer = json::pointer(value, "/status")? == "\"success\""
        && (json::pointer(data, "/alerts").is_some() || json::pointer(data, "/groups").is_some());
    is_answer.then(|| {
        format!(r#"{{"apiVersion":"{GROUP}/v1","kind":"{KIND}","metadata":{{"name":"{NAME}"}},"data":{data}}}"#)
    })
}
