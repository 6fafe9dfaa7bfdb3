//! Which failure domain each index belongs in. The operator spreads them evenly, and moves as few as it can.

use std::collections::BTreeMap;

/// Where an index's Machines are now.
pub(super) struct Occupant<D> {
    pub domain: D,
    /// All of them are being deleted, so the index has the last claim on its domain.
    pub is_deleting: bool,
}

/// `listed` must be sorted.
pub(super) fn assign<'d, D: PartialEq>(
    listed: &'d [D],
    occupants: &'d BTreeMap<i32, Occupant<D>>,
    replicas: usize,
) -> BTreeMap<i32, &'d D> {
    let (occupied, vacant): (Vec<_>, Vec<_>) =
        listed.iter().partition(|domain| occupants.values().any(|occupant| occupant.domain == **domain));
    let indexes = indexes(occupants, replicas);
    let dealt: Vec<&D> = occupied.into_iter().chain(vacant).cycle().take(indexes.len()).collect();
    let mut slots = BTreeMap::new();
    slots.extend(indexes.into_iter().zip(dealt.iter().copied()));

    // A live index claims the lowest slot that holds its domain, and leaves its own slot's domain in exchange.
    for (index, occupant) in occupants.iter().filter(|(_, occupant)| !occupant.is_deleting) {
        let Some((&claimed, _)) = slots.iter().find(|(_, domain)| ***domain == occupant.domain) else { continue };
        if let Some(exchanged) = slots.remove(index).filter(|_| claimed != *index) {
            slots.insert(claimed, exchanged);
        }
    }

    let distinct = dealt.iter().enumerate().filter(|(at, domain)| !dealt.iter().take(*at).any(|d| d == *domain));
    let fair_share = dealt.len().div_ceil(distinct.count().max(1));
    let mut result = BTreeMap::new();
    result.extend(occupants.iter().map(|(index, occupant)| (*index, &occupant.domain)));
    for (index, offered) in slots {
        let may_stay = |now: &&D| dealt.contains(now) && result.values().filter(|d| *d == now).count() <= fair_share;
        if !result.get(&index).is_some_and(may_stay) {
            result.insert(index, offered);
        }
    }
    result
}

/// The index of each slot. Slots count from 0, but one with no Machine goes to an index beyond the last slot.
fn indexes<T>(occupants: &BTreeMap<i32, T>, replicas: usize) -> Vec<i32> {
    let count = i32::try_from(replicas.max(occupants.len())).unwrap_or(i32::MAX);
    let mut beyond = occupants.keys().copied().filter(|index| *index >= count);
    (0..count).map(|slot| if occupants.contains_key(&slot) { slot } else { beyond.next().unwrap_or(slot) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter for each index: a capital is being deleted, and a dot has no Machine.
    fn assigned(machines: &str, listed: &str) -> String {
        let occupant = |c: char| Occupant { domain: c.to_ascii_lowercase(), is_deleting: c.is_uppercase() };
        let occupants = (0..).zip(machines.chars()).filter(|(_, c)| *c != '.').map(|(i, c)| (i, occupant(c))).collect();
        assign(&listed.chars().collect::<Vec<_>>(), &occupants, 3).into_values().collect()
    }

    #[test]
    fn a_balanced_control_plane_stays_where_it_is() {
        for (machines, listed) in [("cab", "abc"), ("bcd", "abcd"), ("bab", "ab"), ("aaa", "a")] {
            assert_eq!(assigned(machines, listed), machines);
        }
    }

    #[test]
    fn an_unbalanced_one_moves_as_few_as_it_can() {
        assert_eq!(assigned("aab", "abc"), "acb");
        assert_eq!(assigned("bbb", "abc"), "bac");
        assert_eq!(assigned("abc", "ac"), "aac");
        assert_eq!(assigned("abc", "bcd"), "dbc");
    }

    #[test]
    fn a_deleting_index_is_the_one_to_move() {
        assert_eq!(assigned("Aab", "abc"), "cab");
    }

    #[test]
    fn indexes_need_not_start_at_zero_or_all_be_there() {
        assert_eq!(assigned("...cab", "abc"), "cab");
        assert_eq!(assigned("c.a", "abc"), "cba");
    }
}
