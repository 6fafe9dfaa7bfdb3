//! The `outcomes` interface: what a policy answers.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use wasmtime::{Result, component::Resource};

use super::{
    bindings::wit::{outcomes as wit, types},
    state::{HostState, index, item, push},
};
use crate::{
    common::json,
    model::{Check, Checklist, Finding, Reference, Related, Table, TimelineStep, Trouble},
    policy::{
        call::{CallError, FixCandidate, Outcome, UndecidedRule, UnverifiedFinding, Withdrawal},
        manifest::Rule,
    },
    sandbox::budget::ensure,
};

type OutcomeHandle = Resource<wit::Outcome>;
type FindingHandle = Resource<wit::Finding>;

impl HostState {
    /// The outcome, once the texts that are to go into it have been charged for.
    fn outcome<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) -> Result<&mut Outcome> {
        self.budget.charge_output(texts)?;
        Ok(&mut self.evaluation()?.outcome)
    }

    fn finding<'a>(
        &mut self,
        finding: &FindingHandle,
        texts: impl IntoIterator<Item = &'a String>,
    ) -> Result<&mut Finding> {
        Ok(&mut item(&mut self.outcome(texts)?.findings, index(finding))?.finding)
    }

    fn declared_rule(&mut self, name: &str) -> Result<&Rule> {
        let undeclared =
            || CallError::Failed(format!("it named the rule `{name}`, which its manifest does not declare"));
        Ok(self.evaluation()?.manifest.rule(name).ok_or_else(undeclared)?)
    }

    fn take_reference(&mut self, reference: types::Reference) -> Result<Reference> {
        self.budget.charge_output(reference.namespace.iter().chain([
            &reference.api_version,
            &reference.kind,
            &reference.name,
        ]))?;
        Ok(reference.into())
    }

    fn take_trouble(&mut self, object: types::Reference, aspect: String) -> Result<Trouble> {
        self.budget.charge_output([&aspect])?;
        Ok(Trouble { object: self.take_reference(object)?.key(), aspect })
    }

    fn take_table(&mut self, types::Table { title, columns, rows, mut marked }: types::Table) -> Result<Table> {
        self.budget.charge_output(columns.iter().chain([&title]))?;
        for row in &rows {
            self.budget.charge_output(row)?;
        }
        marked.truncate(rows.len());
        Ok(Table { title, columns, rows, marked })
    }

    fn take_json<T: DeserializeOwned>(&mut self, text: &str, what: &str) -> Result<T> {
        self.budget.charge_output([text])?;
        let malformed = |error| CallError::Failed(format!("its {what} is malformed: {}", json::error_message(&error)));
        Ok(serde_json::from_str(text).map_err(malformed)?)
    }
}

impl wit::Host for HostState {}

impl wit::HostOutcome for HostState {
    fn report(&mut self, _: OutcomeHandle, rule: String, key: String, message: String) -> Result<FindingHandle> {
        // A finding's empty parts cost the host memory too.
        self.budget.charge_memory(size_of::<UnverifiedFinding>())?;
        self.budget.charge_output([&rule, &key, &message])?;
        let severity = self.declared_rule(&rule)?.severity;
        let evaluation = self.evaluation()?;
        let unnamed =
            || Reference { api_version: String::new(), kind: String::new(), namespace: None, name: String::new() };
        let object = evaluation.call.subject.clone().unwrap_or_else(unnamed);
        let finding = Finding { key, ..Finding::new(&evaluation.manifest.name, &rule, severity, message, object) };
        push(&mut evaluation.outcome.findings, finding.into())
    }

    fn withdraw(&mut self, _: OutcomeHandle, rule: String, key: String) -> Result<()> {
        self.outcome([&rule, &key])?.withdrawn.push(Withdrawal { rule, key });
        Ok(())
    }

    fn undecided(&mut self, _: OutcomeHandle, rule: Option<String>, reason: String) -> Result<()> {
        if let Some(rule) = &rule {
            self.declared_rule(rule)?;
        }
        self.outcome([&reason])?.undecided.push(UndecidedRule { rule, reason });
        Ok(())
    }

    fn remember(&mut self, _: OutcomeHandle, memory: Vec<u8>) -> Result<()> {
        self.budget.check_kept_memory(memory.len())?;
        self.outcome([])?.memory = Some(memory.into());
        Ok(())
    }

    fn recheck_after(&mut self, _: OutcomeHandle, milliseconds: u32) -> Result<()> {
        self.outcome([])?.recheck_after = Some(Duration::from_millis(milliseconds.into()));
        Ok(())
    }

    fn normal_form(&mut self, _: OutcomeHandle, json: String, tables: Vec<types::Table>) -> Result<()> {
        let value = self.take_json(&json, "normal form")?;
        let tables = tables.into_iter().map(|table| self.take_table(table)).collect::<Result<_>>()?;
        self.outcome([])?.normal_form = Some((value, tables));
        Ok(())
    }

    fn log(&mut self, _: OutcomeHandle, line: String) -> Result<()> {
        self.log_line(line)
    }

    fn identify(&mut self, _: OutcomeHandle, fact: String, value: String) -> Result<()> {
        self.outcome([&fact, &value])?.identity.insert(fact, value);
        Ok(())
    }

    fn ask(&mut self, _: OutcomeHandle, question: String) -> Result<()> {
        let outcome = self.outcome([&question])?;
        outcome.checklist = Some(Checklist::new(question));
        Ok(())
    }

