//! Lists the symptoms of one cause under it.

use std::{cmp::Reverse, collections::HashMap, iter};

use super::{Finding, Trouble};

/// A longer line of causes is cut here, which bounds the work that a policy can ask for.
const MAX_DEPTH: usize = 16;

/// The root causes, the most severe first, each with all that follows from it. `findings` are in that order too.
pub(super) fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    if findings.iter().all(|finding| finding.symptom_of.is_empty()) {
        return findings;
    }
    let causes = Causes::of(&findings);
    let mut members: HashMap<usize, Vec<usize>> = HashMap::new();
    for index in 0..findings.len() {
        if let Some(root) = causes.above(index).last() {
            members.entry(root).or_default().push(index);
        }
    }
    let chains: HashMap<usize, Vec<String>> =
        members.iter().map(|(&root, symptoms)| (root, causes.longest_chain(symptoms, &findings))).collect();

    let mut findings: Vec<_> = findings.into_iter().map(Some).collect();
    let mut take = |index: usize| findings.get_mut(index).and_then(Option::take);
    let mut roots = Vec::new();
    for (index, _) in causes.0.iter().enumerate().filter(|(_, cause)| cause.is_none()) {
        let Some(mut root) = take(index) else { continue };
        root.symptoms = members.remove(&index).unwrap_or_default().into_iter().filter_map(&mut take).collect();
        root.severity = root.symptoms.iter().map(|symptom| symptom.severity).fold(root.severity, Ord::max);
        if let Some(chain) = chains.get(&index) {
            root.chain.clone_from(chain);
        }
        roots.push(root);
    }
    roots.sort_by_key(|finding| Reverse(finding.severity));
    roots
}

/// For each finding, the index of its direct cause. They form no cycle.
struct Causes(Vec<Option<usize>>);

impl Causes {
    fn of(findings: &[Finding]) -> Self {
        let mut explainers: HashMap<&Trouble, Vec<usize>> = HashMap::new();
        for (index, finding) in findings.iter().enumerate() {
            for trouble in &finding.explains {
                explainers.entry(trouble).or_default().push(index);
            }
        }
        let mut causes = Self(vec![None; findings.len()]);
        // A finding with a fix stays in sight, since `fix` goes by it.
        for (index, finding) in findings.iter().enumerate().filter(|(_, finding)| finding.fix.is_none()) {
            let candidates = finding.symptom_of.iter().filter_map(|trouble| explainers.get(trouble)).flatten();
            let cause = candidates.copied().take(MAX_DEPTH).find(|&candidate| causes.may_link(index, candidate));
            if let Some(slot) = causes.0.get_mut(index) {
                *slot = cause;
            }
        }
        causes
    }

    fn may_link(&self, symptom: usize, cause: usize) -> bool {
        let line: Vec<_> = iter::once(cause).chain(self.above(cause)).take(MAX_DEPTH).collect();
        line.len() < MAX_DEPTH && !line.contains(&symptom)
    }

    /// A finding's cause, that one's cause, and so on to the root.
    fn above(&self, index: usize) -> impl Iterator<Item = usize> {
        let cause_of = |index: &usize| self.0.get(*index).copied().flatten();
        iter::successors(cause_of(&index), cause_of)
    }

    /// The links from one of the symptoms to their root, by the way that has the most.
    fn longest_chain(&self, symptoms: &[usize], findings: &[Finding]) -> Vec<String> {
        let links = |start: usize| {
            iter::once(start).chain(self.above(start)).filter_map(|index| findings.get(index)).flat_map(|it| &it.chain)
        };
        let start = symptoms.iter().copied().min_by_key(|&start| Reverse(links(start).count()));
        start.into_iter().flat_map(links).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Reference, Severity};

    fn object(name: &str) -> Reference {
        Reference { api_version: "v1".into(), kind: "Node".into(), namespace: None, name: name.into() }
    }

    /// A finding that explains the object of its own name, and is a symptom of those named by `causes`.
    fn finding(name: &str, severity: Severity, causes: &[&str]) -> Finding {
        let trouble = |name: &str| Trouble { object: object(name).key(), aspect: "health".into() };
        Finding {
            explains: vec![trouble(name)],
            symptom_of: causes.iter().copied().map(trouble).collect(),
            chain: vec![name.into()],
            ..Finding::new("a", "a/b", severity, name.into(), object(name))
        }
    }

    fn messages(findings: &[Finding]) -> Vec<&str> {
        findings.iter().map(|finding| finding.message.as_str()).collect()
    }

    #[test]
    fn a_root_gets_the_whole_chain_and_the_worst_severity() {
        let roots = fold(vec![
            finding("update", Severity::Error, &["absent", "operator"]),
            finding("alone", Severity::Warning, &["absent"]),
            finding("operator", Severity::Warning, &["pool"]),
            finding("alert", Severity::Note, &["pool"]),
            finding("pool", Severity::Note, &[]),
        ]);
        assert_eq!(messages(&roots), ["pool", "alone"]);
        assert_eq!(
            (roots[0].severity, messages(&roots[0].symptoms)),
            (Severity::Error, vec!["update", "operator", "alert"])
        );
        assert_eq!(roots[0].chain, ["update", "operator", "pool"]);
    }

    #[test]
    fn no_links_lose_a_finding_or_lower_the_worst_severity() {
        let mut random = fastrand::Rng::with_seed(15);
        for _ in 0..200 {
            let names: Vec<_> = (0..random.usize(1..40)).map(|number| number.to_string()).collect();
            let findings = names.iter().map(|name| {
                let causes: Vec<_> = (0..random.usize(..3)).map(|_| &*names[random.usize(..names.len())]).collect();
                finding(name, random.choice([Severity::Note, Severity::Warning, Severity::Error]).unwrap(), &causes)
            });
            let findings: Vec<_> = findings.collect();
            let roots = fold(findings.clone());
            let worst = |findings: &[Finding]| findings.iter().map(|finding| finding.severity).max();
            assert_eq!(roots.iter().map(|root| 1 + root.symptoms.len()).sum::<usize>(), findings.len());
            assert_eq!(worst(&roots), worst(&findings));
        }
    }
}
