//! Runs one case, and says where its expectations were not met.

use std::path::Path;

use serde_json::{Map, Value};

use super::{
    edit::{json_patched, merge_patched},
    expect::Expect,
    failure::Failure,
    fake_cluster::FakeCluster,
    format::{Admit, Case, Step},
};
use crate::{
    checker::{Checker, admission::CallOptions},
    input,
    model::{EventKind, Finding, Fix, Limits, LogLine, Object, Report, Scope, Undecided, Unknown},
    policy::{Config, Policy, config::today},
};

/// How many more fixes than there were findings may be applied before they count as a loop.
const MAX_EXTRA_FIXES: usize = 16;
/// Where a failure of the case as a whole is shown.
const WHOLE_CASE: &str = "/name";

/// What all the cases of a file share.
pub(super) struct TestEnv<'a> {
    pub policies: &'a [Policy],
    /// A case's `files` are relative to this.
    pub folder: &'a Path,
    pub limits: &'a Limits,
}

#[derive(Default)]
pub(super) struct CaseResult {
    pub failures: Vec<Failure>,
    /// What the policies logged.
    pub log: Vec<String>,
    /// The report after the last step. It is empty if the case stopped earlier.
    pub report: Report,
}

pub(super) fn run_case(case: &Case, env: &TestEnv) -> CaseResult {
    let config = Config { parameters: case.parameters.clone(), enable: case.enable.clone(), ..Config::default() };
    let cluster = FakeCluster::new(Checker::new(env.policies.to_vec(), config));
    let mut run = CaseRun { cluster, result: CaseResult::default() };
    if let Err(failure) = run.run(case, env) {
        run.result.failures.push(failure);
    }
    run.collect_log();
    run.result
}

struct CaseRun {
    cluster: FakeCluster,
    result: CaseResult,
}

impl CaseRun {
    /// An unmet expectation is recorded and the case goes on. An error is a failure that makes the rest meaningless.
    fn run(&mut self, case: &Case, env: &TestEnv) -> Result<(), Failure> {
        if let Some(unused_setting) = self.cluster.checker.policies().notices(today()).first() {
            return Err(Failure::new(WHOLE_CASE, unused_setting.to_string()));
        }
        self.set_up(case, env)?;
        for (index, step) in case.steps.iter().enumerate() {
            let pointer = format!("/steps/{index}");
            self.run_step(step, &pointer).map_err(Failure::at(&pointer))?;
        }
        self.cluster.handle(EventKind::EndOfInput);
        let report = self.report().map_err(Failure::at(WHOLE_CASE))?;
        if let Some(expect) = &case.expect {
            self.compare(expect, &report.findings, &report.undecided, "");
        }
        self.result.report = report.clone();
        self.apply_all_fixes(report).map_err(Failure::at(WHOLE_CASE))
    }

    fn set_up(&mut self, case: &Case, env: &TestEnv) -> Result<(), Failure> {
        if let Some(time) = case.time {
            self.cluster.handle(EventKind::Time(time));
        }
        if case.order_guessed {
            self.cluster.handle(EventKind::OrderGuessed);
        }
        for (index, name) in case.listed.iter().enumerate() {
            let kind = self.cluster.declared_kind(name).map_err(Failure::at(format!("/listed/{index}")))?;
            self.cluster.handle(EventKind::ListFinished(Scope { kind, namespace: None }));
        }
        for (name, cause) in &case.unknown {
            let kind = self.cluster.declared_kind(name).map_err(Failure::at(format!("/unknown/{name}")))?;
            let why = Unknown { cause: *cause, message: format!("the case makes {name} objects unknown") };
            self.cluster.handle(EventKind::Unavailable(kind, why));
        }
        self.read_files(&case.files, env).map_err(Failure::at("/files"))?;

        for object in self.parse_objects(case, "objects", &case.objects)? {
            self.cluster.handle(EventKind::Snapshot(object));
        }
        for object in self.parse_objects(case, "excerpts", &case.excerpts)? {
            self.cluster.handle(EventKind::Snapshot(Object { excerpt: true, ..object }));
        }
        for object in self.parse_objects(case, "proposed", &case.proposed)? {
            self.cluster.handle(EventKind::Proposed(Object { proposal: true, ..object }));
        }
        Ok(())
    }

    /// The objects under one key of the case.
    fn parse_objects(&self, case: &Case, key: &str, objects: &[Map<String, Value>]) -> Result<Vec<Object>, Failure> {
        let latest_status_time = case.time_reached.map(|time| time.as_microsecond());
        let mut parsed = Vec::new();
        for (index, fields) in objects.iter().enumerate() {
            let object = self.cluster.parse_object(fields).map_err(Failure::at(format!("/{key}/{index}")))?;
            parsed.push(Object { latest_status_time, ..object });
        }
        Ok(parsed)
    }

    fn read_files(&mut self, files: &[String], env: &TestEnv) -> Result<(), String> {
        // The leading `.` keeps a file called `-` from meaning standard input.
        let paths: Vec<_> = files.iter().map(|file| Path::new(".").join(env.folder).join(file)).collect();
        let requirements = self.cluster.checker.policies().requirements.clone();
        let options = input::Options {
            requirements: &requirements,
            limits: env.limits,
            over_cluster: false,
            is_laid_over: false,
            progress: false,
            tap: None,
        };
        let mut has_content = false;
        let summary = input::read(&paths, &options, &mut |event| {
            has_content |= !matches!(event, EventKind::Time(_) | EventKind::ListFinished(_));
            self.cluster.handle(event);
        });
        if let Some(error) = summary.errors.first() {
            return Err(error.to_string());
        }
        if !has_content && !files.is_empty() {
            return Err("the files hold nothing that a policy under test uses".into());
        }
        Ok(())
    }

