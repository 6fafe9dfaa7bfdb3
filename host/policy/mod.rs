//! Policies as the checker sees them: what each declares, how it is configured, and how it is called.
//!
//! The checker calls a policy through [`Evaluator`], so nothing here or in `checker/` knows of WebAssembly.
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

pub(crate) mod call;
pub(crate) mod config;
mod configured;
pub(crate) mod kinds;
mod loaded;
pub(crate) mod manifest;
pub(crate) mod names;
mod narrowing;
mod requirements;
pub(crate) mod set;
#[cfg(feature = "server")]
mod status;
mod validate;
mod view;

pub use config::Config;
pub(crate) use configured::ConfiguredPolicy;
pub use loaded::Policy;
pub(crate) use loaded::{BUNDLED_ORIGIN, Evaluator};
#[cfg(feature = "input")]
pub(crate) use requirements::Interest;
pub(crate) use requirements::Requirements;
pub use requirements::WatchSpec;
pub(crate) use set::PolicySet;
#[cfg(feature = "server")]
pub(crate) use status::PolicyStatus;
pub(crate) use view::KindView;
