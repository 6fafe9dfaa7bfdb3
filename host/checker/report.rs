//! Builds a report from the results, and accounts for every object that was read.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use foldhash::HashSet;

use super::{
    checklist, environment::Environment, evaluation::EvalKey, results::ResultStore, scheduler::DependencyIndex,
};
use crate::{
    model::{
        Cause, ClusterSummary, GroupKind, InputSummary, KindCoverage, Object, ObjectKey, Presence, Problem,
        ProblemKind, Report, Summary, Undecided, Waived,
    },
    policy::{PolicySet, config::today, manifest::Usage},
};

pub(super) struct ReportBuilder<'a> {
    pub environment: &'a Environment,
    pub results: &'a ResultStore,
    pub dependencies: &'a DependencyIndex,
    pub input: &'a InputSummary,
}

impl ReportBuilder<'_> {
    pub fn build(&self, mut cluster: ClusterSummary) -> Report {
        let policies = &self.environment.policies;
        let checked = self.checked_objects();
        let mut report = Report::default();
        self.add_findings(&mut report);

        report.undecided.extend(self.results.undecided().cloned());
        for kind in policies.requirements.kinds.keys() {
            report.undecided.extend(undecided_while_unavailable(self.environment, kind));
        }
        report.undecided.sort();
        report.undecided.extend_from_slice(&self.input.undecided);
        report.undecided.extend(self.unanswered_proposals(&checked));
        report.undecided.extend(self.unasked_questions());

        report.errors = [policies.errors.clone(), self.input.errors.clone(), self.results.failures()].concat();
        if let dropped @ 1.. = self.results.dropped_count() {
            let problem = Problem::new(ProblemKind::Limit, format!("{dropped} more findings were too many to keep"));
            report.errors.push(problem.with_help("check a shorter stretch of the input"));
        }
        report.notices = [policies.notices(today()), self.input.notices.clone()].concat();
        report.summary = self.summary(&checked);
        if let Some((policy, checks)) = self.results.checklist() {
            cluster.checklist = Some(checklist::settle(policy, checks.clone(), policies, &mut report));
        }
        report.clusters = vec![cluster];
        report.sum_up();
        report
    }

    /// A policy that runs only on request, and found nothing to judge, must not let its silence pass for an answer.
    fn unasked_questions(&self) -> impl Iterator<Item = Undecided> {
        let on_request = self.environment.policies.enabled.iter().filter(|policy| policy.manifest.only_with.is_some());
        on_request.filter(|policy| !self.results.contains(&EvalKey::survey(policy))).filter_map(|policy| {
            let surveyed = policy.manifest.kinds.iter().filter(|usage| usage.survey);
            let resources = surveyed.map(|usage| usage.api.qualified_name()).collect::<Vec<_>>().join(",");
            let reason =
                format!("the input has nothing to answer the question by; add `oc get {resources} -A -o yaml`");
            (!resources.is_empty()).then(|| Undecided::by_policy(&policy.name, reason))
        })
    }

    fn add_findings(&self, report: &mut Report) {
        let waivers = &self.environment.policies.config.waivers;
        let today = today();
        for mut finding in self.results.findings(|_, _| true) {
            match waivers.covering(&finding, today) {
                Some(waiver) => {
                    let expires = waiver.expires.map(|day| day.to_string());
                    report.waived.push(Waived { finding, reason: waiver.reason.clone(), expires });
                }
                None => {
                    waivers.note_expiry(&mut finding, today);
                    report.findings.push(finding);
                }
            }
        }
        report.findings.sort_by_key(|finding| Reverse(finding.severity));
    }

    /// The objects that a policy judged or surveyed without failing.
    fn checked_objects(&self) -> HashSet<ObjectKey> {
        let mut checked = HashSet::default();
        for key in self.successful_keys() {
            match (&key.object, self.environment.policies.get(&key.policy)) {
                (Some(object), _) => {
                    checked.insert(object.clone());
                }
                (None, Some(policy)) => {
                    for view in policy.views().filter(|view| view.usage.is_surveyed()) {
                        let stored = self.environment.store.all(&view.usage.api.kind);
                        checked.extend(
                            stored.iter().filter(|object| view.surveys(object)).map(|object| object.key.clone()),
                        );
                    }
                }
                (None, None) => {}
            }
        }
        checked
    }

    fn successful_keys(&self) -> impl Iterator<Item = &EvalKey> {
        self.results.keys().filter(|key| !self.results.is_failing(key))
    }

    /// Whether a lookup that some result rests on was answered with this object.
    fn is_looked_up(&self, object: &Object) -> bool {
        self.dependencies.dependents(&object.key, &[object]).any(|key| self.can_see(key, object))
    }

    fn can_see(&self, key: &EvalKey, object: &Object) -> bool {
        let view = self.environment.policies.get(&key.policy).and_then(|policy| policy.view(&object.key.kind));
        view.is_some_and(|view| view.spec.selects(object))
    }

    /// The evaluations that judge an object that is in the store, or whose lookups would find this state of it.
    #[cfg(feature = "cli")]
    pub fn readers_of(&self, object: &Object) -> Vec<EvalKey> {
        let states = [object];
        let looking_up = self.dependencies.dependents(&object.key, &states).filter(|key| self.can_see(key, object));
        let mut readers: Vec<_> = looking_up.cloned().collect();
        if let Some(current) = self.environment.store.get(&object.key) {
            let judging = self.environment.policies.enabled.iter().filter(|policy| policy.judges(&current));
            readers.extend(judging.map(|policy| EvalKey::new(policy, &object.key)));
        }
        readers
    }

    /// A proposed change of which no policy judged or read anything must not pass for clean.
    fn unanswered_proposals(&self, checked: &HashSet<ObjectKey>) -> impl Iterator<Item = Undecided> {
        let is_used = |key: &ObjectKey| {
            checked.contains(key) || self.environment.store.get(key).is_some_and(|object| self.is_looked_up(&object))
        };
        self.input.proposed_paths.iter().filter(move |path| !path.objects.iter().any(is_used)).map(|path| {
            let kinds = path.objects.iter().map(|key| &key.kind).chain(&path.other_kinds);
            Undecided::about_unread_change(&path.name, kinds.map(|kind| &*kind.name).collect())
        })
    }

    fn summary(&self, checked: &HashSet<ObjectKey>) -> Summary {
        let Environment { policies, store } = self.environment;
        let mut summary = Summary {
            read: self.input.read,
            checked: checked.len(),
            skipped: self.input.skipped_files.len(),
            skipped_files: self.input.skipped_files.clone(),
            kinds: self.coverage(checked),
            ..Summary::default()
        };
        let judging: BTreeSet<&str> = self.successful_keys().map(|key| &*key.policy).collect();
        for policy in judging.into_iter().filter_map(|name| policies.get(name)) {
            summary.rules.extend(policy.manifest.rule_names().map(String::from));
        }
        for (kind, count) in &self.input.unjudged {
            summary.add_unjudged(&kind.name, *count);
        }
        for object in store.kinds().iter().flat_map(|kind| store.all(kind)) {
            if checked.contains(&object.key) {
                continue;
            }
            if self.is_looked_up(&object) {
                summary.looked_up += 1
            } else {
                summary.add_unjudged(&object.key.kind.name, 1)
            }
        }
        summary
    }

    /// One entry for each kind that a policy judges or surveys.
    fn coverage(&self, checked: &HashSet<ObjectKey>) -> Vec<KindCoverage> {
        let Environment { policies, store } = self.environment;
        let kinds = store.kinds();
        let mut policies_by_kind: BTreeMap<&GroupKind, Vec<String>> = BTreeMap::new();
        for kind in &kinds {
            for policy in policies.enabled.iter().filter(|policy| policy.checks(kind)) {
                policies_by_kind.entry(kind).or_default().push(policy.name.to_string());
            }
        }
        let coverage = policies_by_kind.into_iter().map(|(kind, policies)| {
            let checked = checked.iter().filter(|key| key.kind == *kind).count();
            let presence = match store.why_unavailable(kind).map(|why| why.cause) {
                Some(Cause::NotServed) => Presence::NotServed,
                Some(Cause::Forbidden | Cause::Failed | Cause::NotSynced) => Presence::Unreadable,
                _ if checked > 0 || store.is_listed(kind) => Presence::Listed,
                _ => Presence::NotCollected,
            };
            KindCoverage { kind: kind.to_string(), policies, checked, presence }
        });
        coverage.collect()
    }
}

