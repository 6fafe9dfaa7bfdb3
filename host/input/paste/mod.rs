//! The guesses about pasted text: what a line is, which command printed it, and what has been left out.
//!
//! Everything here is a heuristic over text alone. A wrong guess may leave something undecided, and never hides it.

mod client_error;
mod command_line;
mod elision;
pub(super) mod line;

pub(super) use client_error::{is_client_error, may_be_client_error};
pub(super) use command_line::{find_command, here_document_terminator, is_upgrade_status};
pub(super) use elision::strip_elisions;
pub(super) use line::is_elision;
