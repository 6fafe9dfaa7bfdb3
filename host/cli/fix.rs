use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use anyhow::Result;
use serde_json::json;

use super::{
    Exit,
    exit::ThresholdArgs,
    input::{InputArgs, LiveCluster},
    output::{self, OutputFormat},
    runtime::{self, LogFormat},
    settings::PolicyArgs,
};
use crate::{
    common::{json, text::escape_control},
    fix::{self, FileEdit},
    model::{Finding, Patch, Problem, ProblemKind, Report},
    report::{
        self, count,
        text::{self, BOLD, DIM, GREEN, RED},
    },
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: OutputFormat,
    /// Change the files or, with --live, the cluster; the exit code is then that of checking again
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    threshold: ThresholdArgs,
    #[command(flatten)]
    settings: PolicyArgs,
}

/// The fixes that can be applied together.
struct Plan<'a> {
    chosen: Vec<&'a Finding>,
    /// Each was verified alone, so one that touches an object which another changes must wait for the next run.
    deferred: usize,
    edits: Vec<FileEdit>,
    /// Why some files cannot be changed.
    refusals: Vec<Problem>,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    args.input.validate()?;
    let mut judged = judge(&args)?;
    let report = judged.checker.report();
    let plan = Plan::of(&report);
    let mut errors = report.errors.clone();
    let mut after = None;
    if args.write && !plan.chosen.is_empty() {
        // Without the whole input, a fix was verified against less than the user meant.
        let failures = if errors.is_empty() {
            write(&args, &judged, &plan)
        } else {
            vec![Problem::new(ProblemKind::Config, "nothing was written")]
        };
        if failures.is_empty() {
            after = Some(judge(&args)?.checker.report());
        }
        errors.extend(failures);
    }
    let now = after.as_ref().unwrap_or(&report);
    output::print(|out| match args.output {
        OutputFormat::Text => show(&plan, after.is_some(), now, &errors, out),
        OutputFormat::Json => {
            let unfixed: Vec<_> =
                now.findings.iter().filter(|it| after.is_some() || !plan.chosen.contains(it)).collect();
            let result = json!({
                "format": 1, "written": after.is_some(), "fixes": plan.chosen, "findings": unfixed,
                "undecided": now.undecided, "errors": errors,
            });
            report::json::pretty(&result, out)
        }
    })?;
    Ok(if errors.is_empty() { now.verdict(args.threshold.threshold()).into() } else { Exit::Failed })
}

struct Judged {
    checker: crate::Checker,
    cluster: Option<LiveCluster>,
}

fn judge(args: &Args) -> Result<Judged> {
    let mut checker = args.settings.load()?.checker;
    let cluster = args.input.read_into(&mut checker, args.settings.limits())?;
    Ok(Judged { checker, cluster })
}

fn steps(finding: &Finding) -> &[Patch] {
    finding.fix.as_ref().map_or(&[], |fix| &fix.patches)
}

impl<'a> Plan<'a> {
    fn of(report: &'a Report) -> Self {
        let (mut chosen, mut touched, mut deferred) = (Vec::<&Finding>::new(), BTreeSet::new(), 0);
        for finding in report.findings.iter().filter(|finding| finding.fix.is_some()) {
            let mut targets: BTreeSet<_> = steps(finding).iter().map(|step| step.object.key()).collect();
            targets.insert(finding.object.key());
            if touched.is_disjoint(&targets) {
                touched.extend(targets);
                chosen.push(finding);
            } else if !chosen.iter().any(|other| steps(other) == steps(finding)) {
                deferred += 1;
            }
        }
        let in_files: Vec<_> =
            chosen.iter().flat_map(|it| steps(it)).filter(|step| step.origin.is_some()).cloned().collect();
        let (edits, refusals) = fix::plan(&in_files);
        Self { chosen, deferred, edits, refusals }
    }
}

/// Gives what went wrong.
fn write(args: &Args, judged: &Judged, plan: &Plan) -> Vec<Problem> {
    let for_cluster = plan.chosen.iter().flat_map(|finding| steps(finding)).any(|step| step.origin.is_none());
    match &judged.cluster {
        Some(_) if for_cluster && !args.input.paths.is_empty() => {
            let message = "the fix changes the cluster, but was verified with files that the cluster does not hold";
            vec![
                Problem::new(ProblemKind::Config, message)
                    .with_help("apply the files first, then run `plimsoll fix --live --write` alone"),
            ]
        }
        Some(LiveCluster { runtime, cluster }) if for_cluster => {
            runtime::start_logging(LogFormat::Text);
            let apply = |finding| {
                runtime
                    .block_on(crate::cluster::write_fix(cluster, &judged.checker.policies().requirements, finding))
                    .err()
            };
            plan.chosen
                .iter()
                .copied()
                .filter_map(apply)
                .map(|cause| Problem::new(ProblemKind::Config, cause))
                .collect()
        }
        _ if !plan.refusals.is_empty() => plan.refusals.clone(),
        _ => plan.edits.iter().find_map(|edit| edit.write().err()).into_iter().collect(),
    }
}

