//! `plimsoll normalize`.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::json;

use super::{
    exit::Exit,
    input::InputArgs,
    output::{self, OutputFormat},
    settings::PolicyArgs,
};
use crate::{
    common::text::escape_control,
    model::{NormalForm, Report, Threshold},
    report::{
        json,
        text::{self, BOLD},
    },
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: OutputFormat,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    settings: PolicyArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    args.input.validate()?;
    let mut checker = args.settings.load()?.checker;
    args.input.read_into(&mut checker, &args.input.files(args.settings.limits()))?;
    let (forms, report) = checker.normalize();
    output::print(|out| match args.output {
        OutputFormat::Text => write(&forms, &report, out),
        OutputFormat::Json => json::pretty(
            &json!({"format": 1, "objects": forms, "undecided": report.undecided, "errors": report.errors}),
            out,
        ),
    })?;
    Ok(report.verdict(Threshold::default()).into())
}

fn write(forms: &[NormalForm], report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for form in forms {
        writeln!(out, "{BOLD}{}{BOLD:#}, by {}\n", escape_control(&form.object.to_string()), form.policy)?;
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
