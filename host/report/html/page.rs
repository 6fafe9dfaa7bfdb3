//! The document around the sections.

use std::io::{self, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{
    markup::{health_class, prose},
    sections,
};
use crate::{
    common::text::escape_control,
    model::Digest,
    report::{
        context::ReportContext,
        summary::{Health, accounting_line, result_line},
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
    html! {
        header class=(health_class(Health::of(report))) {
            p { "Plimsoll report" }
            h1 { (result_line(context)) }
            p { (prose(&accounting_line(context))) }
        }
        main {
            (sections::problems("Could not be checked", "error", &report.errors))
            (sections::overview(&report.findings))
            (sections::undecided(&report.undecided))
            (sections::coverage(context))
            (sections::findings(report))
            (sections::problems("Notices", "note", &report.notices))
            (sections::normal_forms(context.normal_forms))
            (sections::rules(context))
        }
        footer { "plimsoll " (env!("CARGO_PKG_VERSION")) ". Policies: " (policies.join(", ")) }
    }
}
