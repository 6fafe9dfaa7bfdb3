//! Cuts an input down to a case: the objects that some verdicts were about, and those that they read.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::{
    block::block,
    format::VERSION,
    run::{self, Setting},
    transcript::{self, Extract},
};
use crate::{
    checker::{Checker, Trace},
    input,
    model::{Cause, EventKind, Finding, GroupKind, Limits, ObjectKey, Problem, Reference, Report},
};

/// Which verdicts to keep. `*` matches anything.
pub(crate) struct Selection {
    pub rule: Option<String>,
    /// Such as `Deployment shop/web`. With no rule, its verdict is kept even if it is clean.
    pub object: Option<String>,
}

impl Selection {
    fn names(&self, object: &Reference) -> bool {
        self.object.as_ref().is_none_or(|pattern| WildMatch::new(pattern).matches(&object.to_string()))
    }

    fn takes(&self, finding: &Finding) -> bool {
        self.names(&finding.object) && self.rule.as_ref().is_none_or(|it| WildMatch::new(it).matches(&finding.rule))
    }
}

/// A policy, and an object or, with none, its survey.
type Subject = (Arc<str>, Option<ObjectKey>);

/// What all the evaluations of one subject did.
#[derive(Default)]
struct Reads {
    objects: BTreeSet<ObjectKey>,
    /// For each kind that was looked up, why any lookup had no answer.
    kinds: BTreeMap<GroupKind, Option<Cause>>,
    /// It reported a finding that is selected.
    found: bool,
    /// It is a verdict on the selected object.
    named: bool,
}

/// The text of a file of cases that expects what the policies say today. It has been run, and gives the selected
/// findings again.
pub(crate) fn cut(
    mut checker: Checker,
    paths: &[PathBuf],
    selection: &Selection,
    name: Option<&str>,
    limits: &Limits,
) -> Result<String, Problem> {
    let (events, reads) = follow(&mut checker, paths, selection, limits)?;
    let report = checker.report();
    let chosen: Vec<_> = report.findings.iter().filter(|finding| selection.takes(finding)).collect();
    let by_name = chosen.is_empty() && selection.rule.is_none() && selection.object.is_some();
    let seeds = reads.iter().filter(|(_, it)| if by_name { it.named } else { it.found && !chosen.is_empty() });
    let seeds: Vec<_> = seeds.map(|(subject, _)| subject).collect();
    if seeds.is_empty() {
        let problem = Problem::input(None, "no verdict on the input is selected");
        return Err(problem.with_help(
            "`plimsoll check` lists the findings; name a clean object with `--object 'KIND NAMESPACE/NAME'`",
        ));
    }
    let name = name.map(Into::into).or(chosen.first().map(|it| format!("{} on {}", it.rule, it.object)));
    let name: String = name.or(selection.object.clone()).unwrap_or_default();

    // Policies that judge one object may rely on each other, as a provider and its platform-independent half do.
    let shares =
        |subject: &Subject| seeds.iter().any(|seed| subject == *seed || subject.1.is_some() && subject.1 == seed.1);
    let names: BTreeSet<_> = reads.keys().filter(|subject| shares(subject)).map(|(policy, _)| policy).collect();
    let members: Vec<_> =
        checker.policies().enabled.iter().filter(|member| names.contains(&member.name)).cloned().collect();
    let extract = closure(&reads, &names, seeds.iter().filter_map(|(_, key)| key.clone()).collect());
    let mut case = transcript::case(&name, &members, &extract, events).map_err(|cause| Problem::input(None, cause))?;

    let policies: Vec<_> = members.iter().map(|member| member.policy.clone()).collect();
    let parsed =
        serde_json::from_value(case.clone().into()).map_err(|error| Problem::input(None, error.to_string()))?;
    let played = run::play(&parsed, &Setting { policies: &policies, folder: Path::new("."), limits });
    let is_kept = |it: &&Finding| played.report.findings.iter().any(|again| again.is_same_as(it));
    if let Some(lost) = chosen.iter().find(|finding| !is_kept(finding)) {
        let cause = played.faults.first().map(|(_, cause)| format!(" ({cause})")).unwrap_or_default();
        let problem =
            Problem::input(None, format!("`{}` on {} does not survive the cut{cause}", lost.rule, lost.object));
        return Err(problem.with_help("name the whole input under a case's `files` instead"));
    }
    case.insert("expect".into(), expectation(&played.report));
    Ok(block(&json!({"version": VERSION, "policies": names, "cases": [case]})))
}

