//! The disruption budgets that would hang a drain.
