//! What YAML or JSON text seems to hold, whether or not it parses.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// The word after each `kind` key, at any depth and however it is quoted or capitalised, with the index of its end.
pub(crate) fn kinds_named(text: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    static KEY_ENDS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["ind", "IND"].map(Finder::new));
    KEY_ENDS.iter().flat_map(move |finder| finder.find_iter(text)).filter_map(|at| {
        let key = text.get(at.checked_sub(1)?..at + 3)?;
        let rest = text.get(at + 3..)?;
        let (gap, rest) = rest.split_at(rest.iter().position(|byte| !b"\"'\\: \t".contains(byte))?);
        let word = rest.split(|byte| !byte.is_ascii_alphanumeric()).next()?;
        let end = text.len() - rest.len() + word.len();
        (key.eq_ignore_ascii_case(b"kind") && gap.contains(&b':')).then_some((word, end))
    })
}

/// The anchors (`&`) or the aliases (`*`) in YAML text, each with the index of its mark. A string may look like one too.
#[cfg(feature = "input")]
pub(crate) fn marked_names(text: &str, mark: u8) -> impl Iterator<Item = (usize, &str)> {
    memchr::memchr_iter(mark, text.as_bytes()).filter_map(|at| {
        let before = text.get(..at)?.trim_ascii_end();
        let name = text.get(at + 1..)?.split(|c: char| c.is_whitespace() || ",[]{}&*".contains(c)).next()?;
        let starts_value = before.is_empty() || before.ends_with([':', '-', '[', ',', '{']);
        (starts_value && !name.is_empty()).then_some((at, name))
    })
}

/// Whether the text has both the kind and the data of a Secret. A reference to one has only the kind.
pub(crate) fn may_hold_secret(text: &str) -> bool {
    mentions_secret_kind(text) && mentions_data_key(text)
}

/// Whether the text has a value that is often a secret in an object that is not one: an embedded file, a password or
/// its hash, an SSH key, or a URL with credentials.
pub(super) fn embeds_secret(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let mut words = text.split(|c: char| c.is_whitespace() || "\"'".contains(c));
    text.contains("password") || text.contains("sshauthorizedkeys") || words.any(is_secret_url)
}

/// Whether a word is a data URL, which is a whole file, or a URL with a user's name and password.
pub(crate) fn is_secret_url(word: &str) -> bool {
    let authority = word.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let is_data = word
        .split_at_checked("data:".len())
        .is_some_and(|(scheme, rest)| scheme.eq_ignore_ascii_case("data:") && !rest.is_empty());
    is_data || authority.is_some_and(|authority| authority.contains('@'))
}

pub(super) fn mentions_secret_kind(text: &str) -> bool {
    kinds_named(text.as_bytes())
        .any(|(kind, _)| kind.get(..6).is_some_and(|start| start.eq_ignore_ascii_case(b"Secret")))
}

/// Whether `data` or `stringData` stands in the text as a word of its own.
pub(super) fn mentions_data_key(text: &str) -> bool {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let mut words = memchr::memmem::find_iter(text.as_bytes(), "ata").filter_map(|at| {
        let (before, rest) = text.split_at_checked(at.checked_sub(1)?)?;
        Some((before, rest.strip_prefix(['d', 'D'])?.get("ata".len()..)?))
    });
    words.any(|(before, after)| before.ends_with("string") || !before.ends_with(in_word) && !after.starts_with(in_word))
}
