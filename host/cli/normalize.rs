use std::io::{self, Write};

use anyhow::Result;
use serde_json::json;

use super::{
    Exit,
    exit::Threshold,
    input::Input,
    output::{self, Plain},
    settings::Settings,
};
use crate::{
    model::{NormalForm, Report},
    report::{
        json,
        text::{self, BOLD, plain},
    },
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Plain,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let mut judged = args.input.judge(&args.settings, |_| {})?;
    let (forms, report) = judged.checker.normalize();
    let report = judged.with_intake(report);
    output::print(|out| match args.output {
        Plain::Text => write(&forms, &report, out),
        Plain::Json => json::pretty(
            &json!({"format": 1, "objects": forms, "undecided": report.undecided, "errors": report.errors}),
            out,
        ),
    })?;
    Ok(Threshold::default().exit(&report))
}

fn write(forms: &[NormalForm], report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for form in forms {
        writeln!(out, "{BOLD}{}{BOLD:#}, by {}\n", plain(&form.object.to_string()), form.policy)?;
        match form.tables.as_slice() {
            [] => json::pretty(&form.normalized, out)?,
            tables => tables.iter().try_for_each(|table| text::table(table, out))?,
        }
    }
    for undecided in &report.undecided {
        text::undecided(undecided, out)?;
    }
    for problem in &report.errors {
        text::problem(problem, out)?;
    }
    if forms.is_empty() && report.undecided.is_empty() {
        writeln!(out, "the input holds no object for which a loaded policy has a normal form")?;
    }
    Ok(())
}
