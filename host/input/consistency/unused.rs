//! Finds the paths, and the parts of paths, that the user meant to count and that do not.

use foldhash::HashSet;

use crate::{
    input::{
        merge::Layer,
        types::{MAX_DIAGNOSTICS, NearMiss, Record},
    },
    model::{GroupKind, Problem, ProposedPath, Source},
};

/// The problem with a path that gives nothing at all, unless one of its files has been reported.
pub(super) fn idle_path(layer: &Layer) -> Option<Problem> {
    let summary = &layer.summary;
    let is_reported =
        !(summary.report.errors.is_empty() && summary.report.undecided.is_empty() && summary.near_misses.is_empty());
    if is_reported || summary.is_understood || layer.contributes() {
        return None;
    }
    let message =
        if layer.is_blank == Some(true) { "it is empty" } else { "nothing in it is a Kubernetes object or a log" };
    Some(Problem::input(Source::file(&layer.name), message))
}

/// Divides the near misses into those that leave the verdict open, and those that the input makes up for.
pub(super) fn near_misses<'l>(layers: &'l [Layer]) -> (Vec<&'l NearMiss>, Vec<&'l NearMiss>) {
    let streams = layers.iter().flat_map(|layer| &layer.streams);
    let events = streams.flat_map(|stream| &stream.history).filter_map(Record::object);
    let names: HashSet<(&GroupKind, &str)> = layers
        .iter()
        .flat_map(Layer::objects)
        .chain(events)
        .map(|object| (&object.key.kind, &*object.key.name))
        .collect();
    let kinds: HashSet<&GroupKind> = names.iter().map(|(kind, _)| *kind).collect();

    let (mut open, mut made_up_for) = (Vec::new(), Vec::new());
    for layer in layers {
        for miss in &layer.summary.near_misses {
            let has_namesake = miss.proposed_name.as_deref().is_some_and(|name| names.contains(&(&miss.kind, name)));
            let is_open = !layer.contributes() || !kinds.contains(&miss.kind) || has_namesake;
            if is_open { open.push(miss) } else { made_up_for.push(miss) }
        }
    }
    open.truncate(MAX_DIAGNOSTICS);
    (open, made_up_for)
}

/// The paths that ask what a change would do: manifests beside a stored cluster, and any plain file laid over a whole
/// one, since an edited copy of a stored object still has its `resourceVersion`.
pub(super) fn proposed_paths(layers: &[Layer], over_cluster: bool) -> Vec<ProposedPath> {
    let has_cluster = over_cluster || layers.iter().any(Layer::has_cluster_state);
    let mut is_over_whole_cluster = over_cluster;
    let mut paths = Vec::new();
    for layer in layers {
        let is_proposal = if layer.summary.has_stored_objects {
            layer.is_file && is_over_whole_cluster && !layer.has_events()
        } else {
            has_cluster
        };
        is_over_whole_cluster |= !layer.is_file && layer.has_cluster_state();
        // What has been reported as undecided needs no second reason.
        let is_reported = !layer.summary.report.undecided.is_empty() || !layer.summary.near_misses.is_empty();
        if is_proposal && !is_reported && layer.summary.report.read > 0 {
            paths.push(ProposedPath {
                name: layer.name.clone(),
                objects: layer.keys().cloned().collect(),
                other_kinds: layer.summary.report.unjudged.keys().cloned().collect(),
            });
        }
    }
    paths.retain(|path| !path.objects.is_empty() || !path.other_kinds.is_empty());
    paths
}
