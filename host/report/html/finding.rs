use std::io::{self, Write};

use super::{
    badge,
    markup::{self, Prose, Text},
};
use crate::{
    model::{Finding, TimelineStep, Waived},
    report::oc_patch,
};

pub(super) fn write(index: usize, finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<article id="finding-{index}" class="{}">"#, finding.severity)?;
    heading(&badge(finding.severity), finding, out)?;
    for related in &finding.related {
        markup::place(Some(&related.object), &related.path, &related.label, related.source.as_ref(), out)?;
    }
    for note in &finding.notes {
        markup::remark("Note", note, out)?;
    }
    timeline(&finding.timeline, out)?;
    markup::tables(&finding.tables, out)?;
    for help in &finding.help {
        markup::remark("Help", help, out)?;
    }
    if let Some(fix) = &finding.fix {
        markup::remark("Fix", &fix.description, out)?;
        for patch in &fix.patches {
            writeln!(out, r#"<pre class="command">{}</pre>"#, Text(oc_patch(patch)))?;
        }
    }
    writeln!(out, "</article>")
}

pub(super) fn waived(waived: &Waived, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<article>")?;
    heading(&badge("waived"), &waived.finding, out)?;
    markup::remark("Reason", &waived.reason, out)?;
    if let Some(day) = &waived.expires {
        markup::remark("Until", day, out)?;
    }
    writeln!(out, "</article>")
}

fn heading(badge: &str, finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<p class="rule">{badge} {}</p><h3>{}</h3>"#, Text(&finding.rule), Prose(&finding.message))?;
    let path = finding.path.as_deref().unwrap_or_default();
    markup::place(Some(&finding.object), path, &finding.label, finding.source.as_ref(), out)
}

fn timeline(steps: &[TimelineStep], out: &mut dyn Write) -> io::Result<()> {
    if steps.is_empty() {
        return Ok(());
    }
    writeln!(out, r#"<ol class="timeline">"#)?;
    for TimelineStep { when, what, at_fault } in steps {
        let (class, mark) = if *at_fault { (r#" class="fault""#, " <b>at fault</b>") } else { ("", "") };
        writeln!(out, "<li{class}><span>{}</span><span>{}{mark}</span></li>", Text(when), Prose(what))?;
    }
    writeln!(out, "</ol>")
}
