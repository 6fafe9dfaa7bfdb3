//! Which failure domain each index belongs in. The operator spreads them evenly, and moves as few as it can.

use std::collections::BTreeMap;

/// Where an index's Machines are now.
pub(super) struct Placement<D> {
    pub domain: D,
    /// All of the Machines are being deleted, so other indexes claim the domain first.
    pub is_deleting: bool,
}

/// Assigns one of the `listed` domains, which must be sorted, to each index.
pub(super) fn assign<'d, D: PartialEq>(
    listed: &'d [D],
    placements: &'d BTreeMap<i32, Placement<D>>,
    replicas: usize,
) -> BTreeMap<i32, &'d D> {
    // The domains go round the slots in turn, those that already hold Machines first.
    let (occupied, vacant): (Vec<_>, Vec<_>) =
        listed.iter().partition(|domain| placements.values().any(|placement| placement.domain == **domain));
    let indexes = slot_indexes(placements, replicas);
    let round_robin: Vec<&D> = occupied.into_iter().chain(vacant).cycle().take(indexes.len()).collect();
    // `collect` into a map would bring the standard sort, which is large, into every component.
    let mut free_slots = BTreeMap::new();
    free_slots.extend(indexes.into_iter().zip(round_robin.iter().copied()));

    // A live index claims the lowest slot that holds its domain, and leaves its own slot's domain in exchange.
    for (index, placement) in placements.iter().filter(|(_, placement)| !placement.is_deleting) {
        let Some((&claimed, _)) = free_slots.iter().find(|(_, domain)| ***domain == placement.domain) else { continue };
        if let Some(own_domain) = free_slots.remove(index)
            && claimed != *index
        {
            free_slots.insert(claimed, own_domain);
        }
    }

    // The other indexes take their slot's domain, unless the one that they are in is wanted and not overfull.
    let max_per_domain = round_robin.len().div_ceil(count_distinct(&round_robin).max(1));
    let mut assigned = BTreeMap::new();
    assigned.extend(placements.iter().map(|(index, placement)| (*index, &placement.domain)));
    for (index, slot_domain) in free_slots {
        let may_stay = assigned.get(&index).is_some_and(|current| {
            round_robin.contains(current)
                && assigned.values().filter(|other| *other == current).count() <= max_per_domain
        });
        if !may_stay {
            assigned.insert(index, slot_domain);
        }
    }
    assigned
}

/// The index of each slot. Slots count from 0, but one with no Machine goes to an index beyond the last slot.
fn slot_indexes<T>(placements: &BTreeMap<i32, T>, replicas: usize) -> Vec<i32> {
    let slots = i32::try_from(replicas.max(placements.len())).unwrap_or(i32::MAX);
    let mut beyond = placements.keys().copied().filter(|index| *index >= slots);
    (0..slots).map(|slot| if placements.contains_key(&slot) { slot } else { beyond.next().unwrap_or(slot) }).collect()
}

fn count_distinct<T: PartialEq>(items: &[T]) -> usize {
    let is_first = |(position, item): &(usize, &T)| !items.iter().take(*position).any(|earlier| earlier == *item);
    items.iter().enumerate().filter(is_first).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter for each index: a capital is being deleted, and a dot has no Machine.
    fn assigned(machines: &str, listed: &str) -> String {
        let mut placements = BTreeMap::new();
        for (index, letter) in (0..).zip(machines.chars()).filter(|(_, letter)| *letter != '.') {
            let domain = letter.to_ascii_lowercase();
            placements.insert(index, Placement { domain, is_deleting: letter.is_uppercase() });
        }
        assign(&listed.chars().collect::<Vec<_>>(), &placements, 3).into_values().collect()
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
