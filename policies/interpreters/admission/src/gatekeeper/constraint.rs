//! Reads a Constraint with its template, apart from the template's code.

use plimsoll_sdk::{Operation, Policy, Result, prepared::Refusal};
use serde::Deserialize;
use serde_json::Value;

use super::{matching::Match, schema};
use crate::{
    program::Program,
    review::{Origin, Review},
    scope::Scope,
    verdict::{Action, Enforcement, Violation},
};

/// The path of the template's one target.
pub const TARGET: &str = "/definition/spec/targets/0";
const TARGET_NAME: &str = "admission.k8s.gatekeeper.sh";
const VALIDATION: &str = "/definition/spec/crd/spec/validation";
const PARAMETERS: &str = "/usage/spec/parameters";

const WEBHOOK_POINTS: &[&str] = &["validation.gatekeeper.sh", "vap.k8s.io"];
const AUDIT_POINTS: &[&str] = &["audit.gatekeeper.sh", "gator.gatekeeper.sh"];
const GATOR_POINTS: &[&str] = &["gator.gatekeeper.sh"];

/// A Constraint that has passed its template's schema.
pub struct Constraint {
    /// With the schema's defaults; null if there are none.
    pub parameters: Value,
    /// The template's code adds what it looks up to the scope.
    pub enforcement: Enforcement,
    matching: Match,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Spec {
    r#match: Option<Match>,
    parameters: Value,
    enforcement_action: Option<ActionName>,
    scoped_enforcement_actions: Option<Vec<ScopedAction>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ActionName {
    Deny,
    Warn,
    Dryrun,
    Scoped,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct ScopedAction {
    action: ActionName,
    enforcement_points: Vec<EnforcementPoint>,
}

#[derive(Deserialize)]
struct EnforcementPoint {
    name: String,
}

impl Constraint {
    /// Fails where Gatekeeper would refuse the Constraint, or would drop a field of it without a word.
    pub fn read(program: &Program) -> Result<Self, Refusal> {
        let (kind, name) = (program.text("/usage/kind"), program.text("/usage/metadata/name"));
        if kind != program.text("/definition/spec/crd/spec/names/kind") {
            return Err(Refusal::new("/usage/kind", "its template is for another kind"));
        }
        if program.items("/definition/spec/targets").len() != 1
            || program.text(&format!("{TARGET}/target")) != TARGET_NAME
        {
            return Err(Refusal::new("/definition/spec/targets", format!("it must have one target, `{TARGET_NAME}`")));
        }
        let spec: Spec = program.field("/usage/spec")?;
        spec.check_actions()?;
        let is_under_test = program.is_under_test();
        let (at_admission, in_audit) = (
            if is_under_test { spec.action(GATOR_POINTS).map(|_| Action::Deny) } else { spec.action(WEBHOOK_POINTS) },
            spec.action(AUDIT_POINTS),
        );
        let matching = spec.r#match.unwrap_or_default();
        let mut scope = Scope::default();
        matching.add_lookups(&mut scope);
        if !is_under_test {
            matching.add_kinds(&mut scope, &operations(program)?)?;
        }
        let enforcement = Enforcement {
            rule: format!("gatekeeper/{name}"),
            description: program.text("/definition/metadata/annotations/description").trim().into(),
            usage: (kind.into(), name.into()),
            at_admission,
            in_audit,
            audit_operation: "",
            scope,
        };
        Ok(Self { parameters: parameters(program, spec.parameters)?, enforcement, matching })
    }

    /// The policy that reports what `validate` finds in the reviews that the Constraint matches.
    pub fn into_policy(self, validate: impl Fn(&Review) -> Result<Vec<Violation>> + 'static) -> Policy {
        let matching = self.matching;
        self.enforcement.into_policy(move |review| {
            let review = if review.origin == Origin::Manifest { &review.as_written() } else { review };
            if matching.matches(review)? { validate(review) } else { Ok(Vec::new()) }
        })
    }
}

impl Spec {
    fn check_actions(&self) -> Result<(), Refusal> {
        const PATH: &str = "/usage/spec/scopedEnforcementActions";
        if !matches!(self.enforcement_action, Some(ActionName::Scoped)) {
            return Ok(());
        }
        let actions = self.scoped_enforcement_actions.as_deref().unwrap_or_default();
        if actions.is_empty() {
            return Err(Refusal::new("/usage/spec/enforcementAction", "`scoped` needs `scopedEnforcementActions`"));
        }
        let known = [WEBHOOK_POINTS, AUDIT_POINTS, &["*"]].concat();
        for (index, scoped) in actions.iter().enumerate() {
            if matches!(scoped.action, ActionName::Scoped) {
                return Err(Refusal::new(format!("{PATH}/{index}/action"), "expected `deny`, `warn` or `dryrun`"));
            }
            let points = &scoped.enforcement_points;
            if points.is_empty() || points.iter().any(|point| !known.contains(&&*point.name)) {
                let reason = format!("its enforcement points must be among `{}`", known.join("`, `"));
                return Err(Refusal::new(format!("{PATH}/{index}/enforcementPoints"), reason));
            }
        }
        Ok(())
    }

    /// The strictest action at any of these enforcement points.
    fn action(&self, points: &[&str]) -> Option<Action> {
        let is_at_point = |point: &EnforcementPoint| point.name == "*" || points.contains(&&*point.name);
        let scoped = self.scoped_enforcement_actions.iter().flatten();
        let scoped = scoped.filter(|scoped| scoped.enforcement_points.iter().any(is_at_point));
        self.enforcement_action
            .unwrap_or(ActionName::Deny)
            .plain()
            .or_else(|| scoped.filter_map(|it| it.action.plain()).max())
    }
}

impl ActionName {
    fn plain(self) -> Option<Action> {
        match self {
            Self::Deny => Some(Action::Deny),
            Self::Warn => Some(Action::Warn),
            Self::Dryrun => Some(Action::Audit),
            Self::Scoped => None,
        }
    }
}

/// Gatekeeper's webhook is registered for creations and updates, unless a template asks for others.
fn operations(program: &Program) -> Result<Vec<Operation>, Refusal> {
    let mut operations = Vec::new();
    for path in program.items(&format!("{TARGET}/operations")) {
        operations.extend_from_slice(match program.text(&path) {
            "CREATE" | "CONNECT" => &[Operation::Create],
            "UPDATE" => &[Operation::Update],
            "DELETE" => &[Operation::Delete],
            "*" => &[Operation::Create, Operation::Update, Operation::Delete],
            _ => return Err(Refusal::new(path, "expected `CREATE`, `UPDATE`, `DELETE`, `CONNECT` or `*`")),
        });
    }
    Ok(if operations.is_empty() { vec![Operation::Create, Operation::Update] } else { operations })
}

fn parameters(program: &Program, mut parameters: Value) -> Result<Value, Refusal> {
    let schema: Value = program.field(&format!("{VALIDATION}/openAPIV3Schema"))?;
    let is_legacy: Option<bool> = program.field(&format!("{VALIDATION}/legacySchema"))?;
    let is_legacy = is_legacy.unwrap_or(program.text("/definition/apiVersion") != "templates.gatekeeper.sh/v1");
    if parameters.is_null() {
        parameters = schema.get("default").cloned().unwrap_or_default();
    }
    if !parameters.is_null() && !schema.is_null() {
        schema::Validator { allows_unknown_fields: is_legacy }.apply(&schema, &mut parameters, PARAMETERS)?;
    }
    Ok(parameters)
}
