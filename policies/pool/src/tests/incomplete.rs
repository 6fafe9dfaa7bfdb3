use plimsoll_sdk::Cause::{Failed, Forbidden};

use super::fixtures::{cluster, node, pool};
use crate::kinds::{Mcn, Node, Pool};

#[test]
fn a_kind_that_cannot_be_read_matters_only_if_it_was_needed() {
    assert!(cluster(0, [pool()]).unknown::<Node>(Forbidden).unknown::<Mcn>(Forbidden).survey().is_clean());
    assert_eq!(cluster(0, [pool()]).unknown::<Node>(Failed).survey().undecided.len(), 1);
    assert_eq!(cluster(0, [node("a", &[])]).unknown::<Pool>(Forbidden).survey().undecided.len(), 1);
}
