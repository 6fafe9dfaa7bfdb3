//! The tools for people who write policies: start one, build it, test it.

pub(crate) mod cases;
mod project;
mod scaffold;
mod toolchain;

pub(crate) use project::{build, components_in, is_stale, replace};
pub(crate) use scaffold::scaffold;
