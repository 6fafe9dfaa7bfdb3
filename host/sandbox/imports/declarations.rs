use wasmtime::{Result, component::Resource};

use super::{
    Guest, index, item, push,
    wit::{declarations as wit, types},
};
use crate::{
    manifest::{Admit, Api, Condition, Filter, FollowedLog, Parameter, Rule, Test, Usage},
    sandbox::Halt,
};

/// The index of a usage, and of a filter within it.
#[derive(Clone, Copy)]
pub(super) enum FilterPlace {
    Judge(usize, usize),
    Admit(usize, usize),
}

impl Guest {
    fn usage<'a>(
        &mut self,
        usage: &Resource<wit::Usage>,
        texts: impl IntoIterator<Item = &'a String>,
    ) -> Result<&mut Usage> {
        self.budget.write(texts)?;
        item(&mut self.declared.kinds, index(usage))
    }

    fn require(&mut self, filter: &Resource<wit::Filter>, path: String, test: Test) -> Result<()> {
        let values = match &test {
            Test::Is(values) | Test::IsNot(values) | Test::Was(values) => values.as_slice(),
            Test::Changed => &[],
        };
        self.budget.write(values.iter().chain([&path]))?;
        let kinds = &mut self.declared.kinds;
        let filter = match *item(&mut self.filters, index(filter))? {
            FilterPlace::Judge(usage, at) => item(&mut item(kinds, usage)?.judge, at)?,
            FilterPlace::Admit(usage, at) => &mut item(&mut item(kinds, usage)?.admit, at)?.filter,
        };
        filter.0.push(Condition { path, test });
        Ok(())
    }
}

impl wit::Host for Guest {}

impl wit::HostManifest for Guest {
    fn identify(&mut self, _: Resource<wit::Manifest>, name: String, version: String, summary: String) -> Result<()> {
        self.budget.write([&name, &version, &summary])?;
        (self.declared.name, self.declared.version, self.declared.summary) = (name, version, summary);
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
        self.budget.write([&name, &summary, &documentation])?;
        let severity = severity.into();
        let rule = Rule { name, severity, summary, documentation, off_by_default: false, may_deny: false };
        push(&mut self.declared.rules, rule)
    }

    fn parameter(
        &mut self,
        _: Resource<wit::Manifest>,
        name: String,
        summary: String,
        default: Option<String>,
    ) -> Result<()> {
        self.budget.write(default.iter().chain([&name, &summary]))?;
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
        self.budget.write(versions.iter().chain([&kind.group, &kind.name, &plural]))?;
        push(&mut self.declared.kinds, Usage::new(Api { kind: kind.into(), plural, namespaced, versions }))
    }

    fn coalesce(&mut self, _: Resource<wit::Manifest>, milliseconds: u32) -> Result<()> {
        self.declared.coalesce_milliseconds = Some(milliseconds);
        Ok(())
    }

    fn drop(&mut self, _: Resource<wit::Manifest>) -> Result<()> {
        Ok(())
    }
}

impl wit::HostRule for Guest {
    fn off_by_default(&mut self, rule: Resource<wit::Rule>) -> Result<()> {
        item(&mut self.declared.rules, index(&rule)).map(|rule| rule.off_by_default = true)
    }

    fn may_deny(&mut self, rule: Resource<wit::Rule>) -> Result<()> {
        item(&mut self.declared.rules, index(&rule)).map(|rule| rule.may_deny = true)
    }

    fn drop(&mut self, _: Resource<wit::Rule>) -> Result<()> {
        Ok(())
    }
}

impl wit::HostUsage for Guest {
    fn field(&mut self, usage: Resource<wit::Usage>, path: String) -> Result<()> {
        self.usage(&usage, [&path]).map(|usage| usage.fields.push(path))
    }

    fn in_namespace(&mut self, usage: Resource<wit::Usage>, namespace: String) -> Result<()> {
        self.usage(&usage, [&namespace]).map(|usage| usage.namespace = Some(namespace.into()))
    }

    fn labelled(&mut self, usage: Resource<wit::Usage>, selector: String) -> Result<()> {
        self.usage(&usage, [&selector])?.labels = selector.parse().map_err(Halt::Failed)?;
        Ok(())
    }

    fn read(&mut self, usage: Resource<wit::Usage>) -> Result<()> {
        self.usage(&usage, []).map(|usage| usage.read = true)
    }

    fn read_fresh(&mut self, usage: Resource<wit::Usage>) -> Result<()> {
        self.usage(&usage, []).map(|usage| usage.read_fresh = true)
    }

    fn survey(&mut self, usage: Resource<wit::Usage>) -> Result<()> {
        self.usage(&usage, []).map(|usage| usage.survey = true)
    }

    fn judge(&mut self, usage: Resource<wit::Usage>) -> Result<Resource<wit::Filter>> {
        let judge = &mut self.usage(&usage, [])?.judge;
        let place = FilterPlace::Judge(index(&usage), judge.len());
        judge.push(Filter::default());
        push(&mut self.filters, place)
    }

    fn admit(
        &mut self,
        usage: Resource<wit::Usage>,
        subresource: String,
        operations: Vec<types::Operation>,
    ) -> Result<Resource<wit::Filter>> {
        let admit = &mut self.usage(&usage, [&subresource])?.admit;
        let place = FilterPlace::Admit(index(&usage), admit.len());
        let operations: std::collections::BTreeSet<_> = operations.into_iter().map(Into::into).collect();
        admit.push(Admit { subresource, operations: operations.into_iter().collect(), filter: Filter::default() });
        push(&mut self.filters, place)
    }

    fn follow_log(&mut self, usage: Resource<wit::Usage>, message: String, name: Option<String>) -> Result<()> {
        self.usage(&usage, name.iter().chain([&message])).map(|usage| usage.logs.push(FollowedLog { message, name }))
    }

    fn follow_audit(&mut self, usage: Resource<wit::Usage>, verbs: Vec<String>) -> Result<()> {
        self.usage(&usage, &verbs).map(|usage| usage.audit_verbs.extend(verbs))
    }

    fn drop(&mut self, _: Resource<wit::Usage>) -> Result<()> {
        Ok(())
    }
}

impl wit::HostFilter for Guest {
    fn is(&mut self, filter: Resource<wit::Filter>, path: String, values: Vec<String>) -> Result<()> {
        self.require(&filter, path, Test::Is(values))
    }

    fn is_not(&mut self, filter: Resource<wit::Filter>, path: String, values: Vec<String>) -> Result<()> {
        self.require(&filter, path, Test::IsNot(values))
    }

    fn was(&mut self, filter: Resource<wit::Filter>, path: String, values: Vec<String>) -> Result<()> {
        self.require(&filter, path, Test::Was(values))
    }

    fn changed(&mut self, filter: Resource<wit::Filter>, path: String) -> Result<()> {
        self.require(&filter, path, Test::Changed)
    }

    fn drop(&mut self, _: Resource<wit::Filter>) -> Result<()> {
        Ok(())
    }
}
