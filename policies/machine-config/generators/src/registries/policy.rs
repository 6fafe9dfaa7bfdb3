//! `policy.json`, which says what images may run.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::access::Access;

/// What the templates have always held, for when they are not stored.
pub(super) const TEMPLATE: &str = r#"{
  "default": [{"type": "insecureAcceptAnything"}],
  "transports": {"docker-daemon": {"": [{"type": "insecureAcceptAnything"}]}}
}"#;

/// The requirements of each scope.
pub(super) type Scopes<'a> = BTreeMap<&'a str, Vec<Requirement>>;

/// One demand on an image. Its fields keep the order in which the operator writes them.
#[derive(Clone, Debug, Default)]
pub(super) struct Requirement(Vec<(String, Field)>);

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Field {
    Plain(Value),
    Nested(Requirement),
}

impl Serialize for Requirement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, field)| (key, field)))
    }
}

impl Requirement {
    /// From an image policy's `spec.policy`. The error is the field at fault, and the reason.
    pub fn signed(policy: &Value) -> Result<Self, (&'static str, &'static str)> {
        let root = &policy["rootOfTrust"];
        let (key, fulcio, pki) = (&root["publicKey"], &root["fulcioCAWithRekor"], &root["pki"]);
        let signed = Self::of_type("sigstoreSigned");
        let signed = match root["policyType"].as_str() {
            Some("PublicKey") if key["keyData"].is_string() => {
                signed.copy(key, &[("keyData", "/keyData"), ("rekorPublicKeyData", "/rekorKeyData")])
            }
            Some("FulcioCAWithRekor") if fulcio.is_object() => {
                let fields = [
                    ("caData", "/fulcioCAData"),
                    ("oidcIssuer", "/fulcioSubject/oidcIssuer"),
                    ("subjectEmail", "/fulcioSubject/signedEmail"),
                ];
                let signed = signed.nest("fulcio", Self::default().copy(fulcio, &fields));
                signed.copy(fulcio, &[("rekorPublicKeyData", "/rekorKeyData")])
            }
            Some("PKI") if pki.is_object() => {
                let fields = [
                    ("caRootsData", "/caRootsData"),
                    ("caIntermediatesData", "/caIntermediatesData"),
                    ("subjectEmail", "/pkiCertificateSubject/email"),
                    ("subjectHostname", "/pkiCertificateSubject/hostname"),
                ];
                signed.nest("pki", Self::default().copy(pki, &fields))
            }
            _ => {
                return Err((
                    "/spec/policy/rootOfTrust",
                    "there is no root of trust of the kind that `policyType` names",
                ));
            }
        };
        let identity = &policy["signedIdentity"];
        let identity = match identity["matchPolicy"].as_str() {
            None | Some("MatchRepoDigestOrExact") => Self::of_type("matchRepoDigestOrExact"),
            Some("MatchRepository") => Self::of_type("matchRepository"),
            Some("ExactRepository") => {
                Self::of_type("exactRepository").copy(identity, &[("dockerRepository", "/exactRepository/repository")])
            }
            Some("RemapIdentity") => Self::of_type("remapIdentity").copy(
                identity,
                &[("prefix", "/remapIdentity/prefix"), ("signedPrefix", "/remapIdentity/signedPrefix")],
            ),
            Some(_) => return Err(("/spec/policy/signedIdentity/matchPolicy", "the `matchPolicy` is unknown")),
        };
        Ok(signed.nest("signedIdentity", identity))
    }

    fn of_type(name: &str) -> Self {
        Self(vec![("type".into(), Field::Plain(name.into()))])
    }

    /// Adds each key for which `source` has a string at the pointer.
    fn copy(mut self, source: &Value, fields: &[(&str, &str)]) -> Self {
        for (key, pointer) in fields {
            let text = source.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
            self.0.extend(text.map(|text| ((*key).into(), Field::Plain(text.into()))));
        }
        self
    }

    fn nest(mut self, key: &str, inner: Self) -> Self {
        self.0.push((key.into(), Field::Nested(inner)));
        self
    }

    fn list(list: &Value) -> Vec<Self> {
        let read = |item| Self(members(item).map(|(key, value)| (key.into(), Field::Plain(value.clone()))).collect());
        list.as_array().into_iter().flatten().map(read).collect()
    }
}

#[derive(Clone, Serialize)]
pub(super) struct Policy<'a> {
    default: Vec<Requirement>,
    transports: BTreeMap<&'a str, Scopes<'a>>,
}

impl<'a> Policy<'a> {
    /// The policy of the whole cluster.
    pub fn new(template: &'a Value, access: &Access<'a>, signed: &Scopes<'a>) -> Self {
        let scopes = |scopes| members(scopes).map(|(scope, list)| (scope, Requirement::list(list))).collect();
        let transports = members(&template["transports"]).map(|(name, transport)| (name, scopes(transport))).collect();
        let accept = || vec![Requirement::of_type("insecureAcceptAnything")];
        let reject = || vec![Requirement::of_type("reject")];
        let default = match (access.rejected.is_empty(), access.allowed.is_empty()) {
            (false, _) => accept(),
            (true, false) => reject(),
            (true, true) => Requirement::list(&template["default"]),
        };
        let mut listed: Scopes = access.allowed.iter().map(|scope| (*scope, accept())).collect();
        listed.extend(access.rejected.iter().map(|scope| (*scope, reject())));
        listed.extend(signed.clone());
        Self { default, transports }.with(&listed)
    }

    /// The policy with more requirements.
    pub fn with(mut self, scopes: &Scopes<'a>) -> Self {
        for (scope, requirements) in scopes {
            // A scope of the `atomic` transport has three segments at most.
            for (transport, fits) in [("docker", true), ("atomic", scope.split('/').count() <= 3)] {
                let transport = self.transports.entry(transport).or_default();
                if fits {
                    transport.entry(scope).or_default().extend(requirements.iter().cloned());
                }
            }
        }
        self
    }

    pub fn to_json(&self, is_indented: bool) -> String {
        let json = if is_indented { serde_json::to_string_pretty(self) } else { serde_json::to_string(self) };
        json.unwrap_or_default()
    }
}

/// Whether two policies say the same. The operator lists the requirements of a scope in no fixed order.
pub(super) fn is_equivalent(left: &str, right: &str) -> bool {
    fn is_same(left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Array(left), Value::Array(right)) => {
                left.iter().all(|item| right.contains(item)) && right.iter().all(|item| left.contains(item))
            }
            (Value::Object(fields), Value::Object(others)) => {
                fields.len() == others.len() && fields.iter().all(|(key, value)| is_same(value, &right[key]))
            }
            _ => left == right,
        }
    }
    matches!((serde_json::from_str(left), serde_json::from_str(right)), (Ok(left), Ok(right)) if is_same(&left, &right))
}

fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