/// An entry for each policy that checks a kind which cannot be listed. One that is not served counts only if a match
/// names it, since that name may be mistyped.
pub(super) fn undecided_while_unavailable(environment: &Environment, kind: &GroupKind) -> Vec<Undecided> {
    match environment.store.why_unavailable(kind) {
        Some(why) if why.cause != Cause::NotCollected => {
            let needs_list = |usage: &Usage| match why.cause {
                _ if !usage.is_checked() => false,
                Cause::NotServed => usage.may_be_mistyped,
                Cause::Forbidden => !usage.if_allowed,
                _ => true,
            };
            let policies = environment.policies.enabled.iter();
            let checking = policies.filter(|policy| policy.manifest.usage(kind).is_some_and(needs_list));
            checking.map(|policy| Undecided::by_policy(&policy.name, &why.message)).collect()
        }
        _ => Vec::new(),
    }
}

/// An entry for each policy that judges more kinds than a cluster is listed for. The right to list every kind would
/// include Secrets.
pub(super) fn undecided_by_wildcards(policies: &PolicySet) -> impl Iterator<Item = Undecided> {
    const REASON: &str =
        "it judges any kind, and a cluster is listed only for those that its `match.kinds` names in full";
    let wide = policies.enabled.iter().filter(|policy| policy.wildcard().is_some_and(|view| view.usage.is_checked()));
    wide.map(|policy| Undecided::by_policy(&policy.name, REASON))
}

/// An entry for each policy that is failing now, and one for findings that went over a cap.
#[cfg(feature = "service")]
pub(super) fn undecided_by_failures(results: &ResultStore) -> Vec<Undecided> {
    let mut undecided = Vec::new();
    if let dropped @ 1.. = results.dropped_count() {
        let reason = format!("{dropped} findings were too many to keep; a restart forgets the historical ones");
        undecided.push(Undecided::by_host(reason));
    }
    let mut failing: BTreeMap<&str, usize> = BTreeMap::new();
    for key in results.keys().filter(|key| results.is_failing(key)) {
        *failing.entry(&key.policy).or_default() += 1;
    }
    for (policy, count) in failing {
        let reason = format!("the policy is failing, on {count} of its subjects; the log says why");
        undecided.push(Undecided::by_policy(policy, reason));
    }
    undecided
}
