//! Findings that the user knows of and accepts.

use jiff::{Timestamp, civil::Date, tz::Offset};
use serde::Deserialize;

use crate::{
    model::{Finding, Problem, ProblemKind},
    policy::names::matches,
};

/// Accepts the findings of a rule on some objects. They are listed apart, and deny nothing.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a waiver")]
pub(crate) struct Waiver {
    /// The rule. `*` matches anything.
    pub rule: String,
    /// The objects. The default is all.
    #[serde(default)]
    pub object: Objects,
    /// Why the finding is accepted.
    pub reason: String,
    /// The last day, in UTC, on which it waives.
    #[serde(alias = "expiry")]
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>", pattern(r"^\d{4}-\d{2}-\d{2}$")))]
    pub expires: Option<Date>,
}

/// The objects that match every part given. `*` matches anything.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a map with `kind`, `namespace` or `name`")]
pub(crate) struct Objects {
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

impl Waiver {
    fn matches(&self, finding: &Finding) -> bool {
        let fits = |pattern: &Option<String>, name| pattern.as_ref().is_none_or(|pattern| matches(pattern, name));
        matches(&self.rule, &finding.rule)
            && fits(&self.object.kind, &finding.object.kind)
            && fits(&self.object.namespace, finding.object.namespace.as_deref().unwrap_or_default())
            && fits(&self.object.name, &finding.object.name)
    }

    /// Its last day, if that is past.
    fn expired_on(&self, today: Date) -> Option<Date> {
        self.expires.filter(|last_day| *last_day < today)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub(crate) struct Waivers(Vec<Waiver>);

impl Waivers {
    /// The waiver that covers a finding.
    pub fn covering(&self, finding: &Finding, today: Date) -> Option<&Waiver> {
        self.0.iter().find(|waiver| waiver.matches(finding) && waiver.expired_on(today).is_none())
    }

    /// Adds a note to a finding that an expired waiver used to cover.
    pub fn note_expiry(&self, finding: &mut Finding, today: Date) {
        let mut matching = self.0.iter().filter(|waiver| waiver.matches(finding));
        if let Some(day) = matching.find_map(|waiver| waiver.expired_on(today)) {
            finding.notes.push(format!("the waiver for this finding expired on {day}"));
        }
    }

    /// When the next waiver stops applying.
    pub fn next_expiry(&self, today: Date) -> Option<Timestamp> {
        let last_day = self.0.iter().filter_map(|waiver| waiver.expires).filter(|day| *day >= today).min()?;
        Offset::UTC.to_timestamp(last_day.tomorrow().ok()?.into()).ok()
    }

    pub fn rules(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(|waiver| &waiver.rule)
    }

    pub fn expiry_notices(&self, today: Date) -> impl Iterator<Item = Problem> {
        self.0.iter().filter_map(move |waiver| {
            let day = waiver.expired_on(today)?;
            let message = format!("the waiver of `{}` expired on {day}, and no longer waives", waiver.rule);
            Some(Problem::new(ProblemKind::Config, message).with_help("renew it or remove it"))
        })
    }
}

/// The date in UTC, against which waivers expire.
#[expect(
    clippy::disallowed_methods,
    reason = "a waiver is a promise between people, so the input's clock does not apply"
)]
pub(crate) fn today() -> Date {
    Offset::UTC.to_datetime(Timestamp::now()).date()
}
