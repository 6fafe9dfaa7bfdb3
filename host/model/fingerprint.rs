//! The identity of a finding as other systems store it.

use std::{collections::HashMap, sync::Arc};

use serde_json::json;

use super::{Digest, Finding};

/// Gives the findings of one report fingerprints that stay the same when lines move or messages change.
///
/// Code scanning alerts and ClusterReports already hold fingerprints that leave out the API group, so it is added only
/// where it is needed: among findings that differ in nothing else, for all but the one whose group sorts first.
pub(crate) struct Fingerprints {
    /// By the digest of an identity without its group.
    first_groups: HashMap<Digest, Arc<str>>,
}

impl Fingerprints {
    pub fn new<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut first_groups = HashMap::new();
        for finding in findings {
            let group = finding.object.key().kind.group;
            let first = first_groups.entry(digest_without_group(finding)).or_insert_with(|| group.clone());
            if group < *first {
                *first = group;
            }
        }
        Self { first_groups }
    }

    /// 64 hexadecimal digits, of which each format keeps a prefix.
    pub fn of(&self, finding: &Finding) -> String {
        let group = finding.object.key().kind.group;
        let mut digest = digest_without_group(finding);
        if self.first_groups.get(&digest).is_some_and(|first| *first != group) {
            digest = Digest::of(format!("{digest:x} {group}").as_bytes());
        }
        format!("{digest:x}")
    }
}

fn digest_without_group(finding: &Finding) -> Digest {
    let object = &finding.object;
    let identity = json!([finding.rule, object.kind, object.namespace, object.name, finding.key]);
    Digest::of(identity.to_string().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Reference, Severity};

    /// `printf '["a/b","Machine","shop","web",""]' | sha256sum`
    const RELEASED: &str = "bb0eb4ca9d21b261f2d3ba87729c0c7efc49fd22757e741f7a7641168b579360";

    fn finding(api_version: &str) -> Finding {
        let namespace = Some("shop".into());
        let object =
            Reference { api_version: api_version.into(), kind: "Machine".into(), namespace, name: "web".into() };
        Finding::new("a", "a/b", Severity::Error, api_version.into(), object)
    }

    #[test]
    fn a_finding_keeps_its_released_fingerprint_in_any_group_or_version() {
        for finding in ["v1", "machine.openshift.io/v1beta1"].map(finding) {
            assert_eq!(Fingerprints::new([&finding]).of(&finding), RELEASED);
        }
    }

    #[test]
    fn findings_that_differ_only_in_group_do_not_collide_in_any_order() {
        let [first, second, third] = ["a.example/v1", "b.example/v1", "c.example/v1"].map(finding);
        for order in [[&first, &second, &third], [&third, &second, &first]] {
            let fingerprints = Fingerprints::new(order);
            assert_eq!(fingerprints.of(&first), RELEASED);
            assert_ne!(fingerprints.of(&second), RELEASED);
            assert_ne!(fingerprints.of(&second), fingerprints.of(&third));
        }
    }
}
