//! Provider configs as the operator's Go structs hold them.
//!
//! A decoded config is JSON in which equal structs look the same: keys have their own spelling, unknown keys are
//! gone, and a zero value is left out unless the struct can tell it from an absent one.

pub mod checks;
mod coerce;
mod compare;
mod decode;
mod desired;
mod quantity;
pub mod schema;

pub(crate) use compare::{Mismatch, compare};
pub(crate) use decode::{DecodeError, Decoded, UnknownKey, check_type_meta, decode, omit_empty};
pub use desired::{DesiredConfig, Origin};
