//! OLM's upgrade gate.
