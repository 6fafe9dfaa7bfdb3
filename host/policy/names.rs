//! The names of rules, policies and parameters: their form, and matching what users type against them.

use wildmatch::WildMatch;

/// Whether a name matches a pattern in which `*` stands for anything.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    if is_pattern(pattern) { WildMatch::new(pattern).matches(name) } else { pattern == name }
}

pub(crate) fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?'])
}

pub(crate) fn matches_any(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, name))
}

/// Suggests the known word that is nearest to an unknown one, if any is near.
pub(crate) fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let scored = known.into_iter().map(|known| (strsim::jaro_winkler(word, known), known));
    let (_, nearest) = scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!("did you mean `{nearest}`?"))
}

/// Whether a name is a label of RFC 1123, as most names in Kubernetes must be.
pub(crate) fn is_dns_label(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    (1..=63).contains(&name.len()) && name.chars().all(is_allowed) && name.trim_matches('-') == name
}
