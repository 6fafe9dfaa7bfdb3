//! Undecided verdicts that several rules give in the same words. Each names the command that gets what is missing.

use plimsoll_sdk::{Cause, Context, Object, Rule, Unknown};

use crate::words::oc;

/// Says that an object lacks a part, such as "its status", that the rule needs. A proposal is exempt: only a
/// controller writes such a part, so a manifest never has it.
pub fn missing<T>(rule: &Rule, object: &Object<T>, part: &str, cx: &mut Context) {
    if object.is_proposal() {
        return;
    }
    let get = oc("get", object.reference());
    let reason = if object.is_excerpt() {
        format!("the excerpt leaves out {part}; run `{get} -o yaml`")
    } else {
        format!(
            "the object lacks {part}: either it was cut off, or its controller has yet to write it; run `{get} -o yaml`"
        )
    };
    cx.undecided(rule, reason);
}

/// The reason for a lookup that had no answer. `resource` is the kind as `oc get` takes it, such as `nodes`.
pub fn lookup_reason(unknown: &Unknown, resource: &str) -> String {
    match unknown.cause {
        // The host's message has the command.
        Cause::NotCollected => unknown.to_string(),
        Cause::Forbidden => format!("{unknown}; check the access with `oc auth can-i list {resource} -A`"),
        Cause::NotSynced | Cause::NotServed | Cause::Failed => format!("{unknown}; try `oc get {resource} -A`"),
    }
}
