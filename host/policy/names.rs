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

/// Whether a name is a label of RFC 1123, as a namespace's must be.
pub(crate) fn is_dns_label(name: &str) -> bool {
    name.len() <= 63 && !name.contains('.') && is_dns_subdomain(name)
}

/// Whether a name is one that most objects may have.
pub(crate) fn is_dns_subdomain(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let is_part = |part: &str| !part.is_empty() && part.chars().all(is_allowed) && part.trim_matches('-') == part;
    name.len() <= 253 && name.split('.').all(is_part)
}
