//! The SDK's half of the compatibility tests. It is a test of the SDK's package, so that the host's tests need not
//! build the SDK.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]
#![allow(dead_code, reason = "much of it is only compiled")]
#![allow(clippy::type_complexity, reason = "released signatures are spelled out")]

#[macro_use]
mod items;

#[path = "v0.1.0/sdk.rs"]
mod v0_1_0;
