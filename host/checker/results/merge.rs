use std::cmp::Reverse;

use crate::{checker::evaluation::EvalKey, model::Finding};

/// Makes one finding of several with the same id. A historical one is preferred, then the most severe, and it takes the
/// first fix that any of them has.
pub(super) fn merge(mut same: Vec<(&EvalKey, &Finding)>) -> Option<Finding> {
    same.sort_by_key(|&(key, finding)| (!finding.historical, Reverse(finding.severity), key));
    let &(_, preferred) = same.first()?;
    let fix = same.iter().find_map(|(_, finding)| finding.fix.clone());
    Some(Finding { fix, ..preferred.clone() })
}
