//! Shortens a list of filters, of which a request must pass any. Related policies repeat most of one another's.

use crate::common::filter::{Condition, Filter, Test};

/// Fewer filters that pass the same requests.
pub(super) fn simplify(filters: &[Filter]) -> Vec<Filter> {
    let mut kept: Vec<Filter> = Vec::new();
    for filter in filters {
        let mut filter = filter.clone();
        // A union may in turn merge with a filter that neither of its parts did.
        while let Some((index, merged)) =
            kept.iter().enumerate().find_map(|(index, earlier)| Some((index, union(earlier, &filter)?)))
        {
            kept.remove(index);
            filter = merged;
        }
        kept.push(filter);
    }
    kept
}

/// One filter that passes exactly what either does: where one implies the other, or they differ only in the values
/// that one field may hold.
fn union(a: &Filter, b: &Filter) -> Option<Filter> {
    let extra = |own: &Filter, other: &Filter| -> Vec<Condition> {
        own.0.iter().filter(|condition| !other.0.contains(condition)).cloned().collect()
    };
    match (extra(a, b).as_slice(), extra(b, a).as_slice()) {
        ([], _) => Some(a.clone()),
        (_, []) => Some(b.clone()),
        ([own @ Condition { path, test: Test::Is(some) }], [Condition { path: same, test: Test::Is(others) }])
            if path == same =>
        {
            let values = some.iter().chain(others.iter().filter(|value| !some.contains(value))).cloned().collect();
            let either = Condition { path: path.clone(), test: Test::Is(values) };
            Some(Filter(
                a.0.iter().map(|condition| if condition == own { &either } else { condition }).cloned().collect(),
            ))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_the_same_objects_with_fewer_filters() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut saved = 0;
        for _ in 0..500 {
            let mut condition = || {
                let values = vec![random.u8(..3).to_string()];
                let test = if random.u8(..4) == 0 { Test::IsNot(values) } else { Test::Is(values) };
                Condition { path: if random.bool() { "/a" } else { "/b" }.into(), test }
            };
            let filters = [2, 1, 2, 2, 1].map(|size| Filter((0..size).map(|_| condition()).collect()));
            let fewer = simplify(&filters);
            saved += filters.len() - fewer.len();
            for object in (0..16).map(|n| format!(r#"{{"a":{},"b":{}}}"#, n / 4, n % 4)) {
                let pass = |filters: &[Filter]| filters.iter().any(|filter| filter.passes(&object, None));
                assert_eq!(pass(&fewer), pass(&filters), "{object} {filters:?}");
            }
        }
        assert!(saved > 500);
    }
}
