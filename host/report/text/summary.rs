//! The closing lines: what was checked, what was not, and the verdict.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
};

use super::{BOLD, GREEN, RED, YELLOW, escape_control};
use crate::report::{
    Page, count,
    verdict::{Standing, Verdict, why_unchecked},
};

pub(super) fn write(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let (report, verdict) = (page.report, Verdict(page.report));
    let mut line = |name: &str, text: &str| writeln!(out, "{BOLD}{name:>11}{BOLD:#}  {}", escape_control(text));

    let mut waivers = BTreeMap::<_, Vec<_>>::new();
    for waived in &report.waived {
        waivers
            .entry((&waived.finding.rule, &waived.reason, &waived.expires))
            .or_default()
            .push(&waived.finding.object);
    }
    for ((rule, reason, expires), objects) in waivers {
        let on = if let [only] = objects.as_slice() { only.to_string() } else { count(objects.len(), "object") };
        let until = expires.as_ref().map(|day| format!(" until {day}")).unwrap_or_default();
        line("Waived", &format!("{rule} on {on}{until}: {reason}"))?;
    }

    let kinds = &report.summary.kinds;
    let checked = kinds.iter().filter(|kind| kind.checked > 0).map(|kind| format!("{} {}", kind.checked, kind.kind));
    let checked = Some(checked.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty());
    let checked = checked.unwrap_or_else(|| count(report.summary.checked, "object"));
    line("Checked", &format!("{checked} ({} read)", report.summary.read))?;

    let mut unchecked = BTreeMap::<_, Vec<_>>::new();
    for (kind, (why, _)) in kinds.iter().filter_map(|kind| Some((kind, why_unchecked(kind)?))) {
        unchecked.entry(why).or_default().push(kind.kind.as_str());
    }
    for (why, kinds) in unchecked {
        line("Not checked", &format!("{} ({why})", kinds.join(", ")))?;
    }
    if report.summary.skipped > 0 {
        line("Skipped", &format!("{} that did not parse", count(report.summary.skipped, "unrelated file")))?;
    }

    let rules: BTreeSet<_> = report.findings.iter().map(|finding| finding.rule.as_str()).collect();
    match Vec::from_iter(rules).as_slice() {
        [] => {}
        [rule] => line("Explain", &format!("`plimsoll explain {rule}`"))?,
        rules => line("Explain", &format!("`plimsoll explain RULE`, for {}", rules.join(", ")))?,
    }
    let fixable = report.findings.iter().filter(|finding| finding.fix.is_some()).count();
    if fixable > 0 {
        line("Fix", &format!("`plimsoll fix` on the same input shows how to clear {}", count(fixable, "finding")))?;
    }

    let style = match verdict.standing() {
        Standing::Bad => RED,
        Standing::Doubtful => YELLOW,
        Standing::Good => GREEN,
    };
    writeln!(out, "{style}{:>11}  {verdict}{style:#}", "Result")
}
