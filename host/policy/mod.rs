//! Policies as the checker sees them: what each declares, how it is configured, and how it is called.
//!
//! The checker calls a policy through [`Evaluator`], so nothing here or in `checker/` knows of WebAssembly.
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

pub(crate) mod call;
pub(crate) mod config;
mod configured;
mod loaded;
pub(crate) mod manifest;
pub(crate) mod names;
mod requirements;
mod set;
mod validate;

pub use config::Config;
pub(crate) use configured::{ConfiguredPolicy, KindView};
pub(crate) use loaded::Evaluator;
pub use loaded::Policy;
#[cfg(feature = "input")]
pub(crate) use requirements::Interest;
pub(crate) use requirements::Requirements;
pub use requirements::WatchSpec;
pub(crate) use set::PolicySet;
