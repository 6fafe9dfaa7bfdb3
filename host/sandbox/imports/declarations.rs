//! The `declarations` interface, through which `describe` fills in a manifest.

use std::collections::BTreeSet;

use wasmtime::{Result, component::Resource};

use super::{
    bindings::wit::{declarations as wit, types},
    state::{FilterIndex, HostState, index, item, push},
};
use crate::{
    common::filter::{Condition, Filter, Test},
    model::ApiResource,
    policy::{
        call::{CallError, Refusal},
        kinds::resource_of,
        manifest::{Admit, FollowedLog, Parameter, Rule, Usage},
    },
};

impl HostState {
    /// The usage behind a handle, once the texts that are to go into it have been charged for.
    fn usage<'a>(
        &mut self,
        usage: &Resource<wit::Usage>,
        texts: impl IntoIterator<Item = &'a String>,
    ) -> Result<&mut Usage> {
        self.budget.charge_output(texts)?;
        item(&mut self.declared.kinds, index(usage))
    }

    fn add_condition(&mut self, filter: &Resource<wit::Filter>, path: String, test: Test) -> Result<()> {
        let values = match &test {
            Test::Is(values) | Test::IsNot(values) | Test::Was(values) => values.as_slice(),
            Test::Changed => &[],
        };
        self.budget.charge_output(values.iter().chain([&path]))?;
        let kinds = &mut self.declared.kinds;
        let filter = match *item(&mut self.filters, index(filter))? {
            FilterIndex::Judge(usage, at) => item(&mut item(kinds, usage)?.judge, at)?,
            FilterIndex::Admit(usage, at) => &mut item(&mut item(kinds, usage)?.admit, at)?.filter,
        };
        filter.0.push(Condition { path, test });
        Ok(())
    }
}

impl wit::Host for HostState {}

impl wit::HostManifest for HostState {
    fn identify(&mut self, _: Resource<wit::Manifest>, name: String, version: String, summary: String) -> Result<()> {
        self.budget.charge_output([&name, &version, &summary])?;
        self.declared.name = name;
        self.declared.version = version;
        self.declared.summary = summary;
        Ok(())
    }

    fn rule(
        &mut self,
        _: Resource<wit::Manifest>,
        name: String,
        severity: types::Severity,
        summary: String,
        documentation: String,
    ) -> Result<Resource<wit::Rule>> {
        self.budget.charge_output([&name, &summary, &documentation])?;
        let severity = severity.into();
        let rule =
            Rule { name, severity, summary, documentation, off_by_default: false, may_deny: false, question: None };
        push(&mut self.declared.rules, rule)
    }

    fn parameter(
        &mut self,
        _: Resource<wit::Manifest>,
        name: String,
        summary: String,
        default: Option<String>,
    ) -> Result<()> {
        self.budget.charge_output(default.iter().chain([&name, &summary]))?;
        self.declared.parameters.push(Parameter { name, summary, default });
        Ok(())
    }

    fn uses(
        &mut self,
        _: Resource<wit::Manifest>,
        kind: types::Kind,
        plural: String,
        namespaced: bool,
        versions: Vec<String>,
    ) -> Result<Resource<wit::Usage>> {
        self.budget.charge_output(versions.iter().chain([&kind.group, &kind.name, &plural]))?;
        let api = if plural.is_empty() {
            resource_of(kind.into())
        } else {
            ApiResource::new(kind.into(), plural, namespaced)
        };
        push(&mut self.declared.kinds, Usage::new(ApiResource { versions, ..api }))
    }

    fn coalesce(&mut self, _: Resource<wit::Manifest>, milliseconds: u32) -> Result<()> {
        self.declared.coalesce_milliseconds = Some(milliseconds);
        Ok(())
    }

    fn stateless_survey(&mut self, _: Resource<wit::Manifest>) -> Result<()> {
        self.declared.has_stateless_survey = true;
        Ok(())
    }

