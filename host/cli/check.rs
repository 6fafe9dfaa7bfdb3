use std::path::Path;

use anyhow::Result;

use super::{
    Exit,
    exit::{self, Threshold},
    input::Input,
    output,
    settings::Settings,
    trace,
};
use crate::{
    checker::Checker,
    model::{Report, Undecided},
    report::{self, Format, Page},
};

#[derive(clap::Args)]
#[command(after_help = exit::CODES)]
pub(super) struct Args {
    /// The form of the report
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// Show each evaluation on standard error, with its lookups, memory, log and time
    #[arg(long)]
    trace: bool,
    /// Judge each path as a cluster of its own, instead of laying one over another
    #[arg(long, conflicts_with = "live", requires = "paths")]
    each: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    threshold: Threshold,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let show_traces = |checker: &mut Checker| {
        if args.trace {
            output::remark(|out| checker.take_traces().iter().try_for_each(|it| trace::write(it, out)));
        }
    };
    let (mut report, mut normal_forms, mut last) = (Report::default(), Vec::new(), None);
    for input in if args.each { args.input.one_for_each_path() } else { vec![args.input.clone()] } {
        let mut judged = input.judge(&args.settings, show_traces)?;
        let mut own = judged.report();
        show_traces(&mut judged.checker);
        if args.output == Format::Html {
            normal_forms.extend(judged.checker.normalize().0);
        }
        input.paths.iter().filter(|_| args.each).for_each(|path| attribute(&mut own, path));
        report.absorb(own);
        last = Some(judged);
    }
    let members = last.iter().flat_map(|judged| &judged.checker.lineup().members);
    let manifests: Vec<_> = members.map(|member| &member.granted).collect();
    let (fail_on, allow_undecided) = (args.threshold.severity(), args.threshold.allow_undecided);
    let page = Page { report: &report, manifests: &manifests, normal_forms: &normal_forms, fail_on, allow_undecided };
    output::print(|out| report::write(args.output, &page, out))?;
    // The process is about to end, and freeing thousands of objects one by one would only delay that.
    std::mem::forget(last);
    Ok(args.threshold.exit(&report))
}

/// Among several clusters, a doubt must say which it is about, and one with nothing to check must not hide behind the rest.
fn attribute(report: &mut Report, path: &Path) {
    if report.summary.checked == 0 && report.undecided.is_empty() && report.errors.is_empty() {
        let reason = "it holds no object that a loaded policy judges".into();
        report.undecided.push(Undecided { policy: "plimsoll".into(), rule: None, object: None, reason });
    }
    for undecided in &mut report.undecided {
        undecided.reason = format!("in `{}`: {}", path.display(), undecided.reason);
    }
}
