//! Writes a report for people and for programs, one file per format.
//!
//! Two things hold in every format. Text from the input or a policy stays text. And whatever is undecided, unreadable
//! or unchecked never looks like a pass.

mod escape;
mod github;
mod html;
pub(crate) mod json;
mod junit;
mod markdown;
mod sarif;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod verdict;

use std::io;

pub(crate) use escape::{oc_patch, shell_word};
pub(crate) use verdict::count;

use crate::{
    manifest::{Manifest, Rule},
    model::{NormalForm, Report, Severity},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// For a person at a terminal
    #[default]
    Text,
    /// For programs
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for a CI system's test view
    Junit,
    /// GitHub Actions annotations
    Github,
    /// One self-contained page, to attach to a support case
    Html,
}

/// A report, with what the writers need to explain it.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a> {
    pub report: &'a Report,
    pub manifests: &'a [&'a Manifest],
    pub normal_forms: &'a [NormalForm],
    /// The least severity that fails the run; `None` if no finding does.
    pub fail_on: Option<Severity>,
    /// What is undecided does not fail the run.
    pub allow_undecided: bool,
}

impl<'a> Page<'a> {
    /// Of several policies that declare a rule, the one that documents it speaks for all.
    fn rule(&self, name: &str) -> Option<&'a Rule> {
        self.manifests.iter().filter_map(|manifest| manifest.rule(name)).max_by_key(|rule| rule.documentation.len())
    }
}

/// Text carries ANSI styles, for the caller's stream to keep or strip.
pub(crate) fn write(format: Format, page: &Page, out: &mut dyn io::Write) -> io::Result<()> {
    match format {
        Format::Text => text::write(page, out),
        Format::Json => json::pretty(page.report, out),
        Format::Sarif => json::pretty(&sarif::log(page), out),
        Format::Junit => junit::write(page, out),
        Format::Github => github::write(page, out),
        Format::Html => html::write(page, out),
    }
}
