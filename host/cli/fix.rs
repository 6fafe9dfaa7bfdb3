//! `plimsoll fix`.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::PathBuf,
    ptr,
};

use anyhow::Result;
use serde_json::json;
use similar::ChangeTag;

use super::{
    exit::{Exit, ThresholdArgs},
    input::{InputArgs, LiveCluster},
    log::{self, LogFormat},
    output::{self, OutputFormat},
    settings::PolicyArgs,
};
use crate::{
    Checker, Input,
    common::text::escape_control,
    fix::{Diff, Outcome, Plan, Target},
    model::{Finding, Problem, ProblemKind, Report},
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

pub(super) fn run(args: Args) -> Result<Exit> {
    let _log = log::start(LogFormat::Text)?;
    args.input.validate()?;
    let mut files = args.input.files(args.settings.limits());
    if args.write {
        files = files.repeatable()?;
    }
    let (mut checker, live) = judge(&args, &files)?;
    let report = checker.report();
    let plan = Plan::of(&report);

    let mut outcome = Outcome::default();
    if args.write && !plan.chosen.is_empty() {
        let target = live.as_ref().map(|LiveCluster { runtime, cluster }| Target {
            cluster,
            runtime,
            requirements: &checker.policies().requirements,
        });
        match check_before_writing(&args, &report, &plan, target.as_ref()) {
            Ok(()) => outcome = plan.write(target.as_ref(), &args.input.paths),
            Err(refusal) => outcome.failures.push(refusal),
        }
    }
    // What was written must be reported, even if the cluster can no longer be read.
    let recheck = (!outcome.changed.is_empty()).then(|| judge(&args, &files).map(|(checker, _)| checker.finish()));
    if let Some(Err(error)) = &recheck {
        outcome.failures.push(Problem::new(ProblemKind::Cluster, format!("cannot check again: {error}")));
    }
    let latest = recheck.as_ref().and_then(|recheck| recheck.as_ref().ok()).unwrap_or(&report);

    let printer = Printer { plan: &plan, outcome: &outcome, report: latest };
    output::print(|out| match args.output {
        OutputFormat::Text => printer.text(out),
        OutputFormat::Json => printer.json(out),
    })?;
    Ok(if outcome.failures.is_empty() { latest.verdict(args.threshold.threshold()).into() } else { Exit::Failed })
}

fn judge(args: &Args, files: &Input) -> Result<(Checker, Option<LiveCluster>)> {
    let mut checker = args.settings.load()?.checker;
    let live = args.input.read_into(&mut checker, files)?;
    Ok((checker, live))
}

fn check_before_writing(args: &Args, report: &Report, plan: &Plan, target: Option<&Target>) -> Result<(), Problem> {
    // Without the whole input, a fix was verified against less than the user meant.
    if !report.errors.is_empty() {
        return Err(Problem::new(ProblemKind::Config, "nothing was written"));
    }
    let Some(target) = target.filter(|_| plan.changes_cluster()) else { return Ok(()) };
    if args.input.paths.is_empty() {
        return Ok(());
    }
    let (mut cluster_alone, _) = judge(args, &Input::new(Vec::<PathBuf>::new()))
        .map_err(|error| Problem::new(ProblemKind::Cluster, format!("nothing was written: {error}")))?;
    plan.rehearse(target, &mut cluster_alone)
}

struct Printer<'a> {
    plan: &'a Plan<'a>,
    outcome: &'a Outcome,
    /// From checking again, if anything was written.
    report: &'a Report,
}

