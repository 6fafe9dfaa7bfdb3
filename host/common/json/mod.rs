//! Works on JSON as text. Objects are never held as trees, which would take ten times the memory.
//!
//! Apart from [`compact`], these functions expect compact text that has been parsed once. Other text gives a
//! meaningless answer, and never a panic.

mod projection;
mod read;
mod scan;
mod tree;

pub(crate) use projection::{IDENTITY, Projection};
pub(crate) use read::{compact, depth, is_deeper_than, members, pointer, segments, text};
pub(crate) use tree::{equal, error_message, parse};
