//! Code that the host and the SDK both compile, so that a policy's native tests cannot differ from the real host.
//!
//! Nothing here may import from the rest of the host, or use a crate other than serde, serde_json and memchr.
//! policies/sdk/src/common.rs names each module, and `cargo xtask sdk` packs them for `plimsoll policy new`.
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

pub(crate) mod filter;
pub(crate) mod json;
pub(crate) mod kinds;
pub(crate) mod listed;
pub(crate) mod lookup;
#[cfg(feature = "cli")]
pub(crate) mod release;
pub(crate) mod selector;
pub(crate) mod text;
