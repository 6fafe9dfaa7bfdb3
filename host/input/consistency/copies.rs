//! Finds the copies of an object that disagree, within a path and between paths.

use foldhash::HashMap;

use crate::{
    common::json,
    input::{
        merge::{self, Conflict, Layer},
        types::{FileOrigin, MAX_DIAGNOSTICS, ReadSummary},
    },
    model::{Object, ObjectKey, Problem},
};

/// The copy of each object that one path gives.
type Given<'l> = HashMap<&'l ObjectKey, &'l Object>;

pub(super) fn check(layers: &[Layer], summary: &mut ReadSummary) {
    let mut mixed_clusters = None;
    let mut ties = Vec::new();
    for (conflict, problem) in layers.iter().flat_map(Layer::conflicts) {
        match conflict {
            Conflict::Slight => summary.report.notices.push(problem),
            Conflict::Tie => ties.push(problem),
            Conflict::OtherCluster => _ = mixed_clusters.get_or_insert(problem),
        }
    }
    let given: Vec<Given> = layers.iter().map(|layer| layer.objects().map(|it| (&it.key, it)).collect()).collect();
    // Where clusters are mixed, differing copies are only a symptom.
    if let Some(problem) = mixed_clusters.or_else(|| mixed_paths(layers, &given)) {
        return summary.add_undecided(&problem);
    }
    for problem in ties.iter().take(MAX_DIAGNOSTICS) {
        summary.add_undecided(problem);
    }
    report_replaced(layers, &given, summary);
}

/// One object that two paths share by uid shows one cluster, in which the others were made again.
fn mixed_paths(layers: &[Layer], given: &[Given]) -> Option<Problem> {
    layers.iter().enumerate().find_map(|(index, layer)| {
        given.iter().skip(index + 1).find_map(|later| {
            let mut pairs = layer.objects().filter_map(|object| Some((object, *later.get(&object.key)?)));
            let (one, other) = pairs.clone().find(|(one, other)| merge::are_of_two_clusters(one, other))?;
            pairs.all(|(a, b)| merge::same_uid(a, b) != Some(true)).then(|| merge::two_clusters(one, other))
        })
    })
}

/// Reports one object of each path that a later path replaces, unless the later one is plainly an edit of it.
fn report_replaced(layers: &[Layer], given: &[Given], summary: &mut ReadSummary) {
    let mut last_copies = HashMap::default();
    for (index, (layer, objects)) in layers.iter().zip(given).enumerate() {
        last_copies.extend(objects.iter().map(|(key, object)| (*key, (index, layer, *object))));
    }
    for (index, layer) in layers.iter().enumerate() {
        let replacement = |object: &Object| last_copies.get(&object.key).filter(|(later, ..)| *later > index);
        let is_wholly_replaced = layer.is_file && layer.objects().all(|object| replacement(object).is_some());
        let mut notice = None;
        for object in layer.objects().filter(|object| !object.excerpt) {
            let Some((_, later, winner)) = replacement(object) else { continue };
            let is_backwards = match (object.proposal, winner.proposal) {
                (true, false) => true,
                (false, true) => false,
                _ => is_wholly_replaced && !later.is_file,
            };
            if !(is_backwards || object.proposal) || json::equal(&object.json, &winner.json) {
                continue;
            }
            if is_backwards {
                summary.add_undecided(&replaced(object, winner).with_help(format!("put `{}` last", layer.name)));
                break;
            }
            notice.get_or_insert_with(|| replaced(object, winner).with_help("add `--each` to judge both"));
        }
        summary.report.notices.extend(notice);
    }
}

fn replaced(object: &Object, winner: &Object) -> Problem {
    let (name, file) = (object.reference(), FileOrigin::file_name(winner));
    let message = format!("this {name} is not judged: the one in `{file}` comes later and replaces it");
    Problem::input(FileOrigin::source(object, ""), message)
}
