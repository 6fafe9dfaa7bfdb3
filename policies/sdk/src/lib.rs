//! Write Plimsoll policies in plain Rust.
//!
//! A policy names its rules, the kinds it needs, and a function for each thing that can happen:
//!
//! ```
//! use plimsoll_sdk::{Api, Context, Object, Policy, Resource, Result, Rule, Severity, testing::Scenario};
//! use serde::Deserialize;
//!
//! #[derive(Deserialize)]
//! struct Deployment {
//!     spec: Spec,
//! }
//!
//! #[derive(Deserialize)]
//! struct Spec {
//!     replicas: Option<u32>,
//! }
//!
//! impl Resource for Deployment {
//!     const API: Api = Api::namespaced("apps", "Deployment", "deployments").fields(&["/spec/replicas"]);
//! }
//!
//! const SINGLE: Rule = Rule::new("replicas/single", Severity::Warning, "A Deployment runs one replica");
//!
//! fn judge(deployment: &Object<Deployment>, cx: &mut Context) -> Result {
//!     if deployment.spec.replicas.unwrap_or(1) == 1 {
//!         cx.report(SINGLE.finding("a drain takes its only pod down").at("/spec/replicas", "only one"));
//!     }
//!     Ok(())
//! }
//!
//! fn policy() -> Policy {
//!     Policy::new("replicas", "0.1.0", "Keeps workloads available").rule(SINGLE).judge(judge)
//! }
//!
//! plimsoll_sdk::export!(policy);
//!
//! let web = serde_json::json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {}});
//! assert_eq!(Scenario::new(policy()).judge(web).rules(), ["replicas/single"]);
//! ```
//!
//! The default feature, `arena`, sets the component's global allocator. Turn it off to bring your own. The feature
//! `prepared` adds the module of that name, for a policy that is built from its settings, such as an interpreter.

mod checklist;
mod common;
mod context;
mod declaration;
mod event;
mod filter;
mod finding;
mod guest;
mod host;
mod line;
pub mod meta;
mod object;
mod outcome;
mod parameter;
mod parse;
mod policy;
#[cfg(feature = "prepared")]
pub mod prepared;
mod resource;
mod rule;
mod severity;
mod stop;
pub mod subresource;
pub mod testing;
mod time;
mod usage;
mod workload;

pub use checklist::Check;
pub use context::Context;
pub use event::{AuditEntry, LogLine, Occasion, Operation, Request};
pub use filter::{Filter, Requests};
pub use finding::{Finding, Fix, Related, Step, Table};
pub use line::Line;
pub use object::{Change, Object, Reference};
pub use outcome::Outcome;
pub use parameter::Parameter;
pub use policy::Policy;
pub use resource::{Api, Resource};
pub use rule::Rule;
pub use severity::Severity;
pub use stop::{Cause, Result, Stop, Unknown};
pub use time::{Time, spoken};
pub use workload::PodTemplate;

#[doc(hidden)]
pub mod __private {
    pub use crate::guest::{bindings, describe, evaluate};
}

/// Makes the crate a policy component. The argument is a `fn() -> Policy`.
#[macro_export]
macro_rules! export {
    ($policy:path) => {
        const _: fn() -> $crate::Policy = $policy;

        #[cfg(target_arch = "wasm32")]
        const _: () = {
            use $crate::__private::{self, bindings};

            struct Exported;

            impl bindings::Guest for Exported {
                fn describe(manifest: &bindings::Manifest) {
                    __private::describe($policy, manifest);
                }

                fn evaluate(event: &bindings::Event, outcome: &bindings::Outcome) -> ::std::result::Result<(), String> {
                    __private::evaluate($policy, event, outcome)
                }
            }

    bindings::export_policy!(Exported with_types_in bindings);
        };
    };
}
