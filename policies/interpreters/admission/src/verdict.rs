//! Turns the host's events into reviews, and a program's violations into findings.

use std::hash::{DefaultHasher, Hash, Hasher};

use plimsoll_sdk::{
    Api, Context, Policy, Result, Rule, Severity, Stop,
    prepared::{self, leak},
};
use serde_json::{Value, json};

use crate::{
    review::{Origin, Review},
    scope::Scope,
};

/// What a violation leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    /// It is only recorded, so whoever makes a request is not told.
    Audit,
    /// The request is allowed with a warning.
    Warn,
    /// The request is refused.
    Deny,
}

/// Something that a program finds wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// For the user.
    pub message: String,
    /// For programs; null if there are none.
    pub details: Value,
}

impl From<String> for Violation {
    fn from(message: String) -> Self {
        Self { message, details: Value::Null }
    }
}

/// How one Constraint or binding is named and enforced.
pub struct Enforcement {
    /// Such as `gatekeeper/must-have-owner`.
    pub rule: String,
    /// What the rule is for. It may be empty.
    pub description: String,
    /// The kind and name of the Constraint or the binding.
    pub usage: (String, String),
    /// `None` if it does not review requests.
    pub at_admission: Option<Action>,
    /// `None` if it does not judge files and stored objects.
    pub in_audit: Option<Action>,
    /// The operation that an object stands for when no request is at hand.
    pub audit_operation: &'static str,
    /// What the host is to show it.
    pub scope: Scope,
}

impl Enforcement {
    /// The policy that reports what `validate` finds.
    pub fn into_policy(self, validate: impl Fn(&Review) -> Result<Vec<Violation>> + 'static) -> Policy {
        let (kind, name) = &self.usage;
        let summary = self.description.lines().next().map_or_else(|| format!("The {kind} `{name}`"), String::from);
        let severity = severity_of(self.in_audit.or(self.at_admission));
        let rule = Rule::new(leak(&self.rule), severity, leak(&summary))
            .documented(leak(&format!("This rule is the {kind} `{name}`.\n\n{}", self.description)))
            .answers("What do my own policies say?");
        let rule = if self.at_admission == Some(Action::Deny) { rule.may_deny() } else { rule };

        let policy = Policy::new("program", env!("CARGO_PKG_VERSION"), leak(&summary)).rule(rule);
        let policy = self.scope.declare(policy, self.in_audit.is_some(), self.at_admission >= Some(Action::Warn));
        let deleted_kinds = self.scope.deleted_kinds();
        policy.on_event(move |cx| {
            let mut reported = Vec::new();
            for review in self.reviews(cx, &deleted_kinds)? {
                match validate(&review) {
                    Ok(violations) => self.report(&rule, &review, violations, &mut reported, cx),
                    Err(Stop::Undecided(reason)) => cx.undecided(&rule, reason),
                    Err(failure) => return Err(failure),
                }
            }
            Ok(())
        })
    }

    /// An object is reviewed as an audit would. A plan's change to it is then also reviewed as the request that it is.
    fn reviews(&self, cx: &Context, deleted_kinds: &[Api]) -> Result<Vec<Review>> {
        let Some(object) = cx.object() else {
            let deleted = deleted_kinds.iter().flat_map(prepared::deletions);
            return deleted.map(|object| Review::supposed(cx, "DELETE", object, None)).collect();
        };
        if object.is_excerpt() {
            return Err(Stop::Undecided("only part of the object is known; give it whole, as YAML or JSON".into()));
        }
        let stored = cx.stored_object();
        if let Some(request) = cx.request_json() {
            return Ok(vec![Review::of_request(request, object, stored)?]);
        }
        let update = stored.map(|stored| Review::supposed(cx, "UPDATE", object.clone(), Some(stored)));
        [Review::supposed(cx, self.audit_operation, object, None)].into_iter().chain(update).collect()
    }

    fn report(
        &self,
        rule: &Rule,
        review: &Review,
        violations: Vec<Violation>,
        reported: &mut Vec<String>,
        cx: &mut Context,
    ) {
        let action = if review.origin == Origin::Request { self.at_admission } else { self.in_audit };
        let (kind, name) = &self.usage;
        let of_audit = if review.old.is_some() { std::mem::take(reported) } else { Vec::new() };
        for Violation { message, details } in violations {
            if action.is_none() || of_audit.contains(&message) {
                continue;
            }
            // Constraints of two kinds may have one name, and a policy several bindings.
            let mut digest = DefaultHasher::new();
            (kind, name, &message).hash(&mut digest);
            let mut finding = rule
                .finding(&message)
                .key(format!("{:016x}", digest.finish()))
                .severity(severity_of(action))
                .note(format!("found by the {kind} `{name}`"))
                .data(json!({"kind": kind, "name": name, "details": details}));
            if review.origin != Origin::Request && review.is_delete() {
                finding = finding.about(review.object.reference()).note("it is the deletion that breaks the rule");
            } else if review.origin != Origin::Request && review.old.is_some() {
                finding = finding.note("it is the update that breaks the rule");
            }
            cx.report(if self.at_admission == Some(Action::Deny) { finding.deny() } else { finding });
            reported.push(message);
        }
    }
}

fn severity_of(action: Option<Action>) -> Severity {
    if action == Some(Action::Deny) { Severity::Error } else { Severity::Warning }
}
