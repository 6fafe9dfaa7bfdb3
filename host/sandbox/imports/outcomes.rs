use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use wasmtime::{Result, component::Resource};

use super::{
    Guest, index, item, push,
    wit::{outcomes as wit, types},
};
use crate::{
    json,
    manifest::Rule,
    model::{Finding, Reference, Related, Step, Table},
    sandbox::{Draft, Halt, Outcome, Proposal},
};

type OutcomeHandle = Resource<wit::Outcome>;
type FindingHandle = Resource<wit::Finding>;

/// Checks what can be checked only once the policy has finished.
pub(super) fn complete(outcome: Outcome) -> Result<Outcome, Halt> {
    match outcome.findings.iter().find(|draft| draft.finding.object.kind.is_empty()) {
        Some(draft) => Err(Halt::Failed(format!("its finding of `{}` is about no object", draft.finding.rule))),
        None => Ok(outcome),
    }
}

impl Guest {
    fn outcome<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) -> Result<&mut Outcome> {
        self.budget.write(texts)?;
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
        let undeclared = || Halt::Failed(format!("it named the rule `{name}`, which its manifest does not declare"));
        Ok(self.evaluation()?.manifest.rule(name).ok_or_else(undeclared)?)
    }

    fn take_reference(&mut self, reference: types::Reference) -> Result<Reference> {
        self.budget.write(reference.namespace.iter().chain([
            &reference.api_version,
            &reference.kind,
            &reference.name,
        ]))?;
        Ok(reference.into())
    }

    fn take_table(&mut self, types::Table { title, columns, rows, mut marked }: types::Table) -> Result<Table> {
        self.budget.write(columns.iter().chain([&title]))?;
        for row in &rows {
            self.budget.write(row)?;
        }
        marked.truncate(rows.len());
        Ok(Table { title, columns, rows, marked })
    }

    fn take_json<T: DeserializeOwned>(&mut self, text: &str, what: &str) -> Result<T> {
        self.budget.write([text])?;
        let malformed = |error| Halt::Failed(format!("its {what} is malformed: {}", json::cause(&error)));
        Ok(serde_json::from_str(text).map_err(malformed)?)
    }
}

impl wit::Host for Guest {}

impl wit::HostOutcome for Guest {
    fn report(&mut self, _: OutcomeHandle, rule: String, key: String, message: String) -> Result<FindingHandle> {
        // A finding's empty parts cost the host memory too.
        self.budget.hold(size_of::<Draft>())?;
        self.budget.write([&rule, &key, &message])?;
        let severity = self.declared_rule(&rule)?.severity;
        let evaluation = self.evaluation()?;
        let nothing =
            || Reference { api_version: String::new(), kind: String::new(), namespace: None, name: String::new() };
        let object = evaluation.call.subject.clone().unwrap_or_else(nothing);
        let finding = Finding { key, ..Finding::new(&evaluation.manifest.name, &rule, severity, message, object) };
        push(&mut evaluation.outcome.findings, Draft { finding, fixes: Vec::new() })
    }

    fn withdraw(&mut self, _: OutcomeHandle, rule: String, key: String) -> Result<()> {
        self.outcome([&rule, &key]).map(|outcome| outcome.withdrawn.push((rule, key)))
    }

    fn undecided(&mut self, _: OutcomeHandle, rule: Option<String>, reason: String) -> Result<()> {
        if let Some(rule) = &rule {
            self.declared_rule(rule).map(drop)?;
        }
        self.outcome([&reason]).map(|outcome| outcome.undecided.push((rule, reason)))
    }

    fn remember(&mut self, _: OutcomeHandle, memory: Vec<u8>) -> Result<()> {
        let limit = self.budget.limits.kept_memory;
        Halt::unless(memory.len() <= limit.bytes(), || {
            format!("it wanted to remember more than {limit} of one object (`--max-kept-memory`)")
        })?;
        self.outcome([]).map(|outcome| outcome.memory = Some(memory.into()))
    }

    fn recheck_after(&mut self, _: OutcomeHandle, milliseconds: u32) -> Result<()> {
        self.outcome([]).map(|outcome| outcome.recheck = Some(Duration::from_millis(milliseconds.into())))
    }

