use jiff::civil::Date;
use serde::Deserialize;
use wildmatch::WildMatch;

use crate::model::Finding;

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
    pub fn names(&self, finding: &Finding) -> bool {
        let fits = |pattern: Option<&String>, word| pattern.is_none_or(|it| WildMatch::new(it).matches(word));
        fits(Some(&self.rule), &finding.rule)
            && fits(self.object.kind.as_ref(), &finding.object.kind)
            && fits(self.object.namespace.as_ref(), finding.object.namespace.as_deref().unwrap_or_default())
            && fits(self.object.name.as_ref(), &finding.object.name)
    }

    /// The day on which it ran out, if it has. A waiver is a promise between people, so it goes by today's date and
    /// not by the input's.
    pub fn expired(&self) -> Option<Date> {
        self.expires.filter(|last_day| *last_day < jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date())
    }
}
