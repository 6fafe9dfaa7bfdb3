//! Reads the output of `oc describe`, which spells keys as words, gives list items no dash and quotes nothing.
//!
//! Too much is lost for the result to be more than an excerpt.

mod built_in;
mod fields;
mod generic;
mod lines;
mod object;
mod part;

pub(super) use object::read;
