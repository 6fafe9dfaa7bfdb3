//! The glue between the SDK's plain types and the WIT contract.

#[cfg(all(feature = "arena", any(test, target_arch = "wasm32")))]
mod arena;
pub mod bindings;
mod convert;
mod describe;
mod evaluate;

pub use describe::describe;
pub use evaluate::evaluate;
