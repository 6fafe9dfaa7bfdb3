//! Finds policies in the bundle, files, folders and registries, and keeps the last good version of each.

mod files;
mod load;
#[cfg(feature = "oci")]
pub(crate) mod oci;
pub(crate) mod programs;
#[cfg(feature = "oci")]
mod registry;
mod source;

#[cfg(feature = "cli")]
pub(crate) use files::{components_in, text_files};
#[cfg(feature = "service")]
pub(crate) use load::TrackedSource;
pub use load::{Loaded, Loader};
#[cfg(feature = "oci")]
pub use registry::RegistryOptions;