    fn run_step(&mut self, step: &Step, pointer: &str) -> Result<(), String> {
        // Whatever came before is judged first, as it would be on a cluster.
        self.report()?;
        self.perform(step)?;
        let Some(expect) = &step.expect else { return Ok(()) };
        if let Some(admit) = &step.admit {
            return self.review(admit, expect, pointer);
        }
        let report = self.report()?;
        self.compare(expect, &report.findings, &report.undecided, pointer);
        Ok(())
    }

    fn perform(&mut self, step: &Step) -> Result<(), String> {
        let cluster = &mut self.cluster;
        if let Some(fields) = &step.apply {
            cluster.write(cluster.parse_object(fields)?);
        } else if let Some(patch) = &step.patch {
            cluster.write(merge_patched(&cluster.resolve(&patch.object)?, &patch.merge)?);
        } else if let Some(target) = &step.delete {
            cluster.handle(EventKind::Deleted(cluster.resolve(target)?));
        } else if let Some(delay) = step.wait {
            cluster.wait(delay)?;
        } else if let Some(time) = step.time {
            cluster.handle(EventKind::Time(time));
        } else if step.gap == Some(true) {
            cluster.handle(EventKind::Gap(None));
        } else if let Some(log) = &step.log {
            let time = log.time.or(cluster.now());
            let line = LogLine { message: log.message.clone(), fields: log.fields.clone(), time, origin: None };
            cluster.handle(EventKind::Log(line));
        } else if let Some(event) = &step.audit {
            cluster.handle(EventKind::Audit(cluster.audit_entry(event)?));
        }
        Ok(())
    }

    fn review(&mut self, admit: &Admit, expect: &Expect, pointer: &str) -> Result<(), String> {
        let review = self.cluster.checker.review(self.cluster.admission_write(admit)?);
        let time = self.cluster.now().unwrap_or_default();
        let mut results = Vec::new();
        let mut undecided = Vec::new();
        for policy in review.matching_policies() {
            let failed = |cause: &str| format!("policy `{}` failed on the request: {cause}", policy.name);
            let options = CallOptions { time, answers: None, deadline: None };
            let mut result = review.call(policy, options).map_err(|_| failed("it was interrupted"))?;
            self.result.log.append(&mut result.log);
            if let Some(cause) = &result.failure {
                return Err(failed(cause));
            }
            for reason in &result.undecided {
                let object = Some(review.write.object.reference());
                undecided.push(Undecided { object, ..Undecided::by_policy(&policy.name, reason) });
            }
            results.push((&**policy, result));
        }

        let decision = review.validate(results);
        let mismatch = match decision.denials.first() {
            Some(denial) if !expect.denied => Some(format!("the request was denied: {denial}")),
            None if expect.denied => Some("the request was allowed".into()),
            _ => None,
        };
        if let Some(message) = mismatch {
            self.result.failures.push(Failure::new(format!("{pointer}/expect/denied"), message));
        }
        self.compare(expect, &decision.findings, &undecided, pointer);
        Ok(())
    }

    /// Applies every fix on offer, as `plimsoll fix` run again and again would, until none is left.
    fn apply_all_fixes(&mut self, mut report: Report) -> Result<(), String> {
        let mut fixes_left = report.findings.len() + MAX_EXTRA_FIXES;
        while let Some((finding, fix)) = next_fix(&report) {
            let name = format!("the fix for `{}` on {}", finding.rule, finding.object);
            if fixes_left == 0 {
                return Err(format!("the fixes never settle: {name} is offered again and again"));
            }
            fixes_left -= 1;
            self.apply_fix(fix).map_err(|cause| format!("{name} does not apply: {cause}"))?;
            self.cluster.handle(EventKind::EndOfInput);
            report = self.report()?;
        }
        Ok(())
    }

    fn apply_fix(&mut self, fix: &Fix) -> Result<(), String> {
        for step in &fix.patches {
            let object = self.cluster.get(&step.object.to_string())?;
            self.cluster.write(json_patched(&object, &step.patch)?);
        }
        Ok(())
    }

    /// A policy that fails, fails the case.
    fn report(&mut self) -> Result<Report, String> {
        let report = self.cluster.checker.report();
        self.collect_log();
        match report.errors.first() {
            Some(error) => Err(error.message.clone()),
            None => Ok(report),
        }
    }

    /// `pointer` is that of the step or the case that holds the `expect`.
    fn compare(&mut self, expect: &Expect, findings: &[Finding], undecided: &[Undecided], pointer: &str) {
        for mismatch in expect.mismatches(findings, undecided) {
            self.result.failures.push(Failure::new(format!("{pointer}/expect{}", mismatch.pointer), mismatch.message));
        }
    }

    fn collect_log(&mut self) {
        self.result.log.extend(self.cluster.take_log());
    }
}

/// A historical finding stays reported whether or not its fix is applied, so it is passed over.
fn next_fix(report: &Report) -> Option<(&Finding, &Fix)> {
    let mut current = report.findings.iter().filter(|finding| !finding.historical);
    current.find_map(|finding| Some((finding, finding.fix.as_ref()?)))
}