    fn normal_form(&mut self, _: OutcomeHandle, json: String, tables: Vec<types::Table>) -> Result<()> {
        let value = self.take_json(&json, "normal form")?;
        let tables = tables.into_iter().map(|table| self.take_table(table)).collect::<Result<_>>()?;
        self.outcome([]).map(|outcome| outcome.normal_form = Some((value, tables)))
    }

    fn log(&mut self, _: OutcomeHandle, line: String) -> Result<()> {
        self.budget.write([&line])?;
        self.log.push(line);
        self.mid_line = false;
        Ok(())
    }

    fn drop(&mut self, _: OutcomeHandle) -> Result<()> {
        Ok(())
    }
}

impl wit::HostFinding for Guest {
    fn severity(&mut self, finding: FindingHandle, severity: types::Severity) -> Result<()> {
        self.finding(&finding, []).map(|finding| finding.severity = severity.into())
    }

    fn about(&mut self, finding: FindingHandle, object: types::Reference) -> Result<()> {
        let object = self.take_reference(object)?;
        self.finding(&finding, []).map(|finding| finding.object = object)
    }

    fn at(&mut self, finding: FindingHandle, path: String, label: String) -> Result<()> {
        Halt::unless(path.is_empty() || path.starts_with('/'), || format!("its path `{path}` is not a JSON Pointer"))?;
        self.finding(&finding, [&path, &label]).map(|finding| (finding.path, finding.label) = (Some(path), label))
    }

    fn related(&mut self, finding: FindingHandle, object: types::Reference, path: String, label: String) -> Result<()> {
        let object = self.take_reference(object)?;
        self.finding(&finding, [&path, &label]).map(|it| it.related.push(Related { object, path, label, source: None }))
    }

    fn note(&mut self, finding: FindingHandle, text: String) -> Result<()> {
        self.finding(&finding, [&text]).map(|finding| finding.notes.push(text))
    }

    fn help(&mut self, finding: FindingHandle, text: String) -> Result<()> {
        self.finding(&finding, [&text]).map(|finding| finding.help.push(text))
    }

    fn data(&mut self, finding: FindingHandle, json: String) -> Result<()> {
        let data = Value::Object(self.take_json(&json, "finding's data")?);
        self.finding(&finding, []).map(|finding| finding.data = data)
    }

    fn table(&mut self, finding: FindingHandle, table: types::Table) -> Result<()> {
        let table = self.take_table(table)?;
        self.finding(&finding, []).map(|finding| finding.tables.push(table))
    }

    fn step(&mut self, finding: FindingHandle, when: String, what: String, at_fault: bool) -> Result<()> {
        self.finding(&finding, [&when, &what]).map(|finding| finding.timeline.push(Step { when, what, at_fault }))
    }

    fn extent(&mut self, finding: FindingHandle, count: u32) -> Result<()> {
        self.finding(&finding, []).map(|finding| finding.extent = count)
    }

    fn happened(&mut self, finding: FindingHandle) -> Result<()> {
        self.finding(&finding, []).map(|finding| finding.happened = true)
    }

    fn deny(&mut self, finding: FindingHandle) -> Result<()> {
        let rule = self.finding(&finding, [])?.rule.clone();
        Halt::unless(self.declared_rule(&rule)?.may_deny, || {
            format!("it denied by the rule `{rule}`, which its manifest does not declare for that")
        })?;
        self.finding(&finding, []).map(|finding| finding.denies = true)
    }

    fn fix(&mut self, finding: FindingHandle, description: String) -> Result<Resource<wit::Fix>> {
        let fixes = &mut item(&mut self.outcome([&description])?.findings, index(&finding))?.fixes;
        let place = (index(&finding), fixes.len());
        fixes.push(Proposal { description, patches: Vec::new() });
        push(&mut self.evaluation()?.fixes, place)
    }

    fn drop(&mut self, _: FindingHandle) -> Result<()> {
        Ok(())
    }
}

impl wit::HostFix for Guest {
    fn patch(&mut self, fix: Resource<wit::Fix>, target: types::Reference, patch: String) -> Result<()> {
        let step = (self.take_reference(target)?, self.take_json(&patch, "patch")?);
        let evaluation = self.evaluation()?;
        let (finding, fix) = *item(&mut evaluation.fixes, index(&fix))?;
        item(&mut item(&mut evaluation.outcome.findings, finding)?.fixes, fix).map(|fix| fix.patches.push(step))
    }

    fn drop(&mut self, _: Resource<wit::Fix>) -> Result<()> {
        Ok(())
    }
}
