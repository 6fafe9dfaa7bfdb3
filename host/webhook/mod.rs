//! The admission webhook. It sits in the path of a control plane, so every request gets an answer before its deadline,
//! and one slow client or policy holds up no other.

mod body;
mod dispatch;
mod gate;
pub(crate) mod health;
mod metrics;
mod probes;
mod routes;
mod state;
mod throttle;

pub use gate::{Gate, GateBuilder};
