//! A plan as a comment on a pull request.

use std::io::{self, Write};

use super::{
    headline::{Headline, unchanged_line},
    result::{ObjectChange, Plan},
};
use crate::{
    common::text::escape_control,
    model::{Finding, Threshold},
    report::{code_spans, only_identity, text},
};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_COMMENT_LEN: usize = 60_000;
const MAX_BLOCK_LEN: usize = 30_000;
const MAX_SENTENCE_LEN: usize = 1_000;
const CUT: &str = "The rest is too long for a comment; `plimsoll plan` prints all of it.";

pub(crate) fn write(plan: &Plan, threshold: Threshold, out: &mut dyn Write) -> io::Result<()> {
    let headline = Headline::of(plan, threshold);
    let mut comment = format!("### {}\n", headline.answer);
    for (label, sentence) in &headline.reasons {
        comment += &format!("- **{}**: {}\n", inline(label), inline(sentence));
    }
    comment += &format!("- {}\n", headline.changes);
    if let Some(identity) = only_identity(&plan.report) {
        comment += &format!("- Cluster: {}\n", inline(&identity));
    }

    let mut diagnostics = Vec::new();
    text::diagnostics(&plan.report, None, &mut diagnostics)?;
    let diagnostics = anstream::adapter::strip_str(&String::from_utf8_lossy(&diagnostics)).to_string();
    let findings =
        (!diagnostics.is_empty()).then(|| details("Findings in full", "text", diagnostics.trim_end().lines()));
    let cleared = plan.cleared.iter().map(|finding| mention("Cleared", finding));
    let waived = plan.report.waived.iter().map(|waived| mention("Waived", &waived.finding));
    let changes = plan.real_changes().map(change);
    for section in findings.into_iter().chain(changes).chain(cleared).chain(waived).chain(unchanged_line(plan)) {
        if comment.len() + section.len() > MAX_COMMENT_LEN {
            return writeln!(out, "{comment}\n{CUT}");
        }
        comment += &format!("\n{section}\n");
    }
    write!(out, "{comment}")
}

fn mention(label: &str, finding: &Finding) -> String {
    format!("**{label}**: {}", inline(&format!("`{}` on {}: {}", finding.rule, finding.object, finding.message)))
}

fn change(change: &ObjectChange) -> String {
    let mark = change.caveat().map_or_else(String::new, |caveat| format!(" {}", inline(&caveat)));
    let title = format!("**{}** {}{mark}", change.action.verb(), inline(&format!("`{}`", change.object)));
    match &change.unknown {
        Some(reason) => format!("{title}; no diff: {}", inline(reason)),
        None => format!("{title}\n\n{}", details("Diff", "diff", change.diff.iter().map(String::as_str))),
    }
}

/// Folded lines of code, in a fence that none of them can close.
fn details<'a>(summary: &str, language: &str, lines: impl Iterator<Item = &'a str>) -> String {
    let mut code = String::new();
    for line in lines.map(escape_control) {
        if code.len() + line.len() > MAX_BLOCK_LEN {
            code += &format!("{CUT}\n");
            break;
        }
        code += &format!("{line}\n");
    }
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("<details><summary>{summary}</summary>\n\n{fence}{language}\n{code}{fence}\n\n</details>")
}

/// A sentence that keeps its code spans, and can make no link, markup, emoji or mention.
fn inline(sentence: &str) -> String {
    let sentence = escape_control(sentence);
    let shown = sentence.get(..sentence.floor_char_boundary(MAX_SENTENCE_LEN)).unwrap_or_default();
    let mut escaped = String::new();
    for (span, is_code) in code_spans(shown) {
        if is_code {
            escaped += &format!("`{span}`");
            continue;
        }
        let mut chars = span.chars().peekable();
        while let Some(c) = chars.next() {
            let starts_word = chars.peek().is_some_and(|next| !next.is_whitespace());
            match c {
                '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '|' | '$' => escaped.extend(['\\', c]),
                // GitHub and GitLab find these after Markdown is rendered, so a backslash would not stop them.
                '@' | '#' | '!' | ':' if starts_word => escaped += &format!("{c}<!---->"),
                '.' if escaped.ends_with("www") => escaped += "<!---->.",
                _ => escaped.push(c),
            }
        }
    }
    if shown.len() < sentence.len() { escaped + "…" } else { escaped }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_the_input_stays_text() {
        assert_eq!(inline("set `a_b <c>` to *d*"), r"set `a_b <c>` to \*d\*");
        assert_eq!(
            inline("@team [x](http://a) <img>\n/merge"),
            r"@<!---->team \[x\](http:<!---->//a) \<img\>\\n/merge"
        );
        assert_eq!(inline("a lone ` mark"), r"a lone \` mark");
    }

    #[test]
    fn no_line_closes_its_fence_and_a_long_block_is_cut() {
        assert!(details("Diff", "diff", ["+````", " x"].into_iter()).contains("`````diff\n+````\n x\n`````\n"));
        let long = details("Diff", "diff", std::iter::repeat_n("+a: 1", 100_000));
        assert!(long.len() < MAX_COMMENT_LEN && long.contains(CUT));
    }
}
