//! Shows what a fix changes. A diff has only the text of the patched object, since its neighbour may be a Secret.

use std::ops::Range;

use similar::{ChangeTag, TextDiff};

use crate::{
    common::json,
    model::Patch,
    yaml::{self, SourceText},
};

const CONTEXT_LINES: usize = 3;

/// One object's text, before and after.
#[derive(Debug)]
pub(crate) struct Diff {
    /// The file or, where there is none, the object.
    pub name: String,
    before: Excerpt,
    after: Excerpt,
}

#[derive(Debug)]
struct Excerpt {
    text: String,
    first_line: usize,
}

pub(crate) struct Hunk<'a> {
    /// As in `@@ -3,7 +3,8 @@`.
    pub header: String,
    pub lines: Vec<(ChangeTag, &'a str)>,
}

impl Diff {
    /// For the object at the JSON Pointer `root`. Each text knows where it stands in its version of the file.
    pub(super) fn of_file(before: &SourceText, after: &SourceText, root: &str) -> Option<Self> {
        Some(Self {
            name: before.file.to_string(),
            before: Excerpt::of(before, root)?,
            after: Excerpt::of(after, root)?,
        })
    }

    /// An object's declared fields around a step, for when there is no file to show.
    pub fn of_step(step: &Patch) -> Option<Self> {
        let as_yaml = |tree: &_| Excerpt { text: yaml::emit::block(tree) + "\n", first_line: 1 };
        let mut tree = json::parse(&step.before).ok()?;
        let before = as_yaml(&tree);
        json_patch::patch(&mut tree, &serde_json::from_value::<json_patch::Patch>(step.patch.clone()).ok()?).ok()?;
        Some(Self { name: step.object.to_string(), before, after: as_yaml(&tree) })
    }

    /// `None` if the object's own text may hold a Secret.
    pub fn hunks(&self) -> Option<Vec<Hunk<'_>>> {
        if yaml::may_hold_secret(&self.before.text) {
            return None;
        }
        let [before, after] = [&self.before, &self.after].map(|excerpt| excerpt.text.lines().collect::<Vec<_>>());
        let diff = TextDiff::from_slices(&before, &after);
        let hunks = diff.grouped_ops(CONTEXT_LINES).into_iter().filter_map(|operations| {
            let (first, last) = (operations.first()?, operations.last()?);
            let old = self.before.line_range(first.old_range().start..last.old_range().end);
            let new = self.after.line_range(first.new_range().start..last.new_range().end);
            let changes = operations.iter().flat_map(|operation| operation.iter_changes(&before, &after));
            let lines = changes.map(|change| (change.tag(), change.value())).collect();
            Some(Hunk { header: format!("@@ -{old} +{new} @@"), lines })
        });
        Some(hunks.collect())
    }
}

impl Excerpt {
    fn of(source: &SourceText, root: &str) -> Option<Self> {
        let spans = source.spans()?;
        let span = spans.trail(root).last().map_or(0..source.text.len(), |object| object.value.span.clone());
        let (above, own) = (source.text.get(..span.start)?, source.text.get(span)?);
        let margin = match above.rsplit('\n').next().unwrap_or_default() {
            // JSON is cut from its file after its indentation.
            "" if above.is_empty() && own.contains('\n') => " ".repeat(source.column - 1),
            margin if margin.trim_matches([' ', '\t', '-']).is_empty() => margin.into(),
            _ => String::new(),
        };
        Some(Self { text: margin + own, first_line: source.line + above.matches('\n').count() })
    }

    fn line_range(&self, lines: Range<usize>) -> String {
        format!("{},{}", self.first_line + lines.start, lines.len())
    }
}
