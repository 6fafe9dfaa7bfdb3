//! The `compact` interface. Each case is passed to the method of its name, so that both ways mean and cost the same.

use wasmtime::{Result, component::Resource};

use super::{
    bindings::wit::{
        cluster::HostObject,
        compact::{self as wit, Condition, Declaration, Detail, Role, Statement},
        declarations::{Filter, HostFilter, HostManifest, HostRule, HostUsage},
        events::{HostEvent, HostRequest},
        outcomes::{HostFinding, HostFix, HostOutcome},
    },
    state::HostState,
};

/// A call has one manifest, or one event, request and outcome.
fn only<T>() -> Resource<T> {
    Resource::new_borrow(0)
}

fn borrow<T>(handle: &Resource<T>) -> Resource<T> {
    Resource::new_borrow(handle.rep())
}

impl wit::Host for HostState {
    fn declare(&mut self, declaration: Declaration) -> Result<()> {
        match declaration {
            Declaration::Identify((name, version, summary)) => {
                HostManifest::identify(self, only(), name, version, summary)
            }
            Declaration::Rule(rule) => self.declare_rule(rule),
            Declaration::Parameter((name, summary, default)) => {
                HostManifest::parameter(self, only(), name, summary, default)
            }
            Declaration::Uses(kind) => self.declare_kind(kind),
            Declaration::Coalesce(milliseconds) => self.coalesce(only(), milliseconds),
            Declaration::StatelessSurvey => self.stateless_survey(only()),
            Declaration::OnlyWith(parameter) => self.only_with(only(), parameter),
            Declaration::IdentifiesCluster => self.identifies_cluster(only()),
            Declaration::CollectLines(containing) => self.collect_lines(only(), containing),
            Declaration::Validates(parameter) => self.validates(only(), parameter),
            Declaration::Refuse(reason) => self.refuse(only(), reason),
            Declaration::FailClosed => self.fail_closed(only()),
            Declaration::Operator(user) => self.operator(only(), user),
            Declaration::SpareSystemNamespaces => self.spare_system_namespaces(only()),
        }
    }

    fn read_event(&mut self) -> Result<wit::Header> {
        Ok(wit::Header {
            occasion: self.occasion(only())?,
            subject: self.subject(only())?,
            object: self.object(only())?.map(|object| self.contents(object)).transpose()?,
            old_object: self.old_object(only())?.map(|object| self.contents(object)).transpose()?,
            request: self.request(only())?.map(|_| self.request_header()).transpose()?,
            entry: self.entry(only())?,
            memory: self.memory(only())?,
            time: self.time(only())?,
            time_reached: self.time_reached(only())?,
            is_creation: self.is_creation(only())?,
            follows_gap: self.follows_gap(only())?,
            order_is_guessed: self.order_is_guessed(only())?,
        })
    }

    fn say(&mut self, statement: Statement) -> Result<()> {
        match statement {
            Statement::Report((rule, key, message, details)) => self.report_whole(rule, key, message, details),
            Statement::Withdraw((rule, key)) => self.withdraw(only(), rule, key),
            Statement::Undecided((rule, reason)) => self.undecided(only(), rule, reason),
            Statement::Remember(memory) => self.remember(only(), memory),
            Statement::RecheckAfter(milliseconds) => self.recheck_after(only(), milliseconds),
            Statement::NormalForm((json, tables)) => self.normal_form(only(), json, tables),
            Statement::Log(line) => self.log(only(), line),
            Statement::Identify((fact, value)) => HostOutcome::identify(self, only(), fact, value),
            Statement::Ask(question) => self.ask(only(), question),
            Statement::Check((name, title, rules, severity, otherwise)) => {
                self.check(only(), name, title, rules, severity, otherwise)
            }
        }
    }
}

impl HostState {
    fn declare_rule(&mut self, rule: wit::DeclaredRule) -> Result<()> {
        let declared = self.rule(only(), rule.name, rule.severity, rule.summary, rule.documentation)?;
        if rule.off_by_default {
            self.off_by_default(borrow(&declared))?;
        }
        if rule.may_deny {
            self.may_deny(borrow(&declared))?;
        }
        rule.answers.map_or(Ok(()), |question| self.answers(declared, question))
    }

