//! Pairs expectations with results, as a maximum bipartite matching.
//!
//! Pairing greedily would let a loose expectation take the one result that a strict one needs.

/// What is left on each side once as many as possible are paired.
#[derive(Debug, PartialEq)]
pub(super) struct Unmatched<'a, E, A> {
    /// Each with its index.
    pub expected: Vec<(usize, &'a E)>,
    pub actual: Vec<&'a A>,
}

pub(super) fn unmatched<'a, E, A>(
    expected: &'a [E],
    actual: &'a [A],
    matches: impl Fn(&E, &A) -> bool,
) -> Unmatched<'a, E, A> {
    let mut slots: Vec<_> = actual.iter().map(|actual| Slot { actual, partner: None, visited: false }).collect();
    let mut missing = Vec::new();
    for (index, expectation) in expected.iter().enumerate() {
        for slot in &mut slots {
            slot.visited = false;
        }
        if !augment(expectation, &mut slots, &matches) {
            missing.push((index, expectation));
        }
    }
    let extra = slots.iter().filter(|slot| slot.partner.is_none()).map(|slot| slot.actual);
    Unmatched { expected: missing, actual: extra.collect() }
}

struct Slot<'a, E, A> {
    actual: &'a A,
    partner: Option<&'a E>,
    visited: bool,
}

/// Finds an expectation a slot, moving earlier expectations to other slots if need be.
fn augment<'a, E, A>(expectation: &'a E, slots: &mut [Slot<'a, E, A>], matches: &impl Fn(&E, &A) -> bool) -> bool {
    for index in 0..slots.len() {
        let Some(slot) = slots.get_mut(index) else { break };
        if slot.visited || !matches(expectation, slot.actual) {
            continue;
        }
        slot.visited = true;
        let is_free = slot.partner.is_none_or(|partner| augment(partner, slots, matches));
        if is_free && let Some(slot) = slots.get_mut(index) {
            slot.partner = Some(expectation);
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_expectation_makes_way_for_a_strict_one() {
        let left = unmatched(&["a", "ab"], &["ab", "ac"], |prefix, word| word.starts_with(prefix));
        assert_eq!(left, Unmatched { expected: vec![], actual: vec![] });
    }

    #[test]
    fn one_result_meets_one_expectation() {
        let left = unmatched(&[1, 1], &[1, 2], |a, b| a == b);
        assert_eq!(left, Unmatched { expected: vec![(1, &1)], actual: vec![&2] });
    }
}
