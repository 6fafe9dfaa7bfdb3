//! Plays one case, and says where it was not met.

use std::path::Path;

use serde_json::{Map, Value};

use super::{
    expect::Expect,
    format::{Admit, Case, Step},
    stage::{Stage, merged},
};
use crate::{
    checker::Checker,
    checker::admission::CallOptions,
    input,
    model::{EventKind, Finding, Limits, LogLine, Object, Report, Scope, Undecided, Unknown},
    policy::config::today,
    policy::{Config, Policy},
};

/// How many more fixes than there were findings may be applied before they count as going round in circles.
const SPARE_FIXES: usize = 16;

pub(super) struct Setting<'a> {
    pub policies: &'a [Policy],
    /// Where the case's `files` are.
    pub folder: &'a Path,
    pub limits: &'a Limits,
}

/// A pointer into the case, and what is wrong there.
pub(super) type Fault = (String, String);

#[derive(Default)]
pub(super) struct Played {
    pub faults: Vec<Fault>,
    pub log: Vec<String>,
    /// The verdict at the end of the steps, if they were all taken.
    pub report: Report,
}

pub(super) fn play(case: &Case, setting: &Setting) -> Played {
    let config = Config { parameters: case.parameters.clone(), enable: case.enable.clone(), ..Config::default() };
    let stage = Stage::new(Checker::new(setting.policies.to_vec(), config));
    let mut run = Run { stage, played: Played::default() };
    let stopped = run.all(case, setting).err();
    run.collect_log();
    run.played.faults.extend(stopped);
    run.played
}

struct Run {
    stage: Stage,
    played: Played,
}

fn at(pointer: impl Into<String>) -> impl FnOnce(String) -> Fault {
    move |message| (pointer.into(), message)
}

impl Run {
    /// An error is a fault after which the rest of the case would mean nothing.
    fn all(&mut self, case: &Case, setting: &Setting) -> Result<(), Fault> {
        if let Some(unused) = self.stage.checker.policies().notices(today()).first() {
            return Err(("/name".into(), unused.to_string()));
        }
        self.set_up(case, setting)?;
        for (index, step) in case.steps.iter().enumerate() {
            let here = format!("/steps/{index}");
            self.verdict().map_err(at(&here))?;
            self.act(step).map_err(at(&here))?;
            match (&step.admit, &step.expect) {
                (Some(admit), Some(expect)) => self.admit(admit, expect, &here).map_err(at(&here))?,
                (None, Some(expect)) => {
                    let report = self.verdict().map_err(at(&here))?;
                    self.compare(expect, &report.findings, &report.undecided, &here);
                }
                (_, None) => {}
            }
        }
        self.stage.happen(EventKind::EndOfInput);
        let report = self.verdict().map_err(at("/name"))?;
        if let Some(expect) = &case.expect {
            self.compare(expect, &report.findings, &report.undecided, "");
        }
        self.played.report = report.clone();
        self.settle(report).map_err(at("/name"))
    }

    fn set_up(&mut self, case: &Case, setting: &Setting) -> Result<(), Fault> {
        if let Some(time) = case.time {
            self.stage.happen(EventKind::Time(time));
        }
        if case.order_guessed {
            self.stage.happen(EventKind::OrderGuessed);
        }
        for (index, name) in case.listed.iter().enumerate() {
            let kind = self.stage.kind(name).map_err(at(format!("/listed/{index}")))?;
            self.stage.happen(EventKind::ListFinished(Scope { kind, namespace: None }));
        }
        for (name, cause) in &case.unknown {
            let kind = self.stage.kind(name).map_err(at(format!("/unknown/{name}")))?;
            let why = Unknown { cause: *cause, message: format!("the case makes {name} objects unknown") };
            self.stage.happen(EventKind::Unavailable(kind, why));
        }
        self.read(&case.files, setting).map_err(at("/files"))?;

        let written = case.time_reached.map(|time| time.as_microsecond());
        let mut load = |key: &str, objects: &[Map<String, Value>], give: fn(Object) -> EventKind| {
            objects.iter().enumerate().try_for_each(|(index, fields)| {
                let object = self.stage.written(fields).map_err(at(format!("/{key}/{index}")))?;
                self.stage.happen(give(Object { latest_status_time: written, ..object }));
                Ok(())
            })
        };
        load("objects", &case.objects, EventKind::Snapshot)?;
        load("excerpts", &case.excerpts, |object| EventKind::Snapshot(Object { excerpt: true, ..object }))?;
        load("proposed", &case.proposed, |object| EventKind::Proposed(Object { proposal: true, ..object }))
    }

