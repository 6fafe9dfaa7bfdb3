//! OpenShift kinds that several policies read.

pub mod csv;
pub mod gate;
pub mod mco;
pub mod patience;
pub mod words;
