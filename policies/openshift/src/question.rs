//! The questions under which `plimsoll explain` and the manual list the rules.

/// What an edit leads to.
pub const CHANGE: &str = "What will this change do?";
/// What stands before an update.
pub const UPDATE: &str = "Can I update?";
/// What something waits on.
pub const STUCK: &str = "Why is it stuck?";
/// A controller's own faults.
pub const FAULT: &str = "Has a controller done something wrong?";