    fn read(&mut self, files: &[String], setting: &Setting) -> Result<(), String> {
        let paths: Vec<_> = files.iter().map(|file| Path::new(".").join(setting.folder).join(file)).collect();
        let wanted = self.stage.checker.policies().requirements.clone();
        let options = input::Options { wanted: &wanted, limits: setting.limits, over_cluster: false, progress: false };
        let mut events = 0;
        let intake = input::read(&paths, &options, &mut |event| {
            events += usize::from(!matches!(event, EventKind::Time(_) | EventKind::ListFinished(_)));
            self.stage.happen(event);
        });
        match intake.errors.first() {
            Some(error) => Err(error.to_string()),
            None if events == 0 && !files.is_empty() => {
                Err("the files hold nothing that a policy under test uses".into())
            }
            None => Ok(()),
        }
    }

    fn act(&mut self, step: &Step) -> Result<(), String> {
        let stage = &mut self.stage;
        if let Some(fields) = &step.apply {
            stage.write(stage.written(fields)?);
        } else if let Some(edit) = &step.patch {
            stage.write(merged(&stage.target(&edit.object)?, &edit.merge)?);
        } else if let Some(target) = &step.delete {
            stage.happen(EventKind::Deleted(stage.target(target)?));
        } else if let Some(delay) = step.wait {
            stage.wait(delay)?;
        } else if let Some(time) = step.time {
            stage.happen(EventKind::Time(time));
        } else if step.gap == Some(true) {
            stage.happen(EventKind::Gap(None));
        } else if let Some(log) = &step.log {
            let (message, fields, time) = (log.message.clone(), log.fields.clone(), log.time.or(stage.clock));
            stage.happen(EventKind::Log(LogLine { message, fields, time, origin: None }));
        } else if let Some(event) = &step.audit {
            stage.happen(EventKind::Audit(stage.audit_entry(event)?));
        }
        Ok(())
    }

    fn admit(&mut self, admit: &Admit, expect: &Expect, here: &str) -> Result<(), String> {
        let review = self.stage.checker.review(self.stage.request(admit)?);
        let (mut opinions, mut undecided) = (Vec::new(), Vec::new());
        for member in review.matching_policies() {
            let failed = |cause| format!("policy `{}` failed on the request: {cause}", member.name);
            let opinion = review.call(
                member,
                CallOptions { time: self.stage.clock.unwrap_or_default(), answers: None, deadline: None },
            );
            let mut opinion = opinion.map_err(|_| failed("it was interrupted".into()))?;
            self.played.log.append(&mut opinion.log);
            opinion.failure.take().map_or(Ok(()), |cause| Err(failed(cause)))?;
            undecided.extend(opinion.undecided.iter().map(|reason| {
                let object = Some(review.write.object.reference());
                Undecided { policy: member.name.to_string(), rule: None, object, reason: reason.clone() }
            }));
            opinions.push((&**member, opinion));
        }
        let decision = review.decide(opinions);
        let surprise = match decision.denials.first() {
            Some(denial) if !expect.denied => Some(format!("the request was denied: {denial}")),
            None if expect.denied => Some("the request was allowed".into()),
            _ => None,
        };
        self.played.faults.extend(surprise.map(at(format!("{here}/expect/denied"))));
        self.compare(expect, &decision.findings, &undecided, here);
        Ok(())
    }

    /// Applies every fix on offer, as `plimsoll fix` run again and again would, until none is left.
    fn settle(&mut self, mut report: Report) -> Result<(), String> {
        let mut fixes_left = report.findings.len() + SPARE_FIXES;
        // What happened stays reported, fixed or not.
        while let Some((finding, fix)) =
            report.findings.iter().filter(|it| !it.historical).find_map(|it| Some((it, it.fix.as_ref()?)))
        {
            let name = format!("the fix for `{}` on {}", finding.rule, finding.object);
            fixes_left = fixes_left
                .checked_sub(1)
                .ok_or(format!("the fixes never settle: {name} is offered again and again"))?;
            for step in &fix.patches {
                self.stage
                    .patch(&step.object, &step.patch)
                    .map_err(|cause| format!("{name} does not apply: {cause}"))?;
            }
            self.stage.happen(EventKind::EndOfInput);
            report = self.verdict()?;
        }
        Ok(())
    }

    /// A policy that fails, fails the case.
    fn verdict(&mut self) -> Result<Report, String> {
        let report = self.stage.checker.report();
        self.collect_log();
        match report.errors.first() {
            Some(error) => Err(error.message.clone()),
            None => Ok(report),
        }
    }

    fn compare(&mut self, expect: &Expect, findings: &[Finding], undecided: &[Undecided], here: &str) {
        let mismatches = expect.mismatches(findings, undecided).into_iter();
        self.played.faults.extend(mismatches.map(|(pointer, message)| (format!("{here}/expect{pointer}"), message)));
    }

    fn collect_log(&mut self) {
        self.played.log.extend(self.stage.traces.try_iter().flat_map(|trace| trace.log));
    }
}
