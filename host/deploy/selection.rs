//! The namespaces and labels to which a webhook can be narrowed.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use super::cel;
use crate::{
    common::selector::{Requirement, Selector},
    model::carries_other_kind,
    policy::{ConfiguredPolicy, KindView, names::is_pattern},
};

/// The label that the API server gives every Namespace.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";
/// Past this many, a condition on namespaces costs the API server more than it saves.
const MAX_NAMESPACE_TESTS: usize = 32;

/// What is true of every request that some policies want.
pub(super) struct Selection {
    namespace_labels: Vec<Requirement>,
    object_labels: Vec<Requirement>,
    /// CEL for the patterns of namespaces, which no selector can state. One of them holds, if there are any.
    namespace_tests: BTreeSet<String>,
}

impl Selection {
    pub fn of(policy: &ConfiguredPolicy, view: &KindView, subresource: &str) -> Self {
        let matching = &policy.matching;
        let (excluded_patterns, mut excluded): (Vec<_>, Vec<_>) =
            matching.excluded_namespaces.iter().cloned().partition(|name| is_pattern(name));
        excluded.extend_from_slice(&policy.spared_namespaces);
        let included_patterns = matching.namespaces.as_ref().filter(|names| names.iter().any(|name| is_pattern(name)));
        let included = match view.spec.namespace() {
            Some(only) => Some(vec![only.into()]),
            None => matching.namespaces.clone().filter(|_| included_patterns.is_none()),
        };
        let by_name =
            |names: Vec<String>, negated| Requirement { key: NAME_LABEL.into(), values: Some(names), negated };
        let mut namespace_labels = matching.namespace_selector.0.clone();
        namespace_labels.extend(included.map(|names| by_name(names, false)));
        namespace_labels.extend((!excluded.is_empty()).then(|| by_name(excluded, true)));
        // The API server would test the labels of what such a request carries, which has none.
        let selectors =
            [&view.spec.labels, &matching.label_selector].into_iter().filter(|_| !carries_other_kind(subresource));
        Self {
            namespace_labels,
            object_labels: selectors.flat_map(|selector| selector.0.clone()).collect(),
            namespace_tests: cel::has_namespace(included_patterns, &excluded_patterns).into_iter().collect(),
        }
    }

    /// Takes in the requests of another policy.
    pub fn widen(&mut self, other: &Self) {
        self.namespace_labels = common(&self.namespace_labels, &other.namespace_labels);
        self.object_labels = common(&self.object_labels, &other.object_labels);
        if self.namespace_tests.is_empty()
            || other.namespace_tests.is_empty()
            || self.namespace_tests.len() > MAX_NAMESPACE_TESTS
        {
            self.namespace_tests.clear();
        } else {
            self.namespace_tests.extend(other.namespace_tests.iter().cloned());
        }
    }

    pub fn namespace_selector(&self) -> Option<LabelSelector> {
        match self.namespace_labels.as_slice() {
            [Requirement { key, values: Some(names), negated: false }] if let [name] = names.as_slice() => {
                Some(LabelSelector {
                    match_labels: Some([(key.clone(), name.clone())].into()),
                    match_expressions: None,
                })
            }
            requirements => label_selector(requirements),
        }
    }

    pub fn object_selector(&self) -> Option<LabelSelector> {
        label_selector(&self.object_labels)
    }

    pub fn namespace_condition(&self) -> Option<String> {
        let tests = Vec::from_iter(self.namespace_tests.iter().map(String::as_str));
        (!tests.is_empty()).then(|| format!("{} || {}", cel::IS_CLUSTER_SCOPED, tests.join(" || ")))
    }
}

/// Requirements that hold wherever all of either list do.
fn common(own: &[Requirement], others: &[Requirement]) -> Vec<Requirement> {
    let widened = |own: &Requirement| {
        if others.contains(own) {
            return Some(own.clone());
        }
        let other = others.iter().find(|other| other.key == own.key && other.negated == own.negated)?;
        let (own_values, other_values) = own.values.as_ref().zip(other.values.as_ref())?;
        let mut values: Vec<_> =
            own_values.iter().filter(|value| !own.negated || other_values.contains(value)).cloned().collect();
        values.extend(other_values.iter().filter(|value| !own.negated && !own_values.contains(value)).cloned());
        (!values.is_empty()).then(|| Requirement { values: Some(values), ..own.clone() })
    };
    own.iter().filter_map(widened).collect()
}

/// Whether labels that meet one requirement always meet another.
pub(super) fn implies(given: &Requirement, wanted: &Requirement) -> bool {
    let is_subset = |part: &[String], whole: &[String]| part.iter().all(|value| whole.contains(value));
    given.key == wanted.key
        && match (&given.values, given.negated, &wanted.values, wanted.negated) {
            (_, false, None, false) | (None, true, _, true) => true,
            (Some(given), false, Some(wanted), false) => is_subset(given, wanted),
            (Some(given), true, Some(wanted), true) => is_subset(wanted, given),
            (Some(given), false, Some(wanted), true) => !given.iter().any(|value| wanted.contains(value)),
            _ => false,
        }
}

pub(super) fn label_selector(requirements: &[Requirement]) -> Option<LabelSelector> {
    let expressions = requirements.iter().map(|requirement| {
        let operator = match (&requirement.values, requirement.negated) {
            (None, false) => "Exists",
            (None, true) => "DoesNotExist",
            (Some(_), false) => "In",
            (Some(_), true) => "NotIn",
        };
        LabelSelectorRequirement {
            key: requirement.key.clone(),
            operator: operator.into(),
            values: requirement.values.clone(),
        }
    });
    (!requirements.is_empty())
        .then(|| LabelSelector { match_expressions: Some(expressions.collect()), match_labels: None })
}

pub(super) fn requirements(selector: Option<&LabelSelector>) -> Selector {
    let LabelSelector { match_labels, match_expressions } = selector.cloned().unwrap_or_default();
    let labels = match_labels.into_iter().flatten().map(|(key, value)| Requirement {
        key,
        values: Some(vec![value]),
        negated: false,
    });
    let expressions =
        match_expressions.into_iter().flatten().map(|LabelSelectorRequirement { key, operator, values }| {
            let values = values.filter(|_| operator.ends_with("In"));
            Requirement { key, values, negated: operator.contains("Not") }
        });
    Selector(labels.chain(expressions).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_widened_or_implied_selector_never_loses_an_object() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let mut requirement = || Requirement {
                key: random.choice(["a", "b"]).unwrap().into(),
                values: (random.u8(..4) > 0)
                    .then(|| (0..random.u8(1..3)).map(|_| random.u8(..3).to_string()).collect()),
                negated: random.bool(),
            };
            let [own, other] = [(); 2].map(|()| vec![requirement(), requirement()]);
            assert_eq!(requirements(label_selector(&own).as_ref()).0, own);
            let values = [None, Some("0"), Some("1"), Some("2")];
            for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                let holds = |all: &[Requirement]| Selector(all.into()).matches(|key| if key == "a" { a } else { b });
                assert!(holds(&common(&own, &other)) || !holds(&own) && !holds(&other), "{own:?} {other:?}");
                assert!(!implies(&own[0], &other[0]) || holds(&other[..1]) || !holds(&own[..1]), "{own:?} {other:?}");
            }
        }
    }
}
