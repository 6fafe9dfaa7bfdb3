//! Tries a fix's changes to a cluster on the cluster alone. The fix was verified with files laid over it, which the
//! cluster does not hold until the user applies them.

use crate::{
    checker::Checker,
    common::json,
    model::{EventKind, Object, Patch, Problem, ProblemKind, Report, Severity},
};

/// Fails if any step would make the cluster worse. `settle` answers the checker's uncached reads.
pub(super) fn rehearse<'a>(
    steps: impl Iterator<Item = &'a Patch>,
    cluster_alone: &mut Checker,
    settle: impl Fn(&mut Checker),
) -> Result<(), Problem> {
    let before = cluster_alone.report();
    for step in steps {
        let patched = patched_copy(step, cluster_alone).ok_or_else(|| refusal(step, "no longer applies"))?;
        cluster_alone.handle_uncounted(EventKind::Proposed(patched));
        cluster_alone.end_input();
        settle(cluster_alone);
        if let Some(harm) = harm(&before, &cluster_alone.report()) {
            return Err(refusal(step, &format!("is not safe until the cluster holds the files: {harm}")));
        }
    }
    Ok(())
}

fn patched_copy(step: &Patch, checker: &Checker) -> Option<Object> {
    let stored = checker.stored(&step.object.key())?;
    let mut tree = json::parse(&stored.json).ok()?;
    json_patch::patch(&mut tree, &serde_json::from_value::<json_patch::Patch>(step.patch.clone()).ok()?).ok()?;
    Some(Object { json: tree.to_string().into(), ..(*stored).clone() })
}

/// The first warning, error or doubt that is new or has grown.
fn harm(before: &Report, after: &Report) -> Option<String> {
    let mut serious = after.findings.iter().filter(|finding| finding.severity > Severity::Note);
    if let Some(finding) = serious.find(|new| !before.findings.iter().any(|old| new.is_no_worse_than(old))) {
        return Some(format!("{}: {}", finding.rule, finding.message));
    }
    let doubt = after.undecided.iter().find(|new| !before.undecided.contains(new));
    doubt.map(|doubt| doubt.reason.clone()).or_else(|| after.errors.first().map(ToString::to_string))
}

fn refusal(step: &Patch, cause: &str) -> Problem {
    Problem::new(ProblemKind::Cluster, format!("nothing was written, because the patch of {} {cause}", step.object))
        .with_help("do not apply the files as they are: without the fix they cause what it was to prevent")
}
