//! Looks over all the paths together for what the user meant to be judged, and will not be.

use foldhash::{HashMap, HashSet};

use super::{
    merge::{self, Conflict, Layer},
    types::{FileOrigin, MAX_DIAGNOSTICS, Record},
};
use crate::{
    common::json,
    model::{GroupKind, InputSummary, Object, ObjectKey, Problem, Source, Undecided},
};

/// The copy of each object that one path gives.
type Given<'l> = HashMap<&'l ObjectKey, &'l Object>;

pub(super) fn check(layers: &[Layer], over_cluster: bool) -> InputSummary {
    let mut summary = InputSummary::default();
    let (mut mixed, mut ties) = (None, Vec::new());
    for (conflict, problem) in layers.iter().flat_map(Layer::conflicts) {
        match conflict {
            Conflict::Slight => summary.notices.push(problem),
            Conflict::Tie => ties.push(problem),
            Conflict::OtherCluster => _ = mixed.get_or_insert(problem),
        }
    }
    let given: Vec<Given> = layers.iter().map(|layer| layer.objects().map(|it| (&it.key, it)).collect()).collect();
    // Where clusters are mixed, differing copies are only a symptom.
    match mixed.or_else(|| mixed_paths(layers, &given)) {
        Some(problem) => add_undecided(&mut summary, [problem]),
        None => {
            add_undecided(&mut summary, ties.into_iter().take(MAX_DIAGNOSTICS));
            add_undecided(&mut summary, overridden(layers, &given));
        }
    }
    unused(layers, over_cluster, &mut summary);
    summary
}

fn add_undecided(summary: &mut InputSummary, problems: impl IntoIterator<Item = Problem>) {
    summary.undecided.extend(problems.into_iter().map(|problem| Undecided::by_input(problem.to_string())));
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

/// The paths that seem to be edits, and are undone by a later path.
fn overridden(layers: &[Layer], given: &[Given]) -> Vec<Problem> {
    let mut last = HashMap::default();
    for (index, (layer, objects)) in layers.iter().zip(given).enumerate() {
        last.extend(objects.iter().map(|(key, object)| (*key, (index, layer, *object))));
    }
    let undone = |(index, layer): (usize, &Layer)| {
        let replacement = |object: &Object| last.get(&object.key).filter(|(at, ..)| *at > index);
        let is_wholly_replaced = layer.is_file && layer.objects().all(|object| replacement(object).is_some());
        layer.objects().filter(|object| !object.excerpt).find_map(|object| {
            let (_, later, winner) = replacement(object)?;
            let is_backwards = match (object.proposal, winner.proposal) {
                (true, false) => true,
                (false, true) => false,
                _ => is_wholly_replaced && !later.is_file,
            };
            (is_backwards && !json::equal(&object.json, &winner.json)).then(|| {
                let (name, file) = (object.reference(), FileOrigin::file_name(winner));
                let message = format!("this {name} is not judged: the one in `{file}` comes later and replaces it");
                Problem::input(FileOrigin::source(object, ""), message).with_help(format!("put `{}` last", layer.name))
            })
        })
    };
    layers.iter().enumerate().filter_map(undone).collect()
}

/// Empty paths, and the misses that nothing makes up for.
fn unused(layers: &[Layer], over_cluster: bool, summary: &mut InputSummary) {
    let streams = layers.iter().flat_map(|layer| &layer.streams);
    let events = streams.flat_map(|stream| &stream.history).filter_map(Record::object);
    let held: HashSet<&GroupKind> =
        layers.iter().flat_map(Layer::objects).chain(events).map(|it| &it.key.kind).collect();
    let has_verdict = over_cluster || layers.iter().any(Layer::contributes);
    for layer in layers {
        if layer.is_blank == Some(true) {
            let problem = Problem::input(Source::file(&layer.name), "it is empty");
            if has_verdict {
                add_undecided(summary, [problem.with_help("the verdict is on the rest of the input alone")])
            } else {
                summary.notices.push(problem)
            }
        }
        let is_idle = !layer.contributes();
        let (open, rest): (Vec<_>, Vec<_>) =
            layer.summary.near_misses.iter().partition(|miss| is_idle || !held.contains(&miss.kind));
        add_undecided(summary, open.iter().take(MAX_DIAGNOSTICS).map(|miss| miss.problem.clone()));
        summary.notices.extend(rest.iter().filter(|miss| miss.is_notable).map(|miss| miss.problem.clone()));
    }
}
