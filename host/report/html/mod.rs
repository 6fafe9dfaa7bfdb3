//! One page that needs nothing else: no script, font or image, and a content security policy that allows none.

mod finding;
mod markup;

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use markup::{Prose, Text};
use sha2::{Digest, Sha256};

use super::{
    Page,
    escape::escape_lines,
    markdown::{self, Line},
    verdict::{Standing, Verdict, undecided_name, why_unchecked},
};
use crate::model::{Problem, Report};

const STYLE: &str = include_str!("style.css");

pub(super) fn write(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let (report, verdict) = (page.report, Verdict(page.report));
    // A browser hashes the style after it has turned CRLF into LF.
    let style = STYLE.replace('\r', "");
    write!(
        out,
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Plimsoll: {verdict}</title>
<style>{style}</style>
</head>
<body>
<header class="{standing}"><p>Plimsoll report</p><h1>{verdict}</h1><p>{extent}</p></header>
<main>
"#,
        hash = BASE64_STANDARD.encode(Sha256::digest(&style)),
        standing = class(verdict.standing()),
        extent = verdict.extent(),
    )?;
    problems("Could not be checked", "error", &report.errors, out)?;
    overview(report, out)?;
    undecided(report, out)?;
    coverage(report, out)?;
    section("Findings", report.findings.iter().enumerate(), out, |(index, it), out| finding::write(index, it, out))?;
    section("Waived", &report.waived, out, finding::waived)?;
    problems("Notices", "note", &report.notices, out)?;
    let forms = page.normal_forms.iter().filter(|form| !form.tables.is_empty());
    section("As the operator sees it", forms, out, |form, out| {
        writeln!(out, "<article><h3>{}</h3>", Text(&form.object))?;
        markup::tables(&form.tables, out)?;
        writeln!(out, "</article>")
    })?;
    rules(page, out)?;
    let policies: Vec<_> = page.manifests.iter().map(|it| format!("{} {}", it.name, it.version)).collect();
    let (version, policies) = (env!("CARGO_PKG_VERSION"), Text(policies.join(", ")));
    writeln!(out, "</main>\n<footer>plimsoll {version}. Policies: {policies}</footer>\n</body>\n</html>")
}

/// Writes nothing if there are no items.
fn section<T>(
    title: &str,
    items: impl IntoIterator<Item = T>,
    out: &mut dyn Write,
    mut write: impl FnMut(T, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut items = items.into_iter().peekable();
    if items.peek().is_none() {
        return Ok(());
    }
    writeln!(out, "<section><h2>{title}</h2>")?;
    items.try_for_each(|item| write(item, out))?;
    writeln!(out, "</section>")
}

/// A section that is one table. The cells are markup.
fn listing<const N: usize>(
    title: &str,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let rows: String = rows.map(|cells| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"))).collect();
    section(title, (!rows.is_empty()).then_some(rows), out, |rows, out| {
        writeln!(
            out,
            "<table><thead><tr><th>{}</th></tr></thead><tbody>\n{rows}</tbody></table>",
            columns.join("</th><th>")
        )
    })
}

fn overview(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rows = report.findings.iter().enumerate().map(|(index, finding)| {
        let rule = format!(r##"<a href="#finding-{index}">{}</a>"##, Text(&finding.rule));
        [badge(finding.severity), rule, Text(&finding.object).to_string(), Prose(&finding.message).to_string()]
    });
    listing("Summary", ["Severity", "Rule", "Object", "Finding"], rows, out)
}

fn undecided(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rows = report.undecided.iter().map(|undecided| {
        let object = undecided.object.as_ref().map(|object| Text(object).to_string()).unwrap_or_default();
        [badge("undecided"), Text(undecided_name(undecided)).to_string(), object, Prose(&undecided.reason).to_string()]
    });
    listing("Undecided", ["Verdict", "Rule or policy", "Object", "What is missing"], rows, out)
}

fn coverage(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rows = report.summary.kinds.iter().map(|coverage| {
        let checked = match why_unchecked(coverage) {
            Some((why, standing)) => format!(r#"<span class="{}">{why}</span>"#, class(standing)),
            None => coverage.checked.to_string(),
        };
        [Text(&coverage.kind).to_string(), checked, Text(coverage.policies.join(", ")).to_string()]
    });
    listing("Coverage", ["Kind", "Objects checked", "By"], rows, out)
}

fn problems(title: &str, class: &str, problems: &[Problem], out: &mut dyn Write) -> io::Result<()> {
    section(title, problems, out, |problem, out| {
        writeln!(out, r#"<article class="{class}"><h3>{}</h3>"#, Prose(&problem.message))?;
        if let Some(source) = &problem.source {
            markup::place(None, "", "", Some(source), out)?;
        }
        if let Some(help) = &problem.help {
            markup::remark("Help", help, out)?;
        }
        writeln!(out, "</article>")
    })
}

/// The reader of an attachment may have no `plimsoll explain` at hand.
fn rules(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let names: BTreeSet<_> = page.report.findings.iter().map(|finding| &finding.rule).collect();
    section("About the rules", names.into_iter().filter_map(|name| page.rule(name)), out, |rule, out| {
        write!(out, "<details><summary><b>{}</b>: {}</summary>", Text(&rule.name), Prose(&rule.summary))?;
        write!(out, r#"<div class="documentation">"#)?;
        markdown::lines(&escape_lines(&rule.documentation)).try_for_each(|line| match line {
            Line::Heading(heading) => writeln!(out, "<b>{}</b>", Text(heading)),
            Line::Code(code) => writeln!(out, "    <samp>{}</samp>", Text(code)),
            Line::Prose(prose) => writeln!(out, "{}", Prose(prose)),
        })?;
        writeln!(out, "</div></details>")
    })
}

fn badge(word: impl std::fmt::Display) -> String {
    format!(r#"<span class="badge {word}">{word}</span>"#)
}

fn class(standing: Standing) -> &'static str {
    match standing {
        Standing::Bad => "bad",
        Standing::Doubtful => "doubtful",
        Standing::Good => "good",
    }
}
