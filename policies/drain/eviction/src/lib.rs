//! Which Pods the eviction API would refuse.
