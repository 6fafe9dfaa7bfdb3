//! The glue between the SDK's plain types and the WIT contract.

#[cfg(all(feature = "arena", any(test, all(target_arch = "wasm32", not(feature = "prepared")))))]
mod arena;
pub mod bindings;
mod convert;
mod describe;
pub(crate) mod evaluate;
#[cfg(all(feature = "prepared", target_arch = "wasm32"))]
mod heap;
mod outcome;
#[cfg(all(feature = "prepared", target_arch = "wasm32"))]
mod snapshot;

pub use describe::describe;
pub use evaluate::evaluate;
