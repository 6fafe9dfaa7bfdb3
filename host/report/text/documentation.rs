//! A rule's documentation, as `explain` prints it.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::style::BOLD;
use crate::report::{
    escape::escape_multiline,
    markdown::{self, MarkdownLine},
};

const CODE: Style = AnsiColor::Cyan.on_default();

pub(crate) fn markdown(text: &str, out: &mut dyn Write) -> io::Result<()> {
    for line in markdown::lines(&escape_multiline(text)) {
        match line {
            MarkdownLine::Heading(heading) => write!(out, "{BOLD}{heading}{BOLD:#}")?,
            MarkdownLine::Code(code) => write!(out, "    {CODE}{code}{CODE:#}")?,
            MarkdownLine::Prose(prose) => {
                for (span, is_code) in markdown::spans(prose) {
                    if is_code {
                        write!(out, "{CODE}`{span}`{CODE:#}")?;
                    } else {
                        write!(out, "{span}")?;
                    }
                }
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
