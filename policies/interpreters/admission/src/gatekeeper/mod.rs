//! A Gatekeeper Constraint: what it matches, its parameters, and how it is enforced.

mod constraint;
mod matching;
mod schema;

pub use constraint::{Constraint, TARGET};
