//! The document around the sections.

use std::io::{self, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{clusters, markup::health_class, sections};
use crate::{
    common::text::escape_control,
    model::{ClusterSummary, Digest},
    report::{
        clusters::{groups, only_identity},
        context::ReportContext,
        summary::{Health, count, result_line},
    },
};

const STYLE: &str = include_str!("style.css");

pub(in crate::report) fn write(context: &ReportContext, out: &mut dyn Write) -> io::Result<()> {
    // A browser hashes the style after it has turned CRLF into LF.
    let style = STYLE.replace('\r', "");
    let style_hash = BASE64_STANDARD.encode(Digest::of(style.as_bytes()).0);
    let security_policy =
        format!("default-src 'none'; style-src 'sha256-{style_hash}'; base-uri 'none'; form-action 'none'");
    let body = body(context).into_string();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(security_policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Plimsoll: " (result_line(context)) }
                style { (PreEscaped(&style)) }
            }
            body { (PreEscaped(escape_control(&body))) }
        }
    };
    writeln!(out, "{}", page.into_string())
}

fn body(context: &ReportContext) -> Markup {
    let report = context.report;
    let policies: Vec<_> =
        context.manifests.iter().map(|manifest| format!("{} {}", manifest.name, manifest.version)).collect();
    let groups = groups(report);
    let subject = match report.clusters.as_slice() {
        [_, _, ..] => Some(count(report.clusters.len(), "cluster")),
        _ => only_identity(report),
    };
    html! {
        header class=(health_class(Health::of(report))) {
            p { "Plimsoll report" @if let Some(subject) = subject { " on " b { (subject) } } }
            h1 { (result_line(context)) }
            @if let [ClusterSummary { checklist: Some(checklist), .. }] = report.clusters.as_slice() {
                p.answer { (clusters::verdict(checklist)) }
            }
        }
        main {
            (sections::problems("Could not be checked", "error", &report.errors, report))
            (sections::overview(&groups, report))
            (clusters::overview(report))
            (sections::findings(&groups, report))
            (sections::undecided(report))
            (sections::coverage(context))
            (sections::problems("Notices", "note", &report.notices, report))
            (sections::normal_forms(context.normal_forms))
            (sections::rules(context))
        }
        footer { "plimsoll " (env!("CARGO_PKG_VERSION")) ". Policies: " (policies.join(", ")) }
    }
}
