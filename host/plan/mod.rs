//! Judges a cluster before and after a change, and reports the difference. It never writes.
//!
//! | File | Job |
//! |---|---|
//! | `target`, `manifests`, `proposal` | Read what the user asks for |
//! | `stored` | Finds the whole stored copy of each object that is named |
//! | `merge`, `edits` | Work out each object as `oc` would leave it |
//! | `fields` | Finds the changed fields that no policy declares |
//! | `compare` | Gives the edits to a checker, and tells new findings from old |
//! | `diff`, `headline`, `text`, `markdown` | Show the result |

mod compare;
mod diff;
mod edits;
mod fields;
mod headline;
mod manifests;
pub(crate) mod markdown;
mod merge;
mod proposal;
mod result;
mod stored;
mod target;
pub(crate) mod text;

pub(crate) use compare::compare;
pub(crate) use edits::Edits;
pub(crate) use proposal::{Proposal, Request};
pub(crate) use stored::StoredCopies;
pub(crate) use target::{PatchFile, Target};