fn follow(
    checker: &mut Checker,
    paths: &[PathBuf],
    selection: &Selection,
    limits: &Limits,
) -> Result<(Vec<EventKind>, BTreeMap<Subject, Reads>), Problem> {
    let (wanted, mut events) = (checker.policies().requirements.clone(), Vec::new());
    let options = input::Options { wanted: &wanted, limits, over_cluster: false, progress: false };
    let intake = input::read(paths, &options, &mut |event| events.push(event));
    intake.errors.into_iter().next().map_or(Ok(()), Err)?;

    let mut reads = BTreeMap::<Subject, Reads>::new();
    let traces = checker.collect_traces();
    for event in events.iter().cloned().chain([EventKind::EndOfInput]) {
        checker.handle(event);
        for trace in traces.try_iter() {
            note(trace, selection, &mut reads);
        }
    }
    checker.report();
    for trace in traces.try_iter() {
        note(trace, selection, &mut reads);
    }
    Ok((events, reads))
}

fn note(trace: Trace, selection: &Selection, reads: &mut BTreeMap<Subject, Reads>) {
    let own = reads.entry((trace.policy, trace.subject.as_ref().map(Reference::key))).or_default();
    own.found |= trace.findings.iter().any(|finding| selection.takes(finding));
    // A survey's verdict is on all that it read.
    let mut read = trace.lookups.iter().flat_map(|lookup| lookup.answer.iter().flatten());
    own.named |= match &trace.subject {
        Some(subject) => selection.names(subject),
        None => read.any(|seen| selection.names(&seen.object.reference())),
    };
    for lookup in trace.lookups {
        let cause = own.kinds.entry(lookup.query.kind).or_default();
        match lookup.answer {
            Ok(seen) => own.objects.extend(seen.iter().map(|seen| seen.object.key.clone())),
            Err(unknown) => *cause = Some(unknown.cause),
        }
    }
}

/// Whatever is kept is judged too, and would get a false verdict without what it read in turn.
fn closure(reads: &BTreeMap<Subject, Reads>, policies: &BTreeSet<&Arc<str>>, seeds: Vec<ObjectKey>) -> Extract {
    let mut extract = Extract::default();
    let mut pending: Vec<_> = seeds.into_iter().map(Some).chain([None]).collect();
    while let Some(key) = pending.pop() {
        if key.clone().is_some_and(|key| !extract.objects.insert(key)) {
            continue;
        }
        for own in policies.iter().filter_map(|policy| reads.get(&(Arc::clone(policy), key.clone()))) {
            pending.extend(own.objects.iter().cloned().map(Some));
            for (kind, cause) in &own.kinds {
                let known = extract.kinds.entry(kind.clone()).or_default();
                *known = known.or(*cause);
            }
        }
    }
    extract
}

fn expectation(report: &Report) -> Value {
    let findings = report.findings.iter().map(|it| {
        let fix = (it.fix.is_some() || it.proposes_fix).then_some(it.fix.is_some());
        let object = it.object.to_string();
        transcript::sparse(
            json!({"rule": it.rule, "object": object, "path": it.path, "severity": it.severity, "fix": fix}),
        )
    });
    let undecided = report
        .undecided
        .iter()
        .map(|it| transcript::sparse(json!({"rule": it.rule, "object": it.object.as_ref().map(ToString::to_string)})));
    let expect =
        transcript::sparse(json!({"findings": Vec::from_iter(findings), "undecided": Vec::from_iter(undecided)}));
    if expect.is_empty() { "clean".into() } else { expect.into() }
}
