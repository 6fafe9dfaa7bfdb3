//! Observes the binary and the chart, and compares what they do with each release's frozen facts.

mod chart;
mod cluster;
mod commands;
mod facts;
mod outputs;
mod release;
mod rules;
mod server;
