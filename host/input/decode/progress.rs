//! The bar that a long input shows on a terminal.

use std::{
    io::{self, Read},
    path::PathBuf,
    sync::{Arc, Once},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::text::OwnedReader;

/// Most inputs are done by then, and never show a bar.
const DELAY: Duration = Duration::from_millis(500);

pub(crate) struct Progress(Option<Arc<DelayedBar>>);

impl Progress {
    pub fn new(is_enabled: bool) -> Self {
        Self(is_enabled.then(|| Arc::new(DelayedBar { bar: ProgressBar::hidden(), shown: Once::new() })))
    }

    /// Adds the sizes of some files to the bar's length.
    pub fn add_files(&self, files: &[PathBuf]) {
        if let Some(DelayedBar { bar, .. }) = self.0.as_deref() {
            let bytes: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
            bar.set_length(bar.length().unwrap_or(0) + bytes);
        }
    }

    pub(super) fn track(&self, reader: impl Read + Send + 'static) -> OwnedReader {
        match &self.0 {
            Some(bar) => Box::new(TrackedReader { reader, bar: bar.clone() }),
            None => Box::new(reader),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(delayed) = &self.0 {
            delayed.bar.finish_and_clear();
        }
    }
}

struct DelayedBar {
    bar: ProgressBar,
    shown: Once,
}

impl DelayedBar {
    fn advance(&self, bytes: usize) {
        if self.bar.elapsed() > DELAY {
            self.shown.call_once(|| self.show());
        }
        self.bar.inc(bytes as u64);
    }

    fn show(&self) {
        let has_length = self.bar.length().is_some_and(|length| length > 0);
        let template = if has_length { "reading [{bar:40}] {bytes} of {total_bytes}" } else { "reading {bytes}" };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar.set_style(style.progress_chars("=> "));
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
    }
}

struct TrackedReader<R> {
    reader: R,
    bar: Arc<DelayedBar>,
}

impl<R: Read> Read for TrackedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        self.bar.advance(len);
        Ok(len)
    }
}
