//! Hands an outcome to the host.

use super::{
    bindings::plimsoll::policy::{
        compact::{Detail, Statement, say},
        types,
    },
    convert::milliseconds,
};
use crate::{
    checklist::Check,
    filter::owned,
    finding::{Finding, Table},
    outcome::Outcome,
};

pub(super) fn write_outcome(answer: Outcome) -> Result<(), String> {
    if let Some(cause) = answer.failure {
        return Err(cause);
    }
    for (rule, key) in answer.withdrawn {
        say(&Statement::Withdraw((rule.into(), key)));
    }
    for finding in answer.findings {
        say(&report(finding));
    }
    for (rule, reason) in answer.undecided {
        say(&Statement::Undecided((rule.map(Into::into), reason)));
    }
    if let Some(memory) = answer.memory {
        say(&Statement::Remember(memory));
    }
    if let Some(delay) = answer.recheck {
        say(&Statement::RecheckAfter(milliseconds(delay)));
    }
    if let Some((json, tables)) = answer.normal_form {
        say(&Statement::NormalForm((json.to_string(), tables.into_iter().map(table).collect())));
    }
    for (fact, value) in answer.identity {
        say(&Statement::Identify((fact.into(), value)));
    }
    if let Some((question, checks)) = answer.checklist {
        say(&Statement::Ask(question));
        for Check { name, title, rules, severity, otherwise } in checks {
            say(&Statement::Check((name.into(), title.into(), owned(rules), severity.into(), otherwise)));
        }
    }
    Ok(())
}

fn report(finding: Finding) -> Statement {
    let mut details = vec![Detail::Severity(finding.severity.into()), Detail::Extent(finding.extent)];
    let optional = [
        finding.about.map(|object| Detail::About(object.into())),
        finding.path.map(|path| Detail::At((path, finding.label))),
        (!finding.data.is_null()).then(|| Detail::Data(finding.data.to_string())),
        finding.happened.then_some(Detail::Happened),
        finding.denies.then_some(Detail::Deny),
        finding.fails.map(|check| Detail::Fails(check.into())),
    ];
    details.extend(optional.into_iter().flatten());
    for other in finding.related {
        details.push(Detail::Related((other.object.into(), other.path, other.label)));
    }
    details.extend(finding.notes.into_iter().map(Detail::Note));
    details.extend(finding.help.into_iter().map(Detail::Help));
    details.extend(finding.tables.into_iter().map(table).map(Detail::Table));
    details.extend(finding.timeline.into_iter().map(|step| Detail::Step((step.when, step.what, step.at_fault))));
    for (object, aspect) in finding.explains {
        details.push(Detail::Explains((object.into(), aspect.into())));
    }
    for (object, aspect) in finding.symptom_of {
        details.push(Detail::SymptomOf((object.into(), aspect.into())));
    }
    details.extend(finding.chain.into_iter().map(Detail::Link));
    details.extend(finding.quotes.into_iter().map(Detail::Quotes));
    for fix in finding.fixes {
        let patches = fix.patches.into_iter().map(|(target, patch)| (target.into(), patch.to_string()));
        details.push(Detail::Fix((fix.description, patches.collect())));
    }
    Statement::Report((finding.rule.into(), finding.key, finding.message, details))
}

fn table(Table { title, columns, rows, marked }: Table) -> types::Table {
    types::Table { title, columns, rows, marked }
}
