//! Finds policies in the bundle, files, folders and registries, and keeps the last good version of each.

mod files;
mod load;
#[cfg(feature = "oci")]
pub(crate) mod oci;
#[cfg(feature = "oci")]
mod registry;
mod source;

#[cfg(feature = "service")]
pub(crate) use load::TrackedSource;
pub use load::{Loaded, Loader};
#[cfg(feature = "oci")]
pub use registry::RegistryOptions;
