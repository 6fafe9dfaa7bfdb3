//! Puts each Constraint with its template, and each binding with its policy.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::part::{Part, Role};
use crate::{
    model::Problem,
    policy::{
        Policy,
        call::Refusal,
        names::{did_you_mean, is_dns_subdomain},
    },
    sandbox::Language,
};

const TEMPLATE_KIND: &str = "/spec/crd/spec/names/kind";
const POLICY_NAME: &str = "/spec/policyName";
/// How many unused templates and policies a notice names.
const MAX_NAMED: usize = 3;

/// What an interpreter makes one policy of.
pub(crate) struct Program {
    /// The ConstraintTemplate or the ValidatingAdmissionPolicy.
    pub definition: Part,
    /// The Constraint or the binding.
    pub usage: Part,
    /// The objects of the policy's `paramKind` that were given with it.
    pub params: Vec<Part>,
}

/// What some files of policies hold.
#[derive(Default)]
pub(super) struct Pairs {
    /// By the name that each policy gets.
    pub programs: BTreeMap<String, Result<Program, Problem>>,
    pub notices: Vec<Problem>,
}

impl Pairs {
    /// Of objects with one kind and name, the last counts.
    pub fn of(parts: &[Part]) -> Self {
        let mut pairs = Self::default();
        let mut latest = BTreeMap::new();
        for part in parts.iter().filter(|part| part.is_policy()) {
            let replaced = latest.insert((part.role, part.kind(), part.name()), part);
            if part.role == Role::Unsupported {
                let message =
                    format!("Plimsoll does not run {} objects of `{}`", part.kind(), part.text("/apiVersion"));
                pairs.notices.push(part.problem("", message));
            } else if let Some(replaced) = replaced.filter(|replaced| replaced.value != part.value) {
                let message =
                    format!("this {} replaces the one of the same name at {}", part.kind(), replaced.locate(""));
                pairs.notices.push(part.problem("/metadata/name", message));
            }
        }
        let with_role = |role| latest.values().copied().filter(move |part| part.role == role);
        let templates: BTreeMap<_, _> =
            with_role(Role::Template).map(|part| (part.text(TEMPLATE_KIND), part)).collect();
        let policies: BTreeMap<_, _> = with_role(Role::Policy).map(|part| (part.name(), part)).collect();

        for constraint in with_role(Role::Constraint) {
            let name = format!("{}.{}", constraint.kind().to_lowercase(), constraint.name());
            pairs.programs.insert(name, pair(constraint, "/kind", "ConstraintTemplate for the kind", &templates));
        }
        for binding in with_role(Role::Binding) {
            let program = pair(binding, POLICY_NAME, "ValidatingAdmissionPolicy", &policies);
            let program = program.map(|program| Program { params: params_of(&program.definition, parts), ..program });
            pairs.programs.insert(format!("vap.{}", binding.name()), program);
        }
        pairs.refuse_idle_files(parts);
        pairs.note_unused(templates.values(), "Constraint");
        pairs.note_unused(policies.values(), "binding");
        pairs
    }

    /// Whoever names a file expects something of it to run.
    fn refuse_idle_files(&mut self, parts: &[Part]) {
        let params = self.programs.values().flatten().flat_map(|program| &program.params);
        let used = parts.iter().filter(|part| part.is_policy() && part.role != Role::Unsupported).chain(params);
        let mut files: BTreeSet<String> = used.map(|part| part.file().into()).collect();
        for part in parts.iter().filter(|part| part.is_named && files.insert(part.file().into())) {
            let problem = part.problem("", "this file holds no policy, and no parameters of one").with_help(
                "`--policies` takes components, ConstraintTemplates with their Constraints, and \
                 ValidatingAdmissionPolicies with their bindings",
            );
            self.programs.insert(part.file().into(), Err(problem));
        }
    }

