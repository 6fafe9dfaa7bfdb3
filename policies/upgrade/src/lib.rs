//! What blocks a cluster or operator update.
