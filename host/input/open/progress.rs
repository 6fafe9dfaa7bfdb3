//! The bar that a long input shows on a terminal.

use std::{
    io::{self, Read},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Outermost;

/// Most inputs are done by then, and never show a bar.
const PATIENCE: Duration = Duration::from_millis(500);

pub(in crate::input) struct Progress(Option<Arc<Bar>>);

struct Bar {
    bar: ProgressBar,
    shown: std::sync::Once,
}

impl Progress {
    pub fn new(wanted: bool) -> Self {
        Self(wanted.then(|| Bar { bar: ProgressBar::hidden(), shown: std::sync::Once::new() }.into()))
    }

    pub(super) fn expect(&self, files: &[PathBuf]) {
        if let Some(Bar { bar, .. }) = self.0.as_deref() {
            let bytes: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
            bar.set_length(bar.length().unwrap_or(0) + bytes);
        }
    }

    pub(super) fn follow(&self, reader: impl Read + Send + 'static) -> Outermost {
        match &self.0 {
            Some(bar) => Box::new(Followed { reader, bar: bar.clone() }),
            None => Box::new(reader),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(shown) = &self.0 {
            shown.bar.finish_and_clear();
        }
    }
}

struct Followed<R> {
    reader: R,
    bar: Arc<Bar>,
}

impl<R: Read> Read for Followed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (len, Bar { bar, shown }) = (self.reader.read(buffer)?, &*self.bar);
        if bar.elapsed() > PATIENCE {
            shown.call_once(|| {
                let is_measured = bar.length().is_some_and(|length| length > 0);
                let template =
                    if is_measured { "reading [{bar:40}] {bytes} of {total_bytes}" } else { "reading {bytes}" };
                let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
                bar.set_style(style.progress_chars("=> "));
                bar.set_draw_target(ProgressDrawTarget::stderr());
            });
        }
        bar.inc(len as u64);
        Ok(len)
    }
}