    fn note_unused<'a>(&mut self, definitions: impl Iterator<Item = &'a &'a Part>, lacking: &str) {
        let is_used = |part: &Part| self.programs.values().flatten().any(|program| program.definition.is_same(part));
        let unused: Vec<_> = definitions.filter(|part| !is_used(part)).collect();
        if let Some(first) = unused.first() {
            let mut names = Vec::from_iter(unused.iter().take(MAX_NAMED).map(|part| format!("`{}`", part.name())));
            names.extend((unused.len() > MAX_NAMED).then(|| format!("{} more", unused.len() - MAX_NAMED)));
            let names = names.join(", ");
            let message =
                format!("no {lacking} is loaded for {names}, and a {} does nothing without one", first.kind());
            self.notices.push(first.problem("/metadata/name", message));
        }
    }
}

/// Finds the definition that a field of a Constraint or a binding names.
fn pair(usage: &Part, field: &str, what: &str, definitions: &BTreeMap<&str, &Part>) -> Result<Program, Problem> {
    if !is_dns_subdomain(usage.name()) {
        let message = format!("this {} needs a name of lower-case letters, digits, dashes and dots", usage.kind());
        return Err(usage.problem("/metadata/name", message));
    }
    let wanted = usage.text(field);
    match definitions.get(wanted) {
        Some(&definition) => Ok(Program { definition: definition.clone(), usage: usage.clone(), params: Vec::new() }),
        None => {
            let help = did_you_mean(wanted, definitions.keys().copied());
            let problem =
                usage.problem(field, format!("`{}` cannot run: no {what} `{wanted}` is loaded", usage.name()));
            Err(problem.with_help(help.unwrap_or("add its file to `--policies`".into())))
        }
    }
}

fn params_of(policy: &Part, parts: &[Part]) -> Vec<Part> {
    let (api_version, kind) = (policy.text("/spec/paramKind/apiVersion"), policy.text("/spec/paramKind/kind"));
    let is_param = |part: &&Part| !kind.is_empty() && part.kind() == kind && part.text("/apiVersion") == api_version;
    parts.iter().filter(is_param).cloned().collect()
}

impl Program {
    /// Of a template that has both, Gatekeeper runs the CEL.
    pub fn language(&self, prefers_rego: bool) -> Language {
        let code = self.definition.value.pointer("/spec/targets/0/code").and_then(Value::as_array);
        let has_engine =
            |name| code.into_iter().flatten().any(|code| code.get("engine").is_some_and(|own| own == name));
        let has_rego = has_engine("Rego") || !self.definition.text("/spec/targets/0/rego").is_empty();
        let has_cel = self.definition.role == Role::Policy || has_engine("K8sNativeValidation");
        if has_cel && !(has_rego && prefers_rego) { Language::Cel } else { Language::Rego }
    }

    /// The policy that an interpreter makes of it. One that is `under_test` runs as it would in `gator verify`.
    pub fn build(&self, interpreter: &Policy, name: &str, under_test: bool) -> Result<Policy, Problem> {
        let program = json!({
            "definition": self.definition.value,
            "usage": self.usage.value,
            "params": Vec::from_iter(self.params.iter().map(|part| &part.value)),
            "underTest": under_test,
        });
        interpreter.with_program(program.to_string(), name, self.usage.file()).map_err(|refusal| self.locate(refusal))
    }

    /// Whether both are written alike, wherever that is.
    pub(super) fn is_equivalent(&self, other: &Self) -> bool {
        let values = |program: &Self| {
            let parts = [&program.definition, &program.usage].into_iter().chain(&program.params);
            Vec::from_iter(parts.map(|part| part.value.clone()))
        };
        values(self) == values(other) && self.usage.file() == other.usage.file()
    }

    fn locate(&self, Refusal { reason, path, position }: Refusal) -> Problem {
        let (part, pointer) = match path.strip_prefix("/definition") {
            Some(pointer) => (&self.definition, pointer),
            None => (&self.usage, path.strip_prefix("/usage").unwrap_or_default()),
        };
        let problem = part.problem(pointer, format!("`{}` cannot run: {reason}", part.name()));
        let Some((line, column)) = position else { return problem };
        match part.locate_within(pointer, line, column) {
            Some(source) => problem.at(source),
            None => Problem { message: format!("{}, at line {line} of this field", problem.message), ..problem },
        }
    }
}
