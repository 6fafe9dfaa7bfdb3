//! Gathers what each path holds, and chooses among the copies of an object.

mod contents;
mod dedupe;
mod interner;
mod kustomize;
mod layer;
mod load;
mod triage;

pub(super) use contents::{Recording, Stream, Unread};
pub(super) use dedupe::{Conflict, are_of_two_clusters, same_uid, two_clusters};
pub(super) use layer::Layer;
pub(super) use load::load;