fn show(plan: &Plan, written: bool, report: &Report, errors: &[Problem], out: &mut dyn Write) -> io::Result<()> {
    let has_file_diffs = plan.refusals.is_empty();
    for (finding, fix) in plan.chosen.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
        writeln!(out, "{GREEN}fix[{}]{GREEN:#}: {BOLD}{}{BOLD:#}", finding.rule, escape_control(&fix.description))?;
        writeln!(out, "  {DIM}clears:{DIM:#} {}", escape_control(&finding.message))?;
        for step in &fix.patches {
            writeln!(out, "  {}", report::oc_patch(step))?;
        }
        writeln!(out)?;
        for step in fix.patches.iter().filter(|step| step.origin.is_none() || !has_file_diffs) {
            if let Some((before, after)) = &as_yaml(step) {
                diff(&step.object.to_string(), before, after, out)?;
            }
        }
    }
    for edit in plan.edits.iter().filter(|_| has_file_diffs) {
        diff(&edit.path.to_string_lossy(), &edit.before, &edit.after, out)?;
    }
    let unfixed: Vec<_> = report.findings.iter().filter(|finding| written || finding.fix.is_none()).collect();
    for finding in &unfixed {
        let state = if finding.fix.is_some() { "not yet fixed" } else { "no fix" };
        writeln!(out, "{BOLD}{state}[{}]{BOLD:#}: {}", finding.rule, escape_control(&finding.message))?;
        for help in &finding.help {
            writeln!(out, "  {DIM}help:{DIM:#} {}", escape_control(help))?;
        }
    }
    for undecided in &report.undecided {
        text::undecided(undecided, out)?;
    }
    for problem in errors {
        text::problem(problem, out)?;
    }
    let fixed = count(plan.chosen.len(), "finding");
    match (plan.chosen.len(), written) {
        (0, _) if report.summary.checked == 0 => {
            writeln!(out, "nothing was checked: the input holds no object that a loaded policy judges")
        }
        (0, _) => writeln!(out, "there is no fix to offer"),
        (_, true) => writeln!(out, "fixed {fixed}; checking again leaves {}", count(unfixed.len(), "finding")),
        _ if !errors.is_empty() || !plan.refusals.is_empty() => writeln!(out, "the `oc patch` lines above fix {fixed}"),
        _ => writeln!(out, "nothing was changed; `--write` fixes {fixed}"),
    }?;
    if plan.deferred > 0 {
        writeln!(out, "run again afterwards for {} on the same objects", count(plan.deferred, "further finding"))?;
    }
    Ok(())
}

/// An object's wanted fields before and after a step, for when there is no file to show.
fn as_yaml(step: &Patch) -> Option<(String, String)> {
    let mut tree = json::parse(&step.before).ok()?;
    let before = serde_saphyr::to_string(&tree).ok()?;
    json_patch::patch(&mut tree, &serde_json::from_value::<json_patch::Patch>(step.patch.clone()).ok()?).ok()?;
    Some((before, serde_saphyr::to_string(&tree).ok()?))
}

fn diff(name: &str, before: &str, after: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{BOLD}--- {0}\n+++ {0}{BOLD:#}", escape_control(name))?;
    // The lines around a change may belong to another object, and so may a changed line of JSON. That may be a Secret.
    let names_secret = |line: &&str| line.contains("kind") && line.contains("Secret");
    let context = if before.lines().any(|line| names_secret(&line)) { 0 } else { 3 };
    if before.lines().filter(names_secret).any(|line| !after.contains(line)) {
        return writeln!(out, "(not shown: a changed line may also hold a Secret)\n");
    }
    for hunk in similar::TextDiff::from_lines(before, after).unified_diff().context_radius(context).iter_hunks() {
        writeln!(out, "{DIM}{}{DIM:#}", hunk.header())?;
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                similar::ChangeTag::Delete => RED,
                similar::ChangeTag::Insert => GREEN,
                similar::ChangeTag::Equal => anstyle::Style::new(),
            };
            writeln!(
                out,
                "{style}{}{}{style:#}",
                change.tag(),
                escape_control(change.value().trim_end_matches(['\r', '\n']))
            )?;
        }
    }
    writeln!(out)
}
