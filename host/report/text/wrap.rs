//! Wraps sentences to the terminal. A command is never broken, so that it can be copied.

/// Anything narrower would be a word to a line.
const MIN_WIDTH: usize = 30;

/// Breaks a line at spaces outside backticks, to fit `width` columns of which `taken` are used on every line.
pub(super) fn wrap(text: &str, width: Option<usize>, taken: usize) -> Vec<&str> {
    let Some(room) = width.map(|width| width.saturating_sub(taken).max(MIN_WIDTH)) else { return vec![text] };
    if text.chars().count() <= room {
        return vec![text];
    }
    let (prose, command) = split_command(text);
    let has_paired_backticks = prose.matches('`').count().is_multiple_of(2);
    let mut lines = Vec::new();
    let (mut start, mut columns, mut last_space, mut is_code) = (0, 0, None, false);
    for (index, character) in prose.char_indices() {
        is_code ^= character == '`' && has_paired_backticks;
        if character == ' ' && !is_code {
            last_space = Some((index, columns));
        }
        columns += 1;
        if columns > room
            && let Some((space, before)) = last_space.take()
        {
            lines.extend(prose.get(start..space));
            (start, columns) = (space + 1, columns - before - 1);
        }
    }
    lines.extend([prose.get(start..), command].into_iter().flatten().filter(|line| !line.is_empty()));
    lines
}

/// Advice ends with its command, after a colon.
fn split_command(text: &str) -> (&str, Option<&str>) {
    let start = if text.starts_with("oc ") { Some(0) } else { text.find(": oc ").map(|colon| colon + ": ".len()) };
    match start.and_then(|start| text.split_at_checked(start)) {
        Some((prose, command)) => (prose.trim_end(), Some(command)),
        None => (text, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_and_a_code_span_stay_whole() {
        let text =
            "once that work is done, and `oc get nodes -o wide` agrees, run: oc adm uncordon worker-0 --dry-run=client";
        let lines = [
            "once that work is done, and",
            "`oc get nodes -o wide` agrees,",
            "run:",
            "oc adm uncordon worker-0 --dry-run=client",
        ];
        assert_eq!(wrap(text, Some(40), 10), lines);
        assert_eq!(wrap(text, None, 10), [text]);
    }

    #[test]
    fn no_word_is_lost_and_only_a_single_word_overflows() {
        let mut random = fastrand::Rng::with_seed(15);
        for _ in 0..200 {
            let words: Vec<_> = (0..random.usize(1..60)).map(|_| "é".repeat(random.usize(1..45))).collect();
            let (text, width) = (words.join(" "), random.usize(30..100));
            let lines = wrap(&text, Some(width), 0);
            assert_eq!(lines.join(" "), text);
            assert!(lines.iter().all(|line| line.chars().count() <= width || !line.contains(' ')), "{lines:?}");
        }
    }
}
