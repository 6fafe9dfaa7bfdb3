//! What Gatekeeper's Constraints and ValidatingAdmissionPolicies mean, apart from the languages that they are written in.
//!
//! The host gives an interpreter a [`Program`]. The interpreter says what the program matches, in a [`Scope`], and puts
//! each [`Review`] to it.

pub mod gatekeeper;
mod program;
pub mod regex;
mod review;
mod scope;
mod verdict;

pub use program::{PROGRAM, Program};
pub use review::{Metadata, Origin, Review};
pub use scope::{Scope, Target};
pub use verdict::{Action, Enforcement, Violation};
