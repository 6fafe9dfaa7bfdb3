//! Asks the policies for each judged object as its operator sees it.

use std::collections::BTreeSet;

use super::{
    environment::Environment,
    evaluation::{EvalContext, EvalKey, Trigger},
    results::ResultStore,
};
use crate::{
    model::{InputSummary, NormalForm, Problem, Report, Undecided},
    policy::call::Occasion,
};

/// The normal forms, and a report of what could not be normalised or read.
pub(super) fn normalize(
    environment: &Environment,
    results: &ResultStore,
    context: &EvalContext,
    input: &InputSummary,
) -> (Vec<NormalForm>, Report) {
    let mut forms = Vec::new();
    let mut report = Report::default();
    report.errors.clone_from(&input.errors);
    let keys: BTreeSet<&EvalKey> = results.keys().collect();
    for key in keys {
        let trigger = Trigger { follows_gap: results.follows_gap(key), ..Trigger::new(Occasion::Normalize) };
        let Some(evaluation) = environment.prepare(key.clone(), trigger) else { continue };
        let Some(stored) = evaluation.trigger.object.as_ref().filter(|stored| evaluation.policy.judges(stored)) else {
            continue;
        };
        let object = stored.reference();
        match environment.evaluate(&evaluation, context).outcome {
            Ok(outcome) => {
                for entry in outcome.undecided {
                    let undecided = Undecided::by_policy(&key.policy, entry.reason);
                    report.undecided.push(Undecided { rule: entry.rule, object: Some(object.clone()), ..undecided });
                }
                if let Some((normalized, tables)) = outcome.normal_form {
                    forms.push(NormalForm { policy: key.policy.to_string(), object, normalized, tables });
                }
            }
            Err(error) => {
                let message = format!("policy `{}` failed on {object}: {error}", key.policy);
                report.errors.push(Problem::new(error.problem_kind(), message));
            }
        }
    }
    report.undecided.extend_from_slice(&input.undecided);
    report.summary.checked = forms.len();
    (forms, report)
}