    fn declare_kind(&mut self, used: wit::UsedKind) -> Result<()> {
        let declared = self.uses(only(), used.kind, used.plural, used.namespaced, used.versions)?;
        used.roles.into_iter().try_for_each(|role| {
            let usage = borrow(&declared);
            match role {
                Role::Field(path) => self.field(usage, path),
                Role::InNamespace(namespace) => self.in_namespace(usage, namespace),
                Role::Labelled(selector) => self.labelled(usage, selector),
                Role::Read => self.read(usage),
                Role::ReadFresh => self.read_fresh(usage),
                Role::ReadFreshNamed(name) => self.read_fresh_named(usage, name),
                Role::Judge(conditions) => self.judge(usage).and_then(|filter| self.fill_filter(&filter, conditions)),
                Role::Survey => self.survey(usage),
                Role::SurveyProposals => self.survey_proposals(usage),
                Role::IfAllowed => self.if_allowed(usage),
                Role::Index(path) => self.index(usage, path),
                Role::OnlyKinds(patterns) => self.only_kinds(usage, patterns),
                Role::Admit((subresource, operations, conditions)) => {
                    self.admit(usage, subresource, operations).and_then(|filter| self.fill_filter(&filter, conditions))
                }
                Role::FollowLog((message, name)) => self.follow_log(usage, message, name),
                Role::FollowAudit(verbs) => self.follow_audit(usage, verbs),
            }
        })
    }

    fn fill_filter(&mut self, filter: &Resource<Filter>, conditions: Vec<Condition>) -> Result<()> {
        conditions.into_iter().try_for_each(|condition| match condition {
            Condition::Is((path, values)) => self.is(borrow(filter), path, values),
            Condition::IsNot((path, values)) => self.is_not(borrow(filter), path, values),
            Condition::Was((path, values)) => self.was(borrow(filter), path, values),
            Condition::Changed(path) => self.changed(borrow(filter), path),
        })
    }

    fn request_header(&mut self) -> Result<wit::RequestHeader> {
        Ok(wit::RequestHeader {
            operation: self.operation(only())?,
            subresource: self.subresource(only())?,
            user: self.user(only())?,
            groups: self.groups(only())?,
            is_dry_run: self.is_dry_run(only())?,
        })
    }

    fn report_whole(&mut self, rule: String, key: String, message: String, details: Vec<Detail>) -> Result<()> {
        let reported = self.report(only(), rule, key, message)?;
        details.into_iter().try_for_each(|detail| {
            let finding = borrow(&reported);
            match detail {
                Detail::Severity(severity) => self.severity(finding, severity),
                Detail::About(object) => self.about(finding, object),
                Detail::At((path, label)) => self.at(finding, path, label),
                Detail::Related((object, path, label)) => self.related(finding, object, path, label),
                Detail::Note(text) => self.note(finding, text),
                Detail::Help(text) => self.help(finding, text),
                Detail::Data(json) => self.data(finding, json),
                Detail::Table(table) => self.table(finding, table),
                Detail::Step((when, what, at_fault)) => self.step(finding, when, what, at_fault),
                Detail::Extent(count) => self.extent(finding, count),
                Detail::Happened => self.happened(finding),
                Detail::Deny => self.deny(finding),
                Detail::Fix((description, patches)) => {
                    let fix = self.fix(finding, description)?;
                    patches.into_iter().try_for_each(|(target, patch)| self.patch(borrow(&fix), target, patch))
                }
                Detail::Explains((object, aspect)) => self.explains(finding, object, aspect),
                Detail::SymptomOf((object, aspect)) => self.symptom_of(finding, object, aspect),
                Detail::Link(text) => self.link(finding, text),
                Detail::Fails(check) => self.fails(finding, check),
                Detail::Quotes((line, label)) => self.quotes(finding, line, label),
            }
        })
    }
}