    fn only_with(&mut self, _: Resource<wit::Manifest>, parameter: String) -> Result<()> {
        self.budget.charge_output([&parameter])?;
        self.declared.only_with = Some(parameter);
        Ok(())
    }

    fn identifies_cluster(&mut self, _: Resource<wit::Manifest>) -> Result<()> {
        self.declared.identifies_cluster = true;
        Ok(())
    }

    fn collect_lines(&mut self, _: Resource<wit::Manifest>, containing: String) -> Result<()> {
        self.budget.charge_output([&containing])?;
        self.declared.collected_lines.push(containing);
        Ok(())
    }

    fn validates(&mut self, _: Resource<wit::Manifest>, parameter: String) -> Result<()> {
        self.budget.charge_output([&parameter])?;
        self.declared.validated.push(parameter);
        Ok(())
    }

    fn setting(&mut self, _: Resource<wit::Manifest>, parameter: String) -> Result<Option<String>> {
        Ok(self.settings.as_ref().and_then(|settings| settings.get(&parameter).cloned()))
    }

    fn refuse(&mut self, _: Resource<wit::Manifest>, reason: String) -> Result<()> {
        self.budget.charge_output([&reason])?;
        Err(CallError::Failed(reason).into())
    }

    fn refuse_at(
        &mut self,
        _: Resource<wit::Manifest>,
        reason: String,
        path: String,
        line: u32,
        column: u32,
    ) -> Result<()> {
        self.budget.charge_output([&reason, &path])?;
        let position = (line > 0).then_some((line as usize, column as usize));
        Err(Refusal { reason, path, position }.into())
    }

    fn keep(&mut self, _: Resource<wit::Manifest>, bytes: Vec<u8>) -> Result<()> {
        self.budget.charge_memory(bytes.len())?;
        // A manifest without settings may come from the cache, which holds no such bytes.
        self.declared.kept.extend(self.settings.is_some().then(|| bytes.into()));
        Ok(())
    }

    fn fail_closed(&mut self, _: Resource<wit::Manifest>) -> Result<()> {
        self.declared.fails_closed = true;
        Ok(())
    }

    fn operator(&mut self, _: Resource<wit::Manifest>, user: String) -> Result<()> {
        self.budget.charge_output([&user])?;
        self.declared.operators.push(user);
        Ok(())
    }

    fn spare_system_namespaces(&mut self, _: Resource<wit::Manifest>) -> Result<()> {
        self.declared.spares_system_namespaces = true;
        Ok(())
    }

    fn drop(&mut self, _: Resource<wit::Manifest>) -> Result<()> {
        Ok(())
    }
}

impl wit::HostRule for HostState {
    fn off_by_default(&mut self, rule: Resource<wit::Rule>) -> Result<()> {
        item(&mut self.declared.rules, index(&rule))?.off_by_default = true;
        Ok(())
    }

    fn may_deny(&mut self, rule: Resource<wit::Rule>) -> Result<()> {
        item(&mut self.declared.rules, index(&rule))?.may_deny = true;
        Ok(())
    }

    fn answers(&mut self, rule: Resource<wit::Rule>, question: String) -> Result<()> {
        self.budget.charge_output([&question])?;
        item(&mut self.declared.rules, index(&rule))?.question = Some(question);
        Ok(())
    }

    fn drop(&mut self, _: Resource<wit::Rule>) -> Result<()> {
        Ok(())
    }
}

impl wit::HostUsage for HostState {
    fn field(&mut self, usage: Resource<wit::Usage>, path: String) -> Result<()> {
        self.usage(&usage, [&path])?.fields.push(path);
        Ok(())
    }

    fn in_namespace(&mut self, usage: Resource<wit::Usage>, namespace: String) -> Result<()> {
        let usage = self.usage(&usage, [&namespace])?;
        usage.namespace = Some(namespace.into());
        Ok(())
    }

    fn labelled(&mut self, usage: Resource<wit::Usage>, selector: String) -> Result<()> {
        self.usage(&usage, [&selector])?.labels = selector.parse().map_err(CallError::Failed)?;
        Ok(())
    }