    fn check(
        &mut self,
        _: OutcomeHandle,
        name: String,
        title: String,
        rules: Vec<String>,
        severity: types::Severity,
        otherwise: Result<String, String>,
    ) -> Result<()> {
        self.budget.charge_memory(size_of::<Check>())?;
        let (Ok(detail) | Err(detail)) = &otherwise;
        let checklist = self.outcome(rules.iter().chain([&name, &title, detail]))?.checklist.as_mut();
        let checklist =
            checklist.ok_or_else(|| CallError::Failed("it added a check before it asked a question".into()))?;
        checklist.checks.push(Check::new(name, title, rules, severity.into(), otherwise));
        Ok(())
    }

    fn drop(&mut self, _: OutcomeHandle) -> Result<()> {
        Ok(())
    }
}

impl wit::HostFinding for HostState {
    fn severity(&mut self, finding: FindingHandle, severity: types::Severity) -> Result<()> {
        self.finding(&finding, [])?.severity = severity.into();
        Ok(())
    }

    fn about(&mut self, finding: FindingHandle, object: types::Reference) -> Result<()> {
        let object = self.take_reference(object)?;
        self.finding(&finding, [])?.object = object;
        Ok(())
    }

    fn at(&mut self, finding: FindingHandle, path: String, label: String) -> Result<()> {
        ensure(path.is_empty() || path.starts_with('/'), || format!("its path `{path}` is not a JSON Pointer"))?;
        let finding = self.finding(&finding, [&path, &label])?;
        finding.path = Some(path);
        finding.label = label;
        Ok(())
    }

    fn related(&mut self, finding: FindingHandle, object: types::Reference, path: String, label: String) -> Result<()> {
        let object = self.take_reference(object)?;
        self.finding(&finding, [&path, &label])?.related.push(Related { object, path, label, source: None });
        Ok(())
    }

    fn note(&mut self, finding: FindingHandle, text: String) -> Result<()> {
        self.finding(&finding, [&text])?.notes.push(text);
        Ok(())
    }

    fn help(&mut self, finding: FindingHandle, text: String) -> Result<()> {
        self.finding(&finding, [&text])?.help.push(text);
        Ok(())
    }

    fn data(&mut self, finding: FindingHandle, json: String) -> Result<()> {
        let data = Value::Object(self.take_json(&json, "finding's data")?);
        self.finding(&finding, [])?.data = data;
        Ok(())
    }

    fn table(&mut self, finding: FindingHandle, table: types::Table) -> Result<()> {
        let table = self.take_table(table)?;
        self.finding(&finding, [])?.tables.push(table);
        Ok(())
    }

    fn step(&mut self, finding: FindingHandle, when: String, what: String, at_fault: bool) -> Result<()> {
        self.finding(&finding, [&when, &what])?.timeline.push(TimelineStep { when, what, at_fault });
        Ok(())
    }

    fn extent(&mut self, finding: FindingHandle, count: u32) -> Result<()> {
        self.finding(&finding, [])?.extent = count;
        Ok(())
    }

    fn happened(&mut self, finding: FindingHandle) -> Result<()> {
        self.finding(&finding, [])?.historical = true;
        Ok(())
    }

    fn deny(&mut self, finding: FindingHandle) -> Result<()> {
        let rule = self.finding(&finding, [])?.rule.clone();
        ensure(self.declared_rule(&rule)?.may_deny, || {
            format!("it denied by the rule `{rule}`, which its manifest does not declare for that")
        })?;
        self.finding(&finding, [])?.denies = true;
        Ok(())
    }

    fn fix(&mut self, finding: FindingHandle, description: String) -> Result<Resource<wit::Fix>> {
        let fixes = &mut item(&mut self.outcome([&description])?.findings, index(&finding))?.fixes;
        let position = (index(&finding), fixes.len());
        fixes.push(FixCandidate { description, patches: Vec::new() });
        push(&mut self.evaluation()?.fixes, position)
    }

    fn explains(&mut self, finding: FindingHandle, object: types::Reference, aspect: String) -> Result<()> {
        let trouble = self.take_trouble(object, aspect)?;
        self.finding(&finding, [])?.explains.push(trouble);
        Ok(())
    }

    fn symptom_of(&mut self, finding: FindingHandle, object: types::Reference, aspect: String) -> Result<()> {
        let trouble = self.take_trouble(object, aspect)?;
        self.finding(&finding, [])?.symptom_of.push(trouble);
        Ok(())
    }

    fn link(&mut self, finding: FindingHandle, text: String) -> Result<()> {
        self.finding(&finding, [&text])?.chain.push(text);
        Ok(())
    }

    fn fails(&mut self, finding: FindingHandle, check: String) -> Result<()> {
        let finding = self.finding(&finding, [&check])?;
        finding.check = Some(check);
        Ok(())
    }

    fn quotes(&mut self, finding: FindingHandle, line: u64, label: String) -> Result<()> {
        item(&mut self.outcome([&label])?.findings, index(&finding))?.quotes.push((line, label));
        Ok(())
    }

    fn drop(&mut self, _: FindingHandle) -> Result<()> {
        Ok(())
    }
}

impl wit::HostFix for HostState {
    fn patch(&mut self, fix: Resource<wit::Fix>, target: types::Reference, patch: String) -> Result<()> {
        let step = (self.take_reference(target)?, self.take_json(&patch, "patch")?);
        let evaluation = self.evaluation()?;
        let (finding, fix) = *item(&mut evaluation.fixes, index(&fix))?;
        item(&mut item(&mut evaluation.outcome.findings, finding)?.fixes, fix)?.patches.push(step);
        Ok(())
    }

    fn drop(&mut self, _: Resource<wit::Fix>) -> Result<()> {
        Ok(())
    }
}
