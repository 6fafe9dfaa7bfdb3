//! What a file of cases holds. `docs/policy-tests.md` describes it.

use std::{collections::BTreeMap, fs, path::Path};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value};

use super::{expect::Expect, failure::Failure};
use crate::{
    common::json,
    model::{Cause, Limits, Problem, Source},
    policy::config::{self, ParameterValue},
    yaml::{self, Document},
};

pub(super) const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `version` and `cases`")]
pub(super) struct CaseFile {
    #[serde(rename = "version")]
    _version: u32,
    /// Room for YAML anchors.
    #[serde(default, rename = "define")]
    _define: IgnoredAny,
    /// Names, in which `*` matches anything. The default is every policy under test.
    #[serde(default)]
    pub policies: Vec<String>,
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a case")]
pub(super) struct Case {
    pub name: String,
    #[serde(default)]
    pub parameters: BTreeMap<String, ParameterValue>,
    /// Rules that are off by default.
    #[serde(default)]
    pub enable: Vec<String>,
    pub time: Option<Timestamp>,
    /// For an input that has no clock, a time that has certainly been reached.
    pub time_reached: Option<Timestamp>,
    /// Kinds that are known to have no objects but those given. Giving one object of a kind implies it.
    #[serde(default)]
    pub listed: Vec<String>,
    #[serde(default)]
    pub unknown: BTreeMap<String, Cause>,
    /// Anything that `check` reads, relative to the file of cases.
    #[serde(default)]
    pub files: Vec<String>,
    #[serde(default)]
    pub objects: Vec<Map<String, Value>>,
    #[serde(default)]
    pub proposed: Vec<Map<String, Value>>,
    #[serde(default)]
    pub excerpts: Vec<Map<String, Value>>,
    #[serde(default)]
    pub order_guessed: bool,
    #[serde(default)]
    pub steps: Vec<Step>,
    pub expect: Option<Expect>,
}

/// At most one action, and what must hold after it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step")]
pub(super) struct Step {
    pub apply: Option<Map<String, Value>>,
    pub patch: Option<MergePatch>,
    pub delete: Option<Target>,
    pub wait: Option<SignedDuration>,
    pub time: Option<Timestamp>,
    pub gap: Option<bool>,
    pub log: Option<Log>,
    pub audit: Option<Map<String, Value>>,
    pub admit: Option<Admit>,
    pub expect: Option<Expect>,
}

impl Step {
    fn action_count(&self) -> usize {
        let Self { apply, patch, delete, wait, time, gap, log, audit, admit, expect: _ } = self;
        let objects = [apply.is_some(), patch.is_some(), delete.is_some(), admit.is_some()];
        let others = [wait.is_some(), time.is_some(), gap.is_some(), log.is_some(), audit.is_some()];
        objects.into_iter().chain(others).filter(|given| *given).count()
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an object, or a name such as `Deployment shop/web`")]
pub(super) enum Target {
    Name(String),
    Inline(Map<String, Value>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `object` and `merge`")]
pub(super) struct MergePatch {
    pub object: Target,
    /// An RFC 7386 merge patch.
    pub merge: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `message` and `fields`")]
pub(super) struct Log {
    pub message: String,
    #[serde(default)]
    pub fields: BTreeMap<String, String>,
    pub time: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a map with `operation` and `object`")]
pub(super) struct Admit {
    pub operation: Operation,
    pub object: Target,
    pub merge: Option<Value>,
    #[serde(default)]
    pub subresource: String,
    /// What a request to `scale`, `eviction` or `exec` carries.
    pub carries: Option<Map<String, Value>>,
    /// What the subresource held before an update.
    pub carried_before: Option<Map<String, Value>>,
    pub user: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Operation {
    Create,
    Update,
    Delete,
}

/// A file's cases, and its document, in which failures are located.
pub(super) fn read(path: &Path, limits: &Limits) -> Result<(CaseFile, Document), Problem> {
    let name = path.to_string_lossy();
    let about_file = |message: String| Problem::input(Source::file(&*name), message);
    let text = fs::read_to_string(path).map_err(|error| about_file(format!("cannot read it: {error}")))?;
    let Ok([document]) = <[_; 1]>::try_from(yaml::documents(&name, &text, limits)?) else {
        let help = "keep the inputs of cases in a folder below the cases";
        return Err(about_file("a file of cases must be one YAML document".into()).with_help(help));
    };
    let value = json::parse(document.json()).map_err(about_file)?;
    if let Some(version) = value.get("version").filter(|version| **version != VERSION) {
        let message = format!("this Plimsoll reads version {VERSION} of policy tests, not `{version}`");
        return Err(Problem::input(document.locate("/version"), message).with_help("upgrade Plimsoll"));
    }
    let file: CaseFile = config::deserialize_document(&document, value)?;
    if file.cases.is_empty() {
        return Err(Problem::input(document.locate("/cases"), "the file has no cases"));
    }
    for (index, case) in file.cases.iter().enumerate() {
        case.validate().map_err(|failure| failure.into_problem(&document, index))?;
    }
    Ok((file, document))
}

impl Case {
    /// Refuses a case that would pass without testing anything.
    fn validate(&self) -> Result<(), Failure> {
        const MISPLACED_DENIAL: &str = "only an `admit` step can be denied";
        let expects_denial = |expect: &Option<Expect>| expect.as_ref().is_some_and(|expect| expect.denied);
        for (index, step) in self.steps.iter().enumerate() {
            let message = match (step.action_count(), &step.admit, &step.expect) {
                (0, _, None) => "the step is empty",
                (2.., _, _) => "a step does one thing",
                (_, Some(_), None) => "an `admit` step needs its own `expect`",
                (_, None, _) if expects_denial(&step.expect) => MISPLACED_DENIAL,
                _ => continue,
            };
            return Err(Failure::new(format!("/steps/{index}"), message));
        }
        if expects_denial(&self.expect) {
            return Err(Failure::new("/expect/denied", MISPLACED_DENIAL));
        }
        if self.expect.is_none() && self.steps.iter().all(|step| step.expect.is_none()) {
            return Err(Failure::new("/name", "the case expects nothing; write `expect: clean` if that is meant"));
        }
        Ok(())
    }
}
