//! `plimsoll.yaml`: parameters, modes, instances and waivers.

mod file;
mod instance;
mod matching;
mod policy_settings;
mod settings;
#[cfg(feature = "service")]
mod succession;
mod waiver;

pub(crate) use file::MAX_INSTANCES;
#[cfg(feature = "cli")]
pub(crate) use file::deserialize_document;
pub(crate) use instance::Instance;
pub(crate) use matching::{Match, namespace_of};
pub(crate) use policy_settings::{Mode, OnFailure, ParameterValue, PolicySettings};
pub use settings::Config;
pub(crate) use waiver::{Waivers, today};