impl Printer<'_> {
    fn has_written(&self) -> bool {
        !self.outcome.changed.is_empty()
    }

    fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.report.errors.iter().chain(&self.outcome.failures)
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let chosen: HashSet<_> = self.plan.chosen.iter().copied().map(ptr::from_ref).collect();
        let is_left = |finding: &&Finding| !chosen.contains(&ptr::from_ref(*finding));
        let result = json!({
            "format": 1,
            "written": self.has_written(),
            "changed": self.outcome.changed,
            "next": self.outcome.next,
            "fixes": self.plan.chosen,
            "findings": Vec::from_iter(self.report.findings.iter().filter(is_left)),
            "undecided": self.report.undecided,
            "errors": Vec::from_iter(self.errors()),
        });
        report::json::pretty(&result, out)
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.fixes(out)?;
        let left: Vec<_> =
            self.report.findings.iter().filter(|finding| self.has_written() || finding.fix.is_none()).collect();
        for finding in &left {
            let state = if finding.fix.is_some() { "not yet fixed" } else { "no fix" };
            writeln!(out, "{BOLD}{state}[{}]{BOLD:#}: {}", finding.rule, escape_control(&finding.message))?;
            for help in &finding.help {
                writeln!(out, "  {DIM}help:{DIM:#} {}", escape_control(help))?;
            }
        }
        for undecided in &self.report.undecided {
            text::undecided(undecided, out)?;
        }
        for problem in self.errors() {
            text::problem(problem, out)?;
        }
        writeln!(out, "{}", escape_control(&self.result_line(left.len())))?;
        for step in &self.outcome.next {
            writeln!(out, "{BOLD}next:{BOLD:#} {}", escape_control(step))?;
        }
        if self.plan.deferred > 0 {
            let further = count(self.plan.deferred, "further finding");
            writeln!(out, "run again for {further} on the same objects, before you apply anything")?;
        }
        Ok(())
    }

    fn fixes(&self, out: &mut dyn Write) -> io::Result<()> {
        for (finding, fix) in self.plan.chosen.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
            writeln!(out, "{GREEN}fix[{}]{GREEN:#}: {BOLD}{}{BOLD:#}", finding.rule, escape_control(&fix.description))?;
            writeln!(out, "  {DIM}clears:{DIM:#} {}", escape_control(&finding.message))?;
            for step in &fix.patches {
                writeln!(out, "  {}", report::oc_patch(step))?;
            }
            writeln!(out)?;
            for diff in fix.patches.iter().filter(|step| !self.plan.has_file_diff(step)).filter_map(Diff::of_step) {
                write_diff(&diff, out)?;
            }
        }
        self.plan.file_diffs().try_for_each(|diff| write_diff(diff, out))
    }

    fn result_line(&self, findings_left: usize) -> String {
        let fixed = count(self.plan.chosen.len(), "finding");
        let has_errors = self.errors().next().is_some();
        if self.plan.chosen.is_empty() && self.report.summary.checked == 0 {
            report::NOTHING_CHECKED.into()
        } else if self.plan.chosen.is_empty() {
            "there is no fix to offer".into()
        } else if self.has_written() && has_errors {
            format!("only this was changed: {}", self.outcome.changed.join(", "))
        } else if self.has_written() {
            format!("fixed {fixed}; checking again leaves {}", count(findings_left, "finding"))
        } else if has_errors || !self.plan.refusals.is_empty() {
            format!("nothing was changed; the lines above show how to fix {fixed}")
        } else {
            format!("nothing was changed; `--write` fixes {fixed}")
        }
    }
}

fn write_diff(diff: &Diff, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{BOLD}--- {0}\n+++ {0}{BOLD:#}", escape_control(&diff.name))?;
    let Some(hunks) = diff.hunks() else { return writeln!(out, "(not shown: the object may hold a Secret)\n") };
    for hunk in hunks {
        writeln!(out, "{DIM}{}{DIM:#}", hunk.header)?;
        for (tag, line) in hunk.lines {
            let style = match tag {
                ChangeTag::Delete => RED,
                ChangeTag::Insert => GREEN,
                ChangeTag::Equal => anstyle::Style::new(),
            };
            writeln!(out, "{style}{tag}{}{style:#}", escape_control(line))?;
        }
    }
    writeln!(out)
}
