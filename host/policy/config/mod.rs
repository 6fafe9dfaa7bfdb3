//! `plimsoll.yaml`: parameters, modes and waivers.

mod file;
mod settings;
mod waiver;

#[cfg(feature = "cli")]
pub(crate) use file::deserialize_document;
pub use settings::Config;
#[cfg(feature = "cli")]
pub(crate) use settings::Scalar;
pub(crate) use settings::{Mode, OnFailure};
pub(crate) use waiver::{Waivers, today};