    fn read(&mut self, usage: Resource<wit::Usage>) -> Result<()> {
        self.usage(&usage, [])?.read = true;
        Ok(())
    }

    fn read_fresh(&mut self, usage: Resource<wit::Usage>) -> Result<()> {
        self.usage(&usage, [])?.read_fresh = true;
        Ok(())
    }

    fn read_fresh_named(&mut self, usage: Resource<wit::Usage>, name: String) -> Result<()> {
        self.usage(&usage, [&name])?.fresh_names.push(name);
        Ok(())
    }

    fn survey(&mut self, usage: Resource<wit::Usage>) -> Result<()> {
        self.usage(&usage, [])?.survey = true;
        Ok(())
    }

    fn survey_proposals(&mut self, usage: Resource<wit::Usage>) -> Result<()> {
        let usage = self.usage(&usage, [])?;
        usage.survey_proposals = true;
        usage.read = true;
        Ok(())
    }

    fn if_allowed(&mut self, usage: Resource<wit::Usage>) -> Result<()> {
        self.usage(&usage, [])?.if_allowed = true;
        Ok(())
    }

    fn index(&mut self, usage: Resource<wit::Usage>, path: String) -> Result<()> {
        let usage = self.usage(&usage, [&path])?;
        usage.indexes.push(path.into());
        usage.read = true;
        Ok(())
    }

    fn only_kinds(&mut self, usage: Resource<wit::Usage>, patterns: Vec<String>) -> Result<()> {
        self.usage(&usage, &patterns)?.only_kinds.extend(patterns);
        Ok(())
    }

    fn judge(&mut self, usage: Resource<wit::Usage>) -> Result<Resource<wit::Filter>> {
        let judge = &mut self.usage(&usage, [])?.judge;
        let position = FilterIndex::Judge(index(&usage), judge.len());
        judge.push(Filter::default());
        push(&mut self.filters, position)
    }

    fn admit(
        &mut self,
        usage: Resource<wit::Usage>,
        subresource: String,
        operations: Vec<types::Operation>,
    ) -> Result<Resource<wit::Filter>> {
        let admit = &mut self.usage(&usage, [&subresource])?.admit;
        let position = FilterIndex::Admit(index(&usage), admit.len());
        let operations: BTreeSet<_> = operations.into_iter().map(Into::into).collect();
        admit.push(Admit { subresource, operations: operations.into_iter().collect(), filter: Filter::default() });
        push(&mut self.filters, position)
    }

    fn follow_log(&mut self, usage: Resource<wit::Usage>, message: String, name: Option<String>) -> Result<()> {
        self.usage(&usage, name.iter().chain([&message]))?.logs.push(FollowedLog { message, name });
        Ok(())
    }

    fn follow_audit(&mut self, usage: Resource<wit::Usage>, verbs: Vec<String>) -> Result<()> {
        self.usage(&usage, &verbs)?.audit_verbs.extend(verbs);
        Ok(())
    }

    fn drop(&mut self, _: Resource<wit::Usage>) -> Result<()> {
        Ok(())
    }
}

impl wit::HostFilter for HostState {
    fn is(&mut self, filter: Resource<wit::Filter>, path: String, values: Vec<String>) -> Result<()> {
        self.add_condition(&filter, path, Test::Is(values))
    }

    fn is_not(&mut self, filter: Resource<wit::Filter>, path: String, values: Vec<String>) -> Result<()> {
        self.add_condition(&filter, path, Test::IsNot(values))
    }

    fn was(&mut self, filter: Resource<wit::Filter>, path: String, values: Vec<String>) -> Result<()> {
        self.add_condition(&filter, path, Test::Was(values))
    }

    fn changed(&mut self, filter: Resource<wit::Filter>, path: String) -> Result<()> {
        self.add_condition(&filter, path, Test::Changed)
    }

    fn drop(&mut self, _: Resource<wit::Filter>) -> Result<()> {
        Ok(())
    }
}
