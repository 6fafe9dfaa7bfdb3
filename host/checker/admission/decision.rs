//! The answer to an admission request, and its form on the wire.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;
use serde_json::Value;

use super::request::{API_VERSION, AdmissionRequest};
use crate::{
    common::text::is_hidden,
    model::Finding,
    policy::{ConfiguredPolicy, config::OnFailure},
};

/// Past this total the API server cuts every warning to [`MIN_WARNING_CHARS`], and drops the rest.
const MAX_TOTAL_WARNING_CHARS: usize = 4096;
const MIN_WARNING_CHARS: usize = 256;
const MAX_WARNING_CHARS: usize = 1024;
const MAX_DENIAL_CHARS: usize = 8192;

/// The answer to an admission request, with modes, waivers and `on-failure` applied. The default allows it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Decision {
    /// Why the request is refused; empty if it is allowed.
    pub denials: Vec<String>,
    /// What the user is told either way.
    pub warnings: Vec<String>,
    /// An RFC 6902 patch that is known to apply to the object. Only in [`Phase::Mutate`](crate::Phase::Mutate).
    pub patch: Option<Value>,
    /// The findings behind the denials, warnings and patch.
    pub findings: Vec<Finding>,
}

impl Decision {
    /// Whether nothing denies the request.
    pub fn is_allowed(&self) -> bool {
        self.denials.is_empty()
    }

    /// The AdmissionReview to send back to the API server.
    pub fn to_json(&self, request: &AdmissionRequest) -> Vec<u8> {
        // The user sees one error only, so it holds every denial.
        let status = (!self.is_allowed()).then(|| Status {
            code: 403,
            reason: "Forbidden",
            message: one_line(&self.denials.join(" | "), MAX_DENIAL_CHARS),
        });
        let share = MAX_TOTAL_WARNING_CHARS / self.warnings.len().max(1);
        let max_chars = share.clamp(MIN_WARNING_CHARS, MAX_WARNING_CHARS);
        let warnings = self.warnings.iter().take(MAX_TOTAL_WARNING_CHARS / max_chars);
        let response = Response {
            uid: request.uid(),
            allowed: self.is_allowed(),
            status,
            warnings: warnings.map(|warning| one_line(warning, max_chars)).collect(),
            patch: self.patch.as_ref().map(|patch| STANDARD.encode(patch.to_string())),
            patch_type: self.patch.as_ref().map(|_| "JSONPatch"),
        };
        serde_json::to_vec(&Envelope { api_version: API_VERSION, kind: "AdmissionReview", response })
            .unwrap_or_default()
    }

    /// Adds a denial or a warning for a finding.
    pub(super) fn add_finding(&mut self, policy: &ConfiguredPolicy, finding: Finding) {
        let instance = policy.instance_of.as_ref().map(|_| format!(" ({})", policy.name)).unwrap_or_default();
        let verdict = if finding.would_deny { "would be denied in enforce mode: " } else { "" };
        let mut text = format!("{}{instance}: {verdict}{}", finding.rule, finding.message);
        if finding.denies {
            text.extend(finding.help.iter().map(|help| format!("; {help}")));
            self.denials.push(text);
        } else {
            self.warnings.push(text);
        }
        self.findings.push(finding);
    }

    /// Applies `on-failure` to a policy that gave no answer. Only one that could have denied does so by failing.
    pub(super) fn add_failure(&mut self, policy: &ConfiguredPolicy, what_happened: &str) {
        let text = format!("policy `{}` {what_happened}", policy.name);
        if policy.on_failure == OnFailure::Deny && policy.may_deny() {
            self.denials.push(format!("{text}; try again, or set `on-failure: allow` for it"));
        } else {
            self.warnings.push(text);
        }
    }

    /// Applies the findings' fixes, each of which was verified on what the ones before it left.
    pub(super) fn mutation(findings: Vec<Finding>) -> Self {
        let fixes = || findings.iter().filter_map(|finding| Some((&finding.rule, finding.fix.as_ref()?)));
        let operations = fixes().flat_map(|(_, fix)| &fix.patches).filter_map(|step| step.patch.as_array()).flatten();
        Self {
            denials: Vec::new(),
            warnings: fixes().map(|(rule, fix)| format!("{rule}: changed the object: {}", fix.description)).collect(),
            patch: (!findings.is_empty()).then(|| operations.cloned().collect()),
            findings,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    api_version: &'static str,
    kind: &'static str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
}

#[derive(Serialize)]
struct Status {
    code: u16,
    reason: &'static str,
    message: String,
}

/// The API server drops a warning that holds a control character, and `oc` would print one in a denial as it is.
fn one_line(text: &str, max_chars: usize) -> String {
    let mut line: Vec<char> = text.chars().map(|c| if is_hidden(c) { ' ' } else { c }).take(max_chars + 1).collect();
    if line.len() > max_chars {
        line.truncate(max_chars - 1);
        line.push('…');
    }
    line.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::Limits;

    fn response(decision: &Decision) -> Value {
        let body = br#"{"apiVersion": "admission.k8s.io/v1", "request": {"uid": "u", "kind": {"kind": "Pod"}, "operation": "CONNECT"}}"#;
        let request = AdmissionRequest::from_json(body, &Limits::default()).unwrap();
        serde_json::from_slice::<Value>(&decision.to_json(&request)).unwrap()["response"].take()
    }

    #[test]
    fn warnings_survive_the_api_servers_rules() {
        let warnings = (0..40).map(|n| format!("a/b: line\n{n}\t\u{1b}{}", "é".repeat(2000))).collect();
        let response = response(&Decision { warnings, ..Decision::default() });
        let sent: Vec<String> = serde_json::from_value(response["warnings"].clone()).unwrap();
        assert!(sent[0].starts_with("a/b: line 0  é") && !sent.concat().contains(char::is_control));
        assert_eq!(sent.concat().chars().count(), MAX_TOTAL_WARNING_CHARS);
    }

    #[test]
    fn a_patch_is_base64_and_comes_with_its_type() {
        assert_eq!(
            response(&Decision { patch: Some(json!([])), ..Decision::default() }),
            json!({"uid": "u", "allowed": true, "patch": "W10=", "patchType": "JSONPatch"})
        );
    }
}
