//! The lines of logs and pastes that policies collect.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashMap;

use crate::model::{CollectedLine, TextLine};

/// A survey reads them all in one call. A fault that lasts is logged again and again, so the oldest can go.
const MAX_LINES: usize = 20_000;
const MAX_BYTES: usize = 8 << 20;

/// What makes a line a repeat of another.
type Repeat = [Arc<str>; 3];

#[derive(Default)]
pub(super) struct LineLog {
    /// By id, which is the order of their last repeats.
    lines: BTreeMap<u64, CollectedLine>,
    ids: HashMap<Repeat, u64>,
    next_id: u64,
    bytes: usize,
}

impl LineLog {
    pub fn add(&mut self, line: TextLine) {
        let id = self.next_id;
        self.next_id += 1;
        let earlier = self.ids.insert(repeat(&line), id).and_then(|earlier| self.lines.remove(&earlier));
        if earlier.is_none() {
            self.bytes += size(&line);
        }
        self.lines.insert(id, CollectedLine { id, first: earlier.map_or(line.time, |earlier| earlier.first), line });
        while (self.lines.len() > MAX_LINES || self.bytes > MAX_BYTES)
            && let Some((_, oldest)) = self.lines.pop_first()
        {
            self.ids.remove(&repeat(&oldest.line));
            self.bytes -= size(&oldest.line);
        }
    }

    pub fn get(&self, id: u64) -> Option<&CollectedLine> {
        self.lines.get(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &CollectedLine> {
        self.lines.values()
    }
}

fn repeat(line: &TextLine) -> Repeat {
    [line.file.clone(), line.prefix.clone(), line.text.clone()]
}

fn size(line: &TextLine) -> usize {
    line.file.len() + line.prefix.len() + line.text.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{checker::tests::fixtures::second, model::Source};

    fn line(text: &str, at: i64) -> TextLine {
        let origin = Arc::new(Source::file("a.log"));
        TextLine { file: "a.log".into(), prefix: "".into(), text: text.into(), time: Some(second(at)), origin }
    }

    #[test]
    fn a_repeat_moves_to_the_end_and_keeps_its_first_time() {
        let mut log = LineLog::default();
        [line("failed", 1), line("done", 2), line("failed", 3)].into_iter().for_each(|line| log.add(line));
        let kept: Vec<_> = log.iter().map(|it| (&*it.line.text, it.first, it.line.time)).collect();
        assert_eq!(kept, [("done", Some(second(2)), Some(second(2))), ("failed", Some(second(1)), Some(second(3)))]);
    }

    #[test]
    fn the_oldest_lines_make_room() {
        let mut log = LineLog::default();
        (0..=MAX_LINES).for_each(|number| log.add(line(&number.to_string(), 0)));
        assert_eq!((log.iter().count(), &*log.iter().next().unwrap().line.text), (MAX_LINES, "1"));
    }
}
