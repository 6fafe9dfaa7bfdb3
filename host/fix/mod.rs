//! Chooses among the verified fixes, and applies them to files and to a cluster.
//!
//! | File | Job |
//! |---|---|
//! | `render`, `splice` | The smallest change of text that gives a value |
//! | `encoding`, `file` | Replaces a file, and loses nothing of it |
//! | `diff`, `edit` | What each file becomes, and how to show that |
//! | `plan` | The fixes that can go together, and what is left for the user to do |
//! | `rehearsal` | Whether a fix's changes to a cluster are safe without the files |
//! | `write` | Carries a plan out |

mod diff;
mod edit;
mod encoding;
mod file;
mod plan;
mod rehearsal;
mod render;
mod splice;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use diff::Diff;
pub(crate) use plan::Plan;
pub(crate) use write::{Outcome, Target};
