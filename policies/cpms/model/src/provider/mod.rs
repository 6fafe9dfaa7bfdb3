//! What one platform adds to the shared model.

mod context;
mod error;
mod platform;

pub use context::ProviderContext;
pub use error::{FieldError, ProviderError, require};
pub use platform::{GeneratedDomains, Platform, Provider};
