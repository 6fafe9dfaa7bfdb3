//! Looks over all the paths together for what the user meant to be judged, and will not be.

mod copies;
mod unused;

use super::{merge::Layer, types::ReadSummary};
use crate::model::InputSummary;

pub(super) fn check(layers: &[Layer], over_cluster: bool) -> InputSummary {
    let mut summary = ReadSummary::default();
    copies::check(layers, &mut summary);

    let has_verdict = over_cluster || layers.iter().any(Layer::contributes);
    for problem in layers.iter().filter_map(unused::idle_path) {
        if has_verdict {
            summary.add_undecided(&problem.with_help("the verdict is on the rest of the input alone"));
        } else {
            summary.report.notices.push(problem);
        }
    }

    let (open, made_up_for) = unused::near_misses(layers);
    for miss in open {
        summary.add_undecided(&miss.problem);
    }
    summary.report.notices.extend(made_up_for.iter().filter(|miss| miss.is_notable).map(|miss| miss.problem.clone()));
    summary.report.proposed_paths = unused::proposed_paths(layers, over_cluster);
    summary.report
}
