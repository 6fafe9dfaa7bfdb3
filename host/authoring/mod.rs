//! The tools for people who write policies: start one, build it, test it, inspect it.

pub(crate) mod cases;
pub(crate) mod inspect;
mod project;
mod scaffold;
mod toolchain;

pub(crate) use project::{build, only_component, stale_build_notice, write_component};
pub(crate) use scaffold::scaffold;
