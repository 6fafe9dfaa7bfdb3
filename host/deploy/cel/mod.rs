//! CEL for a webhook's `matchConditions`.

mod filters;
mod request;
#[cfg(test)]
mod tests;

pub(super) use filters::any_of;
pub(super) use request::{IS_CLUSTER_SCOPED, UNLESS_OPERATION, has_kind, has_kind_among, has_namespace, is_not_spared};
